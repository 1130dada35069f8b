package uncertainty_test

import (
	"slices"
	"testing"

	"github.com/pinnlab/pinnlab/internal/accuracy/hysteresis/plant"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
)

func TestRowsUnlikeTrainingAreNamedAndGetWiderBands(t *testing.T) {
	t.Parallel()
	model := plant.MustFit(t, plant.NewData(plant.SoftMagnet.Measure(plant.MakeSine(0, 1, 2), 0, 0.003)),
		hysteresis.Settings{})
	r := plant.NewRecord(0, slices.Concat(plant.MakeSine(0, 1, 1), plant.MakeSine(0, 2, 1)))
	p, err := model.Predict(t.Context(), r)
	plant.Must(t, err)
	bands, err := model.Bands(t.Context(), r, p)
	plant.Must(t, err)
	if p.Unseen == nil || p.Unseen[0].From < 200 || p.Unseen[0].From > 250 || !(bands[0][250] >= 2*bands[0][50]) {
		t.Errorf("got %+v, and bands of %g and %g", p.Unseen, bands[0][50], bands[0][250])
	}
}
