package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/internal/lab"
	"github.com/pinnlab/pinnlab/pinnlib/backend"
	"github.com/pinnlab/pinnlab/pinnlib/fit"
	"github.com/pinnlab/pinnlab/pinnlib/jet"
	"github.com/pinnlab/pinnlab/pinnlib/network"
)

// formatVersion returns the module version that the go command recorded, with the toolchain and the platform.
func formatVersion() string {
	version := "(unknown)"
	info, ok := debug.ReadBuildInfo()
	if ok {
		version = info.Main.Version
	}
	return fmt.Sprintf("pinnlab %s, %s, %s/%s", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

type doctorCommand struct {
	Install string `enum:",cpu,cuda" default:"" placeholder:"cpu|cuda" help:"First download this XLA plugin. No GPU is needed, so a cluster's login node can do it."`
}

func (cmd *doctorCommand) Run(ctx context.Context, c console) error {
	// Neither a download nor XLA's compiler takes a context. Both are safe to abandon when the process exits.
	done := make(chan error, 1)
	go func() { done <- cmd.runChecks(ctx, c) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// runChecks prints one line for each component. A missing optional component is not an error.
func (cmd *doctorCommand) runChecks(ctx context.Context, c console) (failures error) {
	if cmd.Install != "" {
		err := backend.InstallPlugin(cmd.Install)
		if err != nil {
			return err
		}
	}
	printLine := func(component, status string, err error) {
		if err != nil {
			status, _, _ = strings.Cut(err.Error(), "\n")
		}
		_, err = fmt.Fprintf(c.out, "%-17s %s\n", component+":", status)
		failures = errors.Join(failures, err)
	}
	printLine("version", formatVersion(), nil)
	printLine("CPU cores", fmt.Sprint(runtime.GOMAXPROCS(0)), nil)
	jupyter, err := lab.FindJupyter(ctx)
	printLine("JupyterLab", jupyter, err)
	gpu, gpuErr := backend.FindGPU()
	printLine("GPU", gpu, gpuErr)
	names := []string{"fused", "go"}
	for _, plugin := range []string{"cpu", "cuda"} {
		if plugin == "cuda" && gpuErr != nil {
			continue // go-xla lists no CUDA plugin without a GPU
		}
		path, err := backend.FindPlugin(plugin)
		printLine("xla:"+plugin+" plugin", path, err)
		if err == nil {
			names = append(names, "xla:"+plugin)
		}
	}
	choice, err := backend.Chosen()
	printLine("default backend", choice.String(), err)
	failures = errors.Join(failures, err)
	for _, name := range names {
		status, err := testBackend(ctx, name)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("the self-test of %s failed: %w", name, err))
			status = "FAILED"
		}
		printLine(name+" test", status, nil)
	}
	return failures
}

func testBackend(ctx context.Context, name string) (string, error) {
	const tolerance = 1e-4
	start := time.Now()
	be, err := backend.Open(name)
	if err != nil {
		return "", err
	}
	defer be.Finalize()
	actual, err := solveDecay(ctx, be)
	if err != nil {
		return "", err
	}
	difference := math.Abs(actual - math.Exp(-1))
	if !(difference <= tolerance) {
		return "", fmt.Errorf("y(1) has the error %g, above the tolerance %g", difference, tolerance)
	}
	return fmt.Sprintf("passed in %.1f s, with error %.0e", time.Since(start).Seconds(), difference), nil
}

// solveDecay returns y(1) for y' = -y and y(0) = 1, by SOAP in float32 and then Gauss-Newton in float64.
func solveDecay(ctx context.Context, be compute.Backend) (float64, error) {
	net := network.MLP{Inputs: 1, Outputs: 1, Width: 8, Layers: 1}
	problem := fit.Problem{
		Parameters: append(net.Init(rand.New(rand.NewPCG(1, 1))), network.Scalar("final", 0)),
		Inputs:     []fit.Input{fit.Rows("ends", 1, []float64{0}, []float64{1}), fit.Uniform("t", 64, [2]float64{0, 1})},
		Terms: func(nodes network.Nodes) []fit.Term {
			ends, y := jet.Constant(nodes["ends"]), net.Apply(nodes, jet.Variables(nodes["t"]))
			return []fit.Term{
				fit.MeanSquare("initial", graph.AddScalar(net.Apply(nodes, ends.Column(0)).Value(), -1)),
				fit.MeanSquare("final", graph.Sub(net.Apply(nodes, ends.Column(1)).Value(), nodes["final"])),
				fit.MeanSquare("equation", graph.Add(y.T(), y.Value())),
			}
		},
	}
	const descentSteps = 50
	result, err := fit.Run(ctx, problem, fit.Settings{
		Backend: be, Steps: descentSteps, Stages: []fit.Stage{fit.Descent{}, fit.GaussNewton{Steps: 20}},
	})
	if err != nil {
		return 0, err
	}
	records := result.History.Records
	first, last := floats.Sum(records[0].Losses), floats.Sum(records[descentSteps-1].Losses)
	if !(last < first) {
		return 0, fmt.Errorf("%d steps of SOAP took the loss from %g to %g", descentSteps, first, last)
	}
	return float64(result.Parameters.Values("final")[0]), nil
}
