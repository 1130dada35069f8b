package pde

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/pde/internal/system"
	"github.com/pinnlab/pinnlab/pinnlib/pde/internal/tuning"
)

// Status says why a solve stopped. It is empty for a run of format 2.
type Status = system.Status

// The statuses.
const (
	// Running is that of a preview.
	Running = system.Running
	// Converged means that the estimated error met the tolerance.
	Converged = system.Converged
	// NoiseLimit means that the solver's error is far below the noise in the data.
	NoiseLimit = system.NoiseLimit
	// WorkLimit means that the work which Settings.Effort allows was spent.
	WorkLimit = system.WorkLimit
	// Stalled means that more work did not lower the error.
	Stalled = system.Stalled
	// Singularity means that the solution could not be continued to the end of the first axis.
	Singularity = system.Singularity
)

// Verdict says how far to trust a solution. docs/equations.md lists the causes of its warnings.
type Verdict struct {
	diagnostics.Report
	Status Status
	// Errors has one for each unknown, and Residuals one for each equation, condition and column of data.
	Errors    []Accuracy
	Residuals []Residual
}

// Accuracy is the estimated error of an unknown.
type Accuracy struct {
	Unknown string `json:"unknown"`
	// RMS is in the unknown's units, and Relative is that over the unknown's own RMS.
	RMS      float64 `json:"rms"`
	Relative float64 `json:"relative"`
}

// Residual is the residual of an equation, a condition or a column of data, as a fraction of its terms.
type Residual struct {
	Name     string  `json:"relation"`
	Relative float64 `json:"share"`
}

// Estimate is a learned constant. Its Error is the standard error from the data's noise and from the solver.
type Estimate struct {
	diagnostics.Estimate
	// Determined is false if the data would fit other values as well. Error then means nothing.
	Determined bool `json:"determined"`
}

func (e Estimate) String() string {
	if !e.Determined {
		return fmt.Sprintf("%.6g, which the data does not determine", e.Value)
	}
	return fmt.Sprintf("%.8g ± %.2g", e.Value, e.Error)
}

// WorstError returns the largest of the unknowns' estimated relative errors.
func (v Verdict) WorstError() (worst float64) {
	for _, e := range v.Errors {
		worst = max(worst, e.Relative)
	}
	return worst
}

// Summary is the verdict in a sentence.
func (v Verdict) Summary() string {
	if !v.Trusted() {
		return "This solution is in doubt."
	}
	errors := numeric.Map(v.Errors, func(e Accuracy) string { return fmt.Sprintf("%.0e in %s", e.Relative, e.Unknown) })
	return fmt.Sprintf("This solution can be trusted, to a relative error of about %s.", join(errors))
}

func (v Verdict) String() string {
	var text strings.Builder
	text.WriteString("Verdict: " + v.Summary())
	for _, e := range v.Errors {
		fmt.Fprintf(&text, "\n  %.1e  estimated relative error of %s (RMS %.1e)", e.Relative, e.Unknown, e.RMS)
	}
	for _, r := range v.Residuals {
		fmt.Fprintf(&text, "\n  %.1e  residual of %s", r.Relative, r.Name)
	}
	return text.String() + diagnostics.Report{Warnings: v.Warnings, Notes: v.Notes}.FormatDetails(nil)
}

// clampToFinite replaces NaN and infinity, which JSON cannot hold, by a value that fails every check.
func clampToFinite(value float64) float64 {
	if !numeric.IsFinite(value) {
		return 1e300
	}
	return value
}

// runChecks puts the likeliest cause first.
func (c *compiled) runChecks(result system.Result) Verdict {
	v := Verdict{Status: result.Status, Report: diagnostics.Report{Notes: slices.Clone(c.Notes)}}
	if !c.Has(system.Measurement) {
		for _, message := range c.FindMissingConditions() {
			v.Warnf("conditions", "%s", message)
		}
	}
	if from, to := result.Field.Extent(); result.Status == Singularity {
		if from > c.Domain.Low[0] {
			to = from
		}
		v.Warnf("singular", "The solution could not be continued past %s = %.5g, where it seems to become infinite or "+
			"to change abruptly. It has no values beyond.", c.Domain.Axes[0], to)
	}
	functions := result.Moments[:c.Count(system.Function)]
	if !slices.ContainsFunc(functions, func(m system.Moments) bool { return !m.IsZero() }) &&
		slices.Max(result.Residuals) <= tuning.Verdict.MaxResidual {
		v.Warnf("trivial", "The solution is zero everywhere, which is the trivial one. If another is meant, as in an "+
			"eigenvalue problem, add a condition that zero does not meet.")
	}
	for u, m := range result.Moments {
		if m.IsUndetermined {
			v.Warnf("undetermined", "The data does not determine %s: other values would fit as well, with or without a "+
				"change in another constant.", c.Unknowns[u].Name)
		}
	}
	v.Append(result.Report)
	c.checkResiduals(&v, result.Residuals)
	c.checkErrors(&v, functions)
	if c.HasUnsearchedFeatures {
		v.SkipRequiredCheck("narrow features", "the search reached its limit of work", diagnostics.Warningf("features",
			"An expression has too many narrow features to find them all, so one may have been missed."))
	}
	if result.Status == WorkLimit {
		v.Notef("The solve stopped at its limit of work. More effort would lower the error.")
	}
	return v
}

func (c *compiled) checkResiduals(v *Verdict, residuals []float64) {
	var worst Residual
	for i, name := range c.ListNames() {
		r := Residual{name, clampToFinite(residuals[i])}
		v.Residuals = append(v.Residuals, r)
		if i < len(residuals)-len(c.Select(system.Measurement)) && r.Relative >= worst.Relative {
			worst = r
		}
	}
	v.AddCheck("largest residual", worst.Relative, tuning.Verdict.MaxResidual, diagnostics.Warningf("residual",
		"%q is off by %.3g%% of its terms. The conditions may contradict each other, or the solution may have a jump or "+
			"finer detail than this effort resolves.", worst.Name, 100*worst.Relative))
}

func (c *compiled) checkErrors(v *Verdict, functions []system.Moments) {
	limit := tuning.Verdict.MaxError
	if c.Has(system.Measurement) {
		limit = tuning.Verdict.MaxErrorWithData
	}
	for u, m := range functions {
		name, size := c.Unknowns[u].Name, m.RMS()
		if c.HasFreeConstant(u) && len(functions) > 1 {
			size = m.Amplitude()
			v.Notef("Only derivatives of %s are given, so its level is free.", name)
		}
		if m.IsZero() {
			size = m.Scale
			v.Notef("%s is zero, to within its error.", name)
		}
		v.Errors = append(v.Errors, Accuracy{name, clampToFinite(m.Error), clampToFinite(m.Error / size)})
		fraction := m.Error / m.Amplitude()
		v.AddCheck("estimated error of "+name, fraction, limit, diagnostics.Warningf("error", "The error of %s is about "+
			"%.3g%% of how much it varies. More effort may help, unless the problem magnifies small errors, as a chaotic "+
			"one does.", name, 100*fraction))
	}
}
