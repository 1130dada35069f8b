package modal_test

import (
	"math"
	"slices"
	"testing"

	"github.com/pinnlab/pinnlab/internal/accuracy/hysteresis/plant"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/modal"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
)

func TestFitRecoversFrequenciesAndDampingRatios(t *testing.T) {
	data := series.Data{Inputs: []string{"x"}, Outputs: []string{"y"},
		Records: []series.Record{plant.ShakeThreeModes(1, 1500)}}
	f, err := modal.NewFit(t.Context(), series.NewSplit(data, 0))
	plant.Must(t, err)
	for _, frequency := range []float64{6, 17, 33} {
		if !slices.ContainsFunc(f.Model.Modes, func(m modal.Mode) bool {
			return math.Abs(m.Frequency/frequency-1) <= 0.005 && math.Abs(m.Damping-0.05) <= 0.002
		}) {
			t.Errorf("no mode has the frequency %g and the damping ratio 0.05: %+v", frequency, f.Model.Modes)
		}
	}
}
