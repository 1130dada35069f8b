package structure_test

import (
	"math"
	"strings"
	"testing"

	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/structure"
)

// The harmonic response y = A cos θ, f = mean + F cos(θ + φ), each with a third harmonic.
const (
	responseAmplitude, responseFrequency = 0.5, 0.19
	forceOffset, forceAmplitude          = 0.3, 0.4
	forcePhase, thirdHarmonic            = 130 * numeric.Degree, 0.1
	angularFrequency                     = 2 * math.Pi * responseFrequency
)

func evaluateResponse(theta float64) (displacement, force float64) {
	return 2 + responseAmplitude*(0.98*math.Cos(theta)+0.02*math.Cos(3*theta)),
		forceOffset + forceAmplitude*math.Cos(theta+forcePhase) + thirdHarmonic*math.Sin(3*theta)
}

var exactResponse = map[string]float64{
	"amplitude": responseAmplitude, "frequency": responseFrequency, "mean": forceOffset,
	"rms":   math.Hypot(forceAmplitude, thirdHarmonic) / math.Sqrt2,
	"phase": forcePhase / numeric.Degree, "in phase with velocity": forceAmplitude * math.Sin(forcePhase),
	"added mass": forceAmplitude * math.Cos(forcePhase) / (0.98 * responseAmplitude * angularFrequency * angularFrequency),
}

func sampleResponse(times []float64) structure.Series {
	series := structure.Series{T: times}
	for _, t := range times {
		displacement, force := evaluateResponse(angularFrequency*(t-times[0]) + 1)
		series.Displacement, series.Force = append(series.Displacement, displacement), append(series.Force, force)
	}
	return series
}

func measureResponse(tb testing.TB, series structure.Series) map[string]diagnostics.Estimate {
	tb.Helper()
	cycles, err := structure.SplitCycles(series)
	if err != nil {
		tb.Fatal(err)
	}
	force, err := cycles.MeasureForce(series.Force, series.ForceError, 0)
	if err != nil {
		tb.Fatal(err)
	}
	return map[string]diagnostics.Estimate{
		"amplitude": cycles.MeasureAmplitude(), "frequency": cycles.MeasureFrequency(), "mean": force.Mean,
		"rms": force.RMS, "phase": force.Phase, "added mass": force.AddedMass,
		"in phase with velocity": force.InPhaseWithVelocity,
	}
}

func TestHarmonicResponseMatchesClosedForm(t *testing.T) {
	withGap := numeric.Linspace(0, 80, 801)
	withGap = append(withGap[:300], withGap[420:]...)
	for name, times := range map[string][]float64{
		"1.7 cycles": numeric.Linspace(0, 9, 91), "epoch": numeric.Linspace(1.7e9, 1.7e9+40, 401),
		"12 samples per cycle": numeric.Linspace(0, 100, 230), "gap": withGap,
	} {
		for quantity, estimate := range measureResponse(t, sampleResponse(times)) {
			expected := exactResponse[quantity]
			if !(math.Abs(estimate.Value/expected-1) <= 1e-3 && estimate.Error <= 5e-3*math.Abs(expected)) {
				t.Errorf("%s: %s is %v, expected %g", name, quantity, estimate, expected)
			}
		}
	}
}

func TestFindTimesFollowsAChirp(t *testing.T) {
	computePhase := func(t float64) float64 { return 1.1*(t-50) + 0.001*(t-50)*(t-50) + 2 }
	series := structure.Series{T: numeric.Linspace(50, 150, 1001)}
	series.Displacement = numeric.Map(series.T, func(t float64) float64 { return math.Cos(computePhase(t)) })
	series.Force = series.Displacement
	cycles, err := structure.SplitCycles(series)
	if err != nil {
		t.Fatal(err)
	}
	times := cycles.FindTimes(1)
	if len(times) != 19 {
		t.Errorf("%d times, expected 19", len(times))
	}
	for _, time := range times {
		if !(math.Abs(math.Remainder(computePhase(time)-1, 2*math.Pi)) <= 0.15) {
			t.Errorf("the phase at t = %g is %g, expected 1", time, math.Mod(computePhase(time), 2*math.Pi))
		}
	}
}

func TestShortAndUndersampledRecordsAreRejected(t *testing.T) {
	for expected, times := range map[string][]float64{
		"need at least 1.5": numeric.Linspace(0, 6, 61), "sample it faster": numeric.Linspace(0, 100, 50),
	} {
		_, err := structure.SplitCycles(sampleResponse(times))
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("the error is %v, expected %q", err, expected)
		}
	}
}

func TestVortexForceAddsTheInertiaOfTheAddedMass(t *testing.T) {
	series := sampleResponse(numeric.Linspace(0, 20, 201))
	cycles, err := structure.SplitCycles(series)
	if err != nil {
		t.Fatal(err)
	}
	vortex, err := cycles.MeasureForce(series.Force, nil, 0.7)
	if err != nil {
		t.Fatal(err)
	}
	assertNear(t, "added mass", vortex.AddedMass.Value, exactResponse["added mass"]-0.7, 1e-3)
	assertNear(t, "excitation", vortex.InPhaseWithVelocity.Value, exactResponse["in phase with velocity"], 1e-3)
}
