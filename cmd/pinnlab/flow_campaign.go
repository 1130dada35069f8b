package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/pinnlab/pinnlab/pinnlib/campaign"
	"github.com/pinnlab/pinnlab/pinnlib/results"
)

type campaignCommand struct {
	File      string   `arg:"" help:"A TOML file with a [[run]] table for each reduced velocity. Its keys are the flags of flow fit."`
	Out       string   `required:"" placeholder:"DIR" help:"Directory for the runs, response.csv and report.html. Finished runs in it are skipped, and interrupted ones resumed."`
	Jobs      int      `placeholder:"N" help:"Number of concurrent fits. The default is one for every two cores, up to four."`
	List      bool     `xor:"action" help:"Print the names of the runs that are still to fit."`
	Only      []string `xor:"action" placeholder:"NAME" help:"Fit just these runs, and write no summary."`
	Summarise bool     `xor:"action" aliases:"summarize" help:"Fit nothing, and summarise the runs that have finished."`
	Slurm     bool     `xor:"action" help:"Print a Slurm job array script for the runs that are still to fit."`
	csvFlags
	strictFlag
}

func (cmd campaignCommand) Run(ctx context.Context, c console) error {
	plan, err := campaign.Open(cmd.File, cmd.Out)
	if err != nil {
		return err
	}
	switch {
	case cmd.List:
		names, err := plan.ListPending(ctx)
		for i := 0; i < len(names) && err == nil; i++ {
			_, err = fmt.Fprintln(c.out, names[i])
		}
		return err
	case cmd.Slurm:
		return printSlurmScript(ctx, c, plan.Slurm)
	}
	options := campaign.Options{JobCount: cmd.Jobs, Only: cmd.Only, Log: func(line string) { c.notef("%s", line) }}
	if cmd.Only != nil {
		return plan.Run(ctx, options)
	}
	var summary campaign.Summary
	if cmd.Summarise {
		summary, err = plan.Summarise(ctx)
	} else {
		summary, err = plan.RunAndSummarise(ctx, options)
	}
	if err != nil {
		return err
	}
	warnings := summary.CollectWarnings()
	c.printWarnings(warnings)
	c.notef("See %s", filepath.Join(cmd.Out, results.ReportName))
	err = errors.Join(summary.WriteCSV(c.out, cmd.Units), summary.CheckComplete())
	if err != nil {
		return err
	}
	return cmd.checkTrusted(warnings)
}
