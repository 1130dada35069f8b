package hysteresis

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// Stepper runs a model one sample at a time. A controller calls Step. A solver that iterates calls Trial and Tangent
// as often as it likes, and then Commit. A stepper is for one goroutine.
type Stepper struct {
	model *Model
	sim   statespace.Simulation
	// startDescription says how the history was taken to start.
	startDescription string
	// committed and last are the state and the inputs that each trial sets out from.
	committed, last []float64
	// dt and inputs are those of the last trial. tried is set until that is committed.
	dt     float64
	inputs []float64
	tried  bool

	outputs, tangents, perturbed []float64
}

// Stepper returns a stepper that goes on from the end of a history of at least one sample, which starts as in
// [Model.Predict].
func (m *Model) Stepper(ctx context.Context, history Record) (*Stepper, error) {
	return m.newStepper(ctx, history, m.Start)
}

func (m *Model) newStepper(ctx context.Context, history Record, start Start) (*Stepper, error) {
	err := m.check(history)
	if err != nil {
		return nil, err
	}
	sim, description, err := m.components.NewPredictor().Begin(ctx, history, start)
	if err != nil {
		return nil, err
	}
	statespace.Walk(sim, history, func(i int) bool { return i%4096 != 0 || ctx.Err() == nil })
	last, n := history.Sample(history.Len()-1, make([]float64, len(m.Inputs))), len(m.Outputs)
	s := &Stepper{model: m, sim: sim, startDescription: description, committed: slices.Clone(sim.State()), last: last,
		dt: 1 / cmp.Or(m.Rate, 1)}
	s.inputs, s.perturbed = slices.Clone(last), slices.Clone(last)
	s.outputs, s.tangents = make([]float64, n), make([]float64, n)
	sim.Read(s.outputs, nil)
	return s, ctx.Err()
}

// Step returns the outputs when the inputs have reached these values, a time dt after the last ones.
// A quasi-static model ignores dt. The next step or trial overwrites the result.
func (s *Stepper) Step(dt float64, inputs ...float64) ([]float64, error) {
	outputs, err := s.Trial(dt, inputs...)
	if err == nil {
		s.Commit()
	}
	return outputs, err
}

// Trial is Step without lasting effect: each trial sets out from the last committed state.
func (s *Stepper) Trial(dt float64, inputs ...float64) ([]float64, error) {
	if s.model.Rate == 0 {
		dt = 1
	}
	s.tried = false
	if len(inputs) != len(s.inputs) || !numeric.AllFinite(inputs...) || !(dt > 0) || math.IsInf(dt, 0) {
		return nil, fmt.Errorf("a step needs a positive time and finite values of %q, not %v and %v", s.model.Inputs,
			dt, slices.Clone(inputs))
	}
	s.dt = dt
	copy(s.inputs, inputs)
	s.evaluate(s.inputs, s.outputs)
	if !numeric.AllFinite(s.outputs...) {
		return nil, errRunaway
	}
	s.tried = true
	return s.outputs, nil
}

func (s *Stepper) evaluate(inputs, outputs []float64) {
	copy(s.sim.State(), s.committed)
	s.sim.Advance(s.dt, inputs)
	s.sim.Read(outputs, nil)
}

// Commit makes the last trial the state that later ones set out from. Without a trial that succeeded, it does nothing.
func (s *Stepper) Commit() {
	if s.tried {
		copy(s.committed, s.sim.State())
		copy(s.last, s.inputs)
		s.tried = false
	}
}

// Tangent returns each output's derivative in the drive at the last trial, for the same time step: the consistent
// tangent that Newton's method needs. At a kink it is the slope onward. Without a trial it is that of a small rise
// from the committed state. The next call overwrites the result.
func (s *Stepper) Tangent() []float64 {
	drive, ends := s.model.Drive, s.model.Ranges[s.model.Drive]
	delta := 1e-7 * (ends[1] - ends[0])
	if s.model.Kind.IsNetwork() {
		// A network sees its inputs in single precision.
		delta *= 1000
	}
	if !s.tried {
		copy(s.inputs, s.last)
	}
	delta *= series.Sign(s.inputs[drive] - s.last[drive])
	copy(s.perturbed, s.inputs)
	s.perturbed[drive] += delta
	s.evaluate(s.perturbed, s.tangents)
	s.evaluate(s.inputs, s.outputs)
	floats.Sub(s.tangents, s.outputs)
	floats.Scale(1/delta, s.tangents)
	return s.tangents
}

// getDefaultStart is the start of a record of which nothing is known yet.
func (m *Model) getDefaultStart() Start {
	if m.Start == "" && m.components.Physical != nil && m.components.Physical.Default == Settled {
		return Settled
	}
	return cmp.Or(m.Start, Rest)
}
