package loads

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/smooth"
)

// ErrShortRecord reports a record that is too short for statistics.
var ErrShortRecord = errors.New("the record holds less than one cycle, so it gives no mean drag, rms lift or " +
	"Strouhal number")

const (
	// MinSnapshotCount is the minimum that resolves a flow's change in time.
	MinSnapshotCount = 6
	// TypicalPeriod is that of shedding, in diameters over speed.
	TypicalPeriod = 5
)

// Statistic is a number with the half-width of its 90% band. It is the zero value where the flow has no such number.
type Statistic struct {
	Value float64 `json:"value"`
	// Band is zero if the force has none, as in a run of format 1.
	Band float64 `json:"band,omitzero"`
}

// Scale multiplies by a factor that has a relative band of its own.
func (s Statistic) Scale(factor, relativeBand float64) Statistic {
	return Statistic{factor * s.Value, factor * numeric.Norm(s.Band, relativeBand*s.Value)}
}

// Averaging takes means over whole cycles, in the middle of a record. The zero value is for a steady flow.
type Averaging struct {
	// Frequency is in cycles per unit time. It and CycleCount are zero if the lift varies by less than its band.
	Frequency  Statistic
	CycleCount int

	times []float64
	// span is the length of those cycles, and blockLength that of the blocks whose means are compared.
	span, blockLength float64
}

func computeMeanOrZero(values []float64) float64 {
	return floats.Sum(values) / float64(max(1, len(values)))
}

// NewAveraging finds the cycles of a lift that has some band, or returns [ErrShortRecord].
func NewAveraging(times, lift, liftBand []float64) (Averaging, error) {
	if len(times) < MinSnapshotCount {
		return Averaging{}, ErrShortRecord
	}
	duration, deviation, band := times[len(times)-1]-times[0], stat.PopStdDev(lift, nil), computeMeanOrZero(liftBand)
	if deviation <= band {
		if duration < TypicalPeriod {
			return Averaging{}, ErrShortRecord
		}
		return Averaging{times: times, span: duration, blockLength: duration / 2}, nil
	}
	frequency := findDominantFrequency(times, lift)
	// The band may shift the phase at either end.
	frequency.Band = numeric.Norm(frequency.Band, band/deviation/(2*math.Pi*duration))
	const rounding = 0.01
	cycles := math.Floor(frequency.Value*duration + rounding)
	// In a part of a cycle a harmonic may be taken for the fundamental, so a short record must be nearly a pure tone.
	const minExplained, minCycles = 0.8, 1.5
	isTone := frequency.Value*duration > minCycles && computeExplainedFraction(frequency.Value, times, lift) > minExplained
	if cycles < 1 || duration < TypicalPeriod && !isTone {
		return Averaging{}, ErrShortRecord
	}
	span := min(duration, cycles/frequency.Value)
	return Averaging{frequency, int(cycles), times, span, span / cycles}, nil
}

// computeExplainedFraction returns the fraction of a signal's variance that a sinusoid of some frequency explains.
func computeExplainedFraction(frequency float64, times, values []float64) float64 {
	var wave leastsq.Sinusoid
	for i, t := range times {
		sin, cos := math.Sincos(2 * math.Pi * frequency * t)
		wave.Add(cos, sin, values[i], 1)
	}
	_, explained := wave.Amplitude()
	return explained / (wave.Weight() * stat.PopVariance(values, nil))
}

// newStatistic takes a force's band as an error that does not average out.
func newStatistic(value, scatter float64, band []float64) Statistic {
	if band == nil {
		return Statistic{Value: value}
	}
	return Statistic{value, numeric.Norm(computeMeanOrZero(band), scatter)}
}

// Mean returns the mean of a force that has some band.
func (a Averaging) Mean(values, band []float64) Statistic {
	mean, scatter := a.average(values)
	return newStatistic(mean, scatter, band)
}

// StdDev returns the root mean square about the mean.
func (a Averaging) StdDev(values, band []float64) Statistic {
	mean, _ := a.average(values)
	variance, scatter := a.average(numeric.Map(values, func(v float64) float64 { return (v - mean) * (v - mean) }))
	return newStatistic(math.Sqrt(variance), math.Sqrt(variance+scatter)-math.Sqrt(variance), band)
}

// average also returns the half-width that the scatter of the blocks' means gives.
func (a Averaging) average(values []float64) (mean, scatter float64) {
	if len(a.times) == 0 || values == nil {
		return computeMeanOrZero(values), 0
	}
	integral := make([]float64, len(values))
	for i := 1; i < len(values); i++ {
		integral[i] = integral[i-1] + (a.times[i]-a.times[i-1])*(values[i]+values[i-1])/2
	}
	listMeans := func(length float64, count int) []float64 {
		return numeric.Map(numeric.Linspace(a.times[0], a.times[len(a.times)-1]-length, count), func(t float64) float64 {
			return (numeric.Interpolate(a.times, integral, t+length) - numeric.Interpolate(a.times, integral, t)) / length
		})
	}
	blockCount := math.Round(a.span / a.blockLength)
	const correlationFactor = 1.25 // successive cycles of a wake are correlated
	freedom := max(1, blockCount-1)
	factor := correlationFactor * distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(0.95) / math.Sqrt(freedom)
	return listMeans(a.span, 1)[0], factor * stat.PopStdDev(listMeans(a.blockLength, 16*int(blockCount)), nil)
}

// findDominantFrequency returns cycles per unit time. Harmonics bias the best sinusoid of a short record, so
// Gauss-Newton steps refine it with them.
func findDominantFrequency(times, values []float64) Statistic {
	const stepCount, maxHarmonics = 4, 3
	n, duration := float64(len(times)), times[len(times)-1]-times[0]
	start := smooth.Frequency(times, values)
	cycles := start * duration / (2 * math.Pi)
	initial := Statistic{start / (2 * math.Pi), 0.5 / duration}
	if cycles < 0.9 {
		return initial
	}
	multiples := []float64{1, 2, 3}[:int(numeric.Clamp(min(n/cycles/3, (n-4)/4), 1, maxHarmonics))]
	angular, variance := start, 0.0
	for range stepCount {
		var step float64
		step, variance = computeFrequencyStep(times, values, angular, multiples)
		angular += step
	}
	if !(math.Abs(angular-start)*duration < 1) {
		return initial
	}
	// The residual varies slowly, so it counts as one value a cycle and not as n.
	factor := distuv.StudentsT{Sigma: 1, Nu: max(1, cycles-1)}.Quantile(0.95)
	return Statistic{angular / (2 * math.Pi), factor * math.Sqrt(variance*n/cycles) / (2 * math.Pi)}
}

// computeFrequencyStep returns the Gauss-Newton step of the angular frequency, or NaN, and its variance.
func computeFrequencyStep(times, values []float64, angular float64, multiples []float64) (step, variance float64) {
	middle := stat.Mean(times, nil)
	phases := numeric.Map(times, func(t float64) float64 { return angular * (t - middle) })
	columns := append(ListHarmonics(phases, multiples...), ListHarmonics(phases, 0)...)
	periodic, ok := leastsq.NewLinear(columns, nil)
	if !ok {
		return math.NaN(), 0
	}
	c, slope := periodic.Solve(values), make([]float64, len(times))
	for k, multiple := range multiples {
		for i, t := range times {
			slope[i] += multiple * (t - middle) * (c[2*k+1]*columns[2*k][i] - c[2*k]*columns[2*k+1][i])
		}
	}
	last := len(columns)
	shifted, ok := leastsq.NewLinear(append(columns, slope), nil)
	if !ok {
		return math.NaN(), 0
	}
	return shifted.Solve(values)[last], shifted.Covariance(values).At(last, last)
}
