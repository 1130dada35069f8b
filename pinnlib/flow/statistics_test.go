package flow_test

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

// modelWithForces has D = 0.5, U = 2 and a density of 3, so that a coefficient is a third of a force.
func modelWithForces(duration, band float64, force func(t float64) (drag, lift float64)) *flow.Model {
	var f flow.Forces
	for t := 0.0; t <= duration; t += 0.025 {
		drag, lift := force(t)
		f.T, f.Drag, f.Lift = append(f.T, t), append(f.Drag, drag), append(f.Lift, lift)
	}
	widths := slices.Repeat([]float64{band}, len(f.T))
	return &flow.Model{
		Reference: flow.Reference{Scales: flow.Scales{Diameter: 0.5, Speed: 2, Density: 3}, Solids: make([]flow.Solid, 1)},
		Loads:     &flow.Loads{Best: f, Bands: flow.Forces{Drag: widths, Lift: widths}},
	}
}

func TestStatisticsOfAPeriodicForceAreExact(t *testing.T) {
	const frequency = 0.8
	force := func(t float64) (drag, lift float64) {
		phase := 2*math.Pi*frequency*t + 1
		return 3 + 0.5*math.Cos(2*phase), 0.3 + math.Sin(phase) + 0.3*math.Sin(3*phase)
	}
	for _, cycles := range []float64{1.3, 2.5, 7.8} {
		s, err := modelWithForces(cycles/frequency, 0.003, force).Statistics(0)
		if err != nil || s.Cycles != int(cycles) {
			t.Fatalf("%g cycles: found %d, %v", cycles, s.Cycles, err)
		}
		expected := []float64{3, 1, 0.1, math.Sqrt(1.09 / 2), frequency / 4}
		for i, got := range []flow.Statistic{s.MeanDrag, s.Cd, s.Cl, s.RMSLift, s.Strouhal} {
			if !(math.Abs(got.Value-expected[i]) <= 5e-4) || got.Band <= 0 || !(got.Band <= 0.006) {
				t.Errorf("%g cycles: statistic %d is %v, expected %g", cycles, i, got, expected[i])
			}
		}
	}
	for _, cycles := range []float64{0.05, 0.3, 0.6, 0.9} {
		_, err := modelWithForces(cycles/frequency, 0.003, force).Statistics(0)
		if !errors.Is(err, flow.ErrShortRecord) {
			t.Errorf("%g cycles gave the error %v", cycles, err)
		}
	}
}

func TestBandsHoldTheStatisticsOfAWanderingWake(t *testing.T) {
	const trials, frequency, deviation = 200, 0.8, 0.1
	rng := rand.New(rand.NewPCG(1, 1))
	// wander forgets its value in about half a cycle.
	wander := func() func() float64 {
		const memory = 0.96
		v := deviation * rng.NormFloat64()
		return func() float64 {
			v = memory*v + deviation*math.Sqrt(1-memory*memory)*rng.NormFloat64()
			return v
		}
	}
	var held [3]int
	for range trials {
		level, size, phase := wander(), wander(), wander()
		s, err := modelWithForces((3+9*rng.Float64())/frequency, 1e-4, func(t float64) (drag, lift float64) {
			return 3 + level(), (1 + size()) * math.Sin(2*math.Pi*frequency*t+phase())
		}).Statistics(0)
		if err != nil {
			t.Fatal(err)
		}
		expected := []float64{3, math.Sqrt((1 + deviation*deviation) / 2), frequency / 4}
		for i, got := range []flow.Statistic{s.MeanDrag, s.RMSLift, s.Strouhal} {
			if math.Abs(got.Value-expected[i]) < got.Band {
				held[i]++
			}
		}
	}
	t.Logf("of %d trials, the bands held %v", trials, held)
	if slices.Min(held[:]) < trials*80/100 {
		t.Error("that is too few")
	}
}

func TestASummaryHasItsKeysWhenThereIsNothingToSay(t *testing.T) {
	m := modelWithForces(3, 0.1, func(float64) (drag, lift float64) { return 3, 0 })
	m.Setup = flow.Setup{{Name: "clock", Value: 0.05, Error: 0.01}}
	text, err := json.Marshal(m.Summary())
	for _, expected := range []string{
		`"causes":[]`, `"clock":{"value":0.05,"error":0.01,`, `"cycles":0,"mean_drag":{"value":`,
	} {
		if err != nil || !strings.Contains(string(text), expected) || strings.Contains(string(text), "strouhal") {
			t.Errorf("got %s, %v, expected %s and no Strouhal number", text, err, expected)
		}
	}
}
