package cfd

import (
	"math"
	"testing"
)

// summariseMotion feeds a trace with a displacement until it settles, or up to time 300.
func summariseMotion(y func(t float64) float64) Summary {
	const dt = 0.02
	var past trace
	for i := range 15000 {
		t := float64(i) * dt
		past.add(cylinderSample{t, complex(0.3, y(t)), complex(1, y(t)/4), y(t+dt) - y(t-dt)})
		if i%50 == 49 && past.classifyRegime() != Unsettled {
			break
		}
	}
	return past.summary(past.classifyRegime())
}

func TestRegimes(t *testing.T) {
	for name, c := range map[string]struct {
		y        func(float64) float64
		expected Regime
	}{
		"saturating":     {func(t float64) float64 { return math.Tanh(t/30) * math.Sin(t) }, Periodic},
		"decaying":       {func(t float64) float64 { return math.Exp(-t/10) * math.Sin(t) }, Steady},
		"beating":        {func(t float64) float64 { return math.Sin(t) + 0.3*math.Sin(1.13*t) }, Unsettled},
		"faintly rising": {func(t float64) float64 { return 1e-3 * math.Exp(t/200) * math.Sin(t) }, Unsettled},
	} {
		actual := summariseMotion(c.y).Regime
		if actual != c.expected {
			t.Errorf("a %s motion is classified as %s, expected %s", name, actual, c.expected)
		}
	}
}

func TestSummaryOfASine(t *testing.T) {
	s := summariseMotion(func(t float64) float64 { return 0.6 * math.Sin(2*math.Pi*0.19*t) })
	actual := []float64{s.Frequency, s.AmplitudeX, s.AmplitudeY, s.MeanX, s.MeanCd, s.RMSCl}
	for i, expected := range []float64{0.19, 0, 0.6, 0.3, 2, 0.3 / math.Sqrt2} {
		if !(math.Abs(actual[i]-expected) < 1e-4) {
			t.Errorf("measure %d of %+v should be %g", i, s, expected)
		}
	}
}
