package series

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
)

// Autocorrelation returns that of a signal's first samples, for lags up to two thirds of them. It skips NaNs.
func Autocorrelation(x []float64) []float64 {
	x = x[:min(len(x), 1<<17)]
	mean := StandardScale(slices.DeleteFunc(slices.Clone(x), math.IsNaN)).Centre
	padded := make([]float64, 2<<bits.Len(uint(len(x))))
	for i, v := range x {
		if !math.IsNaN(v) {
			padded[i] = v - mean
		}
	}
	fft := fourier.NewFFT(len(padded))
	spectrum := fft.Coefficients(nil, padded)
	for i, c := range spectrum {
		spectrum[i] = complex(real(c)*real(c)+imag(c)*imag(c), 0)
	}
	products := fft.Sequence(nil, spectrum)[:1+2*len(x)/3]
	power := products[0] / float64(len(x))
	for lag := range products {
		products[lag] /= power * float64(len(x)-lag)
	}
	return products
}

// FindPeriod returns the period of a signal in samples, or zero if it does not repeat.
func FindPeriod(x []float64) int {
	correlation := Autocorrelation(x)
	spread := StandardScale(x).Unit
	first := slices.IndexFunc(correlation, func(c float64) bool { return c < 0 })
	for lag := first; first > 0 && lag < len(correlation)-1; lag++ {
		if correlation[lag] > max(0.9, correlation[lag-1], correlation[lag+1]) {
			overlap := min(len(x)-lag, 1<<14)
			if floats.Distance(x[:overlap], x[lag:lag+overlap], 2) < 0.03*spread*math.Sqrt(float64(overlap)) {
				return lag
			}
		}
	}
	return 0
}

// PredictorOrder is the number of samples from which [IsContinuation] predicts the next.
const PredictorOrder = 16

// IsContinuation reports whether a signal is evidently the continuation of another: it is under way, so predictable
// that a cut would show, and as predictable across the joint as elsewhere.
func IsContinuation(before, x []float64) bool {
	if len(before) < PredictorOrder || len(x) < 8*PredictorOrder {
		return false
	}
	s := StandardScale(x)
	joined := slices.Concat(before[len(before)-PredictorOrder:], x[:min(len(x), 4096)])
	for i, v := range joined {
		joined[i] = s.Apply(v)
	}
	own, history := joined[PredictorOrder:], make([][]float64, PredictorOrder)
	for lag := range history {
		history[lag] = own[lag:]
	}
	weights, left := leastsq.Regress(history, own[PredictorOrder:])
	residual := 0.0
	for i := range PredictorOrder {
		residual += math.Pow(own[i]-floats.Dot(weights, joined[i:i+PredictorOrder]), 2) / PredictorOrder
	}
	joint := joined[:2*PredictorOrder]
	return floats.Max(joint)-floats.Min(joint) > 0.2 && left < 0.02 && residual < 4*left
}

// Smooth averages x under a bell of the given half width. The result is NaN wherever the bell meets a NaN or an end.
func Smooth(x []float64, halfWidth int) []float64 {
	kernel := make([]float64, 2*halfWidth+1)
	for i := range kernel {
		kernel[i] = math.Pow(math.Sin(math.Pi*float64(i+1)/float64(len(kernel)+1)), 4)
	}
	floats.Scale(1/floats.Sum(kernel), kernel)
	result := slices.Repeat([]float64{math.NaN()}, len(x))
	for i := halfWidth; i < len(x)-halfWidth; i++ {
		result[i] = floats.Dot(kernel, x[i-halfWidth:i+halfWidth+1])
	}
	return result
}

// Differences returns the central first and second differences of a column of r, NaN at the ends.
func (r Record) Differences(x []float64) (first, second []float64) {
	both := NewColumns(2, len(x), math.NaN())
	for i := 1; i < len(x)-1; i++ {
		before, after := r.Step(i), r.Step(i+1)
		both[0][i] = (x[i+1] - x[i-1]) / (before + after)
		both[1][i] = 2 * ((x[i+1]-x[i])/after - (x[i]-x[i-1])/before) / (before + after)
	}
	return both[0], both[1]
}

// EstimateNoise returns the standard deviation of an output's white noise, from the median of its sixth differences. It
// is too large if the samples lie too far apart for the signal to be smooth, and zero if too few are neighbours.
func (d Data) EstimateNoise(o int) float64 {
	const order, gain, medianSize = 6, 30.4, 0.6745
	var all []float64
	for _, r := range d.Labelled() {
		y := r.Outputs[o]
		for range min(order, len(y)) {
			y = computeIncrements(y)
		}
		all = append(all, y...)
	}
	return AbsQuantile(all, 0.5) / medianSize / gain
}
