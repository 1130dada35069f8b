package hysteresis_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/internal/accuracy/hysteresis/plant"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/simulate"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

func TestAMassIsMadeToFollowAMotion(t *testing.T) {
	t.Parallel()
	o := simulate.PaperOscillator()
	model := plant.MustFit(t, plant.NewData(plant.ShakeOscillator(o, 1, 800, 25)),
		hysteresis.Settings{Model: hysteresis.BoucWen})
	target := plant.ShakeOscillator(o, 2, 300, 15)
	inverse, err := model.Invert(t.Context(), target)
	plant.Must(t, err)
	actual, _ := o.Respond(inverse.Drive, 50)
	fraction := floats.Distance(actual, target.Outputs[0], 2) / floats.Norm(target.Outputs[0], 2)
	if !(fraction < 0.02) {
		t.Errorf("the motion is off by %.3g", fraction)
	}
}

func TestAnOutputOutOfRangeIsRejected(t *testing.T) {
	t.Parallel()
	model := plant.MustFit(t, plant.NewData(plant.Springs.Measure(plant.MakeSine(0, 1, 2), 0, 0)),
		hysteresis.Settings{Model: hysteresis.StateSpace})
	_, err := model.Invert(t.Context(), plant.NewRecord(0, make([]float64, 3), []float64{0, 1, 1000}))
	if err == nil || !strings.Contains(err.Error(), "sample 3") {
		t.Errorf("got %v", err)
	}
}

func TestTheInverseKeepsToItsMaximumRateAndReportsTheLag(t *testing.T) {
	t.Parallel()
	const rate, maxRate = 1000, 500
	train := plant.Piezo.Measure(plant.MakeSine(50, 50, 3), rate, 0.001)
	model := plant.MustFit(t, plant.NewData(train), hysteresis.Settings{Model: hysteresis.StateSpace})
	target := slices.Concat(make([]float64, 50), slices.Repeat([]float64{15}, 400),
		slices.Repeat([]float64{math.NaN()}, 50))
	inverse, err := model.InvertWith(t.Context(), plant.NewRecord(rate, make([]float64, len(target)), target),
		hysteresis.InverseOptions{MaxRate: maxRate})
	plant.Must(t, err)
	maxStep := floats.Distance(inverse.Drive[1:], inverse.Drive[:len(target)-1], math.Inf(1))
	residuals := floats.SubTo(make([]float64, 450), plant.Piezo(inverse.Drive, rate)[:450], target[:450])
	ratio := inverse.ExpectedError / numeric.RMS(residuals)
	if !(maxStep <= 1.000001*maxRate/rate && math.Abs(residuals[449]) <= 0.2 && math.Abs(ratio-1) <= 0.2) ||
		inverse.RateLimitedCount == 0 || inverse.Drive[499] != inverse.Drive[449] {
		t.Errorf("the largest step is %g, the last residual %g and the expected error %g times the actual one",
			maxStep, residuals[449], ratio)
	}
}

// The stored network has an untrained response to fast changes, which an exact inverse would follow.
func TestTheInverseOfANetworkHoldsASteadyDriveOnAFlatTop(t *testing.T) {
	t.Parallel()
	model, err := hysteresis.Load("testdata/format2/bwlstm")
	plant.Must(t, err)
	corners := []simulate.Corner{{Seconds: 0.3, Current: 0.8}, {Seconds: 2, Current: 0.8}}
	target := simulate.Programme(0, corners, 100)
	inverse, err := model.Invert(t.Context(), plant.NewRecord(100, make([]float64, len(target)), target))
	plant.Must(t, err)
	flatTop := inverse.Drive[100:]
	if travel := floats.Distance(flatTop[1:], flatTop[:len(flatTop)-1], 1); !(travel <= 0.05) {
		t.Errorf("the drive travels %g on the flat top", travel)
	}
}
