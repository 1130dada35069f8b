package flow_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/datasets"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/study"
)

// asRecorded gives a flow the noise and the gap at the wall of PIV, and some slips.
func asRecorded(t *testing.T, truth flow.Case, slips study.Slips) flow.Case {
	t.Helper()
	var err error
	truth.Observations, err = study.Flaws{Noise: 0.02, Gap: 0.15}.Apply(truth.Observations, 1)
	if err != nil {
		t.Fatal(err)
	}
	truth, err = slips.Misstate(truth)
	if err != nil {
		t.Fatal(err)
	}
	return truth
}

func estimate(model *flow.Model, name string) flow.Estimate {
	i := slices.IndexFunc(model.Setup, func(e flow.Estimate) bool { return e.Name == name })
	if i < 0 {
		return flow.Estimate{}
	}
	return model.Setup[i]
}

func TestThreeSlipsAtOnceAreFoundAndCorrected(t *testing.T) {
	skipIfShort(t)
	truth := asRecorded(t, datasets.OpenFOAM(), study.Slips{Clock: -0.04, CentreY: 0.025, Tilt: 2})
	model := mustFit(t, truth.Observations, flow.Settings{Steps: 3000})
	for name, expected := range map[string]float64{"clock": -0.04, "centre_y": -0.025, "angle": 2} {
		e := estimate(model, name)
		if !e.Used || !(math.Abs(e.Value-expected) <= 3*e.Error) || !(e.Error <= math.Abs(expected)/5) {
			t.Errorf("%s: got %+v, expected %g", name, e, expected)
		}
	}
	for _, name := range []string{"diameter", "speed", "frame_rate", "reynolds"} {
		if estimate(model, name).Used {
			t.Errorf("the %s was right, and was changed", name)
		}
	}
	// Each slip alone would put the lift a quarter off.
	s := mustScore(t, model, truth)
	if !(s.Lift.Relative <= 0.06) || !(s.Lift.Held >= 0.7) || !(s.Drag.Held >= 0.7) || !model.Verdict.Trusted() {
		t.Errorf("%+v", s)
	}
}

func TestAWrongSpeedIsTheFirstCauseUnlessItIsHeld(t *testing.T) {
	skipIfShort(t)
	truth := asRecorded(t, datasets.FixedCylinder(), study.Slips{Speed: 0.15})
	model := mustFit(t, truth.Observations, flow.Settings{Steps: 500})
	if !(math.Abs(model.StreamSpeed()-1) <= 0.03) || slices.Index(model.Verdict.Causes(), "speed") != 0 {
		t.Errorf("speed %g: %v", model.StreamSpeed(), model.Verdict)
	}
	held := mustFit(t, truth.Observations, flow.Settings{Steps: 500, Hold: []flow.Quantity{flow.Speed}})
	if held.StreamSpeed() != truth.Observations.Speed {
		t.Errorf("the held speed became %g", held.StreamSpeed())
	}
}

func TestTheStreamMayRunAlongAnyAxis(t *testing.T) {
	oneStep := flow.Settings{Steps: 1, Width: 16, Layers: 2}
	expected := mustFit(t, datasets.VIV2DOF().Observations, oneStep).Loads.Best
	for _, angle := range []float64{90, 180} {
		turned, err := study.Slips{Tilt: angle}.Misstate(datasets.VIV2DOF())
		if err != nil {
			t.Fatal(err)
		}
		model := mustFit(t, turned.Observations, oneStep)
		got := model.Loads.Best
		same := floats.EqualApprox(got.Drag, expected.Drag, 1e-3) && floats.EqualApprox(got.Lift, expected.Lift, 1e-3)
		if !same || !(math.Abs(math.Remainder(model.StreamAngle()-angle, 360)) <= 1e-9) {
			t.Errorf("at %g degrees the stream is at %g, and the first drag %g, not %g",
				angle, model.StreamAngle(), got.Drag[0], expected.Drag[0])
		}
	}
}

func TestAWrongSignOfVIsNamed(t *testing.T) {
	o := asRecorded(t, datasets.VIV1DOF(), study.Slips{}).Observations
	floats.Scale(-1, o.Samples.V)
	model := mustFit(t, o, tiny)
	if slices.Index(model.Verdict.Causes(), "v-sign") != 0 {
		t.Error(model.Verdict)
	}
}

// A vibrating cylinder's wake is wide, and fills much of a camera's window.
func TestAWideWakeIsNotTakenForASlowStream(t *testing.T) {
	skipIfShort(t)
	model := mustFit(t, datasets.PIV().Observations, flow.Settings{Steps: 700, Batch: 128})
	if slices.Contains(model.Verdict.Causes(), "speed") {
		t.Error(model.Verdict)
	}
}
