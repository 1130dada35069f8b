package structure

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/smooth"
)

const minSamples = 12

// Series is the displacement and the external force along one axis. Times may be uneven and in any order.
type Series struct {
	T, Displacement, Force []float64
	// ForceT holds the times of Force if they are not T. Only the interval that both cover is used.
	ForceT []float64
	// OtherForce, if given, is a second estimate of Force, by another method. The intervals allow for the difference.
	OtherForce []float64
	// ForceError, if given, is the standard error of each value of Force. The intervals take it for an error that may
	// be wholly in phase with the velocity or the displacement, and so does not average out.
	ForceError []float64
	// Noise is the standard deviation of the displacement's noise, for one that has been smoothed already.
	// Otherwise it is estimated.
	Noise float64
}

// record is a preprocessed series: the smoothed motion at the times of the force. Time starts at zero.
type record struct {
	curve                  *smooth.Curve
	motionT                []float64
	noise, frequency, mean float64
	// origin is the time of the series at which t is zero.
	origin, span     float64
	forceErrorSquare float64
	// forceT is the series' own, unsorted. firstRow is the index of t[0] among its sorted times.
	forceT   []float64
	firstRow int

	t, force, otherForce         []float64
	position, rate, acceleration []float64 // position is from mean
	weight                       []float64 // tapered quadrature weights
}

func newRecord(s Series) (*record, error) {
	if s.ForceT == nil {
		s.ForceT = s.T
	}
	motionT, displacement, err := sortByTime("displacement", s.T, s.Displacement)
	if err != nil {
		return nil, err
	}
	t, force, err := sortByTime("force", s.ForceT, s.Force)
	if err != nil {
		return nil, err
	}
	from, _ := slices.BinarySearch(t, motionT[0])
	to, _ := slices.BinarySearch(t, math.Nextafter(motionT[len(motionT)-1], math.Inf(1)))
	if to-from < minSamples {
		return nil, fmt.Errorf("the displacement runs from %.12g to %.12g and the force from %.12g to %.12g: "+
			"they need %d samples in common, on one clock",
			motionT[0], motionT[len(motionT)-1], t[0], t[len(t)-1], minSamples)
	}
	r := &record{motionT: motionT, t: t[from:to], force: force[from:to], span: t[to-1] - t[from]}
	r.forceT, r.firstRow, r.origin = s.ForceT, from, r.t[0]
	r.otherForce, err = r.alignWithForce("other force", s.OtherForce)
	if err != nil {
		return nil, err
	}
	floats.AddConst(-r.origin, r.motionT)
	floats.AddConst(-r.origin, r.t)
	r.curve, err = smooth.Fit(r.motionT, displacement)
	if err != nil {
		return nil, err
	}
	r.noise = max(r.curve.Noise, s.Noise)
	r.weight = r.computeTaperedWeights(r.t)
	r.forceErrorSquare, err = r.computeErrorVariance(s.ForceError)
	if err != nil {
		return nil, err
	}
	r.sampleMotion()
	// Smoothed noise keeps a few of its degrees of freedom, never fifty.
	if r.meanSquare(r.position) <= 50*r.noise*r.noise/float64(len(motionT))+1e-24*r.mean*r.mean {
		return nil, ErrStill
	}
	r.frequency = smooth.Frequency(r.t, r.position)
	if r.frequency*r.span < math.Pi {
		return nil, errors.New("the record holds less than half a cycle, too little to tell damping from stiffness")
	}
	return r, nil
}

// alignWithForce returns, at the times r.t, a column that was given at the force's times. It returns nil for nil.
func (r *record) alignWithForce(name string, values []float64) ([]float64, error) {
	if values == nil {
		return nil, nil
	}
	_, sorted, err := sortByTime(name, r.forceT, values)
	if err != nil {
		return nil, err
	}
	return sorted[r.firstRow:][:len(r.t)], nil
}

// computeErrorVariance returns the mean square of a force's standard errors, or zero for nil.
func (r *record) computeErrorVariance(standardErrors []float64) (float64, error) {
	aligned, err := r.alignWithForce("force's error", standardErrors)
	if aligned == nil {
		return 0, err
	}
	return r.meanSquare(aligned), nil
}

// sortByTime returns sorted copies, without rows that are given twice.
func sortByTime(name string, t, values []float64) (times, sorted []float64, err error) {
	if len(t) != len(values) {
		return nil, nil, fmt.Errorf("the %s has %d values for %d times", name, len(values), len(t))
	}
	rows := make([][2]float64, len(t))
	for i := range t {
		if !numeric.AllFinite(t[i], values[i]) {
			return nil, nil, fmt.Errorf("sample %d of the %s is not finite: remove it", i+1, name)
		}
		rows[i] = [2]float64{t[i], values[i]}
	}
	slices.SortFunc(rows, func(a, b [2]float64) int { return cmp.Compare(a[0], b[0]) })
	for i, row := range slices.Compact(rows) {
		if i > 0 && row[0] == times[i-1] {
			return nil, nil, fmt.Errorf("the %s has two values at time %.15g: "+
				"give one record at a time, with enough digits in its times", name, row[0])
		}
		times, sorted = append(times, row[0]), append(sorted, row[1])
	}
	if len(times) < minSamples {
		return nil, nil, fmt.Errorf("the %s has %d samples, and needs at least %d", name, len(times), minSamples)
	}
	return times, sorted, nil
}

func (r *record) sampleMotion() {
	n := len(r.t)
	r.position, r.rate, r.acceleration = make([]float64, n), make([]float64, n), make([]float64, n)
	for i, t := range r.t {
		r.position[i], r.rate[i], r.acceleration[i] = r.curve.At(t)
	}
	r.mean = stat.Mean(r.position, r.weight)
	floats.AddConst(-r.mean, r.position)
}

// taper is a Tukey window. It attenuates the first and last quarter, where a smoother and a fitted flow are least
// accurate.
func (r *record) taper(t float64) float64 {
	sin := math.Sin(2 * math.Pi * numeric.Clamp(min(t, r.span-t)/r.span, 0, 0.25))
	return sin * sin
}

func (r *record) computeTaperedWeights(t []float64) []float64 {
	weights := computeQuadratureWeights(t)
	for i := range t {
		weights[i] *= r.taper(t[i])
	}
	return weights
}

// computeQuadratureWeights returns the trapezoidal rule's weights, with each step limited to five times the median.
func computeQuadratureWeights(t []float64) []float64 {
	steps := numeric.Subtract(t[1:], t[:len(t)-1])
	maxStep := 5 * numeric.Median(steps)
	weights := make([]float64, len(t))
	for i, step := range steps {
		weights[i] += min(step, maxStep) / 2
		weights[i+1] += min(step, maxStep) / 2
	}
	return weights
}

func (r *record) meanSquare(values []float64) float64 {
	return stat.MomentAbout(2, values, 0, r.weight)
}

// fitRegression fits a, b and a constant. It reports false if they are nearly dependent.
func (r *record) fitRegression(a, b []float64) (*leastsq.Linear, bool) {
	fit, ok := leastsq.NewLinear([][]float64{a, b, slices.Repeat([]float64{1}, len(a))}, r.weight)
	return fit, ok && fit.Condition() < 1e6
}

// fitPhasor returns Z such that values oscillate as the real part of Z exp(i frequency t), or zero if the samples
// cannot resolve that frequency.
func (r *record) fitPhasor(values []float64, frequency float64) complex128 {
	var wave leastsq.Sinusoid
	var cosines float64
	for i, t := range r.t {
		sin, cos := math.Sincos(frequency * t)
		wave.Add(cos, sin, values[i], r.weight[i])
		cosines += r.weight[i] * cos * cos
	}
	fraction := cosines / wave.Weight()
	if min(fraction, 1-fraction) < 0.09 {
		return 0
	}
	amplitude, _ := wave.Amplitude()
	return cmplx.Conj(amplitude)
}
