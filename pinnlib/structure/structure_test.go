package structure_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/structure"
)

const mass, damping, stiffness, rest, omega = 2.0, 0.084, 2.202, 0.3, 1.2

// sampleExactSeries returns a motion with a third harmonic and the force that it takes, at times that may be uneven.
func sampleExactSeries(n int, step, jitter float64) (s structure.Series) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		t := step * (float64(i) + jitter*random.Float64())
		y, f := 0.5, stiffness*(0.5-rest)
		for k, amplitude := range []float64{0.6, 0, 0.004} {
			w := float64(k+1) * omega
			sin, cos := math.Sincos(w*t + 0.4)
			y += amplitude * sin
			f += amplitude * ((stiffness-mass*w*w)*sin + damping*w*cos)
		}
		s.T, s.Displacement, s.Force = append(s.T, t), append(s.Displacement, y), append(s.Force, f)
	}
	return s
}

func identify(tb testing.TB, s structure.Series, body structure.Body) structure.Axis {
	tb.Helper()
	axis, err := structure.Identify(s, body)
	if err != nil {
		tb.Fatal(err)
	}
	return axis
}

func assertNear(t *testing.T, name string, actual, expected, tolerance float64) {
	t.Helper()
	if !(math.Abs(actual-expected) <= tolerance*math.Abs(expected)) {
		t.Errorf("%s is %g, expected %g", name, actual, expected)
	}
}

func TestExactSeriesInAnyUnitsAndOrder(t *testing.T) {
	for _, u := range []struct{ length, speed, density, clock float64 }{{1, 1, 1, 0}, {0.02, 0.1, 1000, 1e9}} {
		s := sampleExactSeries(150, 0.1, 0.9)
		time, massUnit := u.length/u.speed, u.density*u.length*u.length
		floats.Scale(time, s.T)
		floats.AddConst(u.clock, s.T)
		floats.Scale(u.length, s.Displacement)
		floats.Scale(massUnit*u.length/(time*time), s.Force)
		for _, column := range [][]float64{s.T, s.Displacement, s.Force} {
			slices.Reverse(column)
		}
		a := identify(t, s, structure.Body{Mass: mass * massUnit, Diameter: u.length, Speed: u.speed, Density: u.density})
		assertNear(t, "damping", a.Damping, damping*massUnit/time, 1e-5)
		assertNear(t, "stiffness", a.Stiffness, stiffness*massUnit/(time*time), 1e-5)
		assertNear(t, "rest", a.Rest, rest*u.length, 1e-5)
		assertNear(t, "mass ratio", a.MassRatio, 8/math.Pi, 1e-9)
		assertNear(t, "damping ratio", a.DampingRatio, damping/2/math.Sqrt(stiffness*mass), 1e-5)
		assertNear(t, "reduced velocity", a.ReducedVelocity, 2*math.Pi*math.Sqrt(mass/stiffness), 1e-5)
		assertNear(t, "amplitude", a.AmplitudeRatio, 0.6, 0.01)
		assertNear(t, "Strouhal number", a.Strouhal, omega/(2*math.Pi), 1e-3)
		assertNear(t, "added mass", a.AddedMassCoefficient, (stiffness/(omega*omega)-mass)*4/math.Pi, 0.01)
		assertNear(t, "phase", a.ForcePhase, math.Atan2(damping*omega, stiffness-mass*omega*omega)*180/math.Pi, 0.005)
		if !(a.Misfit <= 1e-4) {
			t.Errorf("misfit %g", a.Misfit)
		}
	}
}

func TestForceAtOtherTimes(t *testing.T) {
	s, other := sampleExactSeries(150, 0.1, 0), sampleExactSeries(400, 0.07, 0.5)
	s.ForceT, s.Force = other.T, other.Force
	assertNear(t, "damping", identify(t, s, structure.Body{Mass: mass}).Damping, damping, 1e-6)
}

// An error in proportion to the force leaves no residual. Only a second estimate can show it.
func TestSecondEstimateWidensTheIntervals(t *testing.T) {
	s := sampleExactSeries(150, 0.1, 0)
	s.OtherForce = slices.Clone(s.Force)
	floats.Scale(1.05, s.Force)
	a := identify(t, s, structure.Body{Mass: mass})
	deviation, half := math.Abs(a.Stiffness-stiffness), a.StiffnessInterval[1]-a.Stiffness
	if !(deviation <= half && half <= 2*deviation) {
		t.Errorf("the stiffness is off by %g, with a half width of %g", deviation, half)
	}
}

func TestFreeMotionOfEitherSignOfDamping(t *testing.T) {
	for _, c := range []float64{0.2, -0.05} {
		s := structure.Series{T: floats.Span(make([]float64, 300), 0, 30), Force: make([]float64, 300)}
		decay := c / (2 * mass)
		for _, t := range s.T {
			s.Displacement = append(s.Displacement, math.Exp(-decay*t)*math.Cos(t*math.Sqrt(stiffness/mass-decay*decay)))
		}
		a := identify(t, s, structure.Body{Mass: mass})
		assertNear(t, "damping", a.Damping, c, 1e-6)
		assertNear(t, "stiffness", a.Stiffness, stiffness, 1e-6)
		if !(a.Misfit < 1e-5) {
			t.Errorf("misfit %g", a.Misfit)
		}
	}
}

// errorSource adds errors to the exact series.
type errorSource func(s structure.Series, random *rand.Rand)

func newForceNoise(size, correlation float64) errorSource {
	return func(s structure.Series, random *rand.Rand) {
		e := size * random.NormFloat64()
		for i := range s.Force {
			e = correlation*e + size*math.Sqrt(1-correlation*correlation)*random.NormFloat64()
			s.Force[i] += e
		}
	}
}

func addDisplacementNoise(s structure.Series, random *rand.Rand) {
	for i := range s.Displacement {
		s.Displacement[i] += 0.002 * random.NormFloat64()
	}
}

func addPeriodicError(s structure.Series, random *rand.Rand) {
	for k := range 4 {
		a, b := 0.003*random.NormFloat64(), 0.003*random.NormFloat64()
		for i, t := range s.T {
			sin, cos := math.Sincos(float64(k) * omega * t)
			s.Force[i] += a*cos + b*sin
		}
	}
}

var errorSources = []struct {
	name string
	add  errorSource
}{
	{"white", newForceNoise(0.01, 0)},
	{"correlated", newForceNoise(0.01, 0.9)},
	{"displacement", addDisplacementNoise},
	{"periodic", addPeriodicError},
}

// measureCoverage returns how often the three intervals hold the truth, and their half width over the error's
// deviation.
func measureCoverage(tb testing.TB, add errorSource, n int, trials uint64) (covered, width float64) {
	var deviations, halfWidths []float64
	for seed := range trials {
		s := sampleExactSeries(n, 0.2, 0)
		add(s, rand.New(rand.NewPCG(seed, 3)))
		a := identify(tb, s, structure.Body{Mass: mass})
		intervals := map[float64][2]float64{
			damping: a.DampingInterval, stiffness: a.StiffnessInterval, rest: a.RestInterval,
		}
		for truth, interval := range intervals {
			if interval[0] <= truth && truth <= interval[1] {
				covered += 1 / float64(3*trials)
			}
		}
		deviations, halfWidths = append(deviations, a.Damping-damping), append(halfWidths, a.DampingInterval[1]-a.Damping)
	}
	return covered, stat.Mean(halfWidths, nil) / stat.StdDev(deviations, nil)
}

func TestIntervalsCoverAndAreNarrow(t *testing.T) {
	for _, s := range errorSources {
		covered, width := measureCoverage(t, s.add, 75, 40)
		if !(covered >= 0.88 && width <= 7) {
			t.Errorf("%s errors: %.0f%% covered, by half widths of %.1f deviations", s.name, 100*covered, width)
		}
	}
}

func BenchmarkCoverage(b *testing.B) {
	for _, n := range []int{75, 260} {
		for _, s := range errorSources {
			b.Run(fmt.Sprint(s.name, n), func(b *testing.B) {
				covered, width := measureCoverage(b, s.add, n, 100)
				b.ReportMetric(100*covered, "%covered")
				b.ReportMetric(width, "deviations")
			})
		}
	}
}

func TestInvalidSeriesAreRejected(t *testing.T) {
	laterTimes := floats.Span(make([]float64, 150), 53, 68)
	for expected, change := range map[string]func(*structure.Series, *structure.Body){
		"mass must be":    func(_ *structure.Series, b *structure.Body) { b.Mass = 0 },
		"speed must be":   func(_ *structure.Series, b *structure.Body) { b.Speed = math.NaN() },
		"at least 12":     func(s *structure.Series, _ *structure.Body) { *s = sampleExactSeries(5, 1, 0) },
		"half a cycle":    func(s *structure.Series, _ *structure.Body) { *s = sampleExactSeries(20, 0.01, 0) },
		"149 values":      func(s *structure.Series, _ *structure.Body) { s.Force = s.Force[1:] },
		"not finite":      func(s *structure.Series, _ *structure.Body) { s.Force[3] = math.Inf(1) },
		"two values":      func(s *structure.Series, _ *structure.Body) { s.T[1] = s.T[0] },
		"on one clock":    func(s *structure.Series, _ *structure.Body) { s.ForceT = laterTimes },
		"constant or onl": func(s *structure.Series, _ *structure.Body) { clear(s.Displacement) },
	} {
		s, body := sampleExactSeries(150, 0.1, 0), structure.Body{Mass: mass}
		change(&s, &body)
		_, err := structure.Identify(s, body)
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
	for seed := range uint64(5) {
		s := sampleExactSeries(150, 0.1, 0)
		clear(s.Displacement)
		addDisplacementNoise(s, rand.New(rand.NewPCG(seed, 1)))
		_, err := structure.Identify(s, structure.Body{Mass: mass})
		if !errors.Is(err, structure.ErrStill) {
			t.Errorf("noise alone gave %v", err)
		}
	}
}

func ExampleIdentify() {
	var s structure.Series
	for i := range 200 {
		t := float64(i) / 10
		sin, cos := math.Sincos(t)
		s.T = append(s.T, t)
		s.Displacement = append(s.Displacement, sin)
		s.Force = append(s.Force, -2*sin+0.1*cos+3*sin)
	}
	axis, err := structure.Identify(s, structure.Body{Mass: 2})
	if err != nil {
		panic(err)
	}
	fmt.Printf("damping %.3f, stiffness %.3f\n", axis.Damping, axis.Stiffness)
	// Output: damping 0.100, stiffness 3.000
}

// An error that follows the motion leaves no residual, so only its nominal size can widen the intervals.
func TestANominalErrorMayBeInPhase(t *testing.T) {
	const size, z = 0.02, 1.96
	for _, phase := range []float64{0, math.Pi / 2} {
		s := sampleExactSeries(600, 0.1, 0)
		for i, time := range s.T {
			s.Force[i] += z * size * math.Sqrt2 * math.Sin(omega*time+0.4+phase)
		}
		s.ForceError = slices.Repeat([]float64{size}, len(s.T))
		a := identify(t, s, structure.Body{Mass: mass})
		if phase == 0 {
			assertNear(t, "the stiffness's lower end", a.StiffnessInterval[0], stiffness, 1e-3)
		} else {
			assertNear(t, "the damping's lower end", a.DampingInterval[0], damping, 0.01)
		}
	}
}
