package fit

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/jet"
	"github.com/pinnlab/pinnlab/pinnlib/network"
)

func newtonSettings(steps int) Settings { return Settings{Stages: []Stage{GaussNewton{Steps: steps}}} }

func TestJacobianMatchesFiniteDifferences(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	net := network.MLP{Inputs: 2, Outputs: 2, Width: 4, Layers: 2}
	s, err := newSystem(Problem{
		Parameters: append(net.Init(rng), network.Scalar("k", 0.7)),
		Inputs:     []Input{Uniform("points", 5, [2]float64{0, 1}, [2]float64{-1, 1})},
		Terms: func(nodes network.Nodes) []Term {
			u := net.Apply(nodes, jet.Variables(nodes["points"]))
			growth := graph.Mul(graph.Exp(nodes["k"]), graph.Mul(u.Value(), u.X()))
			return []Term{MeanSquare("equation", graph.Add(u.TT(), growth), graph.Div(u.Value(), nodes["k"]))}
		},
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer s.close()
	err = s.setWeights([]float64{3})
	if err != nil {
		t.Fatal(err)
	}
	x, batches := Result{Parameters: s.problem.Parameters}.Values(), s.draw(rng)
	normal, err := newNormalEquations(s, nil, 1)
	if err != nil {
		t.Fatal(err)
	}
	defer normal.close()
	err = normal.linearize(x, batches)
	if err != nil {
		t.Fatal(err)
	}
	const h = 1e-6
	for column := range x {
		moved := func(by float64) []float64 {
			y := slices.Clone(x)
			y[column] += by
			residuals, _, err := s.evaluate(y, batches)
			if err != nil {
				t.Fatal(err)
			}
			return residuals
		}
		unit := make([]float64, len(x))
		unit[column] = 1
		derivatives := normal.multiply(unit)
		for row, change := range floats.SubTo(make([]float64, s.rows), moved(h), moved(-h)) {
			got := derivatives[row]
			if !(math.Abs(got-change/(2*h)) <= 1e-7) {
				t.Fatalf("entry %d, %d is %g, and the difference %g", row, column, got, change/(2*h))
			}
		}
	}
}

func TestGaussNewtonGoesBeyondFloat32AfterDescent(t *testing.T) {
	problem := decayProblem(1, 1)
	problem.Inputs[1] = Uniform("times", 128, [2]float64{0, 1})
	stages := []Stage{Descent{}, GaussNewton{Steps: 200, Goal: 1e-15}}
	result := mustRun(t, problem, Settings{Steps: 20, Stages: stages})
	if result.Stops[1].Reason != Converged {
		t.Errorf("%v, with the losses %g", result.Stops, result.last().Losses)
	}
}

func TestInterruptedGaussNewtonEndsOnTheSameBits(t *testing.T) {
	settings := newtonSettings(20)
	want := mustRun(t, decayProblem(1, 1), settings)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	settings.Checkpoints = t.TempDir()
	var seen []int
	settings.Progress = func(status Status) {
		seen = append(seen, status.Step)
		if status.Step == 10 {
			cancel()
		}
	}
	_, err := Run(ctx, decayProblem(1, 1), settings)
	if !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), "step 10 of 20") {
		t.Fatalf("the stopped fit gave %v", err)
	}
	got := mustRun(t, decayProblem(1, 1), settings)
	if !reflect.DeepEqual(got, want) || !slices.Equal(seen, []int{0, 5, 10, 10, 15, 20}) {
		t.Errorf("the resumed fit differs, after the steps %v", seen)
	}
}

func TestGaussNewtonRefusesRowsThatMix(t *testing.T) {
	net := network.MLP{Inputs: 1, Outputs: 1, Width: 4, Layers: 1}
	problem := decayProblem(1, 1)
	problem.Parameters, problem.Shared = net.Init(rand.New(rand.NewPCG(1, 1))), nil
	problem.Terms = func(nodes network.Nodes) []Term {
		y := net.Apply(nodes, jet.Constant(nodes["times"])).Value()
		return []Term{MeanSquare("spread", graph.Sub(y, graph.ReduceAllMean(y)))}
	}
	_, err := Run(t.Context(), problem, newtonSettings(5))
	if !errors.Is(err, errMixedRows) {
		t.Errorf("got %v", err)
	}
}

func TestResponseGivesTheStandardErrorOfASlope(t *testing.T) {
	const rows, noise = 20, 0.1
	x := floats.Span(make([]float64, rows), 0, 1)
	problem := Problem{
		Parameters: network.Parameters{network.Scalar("slope", 0), network.Scalar("level", 0)},
		Inputs:     []Input{Precise("x", rows, 1, func(_ *rand.Rand, into []float64) { copy(into, x) })},
		Terms: func(nodes network.Nodes) []Term {
			line := graph.Add(graph.Mul(nodes["slope"], nodes["x"]), nodes["level"])
			return []Term{MeanSquare("data", graph.Sub(line, graph.Square(nodes["x"])))}
		},
	}
	response, err := Respond(problem, Settings{}, mustRun(t, problem, newtonSettings(10)), []float64{noise})
	if err != nil {
		t.Fatal(err)
	}
	got, noticed := response.Deviation("slope")
	want := noise / math.Sqrt(rows*stat.PopVariance(x, nil))
	if math.Abs(got/want-1) > 1e-6 || noticed < 0.999 {
		t.Errorf("got %g, of which %g is noticed; want %g", got, noticed, want)
	}
}
