package fit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
)

// GaussNewton is the [Stage] of Levenberg and Marquardt's method, in float64. On a small network it goes orders of
// magnitude further than descent. A step takes time as the rows times the square of the parameters.
//
// Every term must be a [MeanSquare] in which each row depends on one row of a batch, and the batches together should
// have more rows than there are parameters. The result is the best that it saw on fresh batches or, if the problem
// validates, on held-out data.
type GaussNewton struct {
	// Steps is the maximum number of steps. It defaults to 200.
	Steps int
	// Goal is a weighted loss at which it stops.
	Goal float64
	// Weights has one for each term. They default to those of the stage before, or else to 1.
	Weights []float64
}

const (
	// MaxGaussNewtonParameters bounds the memory of the normal equations, to about a gigabyte.
	MaxGaussNewtonParameters = 8000
	maxJacobianEntries       = 1 << 28

	// maxStaleRecords is the number of records without a new best after which the stage has stalled.
	maxStaleRecords = 10
	// stepsPerDraw is the number of steps from one sample of fresh batches, and its record, to the next.
	stepsPerDraw = 5
)

// newtonState is all that the stage needs to resume, at a step where it draws new batches.
// See [checkpointFormat] before changing it.
type newtonState struct {
	Step         int
	X, Best      []float64
	BestScore    float64
	StaleRecords int
	Damping      float64
	History      History
	Reason       Reason
}

// newton is a [GaussNewton] under way.
type newton struct {
	GaussNewton
	*marquardt
	settings Settings
	from     Result
	now      newtonState
}

func (g GaussNewton) improve(ctx context.Context, problem Problem, settings Settings, from Result) (Result, error) {
	if g.Steps < 0 {
		return Result{}, fmt.Errorf("the number of steps must be positive, not %d", g.Steps)
	}
	g.Steps = cmp.Or(g.Steps, 200)
	s, err := newSystem(problem, settings.Backend)
	if err != nil {
		return Result{}, err
	}
	defer s.close()
	if g.Weights == nil {
		g.Weights, err = from.weightsFor(len(s.terms))
		if err != nil {
			return Result{}, err
		}
	}
	err = s.setWeights(g.Weights)
	if err != nil {
		return Result{}, err
	}
	normal, err := newNormalEquations(s, settings.Backend, g.Steps)
	if err != nil {
		return Result{}, err
	}
	defer normal.close()
	n := newton{GaussNewton: g, marquardt: &marquardt{s, normal}, settings: settings, from: from}
	n.now = newtonState{X: from.Values(), Damping: cmp.Or(from.Damping, initialDamping), History: History{Terms: s.terms}}
	err = n.run(ctx)
	if err != nil {
		return Result{}, err
	}
	result := Result{Parameters: s.rounded(n.now.Best), Precise: n.now.Best, History: from.History.Then(n.now.History),
		Stops: from.Stops, Damping: n.now.Damping}
	return result.stopped("Gauss-Newton", n.now.Reason), nil
}

func (n *newton) run(ctx context.Context) error {
	file, err := newCheckpoint[newtonState](n.settings.Checkpoints, n.writeFingerprint)
	if err != nil {
		return err
	}
	n.now, err = file.loadOr(n.now)
	if err != nil {
		return err
	}
	for n.now.Reason == "" {
		next, err := n.advance(ctx, n.now)
		if ctx.Err() != nil {
			earlier := n.from.History.Steps()
			return cmp.Or(file.save(n.now), error(&InterruptedError{earlier + n.now.Step, earlier + n.Steps, ctx.Err()}))
		}
		if err != nil {
			return err
		}
		n.now = next
		if n.now.Reason != "" || time.Since(file.saved) > saveInterval {
			err = file.save(n.now)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (n *newton) newRNG(step int) *rand.Rand {
	source := &rand.PCG{}
	seedStep(source, n.settings.Seed, n.from.History.Steps()+step)
	return rand.New(source)
}

// advance measures a state on fresh batches and, unless that ends the stage, takes a few steps on some of their rows.
func (n *newton) advance(ctx context.Context, state newtonState) (newtonState, error) {
	rng := n.newRNG(state.Step)
	sample, err := n.sampleResiduals(state.X, rng)
	if err != nil {
		return state, err
	}
	state, err = n.recordProgress(ctx, state, sample.losses)
	if err != nil || state.Reason != "" {
		return state, err
	}
	if state.Step == 0 {
		err = n.checkJacobian(state.X, n.draw(rng), rng)
	}
	for range min(stepsPerDraw, n.Steps-state.Step) {
		err = cmp.Or(err, ctx.Err())
		if err != nil {
			return state, err
		}
		state.X, state.Damping, err = n.step(state.X, state.Damping, sample.selectBatches(n.problem.Inputs, rng))
		state.Step++
	}
	return state, err
}

// recordProgress records a state's losses, keeps it if it is the best, and says whether to stop.
func (n *newton) recordProgress(ctx context.Context, state newtonState, losses []float64) (_ newtonState, err error) {
	bad := slices.IndexFunc(losses, notFinite)
	if bad >= 0 && state.Best == nil {
		return state, &DivergedError{Term: n.terms[bad], Step: n.from.History.Steps()}
	}
	if bad >= 0 {
		state.Reason = Stalled
		return state, nil
	}
	record := Record{Step: state.Step, Losses: losses, Weights: n.Weights}
	loss := floats.Dot(losses, n.Weights)
	score, stallReason := loss, Stalled
	if n.problem.Validate != nil {
		record.Validation, err = n.problem.Validate(ctx, n.rounded(state.X))
		if err != nil {
			return state, fmt.Errorf("validating: %w", err)
		}
		score, stallReason = record.Validation, NoGain
	}
	state.History.Records = append(slices.Clip(state.History.Records), record)
	state.StaleRecords++
	if state.Best == nil || score < state.BestScore {
		state.Best, state.BestScore, state.StaleRecords = state.X, score, 0
	}
	switch {
	case loss <= math.Max(n.Goal, 0):
		state.Reason = Converged
	case state.Step >= n.Steps:
		state.Reason = StepLimit
	case state.StaleRecords >= maxStaleRecords:
		state.Reason = stallReason
	}
	if n.settings.Progress != nil {
		earlier := n.from.History.Steps()
		status := Status{Step: earlier + state.Step, Steps: earlier + n.Steps,
			History: n.from.History.Then(state.History), Parameters: n.rounded(state.X)}
		if state.Reason != "" {
			status.Steps = status.Step
		}
		n.settings.Progress(status)
	}
	return state, nil
}
