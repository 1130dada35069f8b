package cfd

import (
	"math"
	"sort"
)

// Regime says what a flow has settled to.
type Regime string

// The regimes.
const (
	Periodic  Regime = "periodic"  // a limit cycle
	Steady    Regime = "steady"    // no shedding and no vibration
	Unsettled Regime = "unsettled" // still beating or drifting at MaxTime
	Transient Regime = "transient" // the start-up that Settings asked for
)

// Summary measures a flow over whole cycles, just before its time zero.
// A transient is measured only by Simulate, over the record.
type Summary struct {
	Regime Regime `json:"regime"`
	// Frequency is that of the cross-flow motion, or of the lift on a fixed cylinder: the Strouhal number.
	Frequency float64 `json:"frequency"`
	// AmplitudeX and AmplitudeY are half of peak to peak.
	AmplitudeX float64 `json:"amplitude_x"`
	AmplitudeY float64 `json:"amplitude_y"`
	MeanX      float64 `json:"mean_x"`
	// MeanCd and RMSCl are of the drag and lift coefficients, which are twice the forces.
	MeanCd float64 `json:"mean_cd"`
	RMSCl  float64 `json:"rms_cl"`
}

// cylinderSample is the cylinder at one time.
type cylinderSample struct {
	time            float64
	position, force complex128
	phase           float64 // crosses zero upwards once a cycle
}

// trace is the cylinder's history on one grid, cut into cycles.
type trace struct {
	samples []cylinderSample
	starts  []int // the samples at which cycles start
	cycles  []Summary
}

func (t *trace) add(m cylinderSample) {
	n := len(t.samples)
	if n > 0 && t.samples[n-1].phase < 0 && m.phase >= 0 {
		last := t.samples[n-1]
		w := last.phase / (last.phase - m.phase)
		t.samples = append(t.samples, cylinderSample{
			time:     last.time + w*(m.time-last.time),
			position: last.position + times(w, m.position-last.position),
			force:    last.force + times(w, m.force-last.force),
		})
		t.starts = append(t.starts, n)
		if len(t.starts) > 1 {
			t.cycles = append(t.cycles, t.measureLastCycles(1))
		}
	}
	t.samples = append(t.samples, m)
}

// measureLastCycles measures the latest n whole cycles.
func (t *trace) measureLastCycles(n int) Summary {
	last := len(t.starts) - 1
	samples := t.samples[t.starts[last-n] : t.starts[last]+1]
	s := measure(samples)
	s.Frequency = float64(n) / (samples[len(samples)-1].time - samples[0].time)
	return s
}

// selectRecent returns the samples of the latest interval.
func (t *trace) selectRecent(duration float64) []cylinderSample {
	from := t.samples[len(t.samples)-1].time - duration
	return t.samples[sort.Search(len(t.samples), func(i int) bool { return t.samples[i].time >= from }):]
}

func measure(samples []cylinderSample) (s Summary) {
	duration := samples[len(samples)-1].time - samples[0].time
	for i, m := range samples {
		weight := (samples[min(i+1, len(samples)-1)].time - samples[max(i-1, 0)].time) / (2 * duration)
		s.MeanX += weight * real(m.position)
		s.MeanCd += weight * 2 * real(m.force)
		s.RMSCl += weight * 4 * imag(m.force) * imag(m.force)
	}
	s.RMSCl = math.Sqrt(s.RMSCl)
	s.AmplitudeX = measureRange(samples, func(m cylinderSample) float64 { return real(m.position) }) / 2
	s.AmplitudeY = measureRange(samples, func(m cylinderSample) float64 { return imag(m.position) }) / 2
	return s
}

// measureRange returns the maximum less the minimum.
func measureRange[T any](items []T, value func(T) float64) float64 {
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, item := range items {
		lo, hi = min(lo, value(item)), max(hi, value(item))
	}
	return hi - lo
}

// measureChange returns the largest relative difference among recent cycles, or false if there are too few. It looks
// back over a quarter of the trace, so that a heavy cylinder's slow growth does not pass for a limit cycle.
func (t *trace) measureChange() (float64, bool) {
	n := max(3, len(t.cycles)/4)
	if len(t.cycles) < n {
		return 0, false
	}
	cycles, last := t.cycles[len(t.cycles)-n:], t.cycles[len(t.cycles)-1]
	size := max(last.AmplitudeY, last.RMSCl) // either can vanish alone
	return max(
		measureRange(cycles, func(s Summary) float64 { return s.Frequency })/last.Frequency,
		measureRange(cycles, func(s Summary) float64 { return s.MeanCd })/last.MeanCd,
		measureRange(cycles, func(s Summary) float64 { return s.AmplitudeY })/size,
		measureRange(cycles, func(s Summary) float64 { return s.RMSCl })/size,
	), true
}

// steadyTime is how long nothing may change for a flow to count as steady: over two periods of the slowest shedding.
const steadyTime = 20

// classifyRegime classifies the trace so far.
func (t *trace) classifyRegime() Regime {
	const tolerance = 1e-3
	recent := t.selectRecent(steadyTime)
	if len(recent) < len(t.samples) {
		s := measure(recent)
		drift := measureRange(recent, func(m cylinderSample) float64 { return 2 * real(m.force) }) / s.MeanCd
		if max(drift, 10*s.RMSCl, s.AmplitudeY) < tolerance {
			return Steady
		}
	}
	change, ok := t.measureChange()
	if ok && change < tolerance {
		return Periodic
	}
	return Unsettled
}

// summary measures the last cycle of a periodic flow, the later half of an unsettled one, the end of a steady one and
// the whole of a transient.
func (t *trace) summary(regime Regime) (s Summary) {
	switch {
	case regime == Transient:
		s = measure(t.samples)
		if len(t.cycles) > 0 {
			s.Frequency = t.measureLastCycles(len(t.cycles)).Frequency
		}
	case regime == Steady || len(t.cycles) == 0:
		s = measure(t.selectRecent(steadyTime / 4))
	case regime == Periodic:
		s = t.measureLastCycles(1)
	default:
		s = t.measureLastCycles((len(t.cycles) + 1) / 2)
	}
	s.Regime = regime
	return s
}
