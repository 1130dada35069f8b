package series

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// Spike is a sample that stands far out from its neighbours.
type Spike struct {
	Record, Sample int
	Column         string
}

// RemoveSpikes returns the data with each spike in an output marked as not measured, and each in an input replaced
// by its neighbours' median. A jump of an input and an output together is no spike: that is a pulse and its response.
func (d Data) RemoveSpikes() (Data, []Spike) {
	var found []Spike
	d.Records = slices.Clone(d.Records)
	for _, n := range d.LabelledIndices() {
		r := &d.Records[n]
		inputs, outputs := slices.Clone(r.Inputs), slices.Clone(r.Outputs)
		repair := func(columns, others [][]float64, names []string, replacement func(x []float64, i int) float64) {
			for c, x := range columns {
				at := slices.DeleteFunc(findSpikes(x), func(i int) bool {
					return slices.ContainsFunc(others, func(other []float64) bool { return hasTransient(other, i) })
				})
				if len(at) > 0 {
					columns[c] = slices.Clone(x)
				}
				for _, i := range at {
					columns[c][i] = replacement(x, i)
					found = append(found, Spike{n, i, names[c]})
				}
			}
		}
		repair(outputs, r.Inputs, d.Outputs, func([]float64, int) float64 { return math.NaN() })
		repair(inputs, r.Outputs, d.Inputs, func(x []float64,
			i int) float64 {
			return numeric.Median(sliceWindow(x, i, spikeWidth))
		})
		r.Inputs, r.Outputs = inputs, outputs
	}
	return d, found
}

const (
	// A spike is at most spikeWidth samples wide, and is judged against the steps within spikeContext of it.
	spikeWidth, spikeContext = 3, 20
	// It stands out by this many of the larger steps there.
	spikeSteps = 6
)

func sliceWindow(x []float64, i, lengthScale int) []float64 {
	return x[max(0, i-lengthScale):min(len(x), i+lengthScale+1)]
}

func computeIncrements(x []float64) []float64 { return Difference(x[1:], x) }

func findSpikes(x []float64) (at []int) {
	if len(x) < 2*spikeContext {
		return nil
	}
	var sample []float64
	for i := 0; i < len(x); i += 1 + len(x)/5000 {
		sample = append(sample, x[i])
	}
	sample = slices.DeleteFunc(sample, math.IsNaN)
	if len(sample) == 0 {
		return nil
	}
	floats.AddConst(-numeric.Median(sample), sample)
	// Anything smaller does a fit no harm.
	minimum := 0.25 * AbsQuantile(sample, 0.95)
	for i := spikeWidth; i < len(x)-spikeWidth; i++ {
		near := sliceWindow(x, i, spikeWidth)
		if !(slices.Max(near)-slices.Min(near) > minimum) {
			continue
		}
		excess := math.Abs(x[i] - numeric.Median(near))
		if excess > minimum && excess > spikeSteps*AbsQuantile(computeIncrements(sliceWindow(x, i, spikeContext)), 0.8) {
			at = append(at, i)
		}
	}
	return at
}

// hasTransient reports whether a signal's slope changes near sample i by much more than it did just before, or is
// unknown.
func hasTransient(x []float64, i int) bool {
	bends := func(x []float64) []float64 { return computeIncrements(computeIncrements(x)) }
	near := sliceWindow(x, i, spikeWidth)
	if floats.HasNaN(near) {
		return true
	}
	before := x[max(0, i-spikeContext):max(i-spikeWidth, 3)]
	return AbsQuantile(bends(near), 1) > spikeSteps*AbsQuantile(bends(before), 1)
}
