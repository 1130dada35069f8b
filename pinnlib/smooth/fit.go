package smooth

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

const (
	// With up to maxInterpolatedCount samples noise cannot be told from signal, so the curve interpolates them.
	maxInterpolatedCount = 5
	envelopeDegree       = 3
	// noiseFloor, relative to the signal's range, keeps the likelihood of exact data finite.
	noiseFloor = 1e-11
	// A long record's prior is tuned on excerpts: its start, middle, end and largest excursion.
	excerptCount = 4
)

// Fit smooths samples y at increasing times t, which need not be evenly spaced. It needs at least two.
// Time and memory grow in proportion to their number.
func Fit(t, y []float64) (*Curve, error) {
	err := validateSamples(t, y)
	if err != nil {
		return nil, err
	}
	whole := Basis{Start: t[0], Span: t[len(t)-1] - t[0], Intervals: 1}
	scale := floats.Max(y) - floats.Min(y)
	if scale == 0 {
		return &Curve{Basis: whole, Offset: y[0]}, nil
	}
	offset := stat.Mean(y, nil)
	r := record{t, make([]float64, len(y)), estimateQuantisationNoise(y) / scale}
	for i := range y {
		r.y[i] = (y[i] - offset) / scale
	}
	curve := r.selectCurve(whole)
	curve.Offset = offset
	curve.Noise *= scale
	floats.Scale(scale, curve.Coefficients)
	return curve, nil
}

func validateSamples(t, y []float64) error {
	if len(t) != len(y) {
		return fmt.Errorf("%d times but %d values: give one value for each time", len(t), len(y))
	}
	if len(t) < 2 {
		return errors.New("a curve needs at least two samples")
	}
	for i := range t {
		if !(math.Abs(t[i]) < 1e150 && math.Abs(y[i]) < 1e150) {
			return fmt.Errorf("sample %d is not a usable number (time %g, value %g): remove it", i+1, t[i], y[i])
		}
		if i > 0 && t[i] <= t[i-1] {
			return fmt.Errorf("time must increase, but sample %d is at %.15g after %.15g: "+
				"sort the rows and remove repeats", i+1, t[i], t[i-1])
		}
	}
	return nil
}

// record is a signal with zero mean and unit range, and a lower bound on its noise.
type record struct {
	t, y     []float64
	minNoise float64
}

// estimateQuantisationNoise is the white noise that hides the steps of a signal rounded to pixels or digits. Rounding
// errors are alike for as long as a value repeats, so they would be fitted as motion with large accelerations.
func estimateQuantisationNoise(y []float64) float64 {
	step, repeats := math.Inf(1), 0
	for i := 1; i < len(y); i++ {
		if y[i] == y[i-1] {
			repeats++
		} else {
			step = min(step, math.Abs(y[i]-y[i-1]))
		}
	}
	return step * math.Sqrt(float64(repeats)/float64(len(y)-1-repeats)/6)
}

// candidate is a curve with its deviance: minus twice the log marginal likelihood, up to a constant.
type candidate struct {
	curve    *Curve
	deviance float64
}

func (r record) selectCurve(whole Basis) *Curve {
	if len(r.t) <= maxInterpolatedCount {
		whole.Degree = len(r.t) - 1
		return &Curve{Basis: whole, Coefficients: whole.regress(r.t, r.y).Solve()}
	}
	step := medianStep(r.t)
	best := r.fitSpline(whole, step)
	harmonic, ok := r.fitHarmonics(whole, step, best.curve.Noise)
	if ok && harmonic.deviance < best.deviance {
		return harmonic.curve
	}
	return best.curve
}

func medianStep(t []float64) float64 { return numeric.Median(numeric.Subtract(t[1:], t[:len(t)-1])) }

// fitSpline fits the plain prior. Its knots are twice as dense as generalised cross-validation would have them without
// a penalty, so that the prior does the smoothing and a densely sampled record still has few unknowns.
func (r record) fitSpline(b Basis, step float64) candidate {
	n := float64(len(r.t))
	b.Degree = maxDegree
	b.Intervals = int(math.Round(min(b.Span/step, 8*n)))
	bestScore := math.Inf(1)
	for trial, finer := b, b.Intervals; finer > 1; finer = trial.Intervals {
		trial.Intervals = finer / 2
		data := trial.regress(r.t, r.y)
		degreesOfFreedom := n - 1.4*float64(data.Rank()) // the factor guards against overfitting with few degrees of freedom
		score := (data.Residual + n*noiseFloor*noiseFloor) / (degreesOfFreedom * degreesOfFreedom)
		if degreesOfFreedom >= n/8 && score < bestScore {
			bestScore, b.Intervals = score, finer
		}
	}
	parts := r.selectExcerpts(b, 128)
	best, bestDeviance := prior{}, math.Inf(1)
	for _, order := range []int{2, 3, 5, 7} {
		p, deviance := optimisePrior(parts, splinePrior(order), [][]float64{{-2, 1}, {2, 1}, {6, 1}, {12, 1}}, 60)
		if deviance < bestDeviance {
			best, bestDeviance = p, deviance
		}
	}
	return r.applyPrior(b, parts, best)
}

// fitHarmonics fits the oscillating prior, with a knot for each cycle, if the record resolves at least one cycle.
func (r record) fitHarmonics(b Basis, step, noise float64) (candidate, bool) {
	b.Frequency = Frequency(r.t, r.y)
	cycles := b.Frequency * b.Span / (2 * math.Pi)
	if cycles < 1 || !r.hasSignificantFrequency(b) {
		return candidate{}, false
	}
	step = max(step, b.Span/float64(2*len(r.t)))
	b.Harmonics = min(maxHarmonics, int(0.9*math.Pi/(step*b.Frequency))) // all below the Nyquist frequency
	if b.Harmonics == 0 {
		return candidate{}, false
	}
	b.Degree, b.Intervals = envelopeDegree, int(math.Ceil(cycles))
	parts := r.selectExcerpts(b, 6)
	size := math.Log(0.3 / noise)
	steady, changing := []float64{size - 4, size, -2, 0, 3, 4}, []float64{size - 2, size, -2, 0, 1, 1}
	p, _ := optimisePrior(parts, harmonicPrior, [][]float64{steady, changing}, 160)
	return r.applyPrior(b, parts, p), true
}

// hasSignificantFrequency reports whether the basis's frequency is statistically significant. It is the best of about
// as many as there are samples, so noise always offers one, and the acceleration at a high one is large.
func (r record) hasSignificantFrequency(b Basis) bool {
	const unknowns, logOdds = 6, 10
	b.Degree, b.Intervals, b.Harmonics = 1, 1, 0
	line := b.regress(r.t, r.y).Residual
	b.Harmonics = 1
	n := float64(len(r.t))
	return (n-unknowns)*math.Log(line/b.regress(r.t, r.y).Residual) > 2*(math.Log(n)+logOdds)
}

// part is an interval of a record, reduced on a basis.
type part struct {
	basis    Basis
	data     *leastsq.Banded
	samples  int
	minNoise float64
}

func (r record) reduce(b Basis) part { return part{b, b.regress(r.t, r.y), len(r.t), r.minNoise} }

// selectExcerpts returns the whole record if it is short, and otherwise parts with that number of knot intervals.
func (r record) selectExcerpts(b Basis, intervals int) []part {
	if b.Intervals <= excerptCount*intervals {
		return []part{r.reduce(b)}
	}
	short := b
	short.Intervals, short.Span = intervals, b.Span*float64(intervals)/float64(b.Intervals)
	lastStart, _ := slices.BinarySearch(r.t, b.Start+b.Span-short.Span)
	peak := floats.MaxIdx(r.y)
	lowest := floats.MinIdx(r.y)
	if -r.y[lowest] > r.y[peak] {
		peak = lowest
	}
	peakStart, _ := slices.BinarySearch(r.t, r.t[peak]-short.Span/2)
	parts := make([]part, excerptCount)
	for i, from := range [excerptCount]int{0, lastStart / 2, lastStart, min(peakStart, lastStart)} {
		short.Start = r.t[from]
		to, _ := slices.BinarySearch(r.t, short.Start+short.Span)
		parts[i] = record{r.t[from:to], r.y[from:to], r.minNoise}.reduce(short)
	}
	return parts
}

// computeDeviance returns the prior's deviance on the parts at the maximum-likelihood noise level, that level, and the
// last posterior.
func computeDeviance(parts []part, p prior) (deviance, noise float64, joint *leastsq.Banded) {
	var squares, n float64
	for _, part := range parts {
		var penalty float64
		joint, penalty = p.posterior(part.basis, part.data)
		deviance += penalty + p.computeComplexityPenalty(part)
		squares += joint.Residual
		n += float64(part.samples)
	}
	residualVariance := squares/n + noiseFloor*noiseFloor
	variance := max(residualVariance, parts[0].minNoise*parts[0].minNoise)
	return deviance + n*(math.Log(variance)+(residualVariance/variance-1)), math.Sqrt(variance), joint
}

// optimisePrior searches a family of priors for the maximum likelihood, from the best of some starting points.
func optimisePrior(
	parts []part, family func([]float64) prior, starts [][]float64, evaluations int,
) (best prior, deviance float64) {
	deviance = math.Inf(1)
	var from []float64
	objective := func(x []float64) float64 {
		p := family(x)
		d, _, _ := computeDeviance(parts, p)
		if !numeric.IsFinite(d) {
			return math.MaxFloat64
		}
		if d < deviance {
			best, deviance, from = p, d, slices.Clone(x)
		}
		return d
	}
	for _, start := range starts {
		objective(start)
	}
	// The objective keeps the best prior that it saw, so it does not matter why the search stops.
	_, _ = optimize.Minimize(optimize.Problem{Func: objective}, from,
		&optimize.Settings{FuncEvaluations: evaluations}, &optimize.NelderMead{SimplexSize: 1.5})
	return best, deviance
}

// applyPrior applies a tuned prior to the whole record. Excerpts may have missed its largest oscillation, so their
// prior is widened while the deviance falls.
func (r record) applyPrior(b Basis, parts []part, p prior) candidate {
	partial := len(parts) > 1
	if partial {
		parts = []part{r.reduce(b)}
	}
	deviance, noise, joint := computeDeviance(parts, p)
	for partial {
		floats.AddConst(1, p.sizes[:])
		wider, widerNoise, widerJoint := computeDeviance(parts, p)
		if !(wider < deviance) {
			break
		}
		deviance, noise, joint = wider, widerNoise, widerJoint
	}
	return candidate{&Curve{Basis: b, Coefficients: joint.Solve(), Noise: noise}, deviance}
}
