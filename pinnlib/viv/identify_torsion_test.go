package viv_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
	"github.com/pinnlab/pinnlab/pinnlib/smooth"
	"github.com/pinnlab/pinnlab/pinnlib/structure"
	"github.com/pinnlab/pinnlab/pinnlib/viv"
)

// oscillator is a mount, driven at two frequencies.
type oscillator struct{ inertia, damping, stiffness, rest float64 }

func (o oscillator) series() (times, positions, forces []float64) {
	for i := range 300 {
		t := float64(i) / 15
		y := 0.2*math.Sin(1.1*t) + 0.03*math.Sin(1.9*t)
		v := 0.22*math.Cos(1.1*t) + 0.057*math.Cos(1.9*t)
		a := -0.242*math.Sin(1.1*t) - 0.1083*math.Sin(1.9*t)
		times, positions = append(times, t), append(positions, o.rest+y)
		forces = append(forces, o.inertia*a+o.damping*v+o.stiffness*y)
	}
	return times, positions, forces
}

func (o oscillator) assertIdentified(t *testing.T, name string, actual *structure.Axis) {
	t.Helper()
	if actual == nil {
		t.Fatalf("%s: no result", name)
	}
	if !(max(math.Abs(actual.Damping-o.damping), math.Abs(actual.Stiffness-o.stiffness), math.Abs(actual.Rest-o.rest)) <= 1e-3) {
		t.Errorf("%s: got %g, %g and %g, expected %+v", name, actual.Damping, actual.Stiffness, actual.Rest, o)
	}
}

var heave, pitch = oscillator{2, 0.1, 3, 0}, oscillator{0.4, 0.05, 0.9, 0.1}

// The stream runs along -x, three degrees off square to the rail on which the body heaves.
func TestAModelsMountIsFoundInAnyStream(t *testing.T) {
	const tilt = 3 * math.Pi / 180
	times, heights, alongY := heave.series()
	_, angles, moments := pitch.series()
	path, _ := smooth.Fit(times, heights)
	turn, _ := smooth.Fit(times, angles)
	forces := flow.Forces{T: times, Moment: moments}
	for i, t := range times {
		force := shape.Pose{Angle: -math.Pi - tilt}.Turn(shape.Point{-1 + 0.3*math.Sin(1.1*t), alongY[i]})
		forces.Drag, forces.Lift = append(forces.Drag, force[0]), append(forces.Lift, force[1])
	}
	model := &flow.Model{
		Reference: flow.Reference{
			Scales: flow.Scales{Diameter: 1, Speed: 1, Density: 1}, Heading: shape.Point{-1, 0},
			Displacement: [2]smooth.Curve{1: *path}, Solids: []flow.Solid{{Turn: *turn}},
		},
		Loads: &flow.Loads{Best: forces, Wall: forces, Volume: forces},
	}
	model.Correction.Tilt = tilt
	mount, err := viv.Identify(model, structure.Body{Mass: heave.inertia, Inertia: pitch.inertia})
	if err != nil || mount.Streamwise != nil {
		t.Fatalf("streamwise is %v, and the error %v", mount.Streamwise, err)
	}
	heave.assertIdentified(t, "heave", mount.Axis)
	pitch.assertIdentified(t, "pitch", mount.Torsional)
}

func TestATorsionalSpringIsFoundFromATable(t *testing.T) {
	times, angles, moments := pitch.series()
	for header, factors := range map[string][2]float64{
		"t,angle,moment": {180 / math.Pi, 1}, "Time (s),Pitch (rad),Torque (mN m)": {1, 1000},
	} {
		text := header
		for i, t := range times {
			text += fmt.Sprintf("\n%g,%g,%g", t, factors[0]*angles[i], factors[1]*moments[i])
		}
		path := filepath.Join(t.TempDir(), "series.csv")
		err := os.WriteFile(path, []byte(text), 0o600)
		if err != nil {
			t.Fatal(err)
		}
		mount, err := viv.IdentifyFrom(path, structure.Body{Inertia: pitch.inertia}, viv.SeriesOptions{})
		if err != nil {
			t.Fatal(err)
		}
		pitch.assertIdentified(t, header, mount.Torsional)
	}
}
