package study

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/fit"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/internal/batch"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/runs"
)

// Study is a plan with its cases loaded, and an output directory for its runs and summary.
type Study struct {
	Plan
	file   string
	output batch.Directory
	cases  map[string]loadedCase
}

// Open reads a study file and its cases, and checks what it can before any fit. It writes nothing.
func Open(file, dir string) (*Study, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	s := &Study{file: file, output: batch.Directory{Path: dir, Kind: "study"}, cases: map[string]loadedCase{}}
	s.Plan, err = Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	checked := map[[2]any]bool{}
	for _, t := range s.Trials {
		c, err := s.load(t.Case)
		if err == nil && c.Observations.Re == 0 && t.Re == 0 && !t.LearnRe {
			err = errors.New("it has no case.json to give the Reynolds number: set re in the study")
		}
		data := [2]any{t.Case, t.Flaws}
		if err == nil && !checked[data] {
			checked[data] = true
			_, err = t.findRowsOutsideGap(c.Observations)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: case %q: %w", file, t.Case, err)
		}
	}
	return s, nil
}

func (s *Study) job(t Trial) runs.Job {
	return runs.Job{Kind: flow.Kind, Settings: t, Data: s.cases[t.Case].hash}
}

// Name is that of a trial's run directory. It depends on the trial's settings and data alone, so a grid may grow and
// keep its runs, and holds only letters, digits and hyphens.
func (s *Study) Name(t Trial) string {
	text, _ := json.Marshal(s.job(t)) // the trial came from JSON
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%s-%s-seed%d-%x", t.Preset, t.Weighting, t.Seed, sum[:6])
}

func (s *Study) runDir(t Trial) string { return s.output.JoinRunPath(s.Name(t)) }

// Pending returns the trials that have not finished.
func (s *Study) Pending() []Trial {
	return slices.DeleteFunc(slices.Clone(s.Trials), func(t Trial) bool {
		_, err := runs.Open(s.runDir(t))
		return err == nil
	})
}

// Slurm returns a script for sbatch with an array task for each pending trial. program is the pinnlab executable.
// The nodes must see it, the study file, its cases and the output directory under the same paths.
func (s *Study) Slurm(ctx context.Context, program string) (string, error) {
	return s.output.FormatSlurmScript(ctx, batch.JobArray{
		Program: program, Subcommand: "study", File: s.file, TaskNames: numeric.Map(s.Pending(), s.Name), MemoryGiB: 2,
	})
}

// ErrTaken tells a [Watcher] that a trial was skipped. It is no failure.
var ErrTaken = errors.New("another process has taken it")

// Watcher receives a study's progress. Any of its functions may be nil.
type Watcher struct {
	// Started gets each trial's number among the trialCount to be run, from 1.
	Started  func(t Trial, number, trialCount int)
	Progress func(fit.Status)
	Ended    func(Result, error)
}

// Run fits the pending trials one after another, or those of them that have the given names. It resumes one that was
// stopped, and skips one that another process is fitting. A failed fit does not stop the rest.
func (s *Study) Run(ctx context.Context, w Watcher, names ...string) error {
	for _, name := range names {
		if !slices.ContainsFunc(s.Trials, func(t Trial) bool { return s.Name(t) == name }) {
			return fmt.Errorf("the study has no run %q: "+
				"if its file or data has changed, list the runs or make the Slurm script again", name)
		}
	}
	err := s.output.Claim(ctx)
	if err != nil {
		return err
	}
	isExcluded := func(t Trial) bool { return names != nil && !slices.Contains(names, s.Name(t)) }
	trials := slices.DeleteFunc(s.Pending(), isExcluded)
	// One worker, since a study compares the fits' wall times.
	return batch.RunTasks(ctx, len(trials), 1, func(index int) error {
		t := trials[index]
		if w.Started != nil {
			w.Started(t, index+1, len(trials))
		}
		result, err := s.fit(ctx, t, w.Progress)
		if batch.IsTaken(err) {
			err = ErrTaken
		}
		if w.Ended != nil && (err == nil || ctx.Err() == nil) {
			w.Ended(result, err)
		}
		if err == nil || errors.Is(err, ErrTaken) {
			return nil
		}
		return fmt.Errorf("%s: %w", s.Describe(t), err)
	})
}
