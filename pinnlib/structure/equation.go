package structure

import (
	"errors"
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// equation is the fitted f - m a = damping v + stiffness (y - mean) + preload.
//
// It holds in the weak sense: its residual integrates to zero against the tapered velocity, the tapered displacement
// and the taper. Those are smooth and vanish at the ends, so by parts the derivatives fall on them, not on the noise.
type equation struct {
	*record
	fit                               *leastsq.Linear
	mass, damping, stiffness, preload float64
	// misfit is the residual's relative size. The residual itself is kept without its third harmonic.
	misfit   float64
	residual []float64
	// periodicErrorSquare is the squared amplitude of an error that repeats with the motion.
	periodicErrorSquare float64
}

func fitEquation(r *record, mass float64) (*equation, error) {
	fit, ok := r.fitRegression(r.rate, r.position)
	if !ok {
		return nil, errors.New("the velocity is proportional to the displacement, " +
			"so damping and stiffness cannot be told apart: " +
			"give a record that oscillates")
	}
	support := floats.AddScaledTo(make([]float64, len(r.t)), r.force, -mass, r.acceleration)
	c := fit.Solve(support)
	floats.Sub(support, fit.Combine(c))
	e := &equation{record: r, fit: fit, mass: mass, damping: c[0], stiffness: c[1], preload: c[2], residual: support}
	e.misfit = e.computeRelativeResidual()
	e.separateHarmonics()
	return e, nil
}

// computeRelativeResidual is relative to the force, or in a free decay, which has none, to the inertia.
func (e *equation) computeRelativeResidual() float64 {
	reference := stat.Moment(2, e.force, e.weight)
	if floats.Max(e.force) == floats.Min(e.force) {
		reference = e.mass * e.mass * e.meanSquare(e.acceleration)
	}
	return math.Sqrt(e.meanSquare(e.residual) / reference)
}

// separateHarmonics sums the residual's squared amplitudes at three and two times the frequency, less what the
// displacement's noise explains. The third harmonic is taken out, or in a short record it would leak into the
// second, and into the side bands.
func (e *equation) separateHarmonics() {
	third := e.fitPhasor(e.residual, 3*e.frequency)
	for i, t := range e.t {
		e.residual[i] -= real(third * cmplx.Rect(1, 3*e.frequency*t))
	}
	for k, harmonic := range []complex128{e.fitPhasor(e.residual, 2*e.frequency), third} {
		w := float64(k+2) * e.frequency
		noise := e.noise * math.Hypot(e.stiffness-e.mass*w*w, e.damping*w) * 2 / math.Sqrt(float64(len(e.motionT)))
		e.periodicErrorSquare += max(math.Pow(cmplx.Abs(harmonic), 2)-5*noise*noise, 0)
	}
}

// computeInterval returns the confidence interval of a quantity with the given gradient in damping, stiffness and
// preload.
func (e *equation) computeInterval(estimate float64, gradient [3]float64) [2]float64 {
	mix := e.fit.Invert(gradient[:])
	influence := e.fit.Combine(mix) // the estimate's derivative in each sample of the force
	floats.Mul(influence, e.weight)
	random, degreesOfFreedom := e.computeRandomVariance(influence)
	t := distuv.StudentsT{Sigma: 1, Nu: degreesOfFreedom}.Quantile((1 + Confidence) / 2)
	z := distuv.UnitNormal.Quantile((1 + Confidence) / 2)
	half := math.Sqrt(max(t*t*random, z*z*e.computePeriodicVariance(influence)) + z*z*e.computeDisplacementVariance(mix))
	return [2]float64{estimate - half, estimate + half}
}

// computeRandomVariance is the variance from stationary errors in the force, however they are correlated in time. What
// counts is their power near the motion's frequency. It is read from the residual's side bands, by modulating the
// influence with slow cosines (an orthogonal-series estimate), and corrected for the part that the fit has absorbed.
func (e *equation) computeRandomVariance(influence []float64) (variance, degreesOfFreedom float64) {
	bands := min(max(int(e.frequency*e.span/math.Pi), 6), 20, len(e.t)/2) // up to half the frequency
	probes := make([][]float64, bands)
	var power float64
	for j := range probes {
		probe := make([]float64, len(e.t))
		for i, t := range e.t {
			probe[i] = influence[i] * math.Cos(math.Pi*float64(j+1)*t/e.span)
		}
		absorbed := e.fit.Combine(e.fit.Invert(e.fit.Project(probe)))
		floats.Mul(absorbed, e.weight)
		floats.Sub(probe, absorbed)
		probes[j] = probe
		power += math.Pow(floats.Dot(probe, e.residual), 2)
	}
	var trace, squares float64 // of the probes' Gram matrix, for Satterthwaite's degrees of freedom
	for _, a := range probes {
		trace += floats.Dot(a, a)
		for _, b := range probes {
			squares += math.Pow(floats.Dot(a, b), 2)
		}
	}
	return floats.Dot(influence, influence) * power / trace, trace * trace / squares
}

// computePeriodicVariance allows for an error that repeats with the motion, as a fitted flow's does. Its mean and its
// part at the motion's frequency pass wholly into the estimates and leave no residual, so they are taken to be as large
// as its harmonics, which can be seen, or as the difference from a second estimate of the force. Their phase is taken
// at random. A nominal error, such as that of a clock, may have the worst phase, and all of its power there.
func (e *equation) computePeriodicVariance(influence []float64) float64 {
	var response complex128
	for i, t := range e.t {
		response += cmplx.Rect(influence[i], e.frequency*t)
	}
	waveSquare, meanSquare := e.periodicErrorSquare, e.periodicErrorSquare/2
	if e.otherForce != nil {
		gap := numeric.Subtract(e.force, e.otherForce)
		waveSquare = max(waveSquare, math.Pow(cmplx.Abs(e.fitPhasor(gap, e.frequency)), 2))
		meanSquare = max(meanSquare, math.Pow(stat.Mean(gap, e.weight), 2))
	}
	inPhaseSquare := max(waveSquare/2, 2*e.forceErrorSquare)
	meanSquare = max(meanSquare, e.forceErrorSquare)
	return inPhaseSquare*math.Pow(cmplx.Abs(response), 2) + meanSquare*math.Pow(floats.Sum(influence), 2)
}

// computeDisplacementVariance carries the displacement's noise, which smoothing hides from the residual, through the
// equation's adjoint.
func (e *equation) computeDisplacementVariance(mix []float64) (variance float64) {
	influence := func(t float64) float64 {
		position, rate, _ := e.curve.At(t)
		return e.taper(t) * (mix[0]*rate + mix[1]*(position-e.mean) + mix[2])
	}
	h := 0.01 / e.frequency
	for i, weight := range computeQuadratureWeights(e.motionT) {
		t := e.motionT[i]
		before, here, after := influence(t-h), influence(t), influence(t+h)
		adjoint := e.mass*(before-2*here+after)/(h*h) - e.damping*(after-before)/(2*h) + e.stiffness*here
		deviation := e.noise * weight * adjoint
		variance += deviation * deviation
	}
	return variance
}
