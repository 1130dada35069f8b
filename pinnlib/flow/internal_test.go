package flow

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/jet"
	"github.com/pinnlab/pinnlab/pinnlib/network"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// taylorGreen is the exact decaying vortex array, seen from a frame that is displaced by shake times (sin 2t, cos t).
func taylorGreen(rows *graph.Node, re, shake float64) (flow jet.Jet, acceleration *graph.Node) {
	t, x, y := jet.Coordinates(rows)
	twice := jet.Scale(t, 2)
	x, y = jet.Add(x, jet.Scale(jet.Sin(twice), shake)), jet.Add(y, jet.Scale(jet.Cos(t), shake))
	decay := jet.Exp(jet.Scale(t, -2/re))
	u := jet.Sub(jet.Mul(jet.Mul(jet.Sin(x), jet.Cos(y)), decay), jet.Scale(jet.Cos(twice), 2*shake))
	v := jet.Sub(jet.Scale(jet.Sin(t), shake), jet.Mul(jet.Mul(jet.Cos(x), jet.Sin(y)), decay))
	p := jet.Mul(jet.Scale(jet.Add(jet.Cos(jet.Scale(x, 2)), jet.Cos(jet.Scale(y, 2))), 0.25), jet.Square(decay))
	shaking := jet.Concatenate(jet.Scale(jet.Sin(twice), -4*shake), jet.Scale(jet.Cos(t), -shake))
	return jet.Concatenate(u, v, p), shaking.Value()
}

func TestResidualsVanishOnTaylorGreenAndOnlyThere(t *testing.T) {
	rng, points := rand.New(rand.NewPCG(1, 1)), make([][]float64, 3)
	for i := range 300 {
		points[i%3] = append(points[i%3], 4*rng.Float64())
	}
	const re = 20
	for name, c := range map[string]struct {
		shake, accelerationFactor, nominalRe float64
		vanishes                             bool
	}{
		"at rest":              {0, 1, re, true},
		"accelerating":         {0.4, 1, re, true},
		"acceleration ignored": {0.4, 0, re, false},
		"wrong viscosity":      {0, 1, 2 * re, false},
	} {
		residuals, err := network.Evaluate(t.Context(), nil, func(_ network.Nodes, rows *graph.Node) *graph.Node {
			flow, acceleration := taylorGreen(rows, re, c.shake)
			acceleration = graph.MulScalar(acceleration, c.accelerationFactor)
			divergence, momentum := Residuals(flow, acceleration, graph.ConstAs(rows, 1/c.nominalRe))
			return graph.Concatenate([]*graph.Node{divergence, momentum}, 1)
		}, points...)
		if err != nil {
			t.Fatal(err)
		}
		var worst float64
		for _, column := range residuals {
			worst = max(worst, floats.Norm(column, math.Inf(1)))
		}
		if c.vanishes && !(worst < 1e-5) || !c.vanishes && !(worst > 1e-2) {
			t.Errorf("%s: the worst residual is %g", name, worst)
		}
	}
}

func TestDivergenceIsBoundedFromBelowThroughNoise(t *testing.T) {
	for name, c := range map[string]struct{ expansion, strain, noise, fitted, expected float64 }{
		"expansion":           {0.4, 0, 0, 0, 0.4},
		"expansion and noise": {0.4, 0, 0.05, 0, 0.4},
		"strain and noise":    {0, 0.02, 0.05, 0, 0},
		"the fit's own":       {0, 0, 0, 0.1, 0.1},
	} {
		rng, meter := rand.New(rand.NewPCG(1, 1)), divergenceMeter{index: map[[3]int]int{}}
		for range 100_000 {
			at := geometry.Location{T: 10 * rng.Float64(), P: shape.Point{8*rng.Float64() - 2, 8*rng.Float64() - 4}}
			// The divergence is the expansion times cos(x) times the root of two, whose mean square is nearly one.
			u := c.expansion*math.Sqrt2*math.Sin(at.P[0]) + c.strain*at.P[0] + c.noise*rng.NormFloat64()
			meter.add(at, u, -c.strain*at.P[1]+c.noise*rng.NormFloat64(), c.fitted)
		}
		got := meter.computeLowerBound()
		if !(got <= c.expected && got >= 0.75*c.expected) {
			t.Errorf("%s: got %g, expected %g", name, got, c.expected)
		}
	}
}

func TestWaveIsFoundInScatteredNoisySamples(t *testing.T) {
	for seed, expected := range []struct{ Frequency, Wavenumber float64 }{{1.19, 1.5}, {0.7, 1}, {1.6, 1.7}} {
		rng, samples := rand.New(rand.NewPCG(uint64(seed), 1)), make([]geometry.Sample, 4000)
		for i := range samples {
			t, x, y := 15*float64(i)/4000, 1+7*rng.Float64(), 4*rng.Float64()-2
			v := 0.5*math.Exp(-y*y)*math.Sin(expected.Frequency*t-expected.Wavenumber*x) + 0.05*rng.NormFloat64()
			samples[i] = geometry.Sample{T: t, X: float32(x), Y: float32(y), U: 1, V: float32(v)}
		}
		domain := geometry.NewDomain(Reference{Solids: []Solid{{}}}, samples, 15)
		frequency, wavenumber := findStreet(samples, &domain, 0.01)
		if !(math.Abs(frequency/expected.Frequency-1) <= 0.01 && math.Abs(wavenumber/expected.Wavenumber-1) <= 0.03) {
			t.Errorf("got %g and %g, expected %+v", frequency, wavenumber, expected)
		}
	}
}

func TestWindowsCoverAnyRecordWithWeightsThatSumToOne(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		duration := math.Exp(9*rng.Float64() - 2)
		windows := planWindows(duration)
		locations, sums := make([]geometry.Location, 100), make([]float64, 100)
		for i := range locations {
			locations[i].T = duration * (1.2*rng.Float64() - 0.1)
		}
		for window, indices := range groupByWindow(windows, locations) {
			w := windows[window]
			if !(w.end > w.start) || !(w.end-w.start <= 1.1*tuning.windowLength) {
				t.Fatalf("duration %g: window %+v", duration, w)
			}
			for _, i := range indices {
				sums[i] += weighWindow(windows, window, locations[i].T)
			}
		}
		if floats.HasNaN(sums) || floats.Min(sums) < 1-1e-12 || !(floats.Max(sums) <= 1+1e-12) {
			t.Fatalf("duration %g: weights sum to between %g and %g", duration, floats.Min(sums), floats.Max(sums))
		}
	}
}

func TestAnyNetworkObeysNoSlipOnACircleAndContinuity(t *testing.T) {
	r := reconstruction{evaluators: &evaluatorCache{}, design: design{
		formulation: &streamFunctionFormulation, wall: &exactWall, width: 8, layers: 2,
		low: [2]float64{-2, -2}, high: [2]float64{6, 2}, fourierFeatures: listStreetFeatures(1.5),
		viscosity: 0.01, stream: 1, velocityGain: 0.5, pressureGain: 1, decays: laminarDecays,
	}}
	parameters := initWithPhases(r.design.listFeatureNetworks()[0], rand.New(rand.NewPCG(1, 1)))
	r.Solids, r.windows = []Solid{{}}, []window{{end: 5, frequency: 1, members: []member{{parameters: parameters}}}}
	evaluateRing := func(gap float64) evaluation {
		points := numeric.Map(r.Solids[0].Panels(0), func(panel geometry.Panel) shape.Point {
			return geometry.Translate(panel.Centre, gap, panel.Normal)
		})
		out, err := r.evaluate(t.Context(), withDerivatives, geometry.ListLocations([]float64{2}, points))
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	wall := evaluateRing(0)
	speed, divergence := numeric.RMS(slices.Concat(wall[outU], wall[outV])), numeric.RMS(evaluateRing(0.3)[outDivergence])
	if !(speed < 5e-6 && divergence < 5e-6 && numeric.RMS(wall[outUY]) > 0.5) {
		t.Errorf("speed %g, divergence %g, shear %g", speed, divergence, numeric.RMS(wall[outUY]))
	}
}
