package results

import (
	"context"
	"io"

	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
	"github.com/pinnlab/pinnlab/pinnlib/pde"
	"github.com/pinnlab/pinnlab/pinnlib/report"
	"github.com/pinnlab/pinnlab/pinnlib/runs"
)

// Solve is pde.Solve into a run directory. A problem or settings that are rejected leave no directory behind.
func Solve(ctx context.Context, to Folder, p pde.Problem, s pde.Settings) (solution *pde.Solution, err error) {
	err = s.Check()
	if err != nil {
		return nil, err
	}
	err = p.Check(ctx)
	if err != nil {
		return nil, err
	}
	identity, err := p.Hash()
	if err != nil {
		return nil, err
	}
	err = to.Write(pde.Kind, identity, func(checkpoints string) ([]runs.File, error) {
		s.Checkpoints = checkpoints
		solution, err = pde.Solve(ctx, p, s)
		if err != nil {
			return nil, err
		}
		return SolutionFiles(ctx, solution), nil
	})
	if err != nil {
		return nil, err
	}
	return solution, nil
}

// solutionSummary is the content of summary.json.
type solutionSummary struct {
	diagnostics.Summary[pde.Estimate]
	Status pde.Status `json:"status"`
	// Error is the largest of the unknowns' estimated relative errors.
	Error     float64        `json:"error"`
	Errors    []pde.Accuracy `json:"errors"`
	Residuals []pde.Residual `json:"residuals"`
}

// SolutionFiles are the files of an equation's run.
func SolutionFiles(ctx context.Context, solution *pde.Solution) []runs.File {
	v := solution.Verdict
	summary := solutionSummary{diagnostics.NewSummary(v.Report, solution.Learned, solution.Problem.Units),
		v.Status, v.WorstError(), v.Errors, v.Residuals}
	return []runs.File{
		runs.ModelFile(pde.Kind, solution),
		runs.JSONFile("summary.json", summary),
		{Name: "history.csv", Write: solution.History.WriteCSV},
		{Name: ReportName, Write: func(w io.Writer) error { return report.Solution(ctx, w, solution) }},
	}
}
