package diagnostics

import (
	"fmt"
	"maps"
)

// Estimate is a value with its standard error.
type Estimate struct {
	Value float64 `json:"value"`
	Error float64 `json:"error"`
}

func (e Estimate) String() string { return fmt.Sprintf("%.6g ± %.2g", e.Value, e.Error) }

// Summary holds the keys that summary.json has for every kind of run. A solver embeds it beside its own keys.
// E is [Estimate], or a struct that embeds it. No list or map is nil.
type Summary[E any] struct {
	Trusted  bool         `json:"trusted"`
	Causes   []string     `json:"causes"`
	Warnings []string     `json:"warnings"`
	Notes    []string     `json:"notes"`
	Checks   []Check      `json:"checks"`
	Learned  map[string]E `json:"learned"`
	// Units has the unit of each quantity for which the inputs state one.
	Units map[string]string `json:"units"`
}

// NewSummary returns the common keys of summary.json.
func NewSummary[E any](report Report, learned map[string]E, units map[string]string) Summary[E] {
	summary := Summary[E]{
		Trusted: report.Trusted(), Causes: report.Causes(), Warnings: report.Messages(),
		Notes: append([]string{}, report.Notes...), Checks: append([]Check{}, report.Checks...),
		Learned: map[string]E{}, Units: map[string]string{},
	}
	maps.Copy(summary.Learned, learned)
	maps.Copy(summary.Units, units)
	return summary
}
