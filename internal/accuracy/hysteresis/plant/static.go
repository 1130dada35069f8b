package plant

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/simulate"
)

// Plant gives the output under a drive at a sample rate, which is zero for one that is quasi-static.
type Plant func(drive []float64, rate float64) []float64

// Measure adds noise, as a fraction of the output's deviation.
func (p Plant) Measure(drive []float64, rate, noise float64) hysteresis.Record {
	y := p(drive, rate)
	return NewRecord(rate, drive, AddNoise(uint64(len(y)), noise*stat.StdDev(y, nil), y))
}

func newMagnet(m simulate.Preisach) Plant {
	return func(drive []float64, _ float64) []float64 { return m.Magnetisation(drive) }
}

// Plants without inertia.
var (
	HardMagnet    = newMagnet(simulate.Preisach{Coercive: 0.35, Spread: 0.4, Interaction: 0.25, Reversible: 0.1})
	SoftMagnet    = newMagnet(simulate.Preisach{Coercive: 0.12, Spread: 0.8, Interaction: 0.6, Reversible: 0.3})
	WideMagnet    = newMagnet(simulate.Preisach{Coercive: 0.25, Spread: 0.7, Interaction: 0.3})
	Piezo         = Plant(simulate.StackActuator().Stroke)
	CreepingPiezo = Plant(simulate.Piezo{Gain: 0.1, Switching: 0.6, Coercive: 30, Creep: 0.04}.Stroke)
	Springs       = Plant(func(drive []float64, _ float64) []float64 { return ComputeMasingForce(drive) })
)

// ComputeMasingForce is the force of many elastic-plastic springs side by side.
func ComputeMasingForce(displacement []float64) []float64 {
	force, Springs, last := make([]float64, len(displacement)), make([]float64, 40), 0.0
	for i, x := range displacement {
		for j := range Springs {
			limit := float64(j+1) / 50
			Springs[j] = max(-limit, min(Springs[j]+x-last, limit))
		}
		force[i], last = 2*x+floats.Sum(Springs)/10, x
	}
	return force
}

// SimulateRelays is a Preisach model on a grid, whose density falls from the origin of its plane.
func SimulateRelays(drive []float64, _ float64) []float64 {
	const cells = 80
	y := make([]float64, len(drive))
	for a := range cells {
		for b := range a {
			up, down := (2*float64(a)+1)/cells-1, (2*float64(b)+1)/cells-1
			weight, state := math.Exp(-(up+down)*(up+down)-2*(up-down))/cells, -math.Copysign(1, up+down)
			for i, x := range drive {
				if x >= up {
					state = 1
				} else if x <= down {
					state = -1
				}
				y[i] += weight * state
			}
		}
	}
	return y
}

// SimulateBoucWenPiezo is a piezo with the Bouc-Wen law, whose minor loops do not close.
func SimulateBoucWenPiezo(drive []float64, _ float64) []float64 {
	h := 0.0
	step := func(_, dv float64) { h += 0.45*dv - 0.04*math.Abs(dv)*h - 0.015*dv*math.Abs(h) }
	return IntegrateLaw(drive, step, func(v float64) float64 { return 0.4 * (v - h) })
}

// SimulateDipole is an accelerator dipole without eddy currents.
func SimulateDipole(drive []float64, _ float64) []float64 {
	d := simulate.AcceleratorDipole()
	d.EddyShare, d.Pinning = 0, 600
	return d.Field(drive, 1)
}

// NewDamper returns a magnetorheological damper at a constant voltage.
func NewDamper(volts float64) Plant {
	return func(drive []float64, rate float64) []float64 {
		return simulate.SmallDamper().Force(drive, slices.Repeat([]float64{volts}, len(drive)), rate)
	}
}

// SwitchDamper is the damper under a stroke, and a voltage that steps at random.
func SwitchDamper(seed uint64, stroke []float64, rate float64) hysteresis.Record {
	rng, voltage := NewRand(seed), make([]float64, len(stroke))
	for part := range slices.Chunk(voltage, 130) {
		floats.AddConst(2*rng.Float64(), part)
	}
	r := NewRecord(rate, stroke, AddNoise(seed, 3, simulate.SmallDamper().Force(stroke, voltage, rate)))
	r.Inputs = append(r.Inputs, voltage)
	return r
}

// PinchedJoint is a joint that is slack over the range through which it has already been pushed.
var PinchedJoint = Plant(func(drive []float64, _ float64) []float64 {
	force, farthest := ComputeMasingForce(drive), 1e-9
	for i, x := range drive {
		farthest = max(farthest, math.Abs(x))
		force[i] *= 1 - 0.8*min(2*farthest, 1)*math.Exp(-4*x*x/farthest/farthest)
	}
	return force
})

// IntegrateLaw takes a state through a drive in small steps of Euler's method, and reads an output off it.
func IntegrateLaw(drive []float64, step func(x, dx float64), read func(x float64) float64) (outputs []float64) {
	const steps = 200
	last := 0.0
	for _, x := range drive {
		for k := range steps {
			step(last+(x-last)*float64(k)/steps, (x-last)/steps)
		}
		outputs, last = append(outputs, read(x)), x
	}
	return outputs
}

// SimulateChaboche has the law of Voce and Chaboche, with two back stresses.
func SimulateChaboche(strain []float64, _ float64) []float64 {
	const modulus = 200e3
	var stress, plastic, fast, slow float64
	return IntegrateLaw(strain, func(_, change float64) {
		excess, radius := stress-fast-slow, 300-80*math.Expm1(-10*plastic)
		sign := math.Copysign(1, excess)
		if math.Abs(excess) < radius || sign*change < 0 {
			stress += modulus * change
			return
		}
		fastSlope, slowSlope := 20000-200*sign*fast, 2000-15*sign*slow
		flow := modulus * math.Abs(change) / (modulus + fastSlope + slowSlope + 800*math.Exp(-10*plastic))
		stress += modulus * (change - sign*flow)
		plastic, fast, slow = plastic+flow, fast+sign*fastSlope*flow, slow+sign*slowSlope*flow
	}, func(float64) float64 { return stress })
}

// SimulateJilesAtherton has the law of Jiles and Atherton.
func SimulateJilesAtherton(field []float64, _ float64) []float64 {
	const saturation, shape, pinning, reversible, coupling = 1.6e6, 1100, 400, 0.2, 1e-3
	m := 0.0
	return IntegrateLaw(field, func(h, dh float64) {
		u := (h+coupling*m)/shape + 1e-4
		gap := saturation*(1/math.Tanh(u)-1/u) - m
		slope := saturation / shape * (1/u/u - 1/math.Pow(math.Sinh(u), 2))
		inner := max(0, math.Copysign(1, dh)*gap)/pinning + reversible*slope
		m += dh * inner / (1 - coupling*inner)
	}, func(float64) float64 { return m })
}

// SimulateRatcheting is the strain of a metal under a stress, with the kinematic hardening of Armstrong and Frederick.
func SimulateRatcheting(stress []float64, _ float64) []float64 {
	const modulus, yield, hardening, recovery = 200e3, 150, 80e3, 400
	var back, plastic float64
	return IntegrateLaw(stress, func(s, change float64) {
		sign := math.Copysign(1, s-back)
		if math.Abs(s-back) >= yield && sign*change > 0 {
			plastic, back = plastic+change/(hardening-recovery*sign*back), back+change
		}
	}, func(s float64) float64 { return s/modulus + plastic })
}

// SimulateFerroelectric is a strain that goes with the square of the polarisation, and so draws a butterfly.
func SimulateFerroelectric(field []float64, _ float64) []float64 {
	strain := simulate.Preisach{Coercive: 0.3, Spread: 0.3, Interaction: 0.12, Reversible: 0.3}.Magnetisation(field)
	floats.Mul(strain, strain)
	floats.Scale(-0.2, strain)
	return strain
}

// SimulateSoil is the water content under a suction from 0.1 to 1e5, with hysteresis in the suction's logarithm.
func SimulateSoil(suction []float64, _ float64) []float64 {
	logarithms := make([]float64, len(suction)+1)
	logarithms[0] = -1
	for i, h := range suction {
		logarithms[i+1] = math.Log10(h/100) / 3
	}
	content := simulate.Preisach{Coercive: 0.1, Spread: 0.5, Interaction: 0.25}.Magnetisation(logarithms)[1:]
	floats.Scale(-0.17, content)
	floats.AddConst(0.25, content)
	return content
}
