package loads

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// Shrink scales, in place, the part of a series that some columns do not explain, by how far it exceeds the rms that
// error alone would give it (the James-Stein rule). It returns the factor.
func Shrink(series []float64, columns [][]float64, expectedError float64) (factor float64) {
	regression, ok := leastsq.NewLinear(columns, nil)
	if !ok {
		return 1
	}
	residual := numeric.Subtract(series, regression.Combine(regression.Solve(series)))
	factor = max(0, 1-math.Pow(expectedError/max(numeric.RMS(residual), numeric.Tiny), 2))
	floats.AddScaled(series, factor-1, residual)
	return factor
}

// ListHarmonics returns the cosines and sines of some multiples of a phase. A multiple of zero gives a constant.
func ListHarmonics(phases []float64, multiples ...float64) (columns [][]float64) {
	for _, k := range multiples {
		columns = append(columns, numeric.Map(phases, func(phase float64) float64 { return math.Cos(k * phase) }))
		if k > 0 {
			columns = append(columns, numeric.Map(phases, func(phase float64) float64 { return math.Sin(k * phase) }))
		}
	}
	return columns
}

// Rescale gives the surface force the mean and the amplitude of the control volume's. In a turbulent plane the first
// is smooth but too weak, and the second is unbiased but carries the noise of the wake.
func Rescale(surface, volume []float64) []float64 {
	const minSlope, maxSlope = 0.7, 1.6
	_, slope := stat.LinearRegression(surface, volume, nil, false)
	if !numeric.IsFinite(slope) {
		return volume
	}
	slope = numeric.Clamp(slope, minSlope, maxSlope)
	from, to := stat.Mean(surface, nil), stat.Mean(volume, nil)
	return numeric.Map(surface, func(force float64) float64 { return to + slope*(force-from) })
}
