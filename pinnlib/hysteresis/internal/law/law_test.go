package law_test

import (
	"math"
	"testing"

	"github.com/pinnlab/pinnlab/internal/accuracy/hysteresis/plant"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/simulate"
)

func TestBoucWenWithoutInertiaHasItsDamping(t *testing.T) {
	t.Parallel()
	const rate = 100
	x, r := simulate.Noise(plant.NewRand(1), 1500, rate, 0.1, 1.5), 0.0
	force := plant.IntegrateLaw(x, func(_, dx float64) { r += dx - 0.85*math.Abs(dx)*r - 0.15*dx*math.Abs(r) },
		func(x float64) float64 { return 0.2*x + 1.5*r })
	for i := 1; i < len(x)-1; i++ {
		force[i] += 0.03 * (x[i+1] - x[i-1]) / 2 * rate
	}
	train := plant.NewRecord(rate, x, force).Slice(0, len(x)-1)
	model := plant.MustFit(t, plant.NewData(train), hysteresis.Settings{Model: hysteresis.BoucWen})
	plant.ExpectEstimates(t, model, 0.05,
		map[string]float64{"stiffness": 0.2, "damping": 0.03, "hysteretic_stiffness": 1.5, "beta": 0.85, "gamma": 0.15})
}

func TestTheDefaultFindsTheLawOfASteel(t *testing.T) {
	t.Parallel()
	model := plant.MustFit(t, plant.NewData(plant.Plant(plant.SimulateChaboche).Measure(plant.MakeSine(0, 0.02, 5), 0,
		0.002)), hysteresis.Settings{})
	plant.ExpectEstimates(t, model, 0.05, map[string]float64{"modulus": 200e3, "yield_stress": 300, "Q": 80, "b": 10})
	plant.ExpectError(t, model, plant.Plant(plant.SimulateChaboche).Measure(plant.MakeMinorLoops(1, -0.02, 0.02), 0, 0),
		0.02)
}

func TestJilesAthertonRecoversItsParameters(t *testing.T) {
	t.Parallel()
	train := plant.Plant(plant.SimulateJilesAtherton).Measure(plant.MakeDecayingSine(0, 6000), 0, 0.001)
	model := plant.MustFit(t, plant.NewData(train), hysteresis.Settings{Model: hysteresis.JilesAtherton})
	plant.ExpectEstimates(t, model, 0.05, map[string]float64{"Ms": 1.6e6, "a": 1100, "k": 400, "c": 0.2, "alpha": 1e-3})
}
