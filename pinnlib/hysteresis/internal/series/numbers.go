package series

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// FindNonFinite returns the index of the first value that is NaN or infinite, or -1.
func FindNonFinite(values []float64) int {
	return slices.IndexFunc(values, func(v float64) bool { return !numeric.IsFinite(v) })
}

// IsMeasured reports whether an output has a value.
func IsMeasured(v float64) bool { return !math.IsNaN(v) }

// Varies reports whether the values are not all equal.
func Varies(values []float64) bool { return slices.Min(values) < slices.Max(values) }

// Scale maps a signal to numbers of order one.
type Scale struct {
	Centre float64 `json:"Centre"`
	Unit   float64 `json:"Unit"`
}

// StandardScale is the mean and standard deviation.
func StandardScale(values []float64) Scale {
	mean, deviation := stat.PopMeanStdDev(values, nil)
	if !Varies(values) {
		deviation = 1
	}
	return Scale{mean, deviation}
}

// RangeScale maps a range to [-1, 1].
func RangeScale(low, high float64) Scale { return Scale{(high + low) / 2, (high - low) / 2} }

// Apply scales a value.
func (s Scale) Apply(v float64) float64 { return (v - s.Centre) / s.Unit }

// Undo is the inverse of Apply.
func (s Scale) Undo(v float64) float64 { return s.Centre + v*s.Unit }

// NewColumns returns columns filled with a value.
func NewColumns(count, length int, value float64) [][]float64 {
	columns := make([][]float64, count)
	for c := range columns {
		columns[c] = slices.Repeat([]float64{value}, length)
	}
	return columns
}

// ClampAbs limits v to ±limit.
func ClampAbs(v, limit float64) float64 {
	if v > limit {
		return limit
	}
	if v < -limit {
		return -limit
	}
	return v
}

// Pick returns the items at the indices.
func Pick[T any](items []T, indices []int) []T {
	picked := make([]T, len(indices))
	for n, i := range indices {
		picked[n] = items[i]
	}
	return picked
}

// Geomspace returns values in a constant ratio.
func Geomspace(first, last float64, count int) []float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = first * math.Pow(last/first, float64(i)/float64(count-1))
	}
	return values
}

// Cut returns the first n values, and removes them from *rest.
func Cut(rest *[]float64, n int) []float64 {
	head := (*rest)[:n:n]
	*rest = (*rest)[n:]
	return head
}

// Subsample keeps evenly spread items, so that their sizes add up to about the budget.
func Subsample[T any](items []T, size func(T) int, budget int) []T {
	total := 0
	for _, item := range items {
		total += size(item)
	}
	if total <= budget {
		return items
	}
	kept := make([]T, max(1, len(items)*budget/total))
	for i := range kept {
		kept[i] = items[(2*i+1)*len(items)/(2*len(kept))]
	}
	return kept
}

// Difference returns a - b, for the length of a.
func Difference(a, b []float64) []float64 {
	result := make([]float64, len(a))
	for i := range result {
		result[i] = a[i] - b[i]
	}
	return result
}

// MeasuredRMS skips NaNs.
func MeasuredRMS(x []float64) float64 {
	sum, count := 0.0, 0.0
	for _, v := range x {
		if !math.IsNaN(v) {
			sum, count = sum+v*v, count+1
		}
	}
	return math.Sqrt(sum / max(count, 1))
}

// AbsQuantile returns the size that a fraction of the values do not exceed. It skips NaNs, and is zero if all are.
func AbsQuantile(values []float64, fraction float64) float64 {
	var sizes []float64
	for _, v := range values {
		if !math.IsNaN(v) {
			sizes = append(sizes, math.Abs(v))
		}
	}
	if sizes == nil {
		return 0
	}
	slices.Sort(sizes)
	return sizes[min(int(fraction*float64(len(sizes))), len(sizes)-1)]
}

// Sign returns -1 for a negative number, and otherwise 1.
func Sign(v float64) float64 {
	if v < 0 {
		return -1
	}
	return 1
}
