package fit

import (
	"context"
	"fmt"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/network"
)

// Stage is one optimiser's part of a fit: [Descent], [LBFGS] or [GaussNewton].
type Stage interface {
	// improve goes on from a result, whose history it extends, and adds a [Stop].
	improve(ctx context.Context, problem Problem, settings Settings, from Result) (Result, error)
}

// Reason is why a stage stopped.
type Reason string

// The reasons.
const (
	StepLimit Reason = "it took all its steps"
	Converged Reason = "the loss reached its goal"
	Stalled   Reason = "the loss stopped falling"
	NoGain    Reason = "the held-out error stopped falling"
)

// Stop is the end of a stage.
type Stop struct {
	Stage  string
	Step   int
	Reason Reason
}

func (s Stop) String() string {
	return fmt.Sprintf("%s stopped at step %d: %s", s.Stage, s.Step, s.Reason)
}

// InterruptedError reports a fit whose context ended.
type InterruptedError struct {
	// Step and Steps count as those of [Status] do. A caller that renumbers one should renumber the other.
	Step, Steps int
	// Cause is the context's error.
	Cause error
}

func (e *InterruptedError) Error() string {
	return fmt.Sprintf("stopped at step %d of %d: %v", e.Step, e.Steps, e.Cause)
}

// Unwrap returns the context's error.
func (e *InterruptedError) Unwrap() error { return e.Cause }

// Result is a finished fit.
type Result struct {
	Parameters network.Parameters
	// Precise holds all the parameters' values in order, unrounded, after a stage that works in float64.
	Precise []float64
	History History
	// Stops has an entry for each stage.
	Stops []Stop
	// Damping is where [GaussNewton] left it, and takes it up again.
	Damping float64
}

// Values returns all the parameters' values in order, as precisely as they are known.
func (r Result) Values() []float64 {
	if r.Precise != nil {
		return slices.Clone(r.Precise)
	}
	var values []float64
	for _, p := range r.Parameters {
		for _, v := range p.Values {
			values = append(values, float64(v))
		}
	}
	return values
}

// last returns the latest record, or the zero record before any.
func (r Result) last() Record {
	if len(r.History.Records) == 0 {
		return Record{}
	}
	return r.History.Records[len(r.History.Records)-1]
}

func (r Result) stopped(stage string, reason Reason) Result {
	r.Stops = append(slices.Clip(r.Stops), Stop{stage, r.last().Step, reason})
	return r
}

// weightsFor returns the weights at which the result ended, or ones.
func (r Result) weightsFor(terms int) ([]float64, error) {
	weights := r.last().Weights
	if weights == nil {
		return slices.Repeat([]float64{1}, terms), nil
	}
	if len(weights) != terms {
		return nil, fmt.Errorf("the problem has %d terms and the result %d: go on with the problem that was run",
			terms, len(weights))
	}
	return weights, nil
}

// Run trains a problem, stage by stage. When ctx ends it saves a checkpoint, if it keeps them, and returns an
// [InterruptedError].
func Run(ctx context.Context, problem Problem, settings Settings) (Result, error) {
	return Continue(ctx, problem, settings, Result{Parameters: problem.Parameters})
}

// Continue is [Run] from the parameters of an earlier result, whose history it extends.
func Continue(ctx context.Context, problem Problem, settings Settings, from Result) (Result, error) {
	stages := settings.Stages
	if len(stages) == 0 {
		stages = []Stage{Descent{}}
	}
	for _, stage := range stages {
		problem.Parameters = from.Parameters
		err := problem.check()
		if err != nil {
			return Result{}, err
		}
		from, err = stage.improve(ctx, problem, settings, from)
		if err != nil {
			return Result{}, err
		}
	}
	return from, nil
}
