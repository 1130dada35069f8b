package datasets

import (
	"math"
	"slices"
	"testing"

	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

// imbalance returns the rms of m a + c v + k y - force over the rms force, by sixth-order differences.
func imbalance(y, force []float64, spacing, mass, damping, stiffness float64) float64 {
	first := []float64{-1.0 / 60, 3.0 / 20, -3.0 / 4, 0, 3.0 / 4, -3.0 / 20, 1.0 / 60}
	second := []float64{1.0 / 90, -3.0 / 20, 3.0 / 2, -49.0 / 18, 3.0 / 2, -3.0 / 20, 1.0 / 90}
	var missed, total float64
	for i := 3; i < len(y)-3; i++ {
		sum := stiffness*y[i] - force[i]
		for k := range first {
			sum += (mass*second[k]/spacing + damping*first[k]) / spacing * y[i+k-3]
		}
		missed, total = missed+sum*sum, total+force[i]*force[i]
	}
	return math.Sqrt(missed / total)
}

func TestFlowsMatchTheirCards(t *testing.T) {
	const paperStiffness = 2 * (2 * math.Pi / 5) * (2 * math.Pi / 5)
	for _, set := range []struct {
		name                            string
		load                            func() flow.Case
		dof, snapshots                  int
		re, spacing, damping, stiffness float64
		tolerance                       float64
	}{
		{"VIV2DOF", VIV2DOF, 2, 150, 150, 0.1, 0, paperStiffness, 1e-5},
		{"VIV1DOF", VIV1DOF, 1, 280, 100, 0.05, 0.084, 2.2020, 1e-5},
		{"FixedCylinder", FixedCylinder, 0, 150, 100, 0.1, 0, 0, 0},
		{"OpenFOAM", OpenFOAM, 2, 150, 150, 0.1, 0, paperStiffness, 0.01},
	} {
		t.Run(set.name, func(t *testing.T) {
			c := set.load()
			o := c.Observations
			err := o.Check()
			if err != nil {
				t.Fatal(err)
			}
			got := []int{o.Samples.Len(), len(o.Samples.P), len(c.Test.P), o.Motion.Len(), len(c.Forces.T)}
			want := []int{40_000, 0, 60_000, set.snapshots, set.snapshots}
			if !slices.Equal(got, want) || len(c.Snapshot.P) < 10_000 {
				t.Errorf("sizes are %v and %d, want %v and a whole snapshot", got, len(c.Snapshot.P), want)
			}
			if o.Re != set.re || o.Frame != flow.Lab {
				t.Errorf("Re is %g and the frame %q", o.Re, o.Frame)
			}
			for i, axis := range [][2][]float64{{o.Motion.Y, c.Forces.Lift}, {o.Motion.X, c.Forces.Drag}} {
				if i >= set.dof {
					if slices.Min(axis[0]) != 0 || slices.Max(axis[0]) != 0 {
						t.Errorf("axis %d moves, but is fixed", i)
					}
					continue
				}
				e := imbalance(axis[0], axis[1], set.spacing, 2, set.damping, set.stiffness)
				if !(e < set.tolerance) {
					t.Errorf("axis %d misses its equation of motion by %g", i, e)
				}
			}
		})
	}
}

func TestFilmShowsTheSameFlowAsTheSamples(t *testing.T) {
	frames, test := VIV2DOFFilm(), VIV2DOF().Test
	if len(frames) != 18 {
		t.Fatalf("%d frames", len(frames))
	}
	compared := 0
	for _, frame := range frames {
		first := slices.Index(test.T, frame.T[0])
		for i := first; test.T[i] == frame.T[0]; i++ {
			for k := range frame.X {
				if math.Abs(frame.X[k]-test.X[i]) < 0.005 && math.Abs(frame.Y[k]-test.Y[i]) < 0.005 {
					compared++
					d := math.Hypot(frame.V[k]-test.V[i], frame.P[k]-test.P[i])
					if d > 0.03 {
						t.Errorf("at t = %g the film differs from a test point by %g", frame.T[0], d)
					}
				}
			}
		}
	}
	if compared < 20 {
		t.Errorf("only %d points compared", compared)
	}
}
