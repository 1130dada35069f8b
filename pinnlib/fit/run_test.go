package fit

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/pinnlab/pinnlab/pinnlib/jet"
	"github.com/pinnlab/pinnlab/pinnlib/network"
	"github.com/pinnlab/pinnlab/pinnlib/optim"
	"github.com/pinnlab/pinnlab/pinnlib/weighting"
)

// decayProblem is y' = -rate y with y(0) = first.
func decayProblem(rate, first float64) Problem { return decayProblemOfWidth(8, rate, first) }

func decayProblemOfWidth(width int, rate, first float64) Problem {
	net := network.MLP{Inputs: 1, Outputs: 1, Width: width, Layers: 2}
	return Problem{
		Parameters: net.Init(rand.New(rand.NewPCG(1, 1))),
		Inputs:     []Input{Rows("start", 4, []float64{0}, []float64{first}), Uniform("times", 16, [2]float64{0, 1})},
		Terms: func(nodes network.Nodes) []Term {
			start, y := jet.Constant(nodes["start"]), net.Apply(nodes, jet.Variables(nodes["times"]))
			return []Term{
				MeanSquare("start", jet.Sub(net.Apply(nodes, start.Column(0)), start.Column(1)).Value()),
				MeanSquare("equation", graph.Add(y.T(), graph.MulScalar(y.Value(), rate))),
			}
		},
		Shared: []string{net.LastHidden()},
	}
}

func mustRun(t *testing.T, p Problem, s Settings) Result {
	t.Helper()
	result, err := Run(t.Context(), p, s)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// countSteps makes a problem count its batches, less those that its fingerprint takes.
func countSteps(p *Problem, each func(steps int)) {
	draw, steps := p.Inputs[1].Draw, -fingerprintDraws
	p.Inputs[1].Draw = func(rng *rand.Rand, into []float32) {
		draw(rng, into)
		steps++
		each(steps)
	}
}

func TestInterruptedFitEndsOnTheSameBits(t *testing.T) {
	settings := Settings{Steps: 900, Weighting: weighting.AW{Pretraining: 50}}
	expected := mustRun(t, decayProblem(1, 1), settings)
	settings.Checkpoints = t.TempDir()
	for interruptions := 0; ; interruptions++ {
		ctx, cancel := context.WithCancel(t.Context())
		problem := decayProblem(1, 1)
		countSteps(&problem, func(steps int) {
			if steps == 137 {
				cancel()
			}
		})
		got, err := Run(ctx, problem, settings)
		cancel()
		if errors.Is(err, context.Canceled) {
			continue
		}
		if err != nil || interruptions != 6 || !reflect.DeepEqual(got, expected) {
			t.Errorf("after %d interruptions the result differs, with the error %v", interruptions, err)
		}
		return
	}
}

func TestOnlyTheSameFitFindsItsCheckpoint(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles nine steps, and tests code that is the same on every backend")
	}
	settings := Settings{Steps: 30, Weighting: weighting.AW{Pretraining: 10}, Checkpoints: t.TempDir()}
	mustRun(t, decayProblem(1, 1), settings)
	reseeded, reweighted := settings, settings
	reseeded.Seed, reweighted.Weighting = 1, weighting.AW{Alpha: 1, Pretraining: 10}
	rescheduled, refreshed, wrapped := settings, settings, settings
	rescheduled.Rate, refreshed.Optimizer = optim.Linear{Peak: 1e-3}, optim.SOAP{Every: 7}
	wrapped.Weighting = &struct{ weighting.Scheme }{weighting.AW{Alpha: 0.12, Pretraining: 10}}
	for name, c := range map[string]struct {
		problem  Problem
		settings Settings
		expected int
	}{
		"the same":                           {decayProblem(1, 1), settings, 0},
		"equation":                           {decayProblem(1.000001, 1), settings, 30},
		"data":                               {decayProblem(1, 2), settings, 30},
		"seed":                               {decayProblem(1, 1), reseeded, 30},
		"weighting":                          {decayProblem(1, 1), reweighted, 30},
		"rate":                               {decayProblem(1, 1), rescheduled, 30},
		"refresh interval":                   {decayProblem(1, 1), refreshed, 30},
		"the same weighting in another type": {decayProblem(1, 1), wrapped, 0},
	} {
		var got int
		countSteps(&c.problem, func(steps int) { got = steps })
		mustRun(t, c.problem, c.settings)
		if min(got, settings.Steps) != c.expected { // XLA draws batches ahead
			t.Errorf("%s: took %d steps, expected %d", name, got, c.expected)
		}
	}
}

func TestDamagedCheckpointIsNamed(t *testing.T) {
	settings := Settings{Steps: 10, Checkpoints: t.TempDir()}
	mustRun(t, decayProblem(1, 1), settings)
	paths, err := filepath.Glob(filepath.Join(settings.Checkpoints, "*.checkpoint"))
	if err != nil || len(paths) != 1 {
		t.Fatal(paths, err)
	}
	err = os.Truncate(paths[0], 500)
	if err != nil {
		t.Fatal(err)
	}
	_, err = Run(t.Context(), decayProblem(1, 1), settings)
	if err == nil || !strings.Contains(err.Error(), paths[0]) {
		t.Errorf("got %v", err)
	}
}

// scalarProblem minimises functions of one number.
func scalarProblem(start float64, terms func(x *graph.Node) []Term) Problem {
	return Problem{
		Parameters: network.Parameters{network.Scalar("x", start)},
		Terms:      func(nodes network.Nodes) []Term { return terms(nodes["x"]) },
	}
}

func TestDivergenceRollsBackToALowerRate(t *testing.T) {
	// Adam's first step is as long as its rate, and lands where the logarithm is NaN.
	problem := scalarProblem(1, func(x *graph.Node) []Term {
		return []Term{{Name: "log", Loss: graph.Square(graph.AddScalar(graph.Log(x), 0.1))}}
	})
	rate := optim.Staircase{First: 1.5, Stages: 3}
	result := mustRun(t, problem, Settings{Steps: 600, Optimizer: optim.Adam{}, Rate: rate})
	got := float64(result.Parameters.Values("x")[0])
	if math.Abs(got-math.Exp(-0.1)) > 1e-3 {
		t.Errorf("got %g", got)
	}
}

func TestRepeatedDivergenceNamesTheTerm(t *testing.T) {
	problem := scalarProblem(-1, func(x *graph.Node) []Term {
		return []Term{{Name: "sound", Loss: graph.Square(x)}, {Name: "root", Loss: graph.Sqrt(x)}}
	})
	_, err := Run(t.Context(), problem, Settings{})
	diverged, ok := errors.AsType[*DivergedError](err)
	if !ok || diverged.Term != "root" {
		t.Errorf("got %v", err)
	}
}

func TestValidationKeepsTheBestAndStops(t *testing.T) {
	// Training heads for 3, past the 1 that validation wants.
	problem := scalarProblem(0, func(x *graph.Node) []Term {
		return []Term{{Name: "loss", Loss: graph.Square(graph.AddScalar(x, -3))}}
	})
	problem.Validate = func(_ context.Context, p network.Parameters) (float64, error) {
		return math.Abs(float64(p.Values("x")[0]) - 1), nil
	}
	settings := Settings{Steps: 200, Optimizer: optim.Adam{}, Rate: optim.Staircase{First: 0.02}, Patience: 2}
	result := mustRun(t, problem, settings)
	expected := []Stop{{"descent", 70, NoGain}}
	if !reflect.DeepEqual(result.Stops, expected) {
		t.Errorf("got %v, expected %v", result.Stops, expected)
	}
	x, last := result.Parameters.Values("x")[0], len(result.History.Records)
	if math.Abs(float64(x)-1) > 0.1 || last != 70 {
		t.Errorf("got x = %g after %d steps", x, last)
	}
}

// Both ways of building the gradient must give the norms and the step that calculus does.
func TestGradientNormsAndWeightsWithSharedAndSeparateBatches(t *testing.T) {
	for _, second := range []string{"a", "b"} {
		problem := Problem{
			Parameters: network.Parameters{network.Scalar("x", 1)},
			Inputs:     []Input{Rows("a", 3, []float64{2}), Rows("b", 3, []float64{2})},
			Terms: func(nodes network.Nodes) []Term {
				return []Term{
					MeanSquare("4x²", graph.Mul(nodes["a"], nodes["x"])),
					MeanSquare("(2-x)²", graph.Sub(nodes[second], nodes["x"])),
				}
			},
		}
		s, err := NewStepper(problem, Settings{})
		if err != nil {
			t.Fatal(err)
		}
		losses, err := s.Step()
		if err != nil || math.Hypot(losses[0]-4, losses[1]-1) > 1e-5 ||
			math.Hypot(s.signal.GradientNorms[0]-8, s.signal.GradientNorms[1]-2) > 1e-5 {
			t.Errorf("batch %s: losses %v, norms %v, %v", second, losses, s.signal.GradientNorms, err)
		}
		s.Close()
		// w0 4x² + w1 (2-x)² is least at 2 w1 / (4 w0 + w1).
		result := mustRun(t, problem, Settings{Steps: 1000, Weighting: weighting.Fixed{Weights: []float64{1, 2}}})
		got := float64(result.Parameters.Values("x")[0])
		if math.Abs(got-2.0/3) > 1e-3 {
			t.Errorf("batch %s: got %g", second, got)
		}
	}
}

func TestBadProblemsAreErrors(t *testing.T) {
	for name, corrupt := range map[string]func(*Problem){
		"no terms": func(p *Problem) { p.Terms = func(network.Nodes) []Term { return nil } },
		"not a scalar": func(p *Problem) {
			p.Terms = func(n network.Nodes) []Term { return []Term{{Name: "rows", Loss: n["times"]}} }
		},
		"unknown layer": func(p *Problem) { p.Shared = []string{"missing"} },
		"ragged table":  func(p *Problem) { p.Inputs[0] = Rows("start", 4, []float64{0, 1}, []float64{1}) },
		"repeated name": func(p *Problem) { p.Inputs[0].Name = "times" },
	} {
		problem := decayProblem(1, 1)
		corrupt(&problem)
		_, err := Run(t.Context(), problem, Settings{Steps: 1})
		if err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestNaNInTheDataIsNamed(t *testing.T) {
	drawn := Uniform("start", 4, [2]float64{0, 1}, [2]float64{0, math.NaN()})
	for _, input := range []Input{Rows("start", 4, []float64{0, 1}, []float64{1, math.NaN()}), drawn} {
		for _, stage := range []Stage{Descent{}, LBFGS{5}} {
			problem := decayProblem(1, 1)
			problem.Inputs[0] = input
			_, err := Run(t.Context(), problem, Settings{Stages: []Stage{stage}})
			if !errors.Is(err, ErrNotFinite) || !strings.Contains(err.Error(), `"start"`) {
				t.Errorf("%T: got %v", stage, err)
			}
		}
	}
}

func TestMistypedNameListsTheInputs(t *testing.T) {
	for _, use := range []func(network.Nodes) *graph.Node{
		func(n network.Nodes) *graph.Node { return n.Get("time") },
		func(n network.Nodes) *graph.Node { return jet.Variables(n["time"]).Value() },
		func(n network.Nodes) *graph.Node { return graph.Mul(n["times"], n["time"]) },
		func(n network.Nodes) *graph.Node { return n["time"] },
	} {
		problem := decayProblem(1, 1)
		problem.Terms = func(n network.Nodes) []Term { return []Term{MeanSquare("slip", use(n))} }
		_, err := Run(t.Context(), problem, Settings{Optimizer: optim.Adam{}})
		if err == nil || !strings.Contains(err.Error(), `"start" "times"`) || strings.Contains(err.Error(), "/mean") {
			t.Errorf("got %v", err)
		}
	}
}

func TestStagesContinueFromEachOther(t *testing.T) {
	result := mustRun(t, decayProblem(1, 1), Settings{Steps: 20, Stages: []Stage{Descent{}, LBFGS{10}, Descent{}}})
	expected := []Stop{{"descent", 20, StepLimit}, {"L-BFGS", 30, StepLimit}, {"descent", 50, StepLimit}}
	if !reflect.DeepEqual(result.Stops, expected) {
		t.Errorf("got %v", result.Stops)
	}
}
