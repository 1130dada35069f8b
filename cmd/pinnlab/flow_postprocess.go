package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/postprocess"
	"github.com/pinnlab/pinnlab/pinnlib/runs"
)

// analysisArguments are for the commands that derive a table from a run.
type analysisArguments struct {
	runArgument
	csvFlags
}

// loadModel repeats the run's warnings.
func (a analysisArguments) loadModel(c console) (*flow.Model, error) {
	model, err := flow.Load(a.Dir)
	if err != nil {
		return nil, err
	}
	c.printFlowWarnings(model)
	return model, nil
}

type spectrumCommand struct {
	analysisArguments
	Body     int `default:"1" placeholder:"N" help:"Which body, counted from 1."`
	Segments int `placeholder:"N" help:"Number of half-overlapping segments to average. By default each is at least 100 D/U long."`
}

func (cmd *spectrumCommand) Run(c console) error {
	model, err := cmd.loadModel(c)
	if err != nil {
		return err
	}
	settings := postprocess.SpectrumSettings{Body: cmd.Body - 1, SegmentCount: cmd.Segments}
	spectrum, err := postprocess.ComputeSpectrum(model, settings)
	if err != nil {
		return err
	}
	c.notef("%s", spectrum)
	return cmd.printColumns(c, spectrum.Columns)
}

type vortexCommand struct {
	analysisArguments
	Body      int     `default:"1" placeholder:"N" help:"Which body, counted from 1."`
	AddedMass float64 `placeholder:"CA" help:"The added mass in potential flow, over density × π diameter² / 4. It is 1 for a circle."`
}

func (cmd *vortexCommand) Run(c console) error {
	model, err := cmd.loadModel(c)
	if err != nil {
		return err
	}
	settings := postprocess.VortexForceSettings{Body: cmd.Body - 1, AddedMass: cmd.AddedMass}
	columns, err := postprocess.ComputeVortexForce(model, settings)
	if err != nil {
		return err
	}
	return cmd.printColumns(c, columns)
}

type phaseCommand struct {
	analysisArguments
	Bins   int `default:"8" placeholder:"N" help:"Number of phases in a cycle."`
	Points int `default:"10000" placeholder:"N" help:"Approximate number of grid points."`
	Body   int `default:"1" placeholder:"N" help:"The body whose motion or lift gives the phase, counted from 1."`
}

func (cmd *phaseCommand) Run(ctx context.Context, c console) error {
	model, err := cmd.loadModel(c)
	if err != nil {
		return err
	}
	settings := postprocess.PhaseSettings{BinCount: cmd.Bins, PointCount: cmd.Points, Body: cmd.Body - 1}
	averages, err := postprocess.AveragePhases(ctx, model, settings)
	if err != nil {
		return err
	}
	c.notef("%s", averages)
	return cmd.printColumns(c, averages.FormatColumns())
}

type podCommand struct {
	analysisArguments
	Modes        int    `default:"6" placeholder:"N" help:"Number of modes."`
	Points       int    `default:"10000" placeholder:"N" help:"Approximate number of grid points."`
	Coefficients string `placeholder:"FILE" help:"Also write the modes' coefficients against time, to a new CSV file."`
}

func (cmd *podCommand) Run(ctx context.Context, c console) error {
	if _, err := os.Lstat(cmd.Coefficients); err == nil {
		return fmt.Errorf("%s exists: choose another name for --coefficients, or remove it", cmd.Coefficients)
	}
	model, err := cmd.loadModel(c)
	if err != nil {
		return err
	}
	pod, err := postprocess.ComputePOD(ctx, model, postprocess.PODSettings{ModeCount: cmd.Modes, PointCount: cmd.Points})
	if err != nil {
		return err
	}
	c.notef("%s", pod)
	err = cmd.printColumns(c, pod.FormatColumns())
	if err != nil || cmd.Coefficients == "" {
		return err
	}
	return runs.WriteFile(cmd.Coefficients, func(w io.Writer) error {
		return cmd.printColumns(console{out: w}, pod.FormatCoefficients())
	})
}
