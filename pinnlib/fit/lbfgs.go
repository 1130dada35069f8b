package fit

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/pinnlab/pinnlab/pinnlib/backend"
	"github.com/pinnlab/pinnlab/pinnlib/network"
)

// polishBatches is the number of batches that make up the fixed loss, which a line search needs.
const polishBatches = 4

// LBFGS is the [Stage] of that method, in float32. The loss weights stay as they were, and the loss is the mean over a
// few fixed batches. If the problem validates, the parameters change only where that error falls. It keeps no
// checkpoints.
type LBFGS struct {
	Iterations int
}

// Polish goes on from a result by [LBFGS] alone.
func Polish(ctx context.Context, problem Problem, settings Settings, from Result, iterations int) (Result, error) {
	settings.Stages = []Stage{LBFGS{iterations}}
	return Continue(ctx, problem, settings, from)
}

func (l LBFGS) improve(ctx context.Context, problem Problem, settings Settings, from Result) (Result, error) {
	if l.Iterations < 1 {
		return Result{}, errors.New("L-BFGS needs a positive number of iterations")
	}
	p := &polisher{ctx: ctx, problem: problem, settings: settings, result: from, now: from.Parameters.Clone(),
		last: from.last(), iterations: l.Iterations}
	p.result.History.Records = slices.Clip(from.History.Records)
	err := p.prepare()
	if err != nil {
		return Result{}, err
	}
	defer p.program.Close()
	// In float32 a line search ends by failing, once the loss is flat to rounding. That is convergence here.
	best, _ := optimize.Minimize(optimize.Problem{
		Func: func(x []float64) float64 { p.evaluate(x); return floats.Dot(p.losses, p.last.Weights) },
		Grad: func(gradient, x []float64) { p.evaluate(x); copy(gradient, p.gradient) },
	}, from.Values(), &optimize.Settings{MajorIterations: l.Iterations + 1, Recorder: p}, &optimize.LBFGS{})
	if p.err == nil && best != nil && !math.IsInf(best.F, 0) {
		p.record(best.X, l.Iterations)
	}
	if best == nil || best.Status == optimize.IterationLimit {
		return p.result.stopped("L-BFGS", StepLimit), p.err
	}
	result := p.result.stopped("L-BFGS", Stalled)
	result.Stops[len(from.Stops)].Step = p.last.Step + best.MajorIterations
	return result, p.err
}

// polisher is the objective of L-BFGS, and its recorder. gonum's callbacks take no context and return no errors,
// so it holds both.
type polisher struct {
	ctx        context.Context
	err        error
	problem    Problem
	settings   Settings
	program    *backend.Program
	batches    [][][]float32
	last       Record
	iterations int

	// The losses and the gradient are those at x, which now holds as parameters.
	now                 network.Parameters
	x, losses, gradient []float64

	result     Result
	leastError float64
}

func (p *polisher) prepare() (err error) {
	rng := rand.New(rand.NewPCG(p.settings.Seed, 0))
	p.batches = make([][][]float32, polishBatches)
	for b := range p.batches {
		for _, input := range p.problem.Inputs {
			values := network.Zeros(input.Name, input.Dims...).Values
			input.Draw(rng, values)
			p.batches[b] = append(p.batches[b], values)
		}
		err = checkBatches(p.problem.Inputs, p.batches[b])
		if err != nil {
			return err
		}
	}
	if p.problem.Validate != nil {
		p.leastError, err = p.problem.Validate(p.ctx, p.now)
		if err != nil {
			return err
		}
	}
	p.program, err = backend.Compile(p.settings.Backend, "polish", p.build)
	return err
}

// build returns the losses and then the gradient of their weighted sum.
func (p *polisher) build(g *graph.Graph) []*graph.Node {
	nodes, variables, _ := p.problem.declare(g, p.now)
	var losses, weighted []*graph.Node
	terms := p.problem.terms(nodes)
	weights, err := p.result.weightsFor(len(terms))
	if err != nil {
		panic(err)
	}
	p.last.Weights, p.result.History.Terms = weights, nil
	for i, term := range terms {
		p.result.History.Terms = append(p.result.History.Terms, term.Name)
		losses, weighted = append(losses, term.Loss), append(weighted, graph.MulScalar(term.Loss, p.last.Weights[i]))
	}
	total := graph.ReduceAllSum(graph.Stack(weighted, 0))
	return append([]*graph.Node{graph.Stack(losses, 0)}, autodiff.Gradient(total, variables...)...)
}

func (p *polisher) evaluate(x []float64) {
	if slices.Equal(x, p.x) {
		return
	}
	p.x = slices.Clone(x)
	var arrays [][]float32
	for _, parameter := range p.now {
		for i := range parameter.Values {
			parameter.Values[i] = float32(x[i])
		}
		arrays, x = append(arrays, parameter.Values), x[len(parameter.Values):]
	}
	means := make([]float64, len(p.last.Weights)+len(p.x))
	p.losses, p.gradient = means[:len(p.last.Weights)], means[len(p.last.Weights):]
	for _, batch := range p.batches {
		outputs, err := p.program.Run(slices.Concat(arrays, batch)...)
		p.err = errors.Join(p.err, err)
		for i, v := range slices.Concat(outputs...) {
			means[i] += float64(v) / polishBatches
		}
	}
}

// Init implements [optimize.Recorder].
func (*polisher) Init() error { return nil }

// Record implements [optimize.Recorder]. Its error stops the search.
func (p *polisher) Record(at *optimize.Location, op optimize.Operation, stats *optimize.Stats) error {
	done := stats.MajorIterations
	if p.err == nil && p.ctx.Err() != nil {
		p.err = &InterruptedError{p.last.Step + done, p.last.Step + p.iterations, p.ctx.Err()}
	}
	if p.err == nil && op == optimize.MajorIteration && done < p.iterations && done%(1+p.iterations/20) == 0 {
		p.record(at.X, done)
	}
	return p.err
}

func (p *polisher) record(x []float64, iteration int) {
	p.evaluate(x)
	record := Record{Step: p.last.Step + iteration, Losses: slices.Clone(p.losses), Weights: p.last.Weights}
	if p.problem.Validate != nil && p.err == nil {
		record.Validation, p.err = p.problem.Validate(p.ctx, p.now)
	}
	if record.Validation <= p.leastError {
		p.result.Parameters, p.result.Precise, p.leastError = p.now.Clone(), nil, record.Validation
	}
	p.result.History.Records = append(p.result.History.Records, record)
	if p.settings.Progress != nil {
		steps := p.last.Step + p.iterations
		p.settings.Progress(Status{Step: record.Step, Steps: steps, History: p.result.History, Parameters: p.now})
	}
}
