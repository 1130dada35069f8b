// Package modal is a sum of vibration modes whose frequency and damping change with their amplitude. It is for a
// structure that shows more modes than it has sensors, or whose sensors give accelerations alone.
package modal

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
)

// Model gives each output as an offset, a multiple of each input, and its modes.
type Model struct {
	// InputUnits scale the inputs.
	InputUnits []float64      `json:"InputUnits"`
	Scales     []series.Scale `json:"Scales"`
	// Direct has for each output the offset and the inputs' multiples.
	Direct [][]float64 `json:"Direct"`
	Modes  []Mode      `json:"Modes"`
	// TrainingRMS is the RMS of the scaled training error.
	TrainingRMS float64 `json:"Noise"`
}

// Mode has a complex state z, with z' = ω ((i - ζ) z + u) for its scaled input u. It adds a mix of z's parts to its
// output. ω and ζ are Frequency and Damping, times exp(-Softening g) and exp(DampingGrowth g), where
// g = log(1 + |z|² / Onset²) / 2, up to MaxGrowth.
type Mode struct {
	Input         int        `json:"Input"`
	Output        int        `json:"Output"`
	Frequency     float64    `json:"Frequency"`
	Damping       float64    `json:"Damping"`
	Softening     float64    `json:"Softening"`
	DampingGrowth float64    `json:"Lossiness"`
	Onset         float64    `json:"Onset"`
	MaxGrowth     float64    `json:"MostGrowth"`
	Gains         [2]float64 `json:"Gains"`
}

// interval is the exact effect of a time step on a mode with a fixed pole, for an input that is straight in it.
type interval struct{ decay, level, ramp complex128 }

func (m *Mode) interval(dt, growth float64) interval {
	frequency, damping := m.Frequency*math.Exp(-m.Softening*growth), m.Damping*math.Exp(m.DampingGrowth*growth)
	angle, square := frequency*dt, 1+damping*damping
	sin, cos := math.Sincos(angle)
	size := math.Exp(-damping * angle)
	decay, reciprocal := complex(size*cos, size*sin), complex(-damping/square, -1/square)
	level := (decay - 1) * reciprocal
	return interval{decay, level, (level*complex(1/angle, 0) - 1) * reciprocal}
}

func (m *Mode) growth(z complex128) float64 {
	return min(math.Log1p((real(z)*real(z)+imag(z)*imag(z))/(m.Onset*m.Onset))/2, m.MaxGrowth)
}

// stepper advances one mode, and keeps its interval for as long as that holds.
type stepper struct {
	*Mode
	dt   float64
	last interval
}

func (s *stepper) advance(z complex128, dt, from, to float64) complex128 {
	if s.MaxGrowth > 0 {
		s.last = s.interval(dt, s.growth(z))
	} else if math.Abs(dt-s.dt) > 1e-9*dt {
		s.dt, s.last = dt, s.interval(dt, 0)
	}
	return s.last.decay*z + s.last.level*complex(from, 0) + s.last.ramp*complex(to-from, 0)
}

// TrainingError returns the RMS of the scaled training error.
func (m *Model) TrainingError() float64 { return m.TrainingRMS }

// ListStarts lists the starts that are worth trying.
func (*Model) ListStarts() []statespace.Start {
	return []statespace.Start{statespace.Rest, statespace.Settled, statespace.Periodic}
}

// simulation's state holds the scaled inputs, and then the two parts of each mode.
type simulation struct {
	*Model
	values, inputs, parts []float64
	steppers              []stepper
}

// NewSimulation returns a simulation at rest.
func (m *Model) NewSimulation() statespace.Simulation { return m.newSimulation() }

func (m *Model) newSimulation() *simulation {
	s := &simulation{Model: m, values: make([]float64, len(m.InputUnits)+2*len(m.Modes))}
	s.inputs, s.parts = s.values[:len(m.InputUnits)], s.values[len(m.InputUnits):]
	for k := range m.Modes {
		s.steppers = append(s.steppers, stepper{Mode: &m.Modes[k]})
	}
	return s
}

func (s *simulation) State() []float64 { return s.values }

func (s *simulation) Reset(r series.Record, start statespace.Start) {
	clear(s.values)
	floats.Div(r.Sample(0, s.inputs), s.InputUnits)
	if start != statespace.Settled {
		return
	}
	for k, mode := range s.Modes {
		z := complex(s.inputs[mode.Input], 0) / complex(mode.Damping, -1)
		s.parts[2*k], s.parts[2*k+1] = real(z), imag(z)
	}
}

func (s *simulation) Advance(dt float64, inputs []float64) {
	for k := range s.steppers {
		c := s.Modes[k].Input
		z := s.steppers[k].advance(complex(s.parts[2*k], s.parts[2*k+1]), dt, s.inputs[c], inputs[c]/s.InputUnits[c])
		s.parts[2*k], s.parts[2*k+1] = real(z), imag(z)
	}
	floats.DivTo(s.inputs, inputs, s.InputUnits)
}

func (s *simulation) Read(outputs, hidden []float64) {
	clear(hidden)
	for o, direct := range s.Direct {
		outputs[o] = s.Scales[o].Undo(direct[0] + floats.Dot(direct[1:], s.inputs))
	}
	for k, mode := range s.Modes {
		outputs[mode.Output] += (mode.Gains[0]*s.parts[2*k] + mode.Gains[1]*s.parts[2*k+1]) * s.Scales[mode.Output].Unit
	}
}

// EstimateState adds the free vibration that best explains the outputs, if it explains most of their error.
func (s *simulation) EstimateState(ctx context.Context, r series.Record, scales []series.Scale) {
	assumed, shift := slices.Clone(s.values), make([]float64, len(s.parts))
	size := len(shift) + r.Len()*len(scales)
	block := leastsq.Block{Local: shift, Size: size, Residuals: func(_, shift, out []float64) {
		sim := s.newSimulation()
		copy(sim.values, assumed)
		floats.Add(sim.parts, shift)
		floats.ScaleTo(out[:len(shift)], s.TrainingRMS, shift)
		statespace.FillResiduals(sim, r, scales, out[len(shift):])
	}}
	problem := leastsq.Problem{Blocks: []leastsq.Block{block}}
	before := problem.Cost()
	if len(shift) == 0 || before < s.TrainingRMS*s.TrainingRMS*float64(size) {
		return
	}
	after, err := problem.Minimize(ctx, 5)
	if err == nil && after < before/2 {
		floats.Add(s.parts, shift)
	}
}
