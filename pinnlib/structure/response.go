package structure

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// BandFactor times the Error of an estimate from [Cycles] is the half-width of its 90% band. Such an Error includes
// Student's factor for a short record.
var BandFactor = distuv.UnitNormal.Quantile(0.95)

// ForceResponse holds the statistics of a force over whole cycles, in the units of the series.
type ForceResponse struct {
	// RMS is about the mean.
	Mean, RMS diagnostics.Estimate
	// Phase is the angle by which the force leads the displacement at the motion's frequency, from -90 to 270 degrees.
	Phase diagnostics.Estimate
	// AddedMass is the force that opposes the acceleration at that frequency, per unit of acceleration.
	AddedMass diagnostics.Estimate
	// InPhaseWithVelocity is the amplitude of the force's component in phase with the velocity.
	InPhaseWithVelocity diagnostics.Estimate
}

// MeasureAmplitude returns the mean over the cycles of half the displacement's peak-to-peak range.
func (c *Cycles) MeasureAmplitude() diagnostics.Estimate {
	amplitudes := numeric.Map(c.starts, func(start float64) float64 {
		positions := c.sampleCurve(start)
		return (c.refineExtremum(start, floats.MaxIdx(positions)) - c.refineExtremum(start, floats.MinIdx(positions))) / 2
	})
	// The noise moves the peaks through the third harmonic too.
	noise := math.Sqrt2 * c.computePhasorNoise()
	scatter := estimateMeanError(amplitudes, c.Count())
	return diagnostics.Estimate{Value: stat.Mean(amplitudes, nil), Error: math.Hypot(scatter, noise)}
}

// refineExtremum returns the curve's extremum near one point of [Cycles.sampleCurve], by a Newton step.
func (c *Cycles) refineExtremum(start float64, index int) float64 {
	spacing := c.period / curveSampleCount
	t := start + spacing*(float64(index)+0.5)
	_, rate, acceleration := c.curve.At(t)
	position, _, _ := c.curve.At(t + numeric.Clamp(-rate/(acceleration+numeric.Tiny), -spacing, spacing))
	return position
}

// MeasureFrequency returns the mean rate of the displacement's phase, in cycles per unit time.
func (c *Cycles) MeasureFrequency() diagnostics.Estimate {
	// This is the Cramér-Rao bound for a sinusoid in white noise.
	noise := math.Sqrt(12) * c.computeRelativeNoise() / c.span
	// The centres of the windows span one cycle less than the record.
	angularError := math.Hypot(estimateMeanError(c.frequencies, c.Count()-1), noise)
	return diagnostics.Estimate{Value: 1 / c.period, Error: angularError / (2 * math.Pi)}
}

// computePhasorNoise returns the standard error that the displacement's noise gives each component of its phasor.
// Smoothing shares that error between the cycles, so their scatter does not show it.
func (c *Cycles) computePhasorNoise() float64 {
	first, _ := c.findRows(c.motionT, 0)
	_, last := c.findRows(c.motionT, c.span-c.period)
	return c.noise * math.Sqrt(2/float64(last-first+1))
}

func (c *Cycles) computeRelativeNoise() float64 {
	return c.computePhasorNoise() / math.Sqrt(2*c.meanSquare(c.position))
}

// The moments of a cycle, from whose means every statistic of a force follows.
const (
	forceMean = iota
	forceMeanSquare
	crossReal // of the force's phasor times the conjugate of the displacement's
	crossImaginary
	motionPower
	momentCount
)

// MeasureForce returns the statistics of force + addedMass × acceleration. With the body's potential-flow added mass,
// that sum is the vortex force. force, and its standard errors unless they are nil, are at the times of the series'
// own force.
//
// Each error holds the scatter between cycles, the displacement's noise and the force's standard errors. Those do not
// average out: all of their power is assumed to lie at the motion's frequency, in the worst phase.
func (c *Cycles) MeasureForce(force, standardErrors []float64, addedMass float64) (ForceResponse, error) {
	force, err := c.alignWithForce("force", force)
	if err != nil {
		return ForceResponse{}, err
	}
	errorVariance, err := c.computeErrorVariance(standardErrors)
	if err != nil {
		return ForceResponse{}, err
	}
	floats.AddScaled(force, addedMass, c.acceleration)
	offset := stat.Mean(force, nil) // removed against cancellation in the variance
	floats.AddConst(-offset, force)
	moments := numeric.Map(c.starts, func(start float64) []float64 {
		f, y := c.integrateWindow(start, force), c.integrateWindow(start, c.position).phasor
		cross := f.phasor * cmplx.Conj(y)
		return []float64{f.mean, f.meanSquare, real(cross), imag(cross), real(y * cmplx.Conj(y))}
	})
	mean := make([]float64, momentCount)
	for _, m := range moments {
		floats.AddScaled(mean, 1/float64(len(moments)), m)
	}

	cross, frequencySquare := complex(mean[crossReal], mean[crossImaginary]), c.frequency*c.frequency
	motionAmplitude := math.Sqrt(mean[motionPower])
	forceAmplitude := cmplx.Abs(cross) / motionAmplitude
	forceError := math.Hypot(math.Sqrt(errorVariance), addedMass*frequencySquare*c.computePhasorNoise())
	phasorError := math.Hypot(math.Sqrt2*forceError, forceAmplitude*c.computeRelativeNoise())
	phaseError := math.Pi / BandFactor
	if BandFactor*phasorError < forceAmplitude {
		phaseError = math.Asin(BandFactor*phasorError/forceAmplitude) / BandFactor
	}
	phase := math.Remainder(cmplx.Phase(cross)-math.Pi/2, 2*math.Pi) + math.Pi/2

	jackknife := func(otherError float64, statistic func(m []float64) float64) diagnostics.Estimate {
		scatter := estimateMeanError(computePseudovalues(moments, mean, statistic), c.Count())
		return diagnostics.Estimate{Value: statistic(mean), Error: math.Hypot(scatter, otherError)}
	}
	r := ForceResponse{
		Mean: jackknife(forceError, func(m []float64) float64 { return offset + m[forceMean] }),
		RMS: jackknife(forceError, func(m []float64) float64 {
			return math.Sqrt(max(m[forceMeanSquare]-m[forceMean]*m[forceMean], 0))
		}),
		Phase: jackknife(phaseError/numeric.Degree, func(m []float64) float64 {
			return (phase + math.Remainder(math.Atan2(m[crossImaginary], m[crossReal])-phase, 2*math.Pi)) / numeric.Degree
		}),
		AddedMass: jackknife(phasorError/(motionAmplitude*frequencySquare), func(m []float64) float64 {
			return m[crossReal] / (m[motionPower] * frequencySquare)
		}),
		InPhaseWithVelocity: jackknife(phasorError, func(m []float64) float64 {
			return m[crossImaginary] / math.Sqrt(m[motionPower])
		}),
	}
	r.Phase.Error = min(r.Phase.Error, 180/BandFactor)
	r.AddedMass.Error = math.Hypot(r.AddedMass.Error, 2*r.AddedMass.Value*c.MeasureFrequency().Error*c.period)
	return r, nil
}

// computePseudovalues returns the jackknife pseudovalues of a statistic of the mean of some rows, up to a constant.
// The error of their mean is that of the statistic.
func computePseudovalues(rows [][]float64, mean []float64, statistic func([]float64) float64) []float64 {
	otherCount, reduced := float64(len(rows)-1), make([]float64, len(mean))
	return numeric.Map(rows, func(row []float64) float64 {
		for i := range reduced {
			reduced[i] = mean[i] + (mean[i]-row[i])/otherCount
		}
		return -otherCount * statistic(reduced)
	})
}

// estimateMeanError returns the standard error of the mean of a serially correlated sequence that spans cycleCount
// cycles, times Student's factor. The equal-weighted cosine estimator reads the spectral density at zero frequency from
// the lowest cosine coefficients. Their number grows as the 2/3 power of cycleCount.
func estimateMeanError(values []float64, cycleCount int) float64 {
	count, mean := float64(len(values)), stat.Mean(values, nil)
	cosineCount := min(len(values)-1, int(math.Ceil(math.Pow(float64(cycleCount), 2.0/3)/2)))
	var power float64
	for k := range cosineCount {
		var coefficient float64
		for i, v := range values {
			coefficient += (v - mean) * math.Cos(math.Pi*float64(k+1)*(float64(i)+0.5)/count)
		}
		power += 2 * coefficient * coefficient / count
	}
	studentFactor := distuv.StudentsT{Sigma: 1, Nu: float64(cosineCount)}.Quantile(0.95) / BandFactor
	return studentFactor * math.Sqrt(power/float64(cosineCount)/count)
}
