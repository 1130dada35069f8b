package fit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/network"
	"github.com/pinnlab/pinnlab/pinnlib/weighting"
)

const (
	recordCount          = 200
	recordsPerValidation = 10
	saveInterval         = 2 * time.Second
	// A diverged fit rolls back and halves its learning rate, at most this many times.
	maxRollbacks = 4
	// A loss this many times its first value has diverged, though it is finite.
	divergenceRatio = 1e4
)

// state is all that a fit needs to resume. See [checkpointFormat] before changing it.
type state struct {
	Step    int
	Arrays  network.Parameters
	Weights weighting.State
	History History
	// LossSums adds up the losses since the last record.
	LossSums  []float64
	Rollbacks int
	// FirstLoss is the sum of the terms at the first step.
	FirstLoss float64
	// Best are the parameters that last tied with the least validation error, Stale validations ago.
	Best      network.Parameters
	BestError float64
	Stale     int
	Finished  bool
}

func (s state) clone() state {
	s.Arrays = s.Arrays.Clone()
	s.Weights.Weights = slices.Clone(s.Weights.Weights)
	s.History.Records = slices.Clip(s.History.Records)
	s.LossSums = slices.Clone(s.LossSums)
	return s
}

// loop drives a stepper. now is up to date after sync; the two states before it are rollback targets.
type loop struct {
	*Stepper
	now, recent, safe state
	checkpoint        checkpoint[state]
	// before is the history of the earlier stages.
	before History
}

// Descent is the [Stage] of SOAP or Adam, in float32, on fresh batches and with a weighting. [Settings] describes it.
type Descent struct{}

func (Descent) improve(ctx context.Context, problem Problem, settings Settings, from Result) (Result, error) {
	stepper, err := NewStepper(problem, settings)
	if err != nil {
		return Result{}, err
	}
	defer stepper.Close()
	l := loop{Stepper: stepper, before: from.History}
	err = l.start()
	if err != nil {
		return Result{}, err
	}
	for !l.now.Finished {
		err := l.advance(ctx)
		_, diverged := errors.AsType[*DivergedError](err)
		if diverged && l.now.Rollbacks < maxRollbacks {
			l.safe.Rollbacks = l.now.Rollbacks + 1
			err = l.restore(l.safe)
		}
		if err != nil {
			return Result{}, err
		}
	}
	result := Result{Parameters: l.now.Best, History: l.before.Then(l.now.History), Stops: from.Stops}
	if result.Parameters == nil {
		result.Parameters = l.parameters()
	}
	if l.now.Step < l.settings.Steps {
		return result.stopped("descent", NoGain), nil
	}
	return result.stopped("descent", StepLimit), nil
}

func (l *loop) start() (err error) {
	first := state{
		Arrays: l.arrays, Weights: l.weights, History: History{Terms: l.terms}, LossSums: make([]float64, len(l.terms)),
	}
	l.checkpoint, err = newCheckpoint[state](l.settings.Checkpoints, l.writeFingerprint)
	if err != nil {
		return err
	}
	first, err = l.checkpoint.loadOr(first)
	if err != nil {
		return err
	}
	err = l.restore(first)
	if err != nil {
		return err
	}
	if first.Finished {
		l.report()
	}
	return nil
}

func (l *loop) restore(to state) error {
	l.now, l.recent, l.safe = to.clone(), to.clone(), to.clone()
	l.arrays, l.weights, l.signal.Step = l.now.Arrays, l.now.Weights, to.Step
	l.rateScale = 1 / float64(int(1)<<to.Rollbacks)
	return l.upload(0, len(l.arrays))
}

// sync brings l.now up to date with the device.
func (l *loop) sync() error {
	err := l.download(0, len(l.arrays))
	if err != nil {
		return err
	}
	if !allFinite(l.arrays) {
		return l.newDivergedError()
	}
	l.now.Step, l.now.Weights = l.signal.Step, l.weights
	return nil
}

// advance trains up to the next record.
func (l *loop) advance(ctx context.Context) error {
	every := (l.settings.Steps + recordCount - 1) / recordCount
	from := l.signal.Step / every * every
	to := min(from+every, l.settings.Steps)
	for l.signal.Step < to {
		if ctx.Err() != nil {
			return l.stop(ctx)
		}
		losses, err := l.Step()
		if err != nil {
			return err
		}
		if l.signal.Step == 1 {
			l.now.FirstLoss = floats.Sum(losses)
		}
		floats.Add(l.now.LossSums, losses)
	}
	err := l.sync()
	if err != nil {
		return err
	}
	record := Record{Step: to, Losses: l.now.LossSums, Weights: slices.Clone(l.weights.Weights)}
	floats.Scale(1/float64(to-from), record.Losses)
	if floats.Sum(record.Losses) > divergenceRatio*max(l.now.FirstLoss, 1) {
		return l.newDivergedError()
	}
	l.now.LossSums = make([]float64, len(l.terms))
	l.now.Finished = to == l.settings.Steps
	milestone := l.now.Finished || to%(every*recordsPerValidation) == 0
	if milestone {
		// An interrupt must not fall between a record's steps and the record.
		err := l.validate(context.WithoutCancel(ctx), &record)
		if err != nil {
			return err
		}
	}
	l.now.History.Records = append(l.now.History.Records, record)
	if milestone {
		l.safe, l.recent = l.recent, l.now.clone()
	}
	l.report()
	if l.now.Finished || time.Since(l.checkpoint.saved) > saveInterval {
		return l.checkpoint.save(l.now)
	}
	return nil
}

func (l *loop) stop(ctx context.Context) error {
	err := l.sync()
	if err != nil {
		return err
	}
	err = l.checkpoint.save(l.now)
	if err != nil {
		return err
	}
	earlier := l.before.Steps()
	return &InterruptedError{earlier + l.now.Step, earlier + l.settings.Steps, ctx.Err()}
}

func (l *loop) validate(ctx context.Context, record *Record) (err error) {
	if l.problem.Validate == nil {
		return nil
	}
	record.Validation, err = l.problem.Validate(ctx, l.parameters())
	if err != nil {
		return fmt.Errorf("validating: %w", err)
	}
	if notFinite(float32(record.Validation)) {
		return &DivergedError{Term: "validation", Step: record.Step}
	}
	l.now.Stale++
	if l.now.Best == nil || record.Validation < l.now.BestError {
		l.now.BestError = record.Validation
	}
	if record.Validation <= l.now.BestError*(1+l.settings.Slack) {
		l.now.Best, l.now.Stale = l.parameters().Clone(), 0
	}
	if l.settings.Patience > 0 && l.now.Stale >= l.settings.Patience {
		l.now.Finished = true
	}
	return nil
}

func (l *loop) report() {
	if l.settings.Progress == nil {
		return
	}
	earlier := l.before.Steps()
	l.settings.Progress(Status{Step: earlier + l.now.Step, Steps: earlier + l.settings.Steps,
		History: l.before.Then(l.now.History), Parameters: l.parameters()})
}

func (l *loop) parameters() network.Parameters {
	return slices.Clip(l.arrays[:len(l.problem.Parameters)])
}
