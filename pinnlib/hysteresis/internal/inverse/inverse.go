// Package inverse finds the drive under which a model gives a target output.
//
// An exact inverse exploits the model's errors: it follows the model's response at frequencies that training never
// excited. So both solvers restrict how fast the drive may vary beyond what the target needs.
package inverse

import (
	"context"
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// Problem is a target for one output of a model.
type Problem struct {
	Predictor statespace.Predictor
	Start     statespace.Start
	// Record holds the times and the conditions. Its drive matters only to a moving or periodic start.
	Record                     series.Record
	Drive, Output, OutputCount int
	// Target is NaN where the output is free. OutputUnit is the output's standard deviation in training, and
	// ModelError the model's validation error in the same unit.
	Target                 []float64
	OutputUnit, ModelError float64
	// Low and High bound the drive, and MaxRate its change in a unit of time. MaxRate may be infinite.
	Low, High, MaxRate float64
}

// rollout simulates trial drives from a committed state.
type rollout struct {
	*Problem
	sim statespace.Simulation
	// drive is the solution so far, and then the last trial.
	drive, committed, inputs, outputs []float64
}

// newRollout returns a rollout at the first sample, with that value of the drive.
func (p *Problem) newRollout(ctx context.Context, firstDrive float64) (*rollout, error) {
	r := p.Record
	if p.Start != statespace.Moving && p.Start != statespace.Periodic {
		r = r.Slice(0, min(r.Len(), 2))
	}
	r.Inputs = slices.Clone(r.Inputs)
	r.Inputs[p.Drive] = slices.Concat([]float64{firstDrive}, r.Inputs[p.Drive][1:])
	sim, _, err := p.Predictor.Begin(ctx, r, p.Start)
	if err != nil {
		return nil, err
	}
	return &rollout{p, sim, []float64{firstDrive}, slices.Clone(sim.State()), make([]float64, len(r.Inputs)),
		make([]float64, p.OutputCount)}, nil
}

func (r *rollout) rewind() { copy(r.sim.State(), r.committed) }
func (r *rollout) commit() { copy(r.committed, r.sim.State()) }

// advance simulates the step to sample i, and returns the output. Past the record's end its last conditions hold.
func (r *rollout) advance(i int, drive float64) float64 {
	i = min(i, len(r.Target)-1)
	r.Record.Sample(i, r.inputs)[r.Drive] = drive
	r.sim.Advance(r.Record.Step(i), r.inputs)
	return r.readOutput()
}

func (r *rollout) readOutput() float64 {
	r.sim.Read(r.outputs, nil)
	return r.outputs[r.Output]
}

// constrain returns the feasible drive at sample i that is nearest to drive.
func (p *Problem) constrain(i int, previous, drive float64) float64 {
	maxChange := p.MaxRate * p.Record.Step(min(i, len(p.Target)-1))
	return numeric.Clamp(drive, math.Max(p.Low, previous-maxChange), math.Min(p.High, previous+maxChange))
}
