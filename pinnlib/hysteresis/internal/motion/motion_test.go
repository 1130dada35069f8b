package motion_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/internal/accuracy/hysteresis/plant"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/simulate"
)

func TestBoucWenRecoversTheOscillatorWithinItsErrors(t *testing.T) {
	t.Parallel()
	r := plant.ShakeOscillator(simulate.PaperOscillator(), 1, 2000, 25)
	r.Outputs[0] = plant.AddNoise(1, 0.005, r.Outputs[0])
	model := plant.MustFit(t, plant.NewData(r), hysteresis.Settings{Model: hysteresis.BoucWen})
	expected := map[string]float64{"mass": 1, "damping": 0.7, "initial_stiffness": 50, "stiffness": 25,
		"hysteretic_stiffness": 25, "lambda": 0.5, "beta": 2, "gamma": 2, "exponent": 3}
	if len(model.Estimates) != len(expected) {
		t.Fatalf("got %+v", model.Estimates)
	}
	for _, e := range model.Estimates {
		residual := math.Abs(e.Value - expected[e.Name])
		if !e.Identifiable || !(residual <= min(4*e.Error, 0.03*expected[e.Name])) {
			t.Errorf("got %+v, expected %v", e, expected[e.Name])
		}
	}
}

func TestBoucWenFlagsParametersThatAnElasticResponseCannotIdentify(t *testing.T) {
	t.Parallel()
	r := plant.ShakeOscillator(simulate.PaperOscillator(), 2, 1500, 0.2)
	r.Outputs[0] = plant.AddNoise(2, 2e-4, r.Outputs[0])
	model := plant.MustFit(t, plant.NewData(r), hysteresis.Settings{Model: hysteresis.BoucWen})
	for _, e := range model.Estimates {
		expected := slices.Contains([]string{"mass", "damping", "initial_stiffness"}, e.Name)
		if e.Identifiable != expected {
			t.Errorf("got %+v", e)
		}
	}
	if len(model.Warnings) == 0 {
		t.Error("there is no warning")
	}
}

func TestLearnedLawHoldsForOtherRatesAndStarts(t *testing.T) {
	t.Parallel()
	o := simulate.Oscillator{Mass: 1, Damping: 0.3, Stiffness: 90, Lambda: 0.2, Alpha: 9, Beta: -2, Exponent: 2}
	model := plant.MustFit(t, plant.NewData(plant.ShakeOscillator(o, 3, 2000, 20)),
		hysteresis.Settings{Model: hysteresis.StateSpace})
	test := plant.ShakeOscillator(o, 4, 3000, 15)
	plant.ExpectError(t, model, test, 0.01)

	ground := simulate.Noise(plant.NewRand(5), 4000, 200, 0.1, 5)
	floats.Scale(15, ground)
	displacement, _ := o.Respond(ground, 200)
	plant.ExpectError(t, model, plant.NewRecord(200, ground, displacement), 0.02)

	midway := []hysteresis.Record{test.Slice(1000, 1200)}
	withoutOutputs, withOutputs := plant.ComputeTailError(t, model, midway, 0, 40),
		plant.ComputeTailError(t, model, midway, 40, 40)
	if !(withOutputs <= withoutOutputs/10) {
		t.Errorf("40 known outputs take the error from %g only to %g", withoutOutputs, withOutputs)
	}
}
