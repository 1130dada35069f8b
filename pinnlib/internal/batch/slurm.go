package batch

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// sbatch does not parse its directives as a shell would, so none of them holds a user's text.
const slurmScript = `#!/bin/bash
#SBATCH --job-name=pinnlab-%s
#SBATCH --array=0-%d
#SBATCH --cpus-per-task=2
#SBATCH --mem=%dG
#SBATCH --signal=B:TERM@30
set -eu
runs=(
  %s
)
export GOMAXPROCS="${SLURM_CPUS_PER_TASK:-1}"
exec %s %s %s --out %s --only "${runs[$SLURM_ARRAY_TASK_ID]}"
`

// JobArray is a Slurm job array. Each task runs: Program Subcommand File --out DIRECTORY --only NAME.
type JobArray struct {
	Program, Subcommand, File string
	TaskNames                 []string
	MemoryGiB                 int
}

// FormatSlurmScript returns a script for sbatch. It claims the directory, so that the tasks do not race for it.
func (d Directory) FormatSlurmScript(ctx context.Context, array JobArray) (string, error) {
	if len(array.TaskNames) == 0 {
		return "", errors.New("every fit has finished, so there is nothing to submit")
	}
	paths := []string{array.Program, array.File, d.Path}
	for i, path := range paths {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return "", err
		}
		paths[i] = quoteForShell(absolute)
	}
	names := strings.Join(numeric.Map(array.TaskNames, quoteForShell), "\n  ")
	script := fmt.Sprintf(slurmScript, d.Kind, len(array.TaskNames)-1, array.MemoryGiB, names,
		paths[0], array.Subcommand, paths[1], paths[2])
	return script, d.Claim(ctx)
}

func quoteForShell(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
