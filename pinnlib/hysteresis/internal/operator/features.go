package operator

import (
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
)

// basis is a family of functions at one point, where at most four neighbours are not zero.
type basis struct {
	size, first, count int
	values             [4]float64
}

func single(value float64) basis { return basis{size: 1, count: 1, values: [4]float64{value}} }

// locate returns which of some equal intervals of [-1, 1] holds x, where in it, and how many intervals x lies outside.
func locate(x float64, intervals int) (interval int, at, beyond float64) {
	position := (series.ClampAbs(x, 1) + 1) / 2 * float64(intervals)
	interval = max(0, min(int(position), intervals-1))
	return interval, position - float64(interval), (x - series.ClampAbs(x, 1)) / 2 * float64(intervals)
}

// hats interpolate linearly over [-1, 1], and are constant outside.
func hats(x float64, intervals int) basis {
	interval, t, _ := locate(x, intervals)
	return basis{size: intervals + 1, first: interval, count: 2, values: [4]float64{1 - t, t}}
}

// splines are the cubic B-splines over [-1, 1]. Outside, each keeps its slope for about one interval, so that
// fine detail is not carried far.
func splines(x float64, intervals int) basis {
	interval, t, beyond := locate(x, intervals)
	s := 1 - t
	b := basis{size: intervals + 3, first: interval, count: 4,
		values: [4]float64{s * s * s / 6, 2.0/3 - t*t*(1+s)/2, 2.0/3 - s*s*(1+t)/2, t * t * t / 6}}
	if beyond != 0 {
		slope, below := math.Tanh(beyond)/2, int(t)
		b.values[below] -= slope
		b.values[below+2] += slope
	}
	return b
}

// row is the features of one sample that are not zero. Features come in groups, which share a prior.
type row struct {
	indices []int
	values  []float64
	// ends has the index after each group's last feature.
	ends []int
	// The groups from amplitudeGroup on depend on the peak amplitude so far.
	amplitudeGroup int

	// If weights is set, the features are not kept, but summed under each output's weights. curves has those sums
	// over the groups that depend on no memory.
	weights      [][]float64
	sums, curves []float64

	signals, scratch []float64
}

func (r *row) size() int {
	if len(r.ends) == 0 {
		return 0
	}
	return r.ends[len(r.ends)-1]
}

// add appends a group: the product of each function of a basis with each signal.
func (r *row) add(b basis, signals ...float64) {
	if len(signals) == 0 {
		return
	}
	start := r.size()
	index := start + b.first*len(signals)
	r.ends = append(r.ends, start+b.size*len(signals))
	if r.weights != nil {
		r.sum(b.values[:b.count], signals, index)
		return
	}
	for _, gain := range b.values[:b.count] {
		for _, signal := range signals {
			r.indices, r.values = append(r.indices, index), append(r.values, gain*signal)
			index++
		}
	}
}

// sum adds the products of gains and signals, whose weights begin at an index.
func (r *row) sum(gains, signals []float64, index int) {
	for o, weights := range r.weights {
		total := 0.0
		for k, gain := range gains {
			own, part := weights[index+k*len(signals):][:len(signals)], 0.0
			for j, signal := range signals {
				part += own[j] * signal
			}
			total += gain * part
		}
		r.sums[o] += total
	}
}

// dot sums the row's entries, each times its weight.
func (r *row) dot(weights []float64) (sum float64) {
	for a, index := range r.indices {
		sum += weights[index] * r.values[a]
	}
	return sum
}

// groups returns the group of each feature.
func (r *row) groups() []int {
	var groups []int
	for g, end := range r.ends {
		for len(groups) < end {
			groups = append(groups, g)
		}
	}
	return groups
}

// fill computes the features of the memories, of which one is the drive's.
func (r *row) fill(memories []memory, drive int, usesAmplitude bool) {
	r.indices, r.values, r.ends = r.indices[:0], r.values[:0], r.ends[:0]
	clear(r.sums)
	m := &memories[drive]
	x := m.level[levelNow]
	r.add(single(1), 1, x)
	r.addCurve(m, m.FinestCurve)
	for c := range memories {
		other := &memories[c]
		if c != drive {
			r.add(single(1), other.level[levelNow])
			r.add(splines(x, 2), conditions(other)...)
			r.add(splines(x, 8), conditions(other)...)
			r.add(splines(x, 32), conditions(other)...)
			r.addCurve(other, 8)
		}
	}
	copy(r.curves, r.sums)
	r.signals = m.signals(r.signals[:0])
	if len(r.signals) > 0 {
		r.addMemory(memories, drive)
	}
	r.amplitudeGroup = len(r.ends)
	if usesAmplitude {
		r.addAmplitude(m)
	}
}

// addCurve adds splines of rising resolution. Each has its own prior, which makes the curve as smooth as it can be.
func (r *row) addCurve(m *memory, finest int) {
	for intervals := 2; intervals <= min(finest, max(m.Levels/2, min(m.Levels-2, 8))); intervals *= 4 {
		r.add(splines(m.level[levelNow], intervals), 1)
	}
}

// conditions are the powers by which an extra input, such as temperature, changes the response to the drive.
// The square vanishes at both ends of the range, so that two levels give a straight line.
func conditions(m *memory) []float64 {
	e := series.ClampAbs(m.level[levelNow], 2)
	return []float64{e, e*e - 1}[:min(2, max(1, m.Levels-1))]
}

func (r *row) addMemory(memories []memory, drive int) {
	m := &memories[drive]
	x, static := m.level[levelNow], len(m.Stops)+len(m.Dahls)
	for _, family := range [][]float64{r.signals[:len(m.Stops)], r.signals[len(m.Stops):static], r.signals[static:]} {
		r.add(single(1), family...)
		r.add(hats(x, 4), family...)
	}
	// On a coarse grid of set-points, nothing would hold fine gains in place between them.
	if m.Levels >= 32 {
		r.add(hats(x, 16), r.signals[len(m.Stops):]...)
	}
	// Products let the rate widen the loop, and one turning point alter the branch from the next.
	for j := 1; j < len(m.Dahls); j += 2 {
		r.add(single(r.signals[len(m.Stops)+j]*r.signals[len(m.Stops)+j]), r.signals[len(m.Stops):]...)
	}
	for c := range memories {
		other := &memories[c]
		if c != drive {
			for _, condition := range conditions(other) {
				r.add(single(condition), r.signals...)
			}
			r.scratch = other.signals(r.scratch[:0])
			r.add(single(1), r.scratch...)
		}
	}
}

// addAmplitude adds features of the peak amplitude so far, which is what damages a structure: it pinches and softens.
func (r *row) addAmplitude(m *memory) {
	amplitude := m.peakAmplitude()
	position := (m.level[levelNow] - (m.level[levelHigh]+m.level[levelLow])/2) / amplitude
	r.scratch = append(r.scratch[:0], 1)
	for j, fraction := range m.AmplitudeStops {
		r.scratch = append(r.scratch, m.amplitudeStops[j]/(fraction*amplitude))
	}
	damage := 2*min(amplitude, 1) - 1
	r.add(hats(damage, 4), position)
	r.add(hats(damage, 4), r.scratch[1:]...)
	r.add(hats(position, 8), r.scratch...)
	// The force of early, elastic cycles grows with the amplitude.
	for _, gain := range []float64{min(4*amplitude, 1), min(amplitude, 1)} {
		b := hats(position, 8)
		b.values[0], b.values[1] = gain*b.values[0], gain*b.values[1]
		r.add(b, r.scratch...)
	}
}
