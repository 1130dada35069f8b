package flow_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"

	"github.com/pinnlab/pinnlab/datasets"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

// seen is one sample with the cylinder's centre and velocity at its time.
type seen struct{ t, x, y, u, v, cx, cy, cu, cv float64 }

func (s seen) distance() float64 { return math.Hypot(s.x-s.cx, s.y-s.cy) }

type flowChange func(*flow.Observations)

// eachSample changes the samples of a flow in the laboratory's frame, and keeps those for which edit is true.
func eachSample(edit func(*seen) bool) flowChange {
	return func(o *flow.Observations) {
		var x, y interp.AkimaSpline
		if o.Motion.Len() > 0 {
			_, _ = x.Fit(o.Motion.T, o.Motion.X), y.Fit(o.Motion.T, o.Motion.Y)
		}
		var f flow.Field
		for i, t := range o.Samples.T {
			s := seen{t: t, x: o.Samples.X[i], y: o.Samples.Y[i], u: o.Samples.U[i], v: o.Samples.V[i]}
			if o.Motion.Len() > 0 {
				s.cx, s.cy, s.cu, s.cv = x.Predict(t), y.Predict(t), x.PredictDerivative(t), y.PredictDerivative(t)
			}
			if edit(&s) {
				f.T, f.X, f.Y, f.U, f.V = append(f.T, s.t), append(f.X, s.x), append(f.Y, s.y), append(f.U, s.u), append(f.V, s.v)
			}
		}
		o.Samples = f
	}
}

func inTurn(changes ...flowChange) flowChange {
	return func(o *flow.Observations) {
		for _, change := range changes {
			change(o)
		}
	}
}

func calledFrame(frame flow.Frame) flowChange { return func(o *flow.Observations) { o.Frame = frame } }

// inTank puts a flow into SI, far from the origin and late on the clock.
func inTank(o *flow.Observations) {
	const d, u = 0.02, 0.3
	for _, p := range []flow.Points{o.Samples.Points, o.Motion} {
		for i := range p.T {
			p.T[i], p.X[i], p.Y[i] = 1e9+p.T[i]*d/u, 3+p.X[i]*d, -1+p.Y[i]*d
		}
	}
	floats.Scale(u, o.Samples.U)
	floats.Scale(u, o.Samples.V)
	o.Centre, o.Scales = [2]float64{3, -1}, flow.Scales{Diameter: d, Speed: u, Density: 998}
}

type checkCase struct {
	change   flowChange
	expected string // part of the error, or empty for good data
}

func listCheckCases(moving bool) map[string]checkCase {
	rng := rand.New(rand.NewPCG(3, 4))
	noisy := eachSample(func(s *seen) bool {
		s.u += 0.05 * rng.NormFloat64()
		s.v += 0.05 * rng.NormFloat64()
		return true
	})
	sparse := eachSample(func(*seen) bool { return rng.IntN(80) == 0 })
	masked := eachSample(func(s *seen) bool { return s.distance() > 1 })
	wake := eachSample(func(s *seen) bool { return s.x > 1.5 && math.Abs(s.y) < 2 })
	scales := func(d, u float64) flowChange { return func(o *flow.Observations) { o.Diameter, o.Speed = d, u } }
	cases := map[string]checkCase{
		"as it is":         {inTurn(), ""},
		"noisy and sparse": {inTurn(noisy, sparse), ""},
		"masked":           {masked, ""},
		"thinly masked":    {eachSample(func(s *seen) bool { return s.distance() > 0.56 }), ""},
		"wake only":        {wake, ""},
		"near wake only":   {eachSample(func(s *seen) bool { return s.x > 1 && s.x < 2.5 && math.Abs(s.y) < 0.8 }), ""},
		"one side":         {eachSample(func(s *seen) bool { return s.y > 0.3 }), ""},
		"two snapshots":    {eachSample(func(s *seen) bool { return s.t < 0.11 }), ""},
		"rounded times":    {eachSample(func(s *seen) bool { s.t = s.t*1.0001 - 0.0005; return true }), ""},
		"strays": {eachSample(func(s *seen) bool {
			if rng.IntN(500) == 0 {
				s.x, s.y = s.cx+0.1, s.cy
			}
			return true
		}), ""},
		"in a tank":  {inTank, ""},
		"Re unknown": {func(o *flow.Observations) { o.Re = 0 }, ""},

		"one snapshot":           {eachSample(func(s *seen) bool { return s.t == 0 }), "single snapshot"},
		"NaN":                    {func(o *flow.Observations) { o.Samples.V[7] = math.NaN() }, "v is NaN in row 8"},
		"short column":           {func(o *flow.Observations) { o.Samples.U = o.Samples.U[1:] }, "equally long"},
		"negative speed":         {scales(1, -1), "above zero"},
		"huge diameter":          {scales(1e200, 1), "Diameter is 1e+200"},
		"speed doubled":          {scales(1, 2), "Speed"},
		"speed halved":           {inTurn(wake, scales(1, 0.5)), "Speed"},
		"radius for diameter":    {scales(0.5, 1), "body of diameter about 1"},
		"diameter a fifth over":  {scales(1.2, 1), "inside the cylinder"},
		"diameter in metres":     {scales(1e-3, 1), "Diameter"},
		"diameter left out":      {inTurn(inTank, scales(0, 0.3)), "Diameter"},
		"u and v swapped":        {eachSample(func(s *seen) bool { s.u, s.v = s.v, s.u; return true }), "check"},
		"origin in the wake":     {eachSample(func(s *seen) bool { s.x--; return true }), "inside the cylinder"},
		"origin off the picture": {eachSample(func(s *seen) bool { s.x, s.y = s.x+3, s.y+6; return true }), "near wake lies"},
	}
	if !moving {
		return cases
	}
	relative := eachSample(func(s *seen) bool { s.x, s.y, s.u, s.v = s.x-s.cx, s.y-s.cy, s.u-s.cu, s.v-s.cv; return true })
	fromBody := inTurn(relative, calledFrame(flow.Body))
	nearer := func(share float64) flowChange {
		return eachSample(func(s *seen) bool { s.x, s.y = s.x-share*s.cx, s.y-share*s.cy; return true })
	}
	noMotion := func(o *flow.Observations) { o.Motion = flow.Points{} }
	motionRows := func(from, to int) flowChange {
		return func(o *flow.Observations) {
			m := &o.Motion
			m.T, m.X, m.Y = slices.Delete(m.T, from, to), slices.Delete(m.X, from, to), slices.Delete(m.Y, from, to)
		}
	}
	maps.Copy(cases, map[string]checkCase{
		"body":                 {fromBody, ""},
		"body, poor":           {inTurn(noisy, sparse, masked, fromBody), ""},
		"body, wake only":      {inTurn(wake, fromBody), ""},
		"body, two snapshots":  {inTurn(eachSample(func(s *seen) bool { return s.t < 0.11 }), fromBody), ""},
		"mask over the stroke": {eachSample(func(s *seen) bool { return math.Hypot(s.x-0.2, s.y) > 1.3 }), ""},
		"noisy motion": {func(o *flow.Observations) {
			for i := range o.Motion.Y {
				o.Motion.Y[i] += 0.02 * rng.NormFloat64()
			}
		}, ""},

		"no frame":               {calledFrame(""), "needs a frame"},
		"lab called body":        {calledFrame(flow.Body), "give Frame lab"},
		"body called lab":        {relative, "give Frame body"},
		"poor lab called body":   {inTurn(noisy, sparse, masked, calledFrame(flow.Body)), "give Frame lab"},
		"wake body called lab":   {inTurn(wake, relative), "give Frame body"},
		"only positions shifted": {inTurn(nearer(1), calledFrame(flow.Body)), "look absolute"},
		"small vibration": {inTurn(nearer(0.9), func(o *flow.Observations) {
			floats.Scale(0.1, o.Motion.X)
			floats.Scale(0.1, o.Motion.Y)
		}, calledFrame(flow.Body)), "they avoid it: give Frame lab"},
		"body without motion":   {inTurn(noisy, sparse, fromBody, noMotion), "swings sideways"},
		"motion left out":       {noMotion, "give Motion"},
		"motion upside down":    {func(o *flow.Observations) { floats.Scale(-1, o.Motion.Y) }, "inside the cylinder"},
		"motion in millimetres": {inTurn(wake, func(o *flow.Observations) { floats.Scale(1000, o.Motion.Y) }), "same unit"},
		"motion starts late":    {motionRows(0, 3), "the motion covers"},
		"motion has a gap":      {motionRows(30, 100), "does not cover"},
		"motion out of order":   {func(o *flow.Observations) { o.Motion.T[5] = 0 }, "does not come after"},
	})
	return cases
}

func copyOf(o flow.Observations) flow.Observations {
	o.Samples = o.Samples.Without(nil)
	for _, c := range []*[]float64{&o.Motion.T, &o.Motion.X, &o.Motion.Y} {
		*c = slices.Clone(*c)
	}
	return o
}

func TestCheckTellsBlundersFromPoorData(t *testing.T) {
	fixed := datasets.FixedCylinder()
	fixed.Observations.Motion = flow.Points{}
	for flowName, truth := range map[string]flow.Case{"moving": datasets.OpenFOAM(), "fixed": fixed} {
		cases := listCheckCases(truth.Observations.Motion.Len() > 0)
		for _, name := range slices.Sorted(maps.Keys(cases)) {
			o, expected := copyOf(truth.Observations), cases[name].expected
			cases[name].change(&o)
			err := o.Check()
			if (err == nil) != (expected == "") || err != nil && !strings.Contains(err.Error(), expected) {
				t.Errorf("%s, %s: got %v, expected %q", flowName, name, err, expected)
			}
		}
	}
}
