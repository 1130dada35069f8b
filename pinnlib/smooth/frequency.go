package smooth

import (
	"math"
	"math/bits"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
)

// Frequency returns the dominant angular frequency of samples y at increasing times t: that of the sinusoid which,
// with a straight line, fits them best. It is zero for a constant or straight signal, for five samples or fewer, and
// for samples that Fit would reject. A record that does not oscillate gives less than about one cycle over its length.
func Frequency(t, y []float64) float64 {
	if validateSamples(t, y) != nil || len(t) <= maxInterpolatedCount {
		return 0
	}
	s := make([]float64, len(t)) // time as a fraction of the record
	span := t[len(t)-1] - t[0]
	for i := range t {
		s[i] = (t[i] - t[0]) / span
	}
	level, slope := stat.LinearRegression(s, y, nil, false)
	detrended := make([]float64, len(y))
	for i := range y {
		detrended[i] = y[i] - level - slope*s[i]
	}
	size := floats.Norm(detrended, math.Inf(1))
	if size <= 1e-13*floats.Norm(y, math.Inf(1)) {
		return 0
	}
	floats.Scale(1/size, detrended)
	peak := findSpectralPeak(s, detrended)
	residual := func(frequency float64) float64 { return computeSinusoidResidual(s, detrended, frequency) }
	return minimiseByGoldenSection(residual, max(peak-math.Pi, peak/4), peak+math.Pi) / span
}

// taper is a Welch window, so that harmonics and drift leak little into the dominant frequency.
func taper(s float64) float64 { return 4 * s * (1 - s) }

// findSpectralPeak finds the highest line of a padded spectrum. Each sample goes to the nearest point of an even grid,
// which leaves gaps in the record empty instead of bridging them.
func findSpectralPeak(s, y []float64) float64 {
	cells := int(math.Round(min(1/medianStep(s), 8*float64(len(s)))))
	grid := make([]float64, 2<<bits.Len(uint(cells)))
	for i := range s {
		grid[int(math.Round(s[i]*float64(cells)))] += y[i] * taper(s[i])
	}
	spectrum := fourier.NewFFT(len(grid)).Coefficients(nil, grid)
	peak, height := 1, 0.0
	for k := 1; k < len(spectrum); k++ {
		h := cmplx.Abs(spectrum[k])
		if h > height {
			peak, height = k, h
		}
	}
	return 2 * math.Pi * float64(peak) * float64(cells) / float64(len(grid))
}

func computeSinusoidResidual(s, y []float64, frequency float64) float64 {
	system := leastsq.NewBanded(4, 4)
	for i := range s {
		sin, cos := math.Sincos(frequency * s[i])
		w := taper(s[i])
		system.Add(0, []float64{w, w * s[i], w * cos, w * sin}, w*y[i])
	}
	return system.Residual
}

// minimiseByGoldenSection narrows a bracket to about a hundred-thousandth of its width.
func minimiseByGoldenSection(f func(float64) float64, a, b float64) float64 {
	inner := a + (b-a)/math.Phi
	lowest := f(inner)
	for range 24 {
		probe := b + (a-b)/math.Phi
		value := f(probe)
		if value < lowest {
			b, inner, lowest = inner, probe, value
		} else {
			a, b = b, probe
		}
	}
	return inner
}
