package postprocess

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
)

const (
	// defaultSegmentDuration is in units of D/U. It resolves the Strouhal number to 0.01.
	defaultSegmentDuration = 100
	minSegmentLength       = 8
	// minTransformLength pads a short record, so that the peaks of its spectrum lie near a computed frequency.
	minTransformLength = 1024
)

// SpectrumSettings are those of [ComputeSpectrum].
type SpectrumSettings struct {
	// Body is counted from zero.
	Body int
	// SegmentCount is the number of half-overlapping segments. By default each is at least 100 D/U long.
	SegmentCount int
}

// Spectrum holds one-sided power spectral densities by Welch's method. Each integrates to its signal's variance.
type Spectrum struct {
	// Columns are frequency, strouhal, drag_psd, lift_psd, cd_psd, cl_psd and, for a moving body, x_psd and y_psd.
	// They are in SI if the files state units. cd_psd and cl_psd are per unit of Strouhal number.
	Columns      field.Columns
	SegmentCount int
	// BandFactors times a density bound its 90% confidence interval, where the signal is random.
	BandFactors [2]float64
}

func (s Spectrum) String() string {
	peak := findPeak(s.Columns.Values("strouhal"), s.Columns.Values("cl_psd"))
	return fmt.Sprintf("The lift peaks at a Strouhal number of %.3g. Segments: %d. "+
		"A broadband density is within %.2g to %.3g times its estimate, with 90%% confidence.",
		peak, s.SegmentCount, s.BandFactors[0], s.BandFactors[1])
}

// findPeak returns the centre of the Gaussian through the highest density and its neighbours.
func findPeak(frequencies, density []float64) float64 {
	k := floats.MaxIdx(density)
	if k == 0 || k == len(density)-1 {
		return frequencies[k]
	}
	left, centre, right := math.Log(density[k-1]), math.Log(density[k]), math.Log(density[k+1])
	return frequencies[k] + frequencies[1]*(right-left)/(2*(2*centre-left-right))
}

// ComputeSpectrum returns the spectra of a body's forces and displacement, along and across the stream.
func ComputeSpectrum(model *flow.Model, settings SpectrumSettings) (Spectrum, error) {
	loads, motion, err := loadForcesAndMotion(model, settings.Body)
	if err != nil {
		return Spectrum{}, err
	}
	timeScale := model.Diameter / model.StreamSpeed()
	duration := motion.T[len(motion.T)-1] - motion.T[0]
	defaultCount := max(1, int(2*duration/(defaultSegmentDuration*timeScale))-1)
	estimator, err := newWelchEstimator(motion.T, cmp.Or(settings.SegmentCount, defaultCount))
	if err != nil {
		return Spectrum{}, err
	}
	s := Spectrum{SegmentCount: estimator.segmentCount, BandFactors: estimator.computeBandFactors()}
	add := func(name, unit string, values []float64, scale float64) {
		s.Columns.Add(name, values, scale)
		s.Columns[len(s.Columns)-1].Unit = model.Units.NameIfSI(unit)
	}
	frequencies := estimator.listFrequencies()
	drag, lift := estimator.estimateDensity(loads.Best.Drag), estimator.estimateDensity(loads.Best.Lift)
	forceScale := getForceScale(model)
	add("frequency", "Hz", frequencies, 1)
	add("strouhal", "", frequencies, 1/timeScale)
	add("drag_psd", "(N/m)^2/Hz", drag, forceScale)
	add("lift_psd", "(N/m)^2/Hz", lift, forceScale)
	add("cd_psd", "", drag, model.ForceUnit()*model.ForceUnit()*timeScale)
	add("cl_psd", "", lift, model.ForceUnit()*model.ForceUnit()*timeScale)
	if isMoving(motion) {
		add("x_psd", "m^2/Hz", estimator.estimateDensity(motion.X), 1)
		add("y_psd", "m^2/Hz", estimator.estimateDensity(motion.Y), 1)
	}
	return s, nil
}

// welchEstimator averages the periodograms of Hann-windowed segments that overlap by half.
type welchEstimator struct {
	times, evenTimes []float64
	step             float64
	segmentCount     int
	window           []float64
	transform        *fourier.FFT
}

// newWelchEstimator resamples linearly at the median time step, which leaves evenly spaced samples unchanged.
func newWelchEstimator(times []float64, segmentCount int) (*welchEstimator, error) {
	if len(times) < minSegmentLength {
		return nil, fmt.Errorf("the record has %d times, and a spectrum needs %d", len(times), minSegmentLength)
	}
	first, last := times[0], times[len(times)-1]
	stepCount := math.Round((last - first) / numeric.Median(numeric.Subtract(times[1:], times[:len(times)-1])))
	const maxOversampling = 4
	sampleCount := int(numeric.Clamp(stepCount+1, minSegmentLength, float64(maxOversampling*len(times))))
	if limit := 2*sampleCount/minSegmentLength - 1; segmentCount < 1 || segmentCount > limit {
		return nil, setting.Errorf("%s must be from 1 to %d, not %d", setting.Name("SegmentCount"), limit, segmentCount)
	}
	e := &welchEstimator{
		times: times, evenTimes: numeric.Linspace(first, last, sampleCount), step: (last - first) / float64(sampleCount-1),
		segmentCount: segmentCount, window: make([]float64, 2*sampleCount/(segmentCount+1)),
	}
	for i := range e.window {
		e.window[i] = math.Pow(math.Sin(math.Pi*(float64(i)+0.5)/float64(len(e.window))), 2)
	}
	e.transform = fourier.NewFFT(max(minTransformLength, 2<<bits.Len(uint(len(e.window)-1))))
	return e, nil
}

func (e *welchEstimator) listFrequencies() []float64 {
	return numeric.Linspace(0, 0.5/e.step, e.transform.Len()/2+1)
}

// estimateDensity subtracts the windowed mean of each segment.
func (e *welchEstimator) estimateDensity(values []float64) []float64 {
	even := numeric.Map(e.evenTimes, func(t float64) float64 { return numeric.Interpolate(e.times, values, t) })
	padded, density := make([]float64, e.transform.Len()), make([]float64, e.transform.Len()/2+1)
	scale := 2 * e.step / (floats.Dot(e.window, e.window) * float64(e.segmentCount))
	for index := range e.segmentCount {
		segment := even[index*(len(even)-len(e.window))/max(1, e.segmentCount-1):][:len(e.window)]
		mean := stat.Mean(segment, e.window)
		for i, v := range segment {
			padded[i] = e.window[i] * (v - mean)
		}
		for k, coefficient := range e.transform.Coefficients(nil, padded) {
			density[k] += scale * real(coefficient*cmplx.Conj(coefficient))
		}
	}
	return density
}

func (e *welchEstimator) computeBandFactors() [2]float64 {
	// The periodograms of adjacent segments have a correlation of 1/36.
	count := float64(e.segmentCount)
	chiSquared := distuv.ChiSquared{K: 36 * count * count / (19*count - 1)}
	return [2]float64{chiSquared.K / chiSquared.Quantile(0.95), chiSquared.K / chiSquared.Quantile(0.05)}
}
