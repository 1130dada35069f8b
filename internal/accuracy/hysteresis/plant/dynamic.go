package plant

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/simulate"
)

// ShakeOscillator is the response of an oscillator to noise of the given RMS, at 50 Hz.
func ShakeOscillator(o simulate.Oscillator, seed uint64, samples int, strength float64) hysteresis.Record {
	ground := simulate.Noise(NewRand(seed), samples, 50, 0.1, 5)
	floats.Scale(strength, ground)
	displacement, _ := o.Respond(ground, 50)
	return NewRecord(50, ground, displacement)
}

// ShakeTwoStoreys integrates a shear building with elastic-plastic storeys, which remember their turning points.
// It returns the floors' displacements in millimetres and the roof's velocity.
func ShakeTwoStoreys(seed uint64, samples int) hysteresis.Record {
	const rate, steps = 100, 100
	ground := simulate.Noise(NewRand(seed), samples, rate, 0.2, 8)
	r := NewRecord(rate, ground, make([]float64, samples), make([]float64, samples), make([]float64, samples))
	var u, v, elastic [2]float64
	for i := 1; i < samples; i++ {
		for step := range steps {
			const h = 1.0 / rate / steps
			push := ground[i-1] + (ground[i]-ground[i-1])*(float64(step)+0.5)/steps
			u[0], u[1] = u[0]+h/2*v[0], u[1]+h/2*v[1]
			lower, upper := 150*u[0]+250*elastic[0]+v[0], 100*(u[1]-u[0])+200*elastic[1]+v[1]-v[0]
			v[0], v[1] = v[0]+h*(upper-lower-push), v[1]-h*(upper+push)
			u[0], u[1] = u[0]+h/2*v[0], u[1]+h/2*v[1]
			elastic[0] = max(-0.004, min(elastic[0]+h*v[0], 0.004))
			elastic[1] = max(-0.003, min(elastic[1]+h*(v[1]-v[0]), 0.003))
		}
		r.Outputs[0][i], r.Outputs[1][i], r.Outputs[2][i] = 1e3*u[0], 1e3*u[1], v[1]
	}
	return r
}

// ShakeThreeModes is the sum of three modes of vibration under noise, at 50 Hz.
func ShakeThreeModes(seed uint64, samples int) hysteresis.Record {
	ground, sum := simulate.Noise(NewRand(seed), samples, 50, 0.1, 10), make([]float64, samples)
	for _, frequency := range []float64{6, 17, 33} {
		mode := simulate.Oscillator{Mass: 1, Damping: 0.1 * frequency, Stiffness: frequency * frequency, Lambda: 1,
			Exponent: 1}
		displacement, _ := mode.Respond(ground, 50)
		floats.AddScaled(sum, mode.Stiffness, displacement)
	}
	return NewRecord(50, ground, sum)
}

// Restoring returns the force that resists a unit mass, after a step to a displacement at a velocity.
type Restoring func(displacement, velocity float64) float64

// DriveMass integrates a unit mass with Coulomb friction, from rest, under noise of the given RMS at 50 Hz.
func DriveMass(seed uint64, samples int, strength, friction float64, restoring Restoring) hysteresis.Record {
	const rate, steps = 50, 100
	force := simulate.Noise(NewRand(seed), samples, rate, 0.1, 3)
	floats.Scale(strength, force)
	r := NewRecord(rate, force, make([]float64, samples))
	var y, v float64
	for i := 1; i < samples; i++ {
		for step := range steps {
			const h = 1.0 / rate / steps
			v += h * (force[i-1] + (force[i]-force[i-1])*(float64(step)+0.5)/steps - restoring(y, v))
			v = math.Copysign(max(0, math.Abs(v)-h*friction), v)
			y += h * v
		}
		r.Outputs[0][i] = y
	}
	return r
}

// NewDegradingSpring returns a damped elastic-plastic spring whose stiffness falls with its peak displacement.
func NewDegradingSpring() Restoring {
	var last, elastic, peak float64
	return func(y, v float64) float64 {
		last, elastic, peak = y, max(-0.05, min(elastic+y-last, 0.05)), max(peak, math.Abs(y))
		return 0.8*v + (50*y+30*elastic)/math.Sqrt(1+peak/0.1)
	}
}

// HeatSpring is a spring whose force falls with its temperature. That follows the second input, a heater's power,
// through two lags.
func HeatSpring(seed uint64, samples int) hysteresis.Record {
	const rate = 50
	x, rng, power := MakeRandomDrive(seed, samples), NewRand(seed+100), make([]float64, samples)
	for part := range slices.Chunk(power, 170) {
		floats.AddConst(rng.Float64(), part)
	}
	force, surface, core := ComputeMasingForce(x), power[0], power[0]
	for i := range force {
		surface += (power[i] - surface) / (0.2 * rate)
		core += (power[i] - core) / (4 * rate)
		force[i] = force[i]*(1-0.25*surface-0.35*core) + 0.8*core
	}
	r := NewRecord(rate, x, force)
	r.Inputs = append(r.Inputs, power)
	return r
}
