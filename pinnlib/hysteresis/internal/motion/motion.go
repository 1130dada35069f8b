// Package motion is the equation of motion of masses on hysteretic springs.
package motion

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/spring"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// Model is the equation of motion of one or more masses, in scaled units of displacement q, input u and time:
//
//	q'' = Γ u - K q - C q' - S h(D q)
//
// Each row of D q is the deformation of an element, whose force h holds the hysteresis, and S distributes those forces
// among the masses.
type Model struct {
	// Frequency is the angular frequency that scales time, and Step the longest scaled step of the integrator.
	Frequency  float64   `json:"Frequency"`
	Step       float64   `json:"Step"`
	InputUnits []float64 `json:"InputUnits"`
	// Masses lists the outputs that are displacements. Scales has every output's scale.
	Masses []int          `json:"Masses"`
	Scales []series.Scale `json:"Scales"`
	// Readouts give the other outputs, such as velocities and forces, as combinations of [simulation.signals].
	Readouts [][]float64 `json:"Readouts"`
	// Knots is the size of each element's table, or zero for the Bouc-Wen law. Stops is its number of stop operators.
	Knots int `json:"Knots"`
	Stops int `json:"Stops"`
	// LengthScales are the ranges of the elements' hidden variables, and Strokes those of their deformations.
	LengthScales []float64 `json:"Reaches"`
	Strokes      []float64 `json:"Strokes"`
	// Amplitudes are the largest deformations in training. They are nil unless the model has nonlinear terms.
	Amplitudes []float64 `json:"Amplitudes,omitempty"`
	// IsFree is set for a single mass without a spring.
	IsFree bool      `json:"IsFree,omitempty"`
	Values []float64 `json:"Values"`
	// TrainingRMS is the RMS of the scaled training error.
	TrainingRMS float64 `json:"Noise"`
}

// An input is linear between samples, plus a multiple of each of its backward differences. Those of Adams and
// Moulton suit a smooth signal; fitting them allows for a held or delayed one.
var smoothInputTaps = [...]float64{0, -1.0 / 12, -1.0 / 24, -19.0 / 720, -3.0 / 160}

const (
	tapCount        = len(smoothInputTaps)
	inputMemorySize = tapCount + 1
)

// coefficients are views of a motion's values. Matrices are in row-major order.
type coefficients struct {
	gain, stiffness, damping, deformation, distribution []float64
	offsets, taps                                       []float64
	elements                                            []spring.Element
	nonlinear                                           []*nonlinearTerms
}

func (m *Model) valueCount() int {
	n := len(m.Masses)
	return n*(len(m.InputUnits)+4*n+1+spring.ElementSize(m.Knots, m.Stops)) + tapCount +
		len(m.Amplitudes)*nonlinearCount
}

func (m *Model) coefficients(values []float64) coefficients {
	n, rest := len(m.Masses), &values
	c := coefficients{gain: series.Cut(rest, n*len(m.InputUnits)), stiffness: series.Cut(rest, n*n),
		damping:     series.Cut(rest, n*n),
		deformation: series.Cut(rest, n*n), distribution: series.Cut(rest, n*n), offsets: series.Cut(rest, n),
		taps: series.Cut(rest, tapCount)}
	for range m.Amplitudes {
		c.nonlinear = append(c.nonlinear, (*nonlinearTerms)(series.Cut(rest, nonlinearCount)))
	}
	for e := range n {
		c.elements = append(c.elements, spring.NewElement(rest, m.Knots, m.Stops, m.LengthScales[e], m.Strokes[e]))
	}
	return c
}

// TrainingError returns the RMS of the scaled training error.
func (m *Model) TrainingError() float64 { return m.TrainingRMS }

// ListStarts lists the starts that are worth trying.
func (*Model) ListStarts() []statespace.Start {
	return []statespace.Start{statespace.Rest, statespace.Settled, statespace.Periodic}
}

// simulation integrates a motion by the classical Runge-Kutta method.
type simulation struct {
	*Model
	coefficients
	values []float64
	// flow holds q, q' and the hidden variables. past holds each input and its backward differences.
	flow, stops, past []float64
	// peaks, onsets and widths belong to the nonlinear terms.
	peaks, onsets, widths []float64

	stage, slope, sum, forces, change, anchors []float64
	steepness                                  float64
}

// NewSimulation returns a simulation at rest.
func (m *Model) NewSimulation() statespace.Simulation { return m.newSimulation(m.Values) }

func (m *Model) newSimulation(values []float64) *simulation {
	n := len(m.Masses)
	s := &simulation{Model: m, coefficients: m.coefficients(values),
		values: make([]float64, n*(3+m.Stops)+len(m.InputUnits)*inputMemorySize+len(m.Amplitudes))}
	rest, scratch := s.values, make([]float64, 12*n)
	s.flow, s.stops = series.Cut(&rest, 3*n), series.Cut(&rest, n*m.Stops)
	s.past = series.Cut(&rest, len(m.InputUnits)*inputMemorySize)
	s.peaks, s.onsets = rest, numeric.Map(s.nonlinear, func(t *nonlinearTerms) float64 { return math.Exp(t[logOnset]) })
	s.widths = numeric.Map(s.nonlinear, func(t *nonlinearTerms) float64 { return math.Exp(t[logWidth]) })
	s.stage, s.slope, s.sum = series.Cut(&scratch, 3*n), series.Cut(&scratch, 3*n), series.Cut(&scratch, 3*n)
	s.forces, s.change, s.anchors = series.Cut(&scratch, n), series.Cut(&scratch, n), scratch
	for e := range s.elements {
		s.steepness = max(s.steepness, s.elements[e].Prepare())
	}
	return s
}

func (s *simulation) State() []float64 { return s.values }

// holdInputs makes it as if the inputs had long been at these values.
func (s *simulation) holdInputs(inputs []float64) {
	clear(s.past)
	for c, unit := range s.InputUnits {
		s.past[c*inputMemorySize] = inputs[c] / unit
	}
}

// pushInputs takes in a sample, and sets the forces at the start of the interval that ends there, and their change over
// it.
func (s *simulation) pushInputs(inputs []float64) {
	clear(s.forces)
	clear(s.change)
	for c, unit := range s.InputUnits {
		past := s.past[c*inputMemorySize:][:inputMemorySize]
		force, difference := past[0], inputs[c]/unit
		for j := range past {
			past[j], difference = difference, difference-past[j]
		}
		for j, tap := range s.taps {
			force += tap * past[j+1]
		}
		for i := range s.forces {
			gain := s.gain[i*len(inputs)+c]
			s.forces[i] += gain * force
			s.change[i] += gain * past[1]
		}
	}
}

func (s *simulation) Advance(dt float64, inputs []float64) {
	// After a gap of this many steps the motion has died away.
	const maxSteps = 2000
	s.pushInputs(inputs)
	n, fastest := len(s.Masses), 0.0
	for _, v := range s.flow[n : 2*n] {
		fastest = max(fastest, math.Abs(v))
	}
	// A sharp yield at a high speed needs shorter steps to be stable.
	longest := max(min(s.Step, 2/(fastest*s.steepness)), s.Step/16)
	if math.IsNaN(longest) {
		return
	}
	dt = min(dt*s.Frequency, maxSteps*longest)
	steps := math.Ceil(dt/longest - 1e-6)
	for step := range int(steps) {
		s.rungeKutta(dt/steps, float64(step)/steps, 1/steps)
	}
}

// rungeKutta takes a step of length h, over the given part of the interval between two samples.
func (s *simulation) rungeKutta(h, from, part float64) {
	n, flow := len(s.Masses), s.flow
	stage, slope, sum := s.stage[:len(flow)], s.slope[:len(flow)], s.sum[:len(flow)]
	s.storeDeformations()
	s.derive(flow, from)
	copy(sum, slope)
	for _, at := range [3]float64{0.5, 0.5, 1} {
		for i, v := range flow {
			stage[i] = v + at*h*slope[i]
		}
		s.derive(stage, from+at*part)
		for i, v := range slope {
			sum[i] += v * (3 - 2*at)
		}
	}
	for i, v := range sum {
		flow[i] += h / 6 * v
	}
	for e := range s.elements {
		s.elements[e].Slip(s.stopsOf(e), rowDot(s.deformation, e, flow[:n])-s.anchors[e])
	}
	s.updatePeaks(flow[:n])
}

// storeDeformations notes the deformations at which the stops have their present values.
func (s *simulation) storeDeformations() {
	for e := range s.anchors {
		s.anchors[e] = rowDot(s.deformation, e, s.flow[:len(s.anchors)])
	}
}

func (s *simulation) stopsOf(e int) []float64 { return s.stops[e*s.Stops : (e+1)*s.Stops] }

// derive sets slope to the rate of change of flow, at a fraction of the step between two samples.
func (s *simulation) derive(flow []float64, at float64) {
	n := len(s.elements)
	q, v, hidden, acceleration := flow[:n], flow[n:2*n], flow[2*n:], s.slope[n:2*n]
	for i := range q {
		s.slope[i] = v[i]
		acceleration[i] = s.forces[i] + at*s.change[i] - rowDot(s.stiffness, i, q) - rowDot(s.damping, i, v)
	}
	for e := range s.elements {
		element, d, speed := &s.elements[e], rowDot(s.deformation, e, q), rowDot(s.deformation, e, v)
		s.slope[2*n+e] = speed * element.Tangent(hidden[e], speed)
		force := element.Force(hidden[e], d, speed, s.stopsOf(e), d-s.anchors[e])
		if s.nonlinear != nil {
			force += s.computeNonlinearForce(e, hidden[e], d, speed)
		}
		for i := range acceleration {
			acceleration[i] -= s.distribution[i*n+e] * force
		}
	}
	for i := range s.nonlinear {
		acceleration[i] = s.applyFriction(i, acceleration[i], v[i])
	}
}

func rowDot(matrix []float64, row int, x []float64) (sum float64) {
	for j, v := range x {
		sum += matrix[row*len(x)+j] * v
	}
	return sum
}

// signals returns a constant, the state, the accelerations without the inputs' part, and the inputs.
func (s *simulation) signals() []float64 {
	clear(s.forces)
	s.storeDeformations()
	s.derive(s.flow, 0)
	signals := slices.Concat([]float64{1}, s.flow, s.slope[len(s.Masses):2*len(s.Masses)])
	for c := range s.InputUnits {
		signals = append(signals, s.past[c*inputMemorySize])
	}
	return signals
}

func (s *simulation) Read(outputs, hidden []float64) {
	clear(hidden)
	for o, weights := range s.Readouts {
		if weights != nil {
			outputs[o] = s.Scales[o].Undo(floats.Dot(weights, s.signals()))
		}
	}
	for i, o := range s.Masses {
		outputs[o] = s.Scales[o].Undo(s.flow[i] + s.offsets[i])
		if hidden != nil {
			hidden[o] = s.flow[2*len(s.Masses)+i] * s.Scales[o].Unit
		}
	}
}

func (s *simulation) Reset(r series.Record, start statespace.Start) {
	clear(s.values)
	inputs := r.Sample(0, make([]float64, len(r.Inputs)))
	if start == statespace.Settled {
		// The load rises over many periods, so that it sets nothing swinging.
		const steps, radians = 100, 3
		partial := make([]float64, len(inputs))
		for step := 1; step <= steps; step++ {
			s.Advance(radians/s.Frequency, floats.ScaleTo(partial, (1-math.Cos(math.Pi*float64(step)/steps))/2, inputs))
		}
	}
	s.holdInputs(inputs)
}

// shift adds to q, q' and the hidden variables, and then moves the stops as a deformation would.
func (s *simulation) shift(local []float64) {
	floats.Add(s.flow, local[:len(s.flow)])
	for e, distance := range local[len(s.flow):] {
		s.elements[e].Slip(s.stopsOf(e), distance)
	}
}

// localCount is the length of the argument of shift.
func (m *Model) localCount() int { return len(m.Masses) * (3 + min(m.Stops, 1)) }

// newBlock is the error along r as a function of a shift of the initial state. A weak prior holds that at zero where
// the outputs say nothing of it.
func (m *Model) newBlock(r series.Record, initial func(*simulation), local []float64, priorWeight float64,
) leastsq.Block {
	return leastsq.Block{Local: local, Size: r.Len()*len(m.Scales) + len(local), Residuals: func(values, local,
		out []float64) {
		s := m.newSimulation(values)
		initial(s)
		s.shift(local)
		floats.ScaleTo(out[:len(local)], priorWeight, local)
		statespace.FillResiduals(s, r, m.Scales, out[len(local):])
	}}
}

func (s *simulation) EstimateState(ctx context.Context, r series.Record, _ []series.Scale) {
	assumed, local := slices.Clone(s.values), make([]float64, s.localCount())
	problem := leastsq.Problem{Shared: slices.Clone(s.Values),
		Blocks: []leastsq.Block{s.newBlock(r, func(s *simulation) { copy(s.values, assumed) }, local, s.TrainingRMS)}}
	if problem.Cost() <= 2*s.TrainingRMS*s.TrainingRMS*float64(r.Len()*len(s.Scales)+2) {
		return
	}
	_, err := problem.Minimize(ctx, 50)
	if err == nil {
		s.shift(local)
	}
}
