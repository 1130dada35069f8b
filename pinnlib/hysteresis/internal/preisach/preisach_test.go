package preisach_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/internal/accuracy/hysteresis/plant"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/simulate"
)

func predictLastCycle(tb testing.TB, model *hysteresis.Model, r hysteresis.Record) hysteresis.Cycle {
	cycles := hysteresis.Cycles(r.Inputs[0], plant.MustPredict(tb, model, r))
	return cycles[len(cycles)-1]
}

func TestOneFrequencyGivesARateIndependentModel(t *testing.T) {
	t.Parallel()
	x := plant.MakeSine(0, 1, 3)
	model := plant.MustFit(t, plant.NewData(plant.Springs.Measure(x, 200, 0.003)), hysteresis.Settings{})
	expected := hysteresis.Cycles(x, plant.ComputeMasingForce(x))[1]
	for _, rate := range []float64{2, 20_000} {
		actual := predictLastCycle(t, model, plant.NewRecord(rate, x))
		if !(max(math.Abs(actual.Energy/expected.Energy-1), math.Abs(actual.Stiffness/expected.Stiffness-1)) <= 0.01) {
			t.Errorf("at %v Hz got %+v, expected %+v", rate, actual, expected)
		}
	}
}

func TestMinorLoopsCloseAndMakeNoEnergy(t *testing.T) {
	t.Parallel()
	model := plant.MustFit(t, plant.NewData(plant.HardMagnet.Measure(plant.MakeSine(0, 1, 2), 0, 0.003)),
		hysteresis.Settings{})
	model.Start = hysteresis.Rest
	rng := plant.NewRand(1)
	for range 50 {
		low, high := -rng.Float64(), rng.Float64()
		x := slices.Concat([]float64{1, low}, floats.Span(make([]float64, 50), low, high),
			floats.Span(make([]float64, 50), high, low))
		y := plant.MustPredict(t, model, plant.NewRecord(0, x))
		work := 0.0
		for i := 2; i < len(x); i++ {
			work += (x[i] + x[i-1]) / 2 * (y[i] - y[i-1])
		}
		if !(work >= -1e-9 && math.Abs(y[len(y)-1]-y[1]) <= 1e-9) {
			t.Fatalf("a loop from %g to %g takes %g, and is open by %g", low, high, work, y[len(y)-1]-y[1])
		}
	}
}

func TestNoiseInTheDriveDoesNotEraseMemory(t *testing.T) {
	t.Parallel()
	soft := simulate.SmallDamper()
	soft.Yield = 0.4
	damper := func(drive []float64, rate float64) []float64 {
		return soft.Force(drive, slices.Repeat([]float64{1}, len(drive)), rate)
	}
	for _, p := range []plant.Plant{plant.Springs, damper} {
		model := plant.MustFit(t, plant.NewData(p.Measure(plant.MakeSine(0, 1, 2), 200, 0.003)), hysteresis.Settings{})
		hold := append(plant.MakeSine(0, 1, 1)[:50], slices.Repeat([]float64{1}, 5000)...)
		clean, noisy := plant.MustPredict(t, model, plant.NewRecord(200, hold)),
			plant.MustPredict(t, model, plant.NewRecord(200, plant.AddNoise(1, 1e-3, hold)))
		fraction := floats.Distance(noisy, clean, 2) / floats.Norm(clean, 2)
		if !(fraction <= 0.03) {
			t.Errorf("%v: the noise moves the prediction by %.3g", model.Candidates[0], fraction)
		}
	}
}

func TestAFewDozenSetPointsOfAMagnet(t *testing.T) {
	t.Parallel()
	magnet, rng := simulate.AcceleratorDipole(), plant.NewRand(1)
	magnet.EddyShare, magnet.Pinning = 0, 1000
	measure := func(count int) hysteresis.Record {
		current := make([]float64, count)
		for i := range current {
			current[i] = 3000 * rng.Float64()
		}
		return plant.NewRecord(0, current, magnet.Field(current, 1))
	}
	// Two sweeps in eleven steps into saturation, the second turning back early.
	var sweeps []float64
	for _, top := range []int{10, 7} {
		for step := -top; step < top; step++ {
			sweeps = append(sweeps, 500*float64(top-max(step, -step)))
		}
	}
	test := plant.NewData(measure(200))
	for _, train := range []hysteresis.Record{measure(48), plant.NewRecord(0, sweeps, magnet.Field(sweeps, 1))} {
		score := plant.MustScore(t, plant.MustFit(t, plant.NewData(train), hysteresis.Settings{}), test)
		t.Logf("%+v", score)
		if !(score.RMSE <= score.CurveRMSE/8) {
			t.Error("that is over an eighth of the curve's error")
		}
	}
}

func TestAConditionIsInterpolatedWhereverItIsListed(t *testing.T) {
	t.Parallel()
	at := func(seed uint64, temperature float64) hysteresis.Record {
		x := plant.MakeRandomDrive(seed, 600)
		return hysteresis.Record{Inputs: [][]float64{slices.Repeat([]float64{temperature}, len(x)), x},
			Outputs: [][]float64{floats.ScaleTo(make([]float64, len(x)), 1-temperature/200, plant.ComputeMasingForce(x))}}
	}
	model := plant.MustFit(t, plant.NewData(at(1, 20), at(2, 80), at(3, 20), at(4, 80), at(5, 20), at(6, 80)),
		hysteresis.Settings{})
	plant.ExpectError(t, model, at(7, 50), 0.01)
}
