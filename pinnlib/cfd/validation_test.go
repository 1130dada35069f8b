package cfd

import (
	"fmt"
	"math"
	"testing"

	"github.com/pinnlab/pinnlab/datasets"
	"github.com/pinnlab/pinnlab/pinnlib/field"
)

// These benchmarks give the tables of docs/solver.md. Each case takes from seconds to minutes.

var paperCase = Settings{Re: 150, DOF: 2, Mass: 2, ReducedVelocity: 5}

// reportCase reports a flow in a stream of the given speed, in units of a stream of speed 1.
func reportCase(b *testing.B, settings Settings, speed float64) {
	settings.Re *= speed
	settings.ReducedVelocity *= speed
	var r Result
	for b.Loop() {
		var err error
		r, err = Simulate(b.Context(), settings, Sampling{})
		check(b, err)
	}
	s := r.Summary
	for unit, value := range map[string]float64{
		"frequency": s.Frequency * speed, "Ax": s.AmplitudeX, "Ay": s.AmplitudeY, "mean-x": s.MeanX,
		"Cd": s.MeanCd * speed * speed, "Cl-rms": s.RMSCl * speed * speed,
		"wake-%": 100 * r.Residuals.Wake, "near-%": 100 * r.Residuals.Near,
	} {
		b.ReportMetric(value, unit)
	}
}

func BenchmarkFixedCylinder(b *testing.B) { reportCase(b, Settings{Re: 100}, 1) }

func BenchmarkRefinement(b *testing.B) {
	for _, resolution := range []float64{Coarse, 0.71, 1, 1.41} {
		settings := paperCase
		settings.Resolution = resolution
		b.Run(fmt.Sprint(resolution), func(b *testing.B) { reportCase(b, settings, 1) })
	}
}

// The channel's walls speed up the stream round OpenFOAM's cylinder. The speed-up is read from the flow beside the
// wake, not fitted to the quantities that are compared.
func BenchmarkAgainstOpenFOAM(b *testing.B) {
	speed := speedBesideWake(datasets.OpenFOAM().Test) / speedBesideWake(datasets.VIV2DOF().Test)
	reportCase(b, paperCase, speed)
	b.ReportMetric(speed, "speed")
}

func speedBesideWake(f field.Field) float64 {
	var sum, count float64
	for i, y := range f.Y {
		if math.Abs(y) > 3 {
			sum, count = sum+f.U[i], count+1
		}
	}
	return sum / count
}

func BenchmarkStep(b *testing.B) {
	for _, gridScale := range []float64{Coarse, 1, 2} {
		b.Run(fmt.Sprint(gridScale), func(b *testing.B) {
			s := newSolver(newGrid(150, gridScale), 0.004/gridScale, mount{drive: perturbVelocity})
			for b.Loop() {
				s.step()
			}
		})
	}
}
