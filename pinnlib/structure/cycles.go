package structure

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

const (
	// minCycleCount leaves room for two windows that are half a period apart.
	minCycleCount = 1.5
	// maxGapInPeriods is the longest step between samples in a usable window: a sinusoid and a mean need three samples.
	maxGapInPeriods = 1.0 / 3
	// curveSampleCount is the number of points at which a period of the smoothed displacement is evaluated.
	curveSampleCount = 48
	// frequencyIterationCount is enough for the refinement of the frequency, which converges linearly at a rate near 0.1.
	frequencyIterationCount = 4
)

// Cycles is a series divided into windows of one period of its displacement, from which its response is averaged.
type Cycles struct {
	*record
	period float64
	// starts are the first times of the windows that have no gap in their samples.
	starts []float64
	// The displacement's unwrapped phase is phases[i] at phaseTimes[i], which are about half a period apart.
	phaseTimes, phases []float64
	// frequencies are the angular frequencies between consecutive phaseTimes, except across gaps.
	frequencies []float64
}

// SplitCycles finds the cycles of a series' displacement. It returns ErrStill if the body does not move.
func SplitCycles(series Series) (*Cycles, error) {
	r, err := newRecord(series)
	if err != nil {
		return nil, err
	}
	c := &Cycles{record: r, period: 2 * math.Pi / r.frequency}
	for range frequencyIterationCount {
		if !(r.span >= minCycleCount*c.period) {
			return nil, fmt.Errorf("the record holds %.2g cycles, and averages over cycles need at least %g",
				r.span/c.period, minCycleCount)
		}
		c.trackPhase()
		if len(c.frequencies) < 2 {
			break
		}
		c.frequency = stat.Mean(c.frequencies, nil)
		c.period = 2 * math.Pi / c.frequency
	}
	c.starts = numeric.Linspace(0, r.span-c.period, max(2, int(r.span/c.period)))
	c.starts = slices.DeleteFunc(c.starts, c.hasGap)
	if min(len(c.starts), len(c.frequencies)) < 2 {
		return nil, fmt.Errorf("the record has fewer than two cycles whose time steps are all below %.3g, "+
			"a third of the period: sample it faster", maxGapInPeriods*c.period)
	}
	return c, nil
}

// Count returns the number of cycles that are averaged.
func (c *Cycles) Count() int { return len(c.starts) }

// FindTimes returns the series' times at which the displacement has a phase, in radians from its maximum.
func (c *Cycles) FindTimes(phase float64) (times []float64) {
	last := len(c.phases) - 1
	allTimes := slices.Concat([]float64{0}, c.phaseTimes, []float64{c.span})
	allPhases := slices.Concat([]float64{c.phases[0] - math.Pi}, c.phases, []float64{c.phases[last] + math.Pi})
	phase += 2 * math.Pi * math.Ceil((allPhases[0]-phase)/(2*math.Pi))
	for ; phase <= allPhases[last+2]; phase += 2 * math.Pi {
		times = append(times, c.origin+numeric.Interpolate(allPhases, allTimes, phase))
	}
	return times
}

// trackPhase demodulates the displacement in windows of one period, which reject its mean and its harmonics.
func (c *Cycles) trackPhase() {
	starts := numeric.Linspace(0, c.span-c.period, max(3, int(2*c.span/c.period)-1))
	c.phaseTimes, c.phases, c.frequencies = nil, nil, nil
	for i, start := range starts {
		var phasor complex128
		for j, position := range c.sampleCurve(start) {
			phasor += cmplx.Rect(position, -2*math.Pi*(float64(j)+0.5)/curveSampleCount)
		}
		phase := cmplx.Phase(phasor) + math.Pi // at the window's centre
		if i > 0 {
			step := start - starts[i-1]
			expected := c.phases[i-1] + c.frequency*step
			phase = expected + math.Remainder(phase-expected, 2*math.Pi)
			if !c.hasGap(start) && !c.hasGap(starts[i-1]) {
				c.frequencies = append(c.frequencies, (phase-c.phases[i-1])/step)
			}
		}
		c.phaseTimes, c.phases = append(c.phaseTimes, start+c.period/2), append(c.phases, phase)
	}
}

// sampleCurve evaluates the smoothed displacement at the midpoints of equal parts of a window.
func (c *Cycles) sampleCurve(start float64) []float64 {
	positions := make([]float64, curveSampleCount)
	for j := range positions {
		positions[j], _, _ = c.curve.At(start + c.period*(float64(j)+0.5)/curveSampleCount)
	}
	return positions
}

// findRows returns the range of times that a window holds, with the sample on either side of it.
func (c *Cycles) findRows(times []float64, start float64) (first, last int) {
	first, _ = slices.BinarySearch(times, start)
	last, _ = slices.BinarySearch(times, start+c.period)
	return max(first-1, 0), min(last, len(times)-1)
}

func (c *Cycles) hasGap(start float64) bool {
	for _, times := range [][]float64{c.motionT, c.t} {
		first, last := c.findRows(times, start)
		for i := first; i < last; i++ {
			if times[i+1]-times[i] > maxGapInPeriods*c.period {
				return true
			}
		}
	}
	return false
}

// windowMoments are the mean, the mean square and the phasor of a column over one window.
type windowMoments struct {
	mean, meanSquare float64
	phasor           complex128
}

// integrateWindow weights each sample by the integral of its linear hat function over the window.
func (c *Cycles) integrateWindow(start float64, values []float64) (m windowMoments) {
	var wave leastsq.Sinusoid
	add := func(row int, weight float64) {
		sin, cos := math.Sincos(c.frequency * (c.t[row] - start))
		wave.Add(cos, sin, values[row], weight)
		m.mean += weight * values[row]
		m.meanSquare += weight * values[row] * values[row]
	}
	first, last := c.findRows(c.t, start)
	for row := first; row < last; row++ {
		from, to := max(c.t[row], start), min(c.t[row+1], start+c.period)
		weight, fraction := (to-from)/c.period, ((from+to)/2-c.t[row])/(c.t[row+1]-c.t[row])
		add(row, weight*(1-fraction))
		add(row+1, weight*fraction)
	}
	amplitude, _ := wave.Amplitude()
	m.phasor = cmplx.Conj(amplitude)
	return m
}
