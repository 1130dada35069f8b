package preisach

import (
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
)

// form is a set of groups of terms, beside the Prandtl-Ishlinskii ones that every form has.
type form int

const (
	withCurve form = 1 << iota
	withLocal
	withBacklash
	withRate
	withRatchet
	withDrift // the time since each record began, which is fitted and reported but not kept

	basicForm form = 0
)

func (f form) has(part form) bool { return f&part == part }

// String names what a form has beyond the simplest.
func (f form) String() string {
	name := "Prandtl-Ishlinskii"
	if f.has(withLocal) {
		name = "Preisach"
	}
	if f.has(withBacklash) {
		name += ", backlash"
	}
	if f.has(withRate) {
		name += ", rate"
	}
	if f.has(withRatchet) {
		name += ", ratcheting"
	}
	return name
}

// outputTraits is how an output goes with the drive.
type outputTraits struct {
	// Sign is that of the slope. The output lags the drive, as a field does, or leads it, as a force does.
	Sign      float64
	LagsDrive bool
	// LoopWidth is the RMS of what a single-valued curve leaves, in standard deviations of the output.
	LoopWidth float64
	// Noise is the part of the output that no model can follow, in the same unit.
	Noise float64
	// LevelCount counts the distinct values of the drive. Nothing would hold finer terms in place between them.
	LevelCount float64
	// HasVariedSpeeds is set if the data has several.
	HasVariedSpeeds bool
	// HasTrend is set if a trend in time is a large part of the output.
	HasTrend bool
}

// entry is a term that a fit may use. Its Weight is the standard deviation of its prior, with the sign that it must
// have if it is bounded.
type entry struct {
	Term
	group   form
	bounded bool
}

// newModel lays out the memories for the data, with no terms yet.
func newModel(data series.Split) *Model {
	low, high := data.All.Range(data.Drive)
	m := &Model{Drive: data.Drive, Input: series.RangeScale(low, high), Scales: data.Scales, training: true}
	var changes []float64
	longest, farthest := 0.0, 1.0
	for _, r := range data.All.Excerpt(series.MaxSamples).Records {
		x := r.Inputs[m.Drive]
		changes = append(changes, series.Difference(x[1:], x)...)
		if r.Time != nil {
			longest = max(longest, r.Time[len(x)-1]-r.Time[0])
		}
	}
	changes = slices.DeleteFunc(changes, func(v float64) bool { return v == 0 })
	zero := m.Input.Apply(0)
	if math.Abs(zero) < 1.2 {
		// Larger thresholds slip only on the way out from rest, and leave a permanent set.
		farthest += math.Abs(zero)
	}
	finest := min(max(series.AbsQuantile(changes, 0.5)/m.Input.Unit/8, 0.004), 0.03)
	for r := finest; r < 0.97*farthest; r += min(0.3*r, 0.05*max(1, r*r*r*r)) {
		m.Stops = append(m.Stops, r)
	}
	if data.All.Timed() {
		m.TimeScale = data.All.TimeScale(m.Drive)
		m.RateFilter = statespace.NewRateFilter(m.TimeScale)
		shortest := max(data.All.TypicalStep()/2, m.TimeScale/25)
		m.Lags = series.Geomspace(shortest, max(min(longest/3, 300*m.TimeScale), 4*shortest), 8)
	}
	m.addConditions(data.All)
	return m
}

func (m *Model) addConditions(data series.Data) {
	for c := range data.Inputs {
		low, high := data.Range(c)
		if c == m.Drive || low == high {
			continue
		}
		condition := Condition{Input: c, Scale: series.RangeScale(low, high), Knots: 2}
		middling := func(v float64) bool { return math.Abs(condition.Scale.Apply(v)) < 0.6 }
		if len(data.Inputs) <= 3 && slices.ContainsFunc(data.Input(c), middling) {
			condition.Knots = 3
		}
		m.Conditions = append(m.Conditions, condition)
	}
}

// listEntries lists the terms of a form. The prior of a memory's weight falls with its threshold: one loop cannot tell
// a threshold from its complement to the amplitude, and small ones are the more common.
func (m *Model) listEntries(n outputTraits, f form) []entry {
	whole := memory
	if n.LagsDrive {
		whole = play
	}
	all := []entry{{Term: Term{Shape: constant, Weight: 100}},
		{Term{Shape: line, Weight: 100 * n.Sign}, basicForm, n.LagsDrive}}
	for j, r := range m.Stops {
		all = append(all, entry{Term{Shape: whole, Memory: firstStop + j, Weight: n.Sign * n.prior(r)}, basicForm, true})
	}
	if f.has(withRate) {
		all = append(all, m.rateEntries(n, whole)...)
	}
	all = append(all, m.gateEntries(all)...)
	if f.has(withCurve) {
		all = append(all, curveEntries(n)...)
	}
	if f.has(withLocal) {
		all = append(all, m.localEntries(n, max(1, min(3, math.Floor(n.LevelCount/5))), 1.5)...)
	}
	if f.has(withLocal) && n.LevelCount > 20 {
		all = append(all, m.localEntries(n, 5, 0.7)...)
	}
	if f.has(withBacklash) && !n.LagsDrive {
		all = append(all, m.backlashEntries(n)...)
	}
	return all
}

func (n outputTraits) prior(threshold float64) float64 {
	return 0.15 * n.LoopWidth / math.Pow(threshold+0.05, 1.5)
}

// gateEntries returns a copy of the entries for each knot of each condition.
func (m *Model) gateEntries(entries []entry) (all []entry) {
	for gate := 1; gate < len(m.computeGates(make([]float64, m.stateSize()), nil)); gate++ {
		for _, e := range entries {
			e.Gate, e.Weight = gate, series.ClampAbs(e.Weight, max(1, math.Abs(entries[2].Weight)))/2
			all = append(all, e)
		}
	}
	return all
}

func (m *Model) rateEntries(n outputTraits, shape Shape) (all []entry) {
	for j, lag := range m.Lags {
		weight := n.Sign * n.LoopWidth * max(1, m.TimeScale/lag)
		all = append(all, entry{Term{Shape: shape, Memory: m.firstLag() + j, Weight: weight}, withRate, true})
	}
	if m.Lags == nil || n.LagsDrive {
		return all
	}
	weight := n.Sign * n.LoopWidth * m.TimeScale
	all = append(all, entry{Term{Shape: memory, Memory: rateIndex, Weight: weight}, withRate, true})
	if n.HasVariedSpeeds {
		all = append(all, entry{Term{Shape: root, Memory: rateIndex, Gain: m.TimeScale, Weight: weight}, withRate, true})
	}
	return all
}

// curveEntries are terms of rising resolution and falling size, which make the curve as smooth as it can be. Where
// the output lags, the broad ones only rise: they are the Preisach plane's diagonal.
func curveEntries(n outputTraits) (all []entry) {
	size := 0.3
	if n.LagsDrive {
		size = 0.004
		for gain := 1.0; gain <= min(4, n.LevelCount/5); gain *= 2 {
			for k := -gain; k <= gain; k++ {
				t := Term{Shape: ramp, At: k / gain, Gain: gain, Weight: 0.5 * n.Sign / gain / gain}
				all = append(all, entry{t, withCurve, true})
			}
		}
	}
	for gain := 1.0; gain <= min(16, n.LevelCount/2.5); gain *= 2 {
		for k := -gain - 1; k <= gain+1; k++ {
			all = append(all, entry{Term{Shape: spline, At: k / gain, Gain: gain, Weight: size}, withCurve, false})
		}
		size /= 5
	}
	return all
}

// localEntries are cells of the Preisach plane, 1/gain apart.
func (m *Model) localEntries(n outputTraits, gain, size float64) (all []entry) {
	shape := localMemory
	if n.LagsDrive {
		shape = localPlay
	}
	for j := 0; j < len(m.Stops) && m.Stops[j] < 1; j += 2 {
		for k := -gain; k <= gain; k++ {
			t := Term{Shape: shape, Memory: firstStop + j, At: k / gain, Gain: gain}
			t.Weight = n.Sign * n.prior(m.Stops[j]) * size / gain
			// A play operator never comes nearer than its threshold to an end of the range.
			if math.Abs(t.At) < 1-m.Stops[j]+0.5/gain {
				all = append(all, entry{t, withLocal, true})
			}
		}
	}
	return all
}

// listSharpEntries are narrow cells near the centre, for domains that switch at nearly opposite fields.
func (m *Model) listSharpEntries(n outputTraits, centre float64) (all []entry) {
	for j := 0; j < len(m.Stops) && m.Stops[j] < 1; j++ {
		for _, gain := range []float64{12, 36} {
			for k := -1.0; k <= 1; k++ {
				t := Term{Shape: localPlay, Memory: firstStop + j, At: centre + k/gain, Gain: gain,
					Weight: n.Sign * n.prior(m.Stops[j]) / 5}
				all = append(all, entry{t, withLocal, true})
			}
		}
	}
	return all
}

func (m *Model) backlashEntries(n outputTraits) (all []entry) {
	for j, r := range m.Stops {
		if r < 0.03 || r > 0.6 {
			continue
		}
		for _, side := range []float64{-1, 1} {
			for gap := 0.0; gap < 0.85; gap += 0.1 {
				t := Term{Shape: backlash, Memory: firstStop + j, At: side * gap * r, Gain: side,
					Weight: n.Sign * n.prior(r)}
				all = append(all, entry{t, withBacklash, true})
			}
		}
	}
	return all
}

// extractTerms returns the entries that have weight, and carries the curve on beyond the training range with the slope
// that it has near each end.
func extractTerms(entries []entry, weights []float64) (terms []Term) {
	for i, e := range entries {
		e.Weight *= weights[i]
		if e.Weight != 0 {
			terms = append(terms, e.Term)
		}
	}
	const slopeInterval = 0.15
	for _, end := range []float64{-1, 1} {
		slope := 0.0
		for _, t := range terms {
			if t.Shape == spline || t.Shape == ramp {
				slope += t.Weight * (t.value(end, 0) - t.value(end*(1-slopeInterval), 0)) / slopeInterval
			}
		}
		if slope != 0 {
			terms = append(terms, Term{Shape: beyond, At: end, Gain: end, Weight: slope})
		}
	}
	return terms
}
