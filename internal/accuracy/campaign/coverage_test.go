// Package campaign_test holds the accuracy cases of response curves. All their data is synthetic.
package campaign_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/pinnlab/pinnlab/internal/accuracy"
	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
	"github.com/pinnlab/pinnlab/pinnlib/structure"
)

// The response is y = A cos θ and f = mean + F cos(θ + φ), before errors.
const (
	amplitude, angularFrequency           = 0.5, 1.2
	meanForce, forceAmplitude, forcePhase = 0.3, 0.4, 2.2
	samplesPerCycle                       = 10.3
)

// errorModel holds the standard deviations of a record's random errors.
type errorModel struct {
	// displacementNoise is white. forceNoise has a correlation time of half a cycle.
	displacementNoise, forceNoise float64
	// These modulate the amplitude and the frequency, relatively, with a correlation time of one cycle.
	gain, rate float64
	// periodicError is at the motion's frequency, and is declared as a fit declares its band.
	periodicError float64
}

// newCorrelatedNoise returns a stationary first-order autoregressive process of unit variance.
func newCorrelatedNoise(random *rand.Rand, correlationCycles float64) func() float64 {
	value, correlation := random.NormFloat64(), math.Exp(-1/(samplesPerCycle*correlationCycles))
	return func() float64 {
		value = correlation*value + math.Sqrt(1-correlation*correlation)*random.NormFloat64()
		return value
	}
}

func (e errorModel) sampleSeries(random *rand.Rand, cycleCount float64) (s structure.Series) {
	noise, gain, rate := newCorrelatedNoise(random, 0.5), newCorrelatedNoise(random, 1), newCorrelatedNoise(random, 1)
	theta, errorPhase := 2*math.Pi*random.Float64(), 2*math.Pi*random.Float64()
	errorAmplitude := math.Sqrt2 * e.periodicError * random.NormFloat64()
	for i := range int((cycleCount + random.Float64()) * samplesPerCycle) {
		theta += 2 * math.Pi / samplesPerCycle * (1 + e.rate*rate())
		factor := 1 + e.gain*gain()
		force := meanForce + factor*forceAmplitude*math.Cos(theta+forcePhase)
		s.T = append(s.T, 2*math.Pi*float64(i)/(samplesPerCycle*angularFrequency))
		s.Displacement = append(s.Displacement, factor*amplitude*math.Cos(theta)+e.displacementNoise*random.NormFloat64())
		s.Force = append(s.Force, force+e.forceNoise*noise()+errorAmplitude*math.Cos(theta+errorPhase))
		s.ForceError = append(s.ForceError, e.periodicError)
	}
	return s
}

// measureCoverage returns the mean and the minimum, over seven quantities, of the fraction of records whose 90% band
// holds the value of an infinite record.
func (e errorModel) measureCoverage(t *testing.T, cycleCount float64, recordCount int) accuracy.Metrics {
	rmsAmplitude := forceAmplitude * math.Hypot(1, e.gain)
	expected := []float64{
		amplitude, angularFrequency / (2 * math.Pi), meanForce, math.Hypot(rmsAmplitude/math.Sqrt2, e.forceNoise),
		forcePhase * 180 / math.Pi, rmsAmplitude * math.Sin(forcePhase),
		forceAmplitude * math.Cos(forcePhase) / (amplitude * angularFrequency * angularFrequency),
	}
	coverage, random := make([]float64, len(expected)), rand.New(rand.NewPCG(1, uint64(cycleCount)))
	for range recordCount {
		series := e.sampleSeries(random, cycleCount)
		cycles, err := structure.SplitCycles(series)
		if err != nil {
			t.Fatal(err)
		}
		f, err := cycles.MeasureForce(series.Force, series.ForceError, 0)
		if err != nil {
			t.Fatal(err)
		}
		for i, estimate := range []diagnostics.Estimate{
			cycles.MeasureAmplitude(), cycles.MeasureFrequency(), f.Mean, f.RMS, f.Phase, f.InPhaseWithVelocity, f.AddedMass,
		} {
			if math.Abs(estimate.Value-expected[i]) <= structure.BandFactor*estimate.Error {
				coverage[i] += 1 / float64(recordCount)
			}
		}
	}
	t.Logf("amplitude, frequency, mean, rms, phase, excitation, added mass: %.2f", coverage)
	metrics := accuracy.Metrics{"min": 1}
	for _, fraction := range coverage {
		metrics["mean"] += fraction / float64(len(coverage))
		metrics["min"] = min(metrics["min"], fraction)
	}
	return metrics
}

func TestBandCoverage(t *testing.T) {
	noise := errorModel{displacementNoise: 0.02, forceNoise: 0.05}
	modulation := errorModel{displacementNoise: 0.002, forceNoise: 0.02, gain: 0.1, rate: 0.02}
	periodic := errorModel{displacementNoise: 0.002, periodicError: 0.02}
	newCase := func(name string, model errorModel, cycleCount float64, isShort bool) accuracy.Case {
		// The standard error of a coverage of 85% is 4% from 80 records.
		limits := map[string]accuracy.Limit{"mean": accuracy.AtLeast(0.82), "min": accuracy.AtLeast(0.72)}
		return accuracy.Case{Name: name, Short: isShort, Limits: limits, Run: func(t *testing.T) accuracy.Metrics {
			return model.measureCoverage(t, cycleCount, 80)
		}}
	}
	accuracy.Table{
		Page: "campaigns.md", Name: "coverage",
		Columns: []accuracy.Column{
			{Metric: "mean", Heading: "Mean coverage", Format: accuracy.FormatPercent},
			{Metric: "min", Heading: "Worst quantity", Format: accuracy.FormatPercent},
		},
		Cases: []accuracy.Case{
			newCase("Noise, 3 cycles", noise, 3, true), newCase("Noise, 20 cycles", noise, 20, false),
			newCase("Modulation, 3 cycles", modulation, 3, false), newCase("Modulation, 20 cycles", modulation, 20, false),
			newCase("Periodic force error, 3 cycles", periodic, 3, false),
		},
	}.Run(t)
}
