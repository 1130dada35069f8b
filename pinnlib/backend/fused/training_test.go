package fused_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/pinnlab/pinnlab/pinnlib/backend/fused"
	"github.com/pinnlab/pinnlab/pinnlib/fit"
	"github.com/pinnlab/pinnlab/pinnlib/jet"
	"github.com/pinnlab/pinnlab/pinnlib/network"
	"github.com/pinnlab/pinnlab/pinnlib/optim"
	"github.com/pinnlab/pinnlab/pinnlib/weighting"
)

// training is a problem shaped like one of the project's, and how it is trained.
type training struct {
	name     string
	problem  fit.Problem
	settings fit.Settings
}

var (
	adam = fit.Settings{Optimizer: optim.Adam{}, Weighting: weighting.Fixed{}}
	soap = fit.Settings{Optimizer: optim.SOAP{Every: 1000}, Weighting: weighting.AW{}}
	unit = [2]float64{0, 1}
)

// flowProblem has a term on data rows and a term that uses every derivative on other rows.
func flowProblem(data, points, layers, width int, activation func(jet.Jet) jet.Jet) fit.Problem {
	net := network.MLP{Inputs: 3, Outputs: 5, Width: width, Layers: layers, Activation: activation}
	return fit.Problem{
		Parameters: net.Init(rand.New(rand.NewPCG(1, 1))),
		Inputs:     []fit.Input{fit.Uniform("data", data, unit, unit, unit), fit.Uniform("points", points, unit, unit, unit)},
		Shared:     []string{net.LastHidden()},
		Terms: func(p network.Nodes) []fit.Term {
			f := net.Apply(p, jet.Variables(p.Get("points")))
			carried := graph.Add(graph.Mul(f.Column(0).Value(), f.X()), graph.Mul(f.Column(1).Value(), f.Y()))
			momentum := graph.Sub(graph.Add(f.T(), carried), graph.DivScalar(f.Laplacian(), 150))
			return []fit.Term{
				fit.MeanSquare("data", graph.OnePlus(net.Apply(p, jet.Constant(p.Get("data"))).Value())),
				fit.MeanSquare("equations", graph.Add(jet.Columns(momentum, 0, 2), f.Columns(3, 5).TT()),
					graph.Add(f.Column(0).X(), f.Column(1).Y())),
			}
		},
	}
}

func recurrence(length, batch, layers, width int) fit.Problem {
	net := network.LSTM{Inputs: 1, Outputs: 3, Width: width, Layers: layers}
	return fit.Problem{
		Parameters: net.Init(rand.New(rand.NewPCG(1, 1))),
		Inputs:     []fit.Input{fit.Uniform("drive", length*batch, unit)},
		Terms: func(p network.Nodes) []fit.Term {
			y := net.Apply(p, graph.Reshape(p.Get("drive"), length, batch, 1))
			return []fit.Term{fit.MeanSquare("data", graph.Reshape(graph.OnePlus(y), -1, 3))}
		},
	}
}

func trainings() []training {
	return []training{
		{"sine with Adam", flowProblem(50, 333, 3, 50, jet.Sin), adam},
		{"tanh with SOAP", flowProblem(256, 128, 3, 48, jet.Tanh), soap},
		{"LSTM", recurrence(40, 7, 2, 20), adam},
	}
}

func (c training) stepper(t testing.TB, be compute.Backend) *fit.Stepper {
	t.Helper()
	c.settings.Backend = be
	stepper, err := fit.NewStepper(c.problem, c.settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stepper.Close)
	return stepper
}

func losses(t testing.TB, stepper *fit.Stepper, steps int) (all []float64) {
	t.Helper()
	for range steps {
		step, err := stepper.Step()
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, step...)
	}
	return all
}

func TestTrainingRunsNativelyAndFollowsTheGoBackend(t *testing.T) {
	for _, c := range trainings() {
		c.settings.Optimizer = optim.Adam{} // SOAP's first bases are arbitrary where the gradient has no rank.
		want := losses(t, c.stepper(t, reference()), 5)
		eachBackend(t, func(t *testing.T, be compute.Backend) {
			for i, got := range losses(t, c.stepper(t, be), 5) {
				if !near(got, want[i], 1e-4*want[i]) {
					t.Fatalf("%s: loss %d is %g, want %g", c.name, i, got, want[i])
				}
			}
		})
	}
}

func TestBitsDoNotDependOnThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	fused.TileEverything(t, 8)
	eachBackend(t, func(t *testing.T, be compute.Backend) {
		for _, c := range trainings() {
			var first []float64
			for _, threads := range []int{1, 2, 8} {
				runtime.GOMAXPROCS(threads)
				stepper := c.stepper(t, be)
				reason := fused.Fallback(stepper.Program().Executable)
				if reason != "" {
					t.Fatalf("%s fell back: %s", c.name, reason)
				}
				got := losses(t, stepper, 30)
				if first == nil {
					first = got
				} else if !slices.Equal(got, first) {
					t.Errorf("%s: %d threads give other losses than one", c.name, threads)
				}
			}
		}
	})
}

func BenchmarkStep(b *testing.B) {
	for _, c := range []training{
		{"sine/12x64", flowProblem(1, 400, 12, 64, jet.Sin), adam},
		{"sine/12x64/batch4000", flowProblem(1, 4000, 12, 64, jet.Sin), adam},
		{"sine/12x50", flowProblem(1, 333, 12, 50, jet.Sin), adam},
		{"sine/8x100", flowProblem(1, 333, 8, 100, jet.Sin), adam},
		{"sine/4x256", flowProblem(1, 400, 4, 256, jet.Sin), adam},
		{"sine/12x21", flowProblem(1, 400, 12, 21, jet.Sin), adam},
		{"soap/5x64", flowProblem(1024, 512, 5, 64, jet.Tanh), soap},
		{"lstm/1x32", recurrence(500, 16, 1, 32), adam},
		{"lstm/3x100", recurrence(500, 16, 3, 100), adam},
		{"lstm/1x32/batch1", recurrence(10_000, 1, 1, 32), adam},
	} {
		b.Run(c.name, func(b *testing.B) {
			stepper := c.stepper(b, nil)
			losses(b, stepper, 3)
			b.ReportAllocs()
			var times []time.Duration
			for b.Loop() {
				start := time.Now()
				losses(b, stepper, 1)
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			b.ReportMetric(1e3*times[len(times)/2].Seconds(), "median-ms")
		})
	}
}

// The losses were recorded on x86. Plain Go, AVX2, AVX-512 and NEON may differ from them only by rounding.
func TestTrainingAgreesOnEveryCPU(t *testing.T) {
	recorded := [][]float64{{4.054849, 0.03552711}, {4.579443, 0.04712293}, {2.980075}}
	eachBackend(t, func(t *testing.T, be compute.Backend) {
		for i, c := range trainings() {
			c.settings.Optimizer = optim.Adam{}
			all := losses(t, c.stepper(t, be), 10)
			got := all[len(all)-len(all)/10:]
			if !slices.EqualFunc(got, recorded[i], func(g, w float64) bool { return near(g, w, 1e-4*w) }) {
				t.Errorf("%s: the tenth step's losses are %.7g, want %g", c.name, got, recorded[i])
			}
		}
	})
}
