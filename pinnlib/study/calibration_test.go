package study

import (
	"math"
	"slices"
	"testing"

	"github.com/pinnlab/pinnlab/datasets"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

func TestSlipsMisstateACopyOfTheCase(t *testing.T) {
	points := flow.Points{T: []float64{0, 2}, X: []float64{3, 3}, Y: []float64{0, 0}}
	field := flow.Field{Points: points, U: []float64{1, 1}, V: []float64{0, 0}}
	c := flow.Case{Test: field, Observations: flow.Observations{Samples: field, Motion: points, Re: 100}}
	actual, err := Slips{Clock: 0.5, CentreX: 0.1, Tilt: 90, FrameTime: 0.1, Speed: 0.2}.Misstate(c)
	if err != nil {
		t.Fatal(err)
	}
	o := actual.Observations
	for name, pair := range map[string][2]float64{
		"samples that the motion covers": {float64(o.Samples.Len()), 1},
		"sample's time":                  {o.Samples.T[0], 2.2},
		"motion's time":                  {o.Motion.T[0], 0.55},
		"motion's y":                     {o.Motion.Y[0], 3.1},
		"test point's v":                 {actual.Test.V[0], 1},
		"Reynolds number":                {o.Re, 120},
		"original x":                     {points.X[0], 3},
	} {
		if !(math.Abs(pair[0]-pair[1]) <= 1e-12) {
			t.Errorf("%s: got %g, expected %g", name, pair[0], pair[1])
		}
	}
}

func TestCoverageCountsViolationsAndFalseWarnings(t *testing.T) {
	kept := flow.ForceError{Relative: 1, Band: 2, Held: 1}
	broken := flow.ForceError{Relative: 5, Band: 2}
	results := []Result{
		{Score: flow.Score{Drag: kept, Lift: kept}},
		{Score: flow.Score{Drag: kept, Lift: broken}, Trial: Trial{Slips: Slips{Tilt: 1}}},
		{Score: flow.Score{Drag: broken, Lift: broken}, WarningCount: 1},
	}
	actual := Summary{Groups: []Group{{Results: results}}}.computeCoverage()
	expected := coverage{trustedCount: 2, violationCount: 1, calibratedCount: 2, warnedCount: 1, meanFraction: 0.75, medianWidthRatio: 2}
	if actual != expected {
		t.Errorf("got %+v, expected %+v", actual, expected)
	}
}

func TestSlipsAndGapsFollowEveryBody(t *testing.T) {
	for _, truth := range []flow.Case{datasets.Foil(), datasets.MovingTandem(), datasets.Obstacles()} {
		degraded, err := Flaws{Gap: 0.2}.Apply(truth.Observations, 1)
		if err != nil {
			t.Fatal(err)
		}
		// A rotation of the camera preserves the gap.
		tilted, err := Slips{Tilt: 40}.Misstate(flow.Case{Observations: degraded})
		if err != nil {
			t.Fatal(err)
		}
		o := tilted.Observations
		distances, err := o.WallDistances(o.Samples.Points)
		if err != nil || !(math.Abs(slices.Min(distances)-0.2) <= 0.003) {
			t.Errorf("the gap is %g: %v", slices.Min(distances), err)
		}
		moved := truth
		moved.Observations.Bodies = tilted.Observations.Bodies
		if moved.Hash() == truth.Hash() {
			t.Error("other bodies give the same hash")
		}
	}
}
