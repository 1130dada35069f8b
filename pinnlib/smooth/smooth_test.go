package smooth_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/pinnlab/pinnlab/pinnlib/smooth"
)

type signal func(t float64) float64

func (f signal) acceleration(t float64) float64 {
	const h = 1e-3
	return (f(t+h) - 2*f(t) + f(t-h)) / (h * h)
}

// sample rounds to six digits, as a solver's text output does. Jitter is a fraction of the step.
func (f signal) sample(n int, step, jitter, noise float64, seed uint64) (t, y []float64) {
	random := rand.New(rand.NewPCG(seed, 1))
	for i := range n {
		at := step * (float64(i) + jitter*(random.Float64()-0.5))
		t, y = append(t, at), append(y, math.Round(1e6*(f(at)+noise*random.NormFloat64()))/1e6)
	}
	return t, y
}

func periodic(t float64) float64 { return 0.6*math.Sin(1.2*t+0.3) + 0.005*math.Sin(3.6*t+1) }

func mustFit(tb testing.TB, t, y []float64) *smooth.Curve {
	tb.Helper()
	curve, err := smooth.Fit(t, y)
	if err != nil {
		tb.Fatal(err)
	}
	return curve
}

func accelerationError(curve *smooth.Curve, t []float64, truth func(i int) float64) float64 {
	var sum float64
	for i := range t {
		_, _, a := curve.At(t[i])
		sum += (a - truth(i)) * (a - truth(i))
	}
	return math.Sqrt(sum / float64(len(t)))
}

func TestAccelerationOfKnownSignals(t *testing.T) {
	growing := func(t float64) float64 { return 0.6 * math.Sin(1.2*t) / (1 + math.Exp(4-t/5)) }
	pulse := func(t float64) float64 { return math.Exp(-(t - 75) * (t - 75)) }
	for _, c := range []struct {
		name         string
		f            signal
		n            int
		step, jitter float64
		exact, noisy float64 // bounds on the rms error, with no noise and with 0.002
	}{
		{"periodic", periodic, 150, 0.1, 0, 1e-4, 0.005},
		{"uneven", periodic, 150, 0.1, 0.95, 1e-4, 0.005},
		{"coarse", periodic, 40, 0.5, 0, 1e-3, 0.012},
		{"dense", periodic, 15000, 0.001, 0, 1e-4, 0.001},
		{"long", periodic, 3000, 0.1, 0, 1e-4, 0.003},
		{"growing", growing, 400, 0.1, 0, 1e-4, 0.004},
		{"beating", func(t float64) float64 { return 0.4*math.Sin(1.2*t) + 0.2*math.Sin(1.45*t) }, 400, 0.1, 0, 1e-4, 0.005},
		{"two tones", func(t float64) float64 { return 0.4*math.Sin(t) + 0.1*math.Sin(2.6*t) }, 300, 0.1, 0, 3e-4, 0.03},
		{"chirp", func(t float64) float64 { return 0.5 * math.Sin(t/2+t*t/30) }, 300, 0.1, 0, 3e-4, 0.03},
		{"step", func(t float64) float64 { return math.Tanh(t - 5) }, 150, 0.1, 0, 3e-4, 0.04},
		{"parabola", func(t float64) float64 { return t * t / 20 }, 50, 0.1, 0, 1e-4, 0.004},
		{"one event in a long calm", pulse, 4000, 0.1, 0, 1e-3, 0.06},
	} {
		for _, noise := range []float64{0, 0.002} {
			times, y := c.f.sample(c.n, c.step, c.jitter, noise, 1)
			curve, bound := mustFit(t, times, y), c.exact
			if noise > 0 {
				bound = c.noisy
				if !(math.Abs(curve.Noise/noise-1) <= 0.3) {
					t.Errorf("%s: noise %g estimated as %g", c.name, noise, curve.Noise)
				}
			}
			actual := accelerationError(curve, times, func(i int) float64 { return c.f.acceleration(times[i]) })
			t.Logf("%s, noise %g: error %.2g with %d harmonics on %d intervals",
				c.name, noise, actual, curve.Harmonics, curve.Intervals)
			if !(actual < bound) {
				t.Errorf("%s, noise %g: acceleration error %g, expected under %g", c.name, noise, actual, bound)
			}
		}
	}
}

// The still axis of a tracked cylinder is nothing but noise.
func TestNoiseAloneGivesNoAcceleration(t *testing.T) {
	for _, n := range []int{20, 150, 1000} {
		for seed := range uint64(20) {
			drift := float64(seed%2) * 0.001
			times, y := signal(func(t float64) float64 { return drift * t }).sample(n, 15/float64(n), 0, 0.002, seed)
			actual := accelerationError(mustFit(t, times, y), times, func(int) float64 { return 0 })
			if !(actual < 0.01) {
				t.Errorf("%d samples, seed %d: the acceleration is %g", n, seed, actual)
			}
		}
	}
}

func TestWholePixelsAreNotTakenForJolts(t *testing.T) {
	const pixel = 0.01
	sway := signal(func(t float64) float64 { return 0.027 * math.Sin(2.3*t) })
	for _, n := range []int{150, 1000} {
		times, y := sway.sample(n, 15/float64(n), 0, 0, 1)
		for i := range y {
			y[i] = pixel * math.Round(y[i]/pixel)
		}
		actual := accelerationError(mustFit(t, times, y), times, func(i int) float64 { return sway.acceleration(times[i]) })
		if !(actual < 0.01) {
			t.Errorf("%d samples: an acceleration of 0.1 is off by %g", n, actual)
		}
	}
}

func TestDerivativesAgreeWithDifferences(t *testing.T) {
	for _, f := range []signal{periodic, math.Tanh} {
		times, y := f.sample(150, 0.1, 0, 0.002, 2)
		curve := mustFit(t, times, y)
		const h = 1e-5
		for at := -0.5; at < 15.5; at += 0.25 {
			_, rate, acceleration := curve.At(at)
			v0, r0, _ := curve.At(at - h)
			v1, r1, _ := curve.At(at + h)
			first, second := (v1-v0)/(2*h), (r1-r0)/(2*h)
			if !(math.Abs(first-rate) <= 1e-7 && math.Abs(second-acceleration) <= 1e-4) {
				t.Fatalf("at %g: rate %g and acceleration %g, differences %g and %g", at, rate, acceleration, first, second)
			}
		}
	}
}

func TestFewSamplesAndConstants(t *testing.T) {
	for n := 2; n <= 20; n++ {
		for _, f := range []signal{func(float64) float64 { return 0.1 }, func(t float64) float64 { return 3 - 2*t }} {
			times, y := f.sample(n, 0.5, 0, 0, 1)
			value, rate, acceleration := mustFit(t, times, y).At(0.25)
			if !(math.Abs(value-f(0.25))+math.Abs(rate-f(1)+f(0))+math.Abs(acceleration) < 1e-5) {
				t.Errorf("%d samples of a line: %g, %g, %g", n, value, rate, acceleration)
			}
		}
	}
}

func TestUnitsAndClockDoNotMatter(t *testing.T) {
	times, y := signal(periodic).sample(150, 0.1, 0, 0.002, 3)
	plain := mustFit(t, times, y)
	clock, metres := make([]float64, len(y)), make([]float64, len(y))
	for i := range y {
		clock[i], metres[i] = 1e9+times[i]/4, 7+y[i]/1000
	}
	difference := accelerationError(mustFit(t, clock, metres), clock, func(i int) float64 {
		_, _, a := plain.At(times[i])
		return a * 16 / 1000
	})
	if !(difference*1000/16 <= 2e-4) {
		t.Errorf("accelerations differ by %g", difference*1000/16)
	}
}

func TestGapInTheRecord(t *testing.T) {
	times, y := signal(periodic).sample(600, 0.1, 0, 0.002, 4)
	times, y = append(times[:150], times[450:]...), append(y[:150], y[450:]...)
	truth := func(i int) float64 { return signal(periodic).acceleration(times[i]) }
	actual := accelerationError(mustFit(t, times, y), times, truth)
	if !(actual <= 0.005) {
		t.Errorf("acceleration error %g", actual)
	}
}

func TestAnyRecordSurvivesJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for range 40 {
		times, y := []float64{0}, []float64{0}
		for i := range 1 + random.IntN(40) {
			times, y = append(times, times[i]+math.Exp(3*random.NormFloat64())), append(y, float64(random.IntN(3)))
		}
		curve := mustFit(t, times, y)
		text, err := json.Marshal(curve)
		if err != nil {
			t.Fatal(err)
		}
		var back smooth.Curve
		err = json.Unmarshal(text, &back)
		if err != nil || !reflect.DeepEqual(&back, curve) {
			t.Fatalf("%v: got %+v, expected %+v", err, back, curve)
		}
		for _, at := range times {
			value, _, _ := back.At(at)
			if !(math.Abs(value-1) < 3) {
				t.Fatalf("%d samples between 0 and 2 gave %g", len(y), value)
			}
		}
	}
}

func TestBadSamples(t *testing.T) {
	for expected, c := range map[string][2][]float64{
		"at least two":  {{1}, {1}},
		"one value for": {{1, 2}, {1}},
		"must increase": {{1, 2, 2}, {1, 2, 3}},
		"sample 2":      {{1, 2}, {1, math.NaN()}},
	} {
		_, err := smooth.Fit(c[0], c[1])
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestFrequency(t *testing.T) {
	for _, n := range []int{70, 150, 2000} {
		for _, jitter := range []float64{0, 0.9} {
			drifting := signal(func(t float64) float64 { return 5 + t/10 + periodic(t) })
			actual := smooth.Frequency(drifting.sample(n, 0.1, jitter, 0.002, 1))
			if !(math.Abs(actual-1.2) <= 0.005) {
				t.Errorf("%d samples: frequency %g, expected 1.2", n, actual)
			}
		}
	}
	actual := smooth.Frequency(signal(func(float64) float64 { return 0.1 }).sample(50, 1, 0, 0, 1))
	if actual != 0 {
		t.Errorf("a constant has frequency %g", actual)
	}
}

func openFOAMColumns(t *testing.T, name string) (columns [3][]float64) {
	text, err := os.ReadFile("../../../shared/data/flow/viv-re150/" + name)
	if err != nil {
		t.Skip("the OpenFOAM case is absent")
	}
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		for j := range columns {
			value, _ := strconv.ParseFloat(row[j], 64)
			columns[j] = append(columns[j], value)
		}
	}
	return columns
}

// The true acceleration follows from the solver's force and the equation of motion.
// Streamwise motion has twice the frequency, so the same noise costs more there.
func TestOpenFOAMCylinder(t *testing.T) {
	motion, forces := openFOAMColumns(t, "motion.csv"), openFOAMColumns(t, "forces.csv")
	for axis := 1; axis <= 2; axis++ {
		truth := func(i int) float64 { return (forces[axis][i] - 3.158273*motion[axis][i]) / 2 }
		for noise, seeds := range map[float64]uint64{0: 1, 0.002: 10} {
			var squares float64
			for seed := range seeds {
				random, y := rand.New(rand.NewPCG(seed, 7)), make([]float64, len(motion[0]))
				for i := range y {
					y[i] = motion[axis][i] + noise*random.NormFloat64()
				}
				e := accelerationError(mustFit(t, motion[0], y), motion[0], truth)
				squares += e * e
			}
			actual := math.Sqrt(squares / float64(seeds))
			t.Logf("axis %d, noise %g: acceleration error %.2g", axis, noise, actual)
			if !(actual <= 0.0005+noise*[]float64{1: 3, 2: 1.5}[axis]) {
				t.Errorf("axis %d, noise %g: acceleration error %g", axis, noise, actual)
			}
		}
	}
}

func BenchmarkFit(b *testing.B) {
	for _, n := range []int{150, 10_000, 1_000_000} {
		times, y := signal(periodic).sample(n, 0.1, 0, 0.002, 1)
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			for b.Loop() {
				mustFit(b, times, y)
			}
		})
	}
}

func BenchmarkAt(b *testing.B) {
	times, y := signal(periodic).sample(150, 0.1, 0, 0.002, 1)
	curve := mustFit(b, times, y)
	for i := 0; b.Loop(); i++ {
		curve.At(times[i%len(times)])
	}
}

func ExampleFit() {
	var t, y []float64
	for i := range 100 {
		t = append(t, float64(i)/10)
		y = append(y, math.Round(1000*math.Cos(2*t[i]))/1000)
	}
	curve, err := smooth.Fit(t, y)
	if err != nil {
		panic(err)
	}
	_, _, acceleration := curve.At(0)
	fmt.Printf("acceleration %.1f, frequency %.2f\n", acceleration, smooth.Frequency(t, y))
	// Output: acceleration -4.0, frequency 2.00
}
