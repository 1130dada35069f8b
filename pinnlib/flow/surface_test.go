package flow_test

import (
	"math"
	"testing"

	"github.com/pinnlab/pinnlab/datasets"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

// On a wall where the fluid is at rest exactly, pressure and friction are all of the stress.
func TestTheSurfaceAddsUpToTheWallsForce(t *testing.T) {
	o := datasets.VIV2DOF().Observations
	o.Density = 3
	m, err := flow.Fit(t.Context(), o, flow.Settings{Steps: 20, Width: 8, Layers: 2, Batch: 32})
	if err != nil {
		t.Fatal(err)
	}
	const frame = 17
	s, err := m.Surface(t.Context(), 0, m.Times[frame:frame+1])
	if err != nil {
		t.Fatal(err)
	}
	var pressure, friction complex128
	for i, length := range s.Length {
		normal := complex(s.NX[i], s.NY[i])
		pressure -= complex(length*s.P[i], 0) * normal
		friction += complex(0, length*s.Friction[i]) * normal
	}
	wall := m.Loads.Wall
	expected := []float64{
		wall.PressureDrag[frame], wall.PressureLift[frame], wall.ViscousDrag[frame], wall.ViscousLift[frame],
	}
	sin, cos := math.Sincos(-m.StreamAngle() * math.Pi / 180)
	pressure, friction = pressure*complex(cos, sin), friction*complex(cos, sin)
	for i, got := range []float64{real(pressure), imag(pressure), real(friction), imag(friction)} {
		if !(math.Abs(got-expected[i]) < 1e-4) {
			t.Errorf("part %d is %g, expected %g", i, got, expected[i])
		}
	}
}
