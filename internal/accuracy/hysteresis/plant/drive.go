// Package plant holds the synthetic plants, drives and assertions that the tests of hysteresis share.
package plant

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/simulate"
)

// NewRand returns a seeded generator.
func NewRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 7)) }

// NewData names the columns of the records.
func NewData(records ...hysteresis.Record) hysteresis.Data {
	inputs := []string{"x", "x2"}[:len(records[0].Inputs)]
	outputs := []string{"y", "y2", "y3"}[:len(records[0].Outputs)]
	return hysteresis.Data{Inputs: inputs, Outputs: outputs, Records: records}
}

// NewRecord returns a record at a sample rate, which is zero for one without times.
func NewRecord(rate float64, input []float64, outputs ...[]float64) hysteresis.Record {
	r := hysteresis.Record{Inputs: [][]float64{input}, Outputs: outputs}
	if rate > 0 {
		r.Time = hysteresis.Times(len(input), rate)
	}
	return r
}

// AddNoise returns x plus Gaussian noise.
func AddNoise(seed uint64, deviation float64, x []float64) []float64 {
	rng, noisy := NewRand(seed), slices.Clone(x)
	for i := range noisy {
		noisy[i] += deviation * rng.NormFloat64()
	}
	return noisy
}

// MakeSine has 200 samples in each cycle. With a centre it starts at its lowest point.
func MakeSine(centre, amplitude float64, cycles int) []float64 {
	x := make([]float64, 200*cycles)
	for i := range x {
		phase := 2 * math.Pi * float64(i) / 200
		x[i] = amplitude * math.Sin(phase)
		if centre != 0 {
			x[i] = centre - amplitude*math.Cos(phase)
		}
	}
	return x
}

// MakeMinorLoops starts at zero, and turns at random points within a range, after every 100 samples.
func MakeMinorLoops(seed uint64, low, high float64) []float64 {
	rng, corners := NewRand(seed), []simulate.Corner{}
	for range 20 {
		corners = append(corners, simulate.Corner{Seconds: 100, Current: low + (high-low)*rng.Float64()})
	}
	return simulate.Programme(0, corners, 1)
}

// MakeDecayingSine is a sine that starts at full size and decays.
func MakeDecayingSine(centre, amplitude float64) []float64 {
	x := MakeSine(centre, amplitude, 8)
	for i := range x {
		x[i] = centre + (x[i]-centre)*(1-float64(i)/float64(len(x)))
	}
	return x
}

// MakeGrowingSine has cycles of 60 samples, each larger than the last.
func MakeGrowingSine(cycles int) []float64 {
	x := make([]float64, 60*cycles)
	for i := range x {
		x[i] = float64(i) / float64(len(x)) * math.Sin(2*math.Pi*float64(i)/60)
	}
	return x
}

// MakeRandomDrive returns band-limited noise that starts at zero and has a peak of 1.
func MakeRandomDrive(seed uint64, samples int) []float64 {
	x := simulate.Noise(NewRand(seed), samples, 1, 0.001, 0.02)
	for i := range min(samples, 20) {
		x[i] *= float64(i) / 20
	}
	floats.Scale(1/floats.Norm(x, math.Inf(1)), x)
	return x
}
