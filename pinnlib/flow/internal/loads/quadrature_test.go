package loads

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// listSolids returns solids about their centroids, with their areas.
func listSolids(t *testing.T) map[*geometry.Solid]float64 {
	t.Helper()
	square, triangle := &geometry.Solid{}, &geometry.Solid{}
	for solid, corners := range map[*geometry.Solid][]shape.Point{
		square:   {{-0.5, -0.5}, {0.5, -0.5}, {0.5, 0.5}, {-0.5, 0.5}},
		triangle: {{-0.3, 0.4}, {0.6, 0}, {-0.3, -0.4}}, // clockwise
	} {
		err := solid.SetCorners(corners)
		if err != nil {
			t.Fatal(err)
		}
	}
	return map[*geometry.Solid]float64{{}: math.Pi / 4, square: 1, triangle: 0.36}
}

func integrateFlow(s *geometry.Solid, shellDepth, angle float64, getFlow func(x, y float64) Flow) Load {
	q := NewQuadrature(s, 0.01, shellDepth, 1)
	return q.Integrate(angle, func(node int) Flow {
		p := shape.Pose{Angle: angle}.Turn(q[node].Position)
		return getFlow(p[0], p[1])
	})
}

// By Gauss's theorem the wall's integral is the body's area times the stress's divergence, where that is constant.
func TestWallIntegralMatchesAClosedForm(t *testing.T) {
	const viscosity = 0.1
	for solid, area := range listSolids(t) {
		// u = x² + 3y², v = -2xy + 5x² is solenoidal, with the Laplacian (8, 10).
		load := integrateFlow(solid, 0, 0.7, func(x, y float64) Flow {
			return Flow{
				Pressure: 7 - 2*x + 3*y, Viscosity: viscosity,
				VelocityX: shape.Point{2 * x, 10*x - 2*y}, VelocityY: shape.Point{6 * y, -2 * x},
			}
		})
		if !floats.EqualApprox(load.Pressure[:], []float64{2 * area, -3 * area, 0}, 1e-4) ||
			!floats.EqualApprox(load.Viscous[:], []float64{8 * area * viscosity, 10 * area * viscosity, 0}, 1e-4) {
			t.Errorf("%v: got %+v", solid.Corners, load)
		}
	}
}

// A pressure that no velocity balances is all residual, and must drop out of the control volume's force.
func TestControlVolumeCancelsASpuriousPressure(t *testing.T) {
	for solid := range listSolids(t) {
		load := integrateFlow(solid, 0.3, -0.4, func(x, y float64) Flow {
			sin, cos := math.Sincos(x + 2*y + 0.5)
			return Flow{Pressure: sin, PressureGradient: shape.Point{cos, 2 * cos}, Residual: shape.Point{cos, 2 * cos}}
		})
		total, size := load.Pressure, numeric.Norm(load.Pressure[:]...)
		total.AddScaled(1, load.Imbalance)
		if !(size > 0.5 && numeric.Norm(total[:]...) <= 0.006*size) {
			t.Errorf("%v: the force is %v, and that of the pressure %v", solid.Corners, total, load.Pressure)
		}
	}
}
