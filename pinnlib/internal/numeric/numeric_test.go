package numeric

import (
	"math"
	"slices"
	"testing"
)

func TestClosedForms(t *testing.T) {
	values, xs, ys := []float64{4, 1, 3, 2}, []float64{0, 1, 3}, []float64{0, 2, 0}
	for name, c := range map[string][2]float64{
		"rms":                  {RMS(values), math.Sqrt(7.5)},
		"median":               {Median(values), 3},
		"quantile":             {Quantile(0.25, values), 1},
		"relative error":       {RelativeError([]float64{3, 5}, []float64{3, 4}), 0.2},
		"interior value":       {Interpolate(xs, ys, 2.5), 0.5},
		"value at a node":      {Interpolate(xs, ys, 1), 2},
		"value before the end": {Interpolate(xs, ys, -1), 0},
		"value past the end":   {Interpolate(xs, xs, 9), 3},
		"midpoint":             {Linspace(1, 2, 1)[0], 1.5},
	} {
		if !(math.Abs(c[0]-c[1]) < 1e-14) {
			t.Errorf("%s is %g, expected %g", name, c[0], c[1])
		}
	}
	if !slices.Equal(values, []float64{4, 1, 3, 2}) {
		t.Errorf("the values were reordered: %v", values)
	}
}

func TestNonFiniteValuesAreDetected(t *testing.T) {
	if !AllFinite(0, math.MaxFloat64) || AllFinite(1, math.NaN()) || AllFinite(math.Inf(-1)) {
		t.Error("AllFinite misclassifies a value")
	}
	if !math.IsNaN(Median(nil)) || !math.IsNaN(Interpolate([]float64{0, 1}, []float64{0, 1}, math.NaN())) {
		t.Error("an undefined result is not NaN")
	}
}
