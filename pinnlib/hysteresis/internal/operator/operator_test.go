package operator_test

import (
	"testing"

	"github.com/pinnlab/pinnlab/internal/accuracy/hysteresis/plant"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

func TestCurveReproducesACubic(t *testing.T) {
	cubic := plant.Plant(func(drive []float64, _ float64) []float64 {
		return numeric.Map(drive, func(x float64) float64 { return 1 + x - 2*x*x*x })
	})
	data := plant.NewData(cubic.Measure(plant.MakeSine(0, 1, 2), 0, 0))
	model := plant.MustFit(t, data, hysteresis.Settings{Model: hysteresis.Curve})
	plant.ExpectError(t, model, cubic.Measure(plant.MakeMinorLoops(1, -1, 1), 0, 0), 1e-3)
}

func TestFreeFormFollowsAnAsymmetricLoopThatGeneratesEnergy(t *testing.T) {
	active := plant.Plant(func(drive []float64, _ float64) []float64 {
		y := plant.ComputeMasingForce(drive)
		for i, x := range drive {
			y[i] = 4*x + (x-0.3)*y[i]
		}
		return y
	})
	data := plant.NewData(active.Measure(plant.MakeRandomDrive(1, 2000), 0, 0.001))
	model := plant.MustFit(t, data, hysteresis.Settings{Form: hysteresis.Free})
	plant.ExpectError(t, model, active.Measure(plant.MakeMinorLoops(1, -0.6, 0.6), 0, 0), 0.02)
}
