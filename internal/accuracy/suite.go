// Package accuracy runs tables of cases against declared limits, and writes the result tables of the docs.
//
// Its subdirectories hold the cases of each solver. `go test` runs only those marked Short. `make accuracy` sets
// PINNLAB_ACCURACY=full, which runs them all and rewrites each one's row in the docs.
package accuracy

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Limit is the closed interval in which a metric must lie.
type Limit struct{ Min, Max float64 }

// AtMost returns the limit of an error.
func AtMost(upper float64) Limit { return Limit{math.Inf(-1), upper} }

// AtLeast returns a lower limit. AtLeast(1) requires a [Flag] to be true, and AtMost(0) requires it to be false.
func AtLeast(lower float64) Limit { return Limit{lower, math.Inf(1)} }

// Between returns the limit of a band's coverage.
func Between(lower, upper float64) Limit { return Limit{lower, upper} }

// Metrics are the measured values of a case, by name.
type Metrics map[string]float64

// Flag returns 1 for true and 0 for false.
func Flag(value bool) float64 {
	if value {
		return 1
	}
	return 0
}

// Case is one fit with a known answer.
type Case struct {
	// Name is the first cell of its row, and the name of its subtest.
	Name string
	// Short puts the case in every test run.
	Short bool
	// Limits must name at least one metric. Run must return each metric that it names.
	Limits map[string]Limit
	Run    func(t *testing.T) Metrics
}

// Column shows one metric in the docs.
type Column struct {
	Metric, Heading string
	Format          func(float64) string
}

// FormatPercent formats a fraction as a percentage.
func FormatPercent(v float64) string {
	if v >= 0.0995 {
		return fmt.Sprintf("%.0f%%", 100*v)
	}
	return fmt.Sprintf("%.2g%%", 100*v)
}

// FormatNumber formats a number with two significant digits.
func FormatNumber(v float64) string { return fmt.Sprintf("%.2g", v) }

// FormatFlag formats a [Flag].
func FormatFlag(v float64) string {
	if v == 1 {
		return "yes"
	}
	return "no"
}

// Table is a group of cases with the same columns.
type Table struct {
	// Page is a file in docs. The table stands in it between the lines <!-- accuracy: Name --> and <!-- end -->.
	// A table with no Page is only checked.
	Page, Name string
	Columns    []Column
	Cases      []Case
}

// IsFull reports whether the whole suite was requested.
func IsFull() bool { return os.Getenv("PINNLAB_ACCURACY") == "full" }

// Run runs the cases as subtests, and returns the metrics of those that ran, by name.
func (table Table) Run(t *testing.T) map[string]Metrics {
	page, err := filepath.Abs(filepath.Join("../../../docs", table.Page))
	if err != nil {
		t.Fatal(err)
	}
	results := map[string]Metrics{}
	for _, c := range table.Cases {
		if !c.Short && !IsFull() {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			metrics := c.Run(t)
			results[c.Name] = metrics
			t.Log(metrics)
			for _, violation := range findViolations(metrics, c.Limits) {
				t.Error(violation)
			}
			if !IsFull() || table.Page == "" {
				return
			}
			err := table.updatePage(page, c.Name, metrics)
			if err != nil {
				t.Error(err)
			}
		})
	}
	return results
}

// findViolations describes each metric that is NaN, missing or outside its limit.
func findViolations(metrics Metrics, limits map[string]Limit) (violations []string) {
	if len(limits) == 0 {
		violations = append(violations, "the case declares no limit")
	}
	for name, value := range metrics {
		if math.IsNaN(value) {
			violations = append(violations, name+" is NaN")
		}
	}
	for name, limit := range limits {
		value, measured := metrics[name]
		switch {
		case !measured:
			violations = append(violations, name+" was not measured")
		case value < limit.Min || value > limit.Max:
			violations = append(violations, fmt.Sprintf("%s is %.4g, outside [%g, %g]", name, value, limit.Min, limit.Max))
		}
	}
	slices.Sort(violations)
	return violations
}

// updatePage replaces the row of one case. The rows of other cases stay, in the order of table.Cases.
func (table Table) updatePage(path, caseName string, metrics Metrics) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	start, end := "<!-- accuracy: "+table.Name+" -->\n", "<!-- end -->"
	before, rest, hasStart := strings.Cut(string(text), start)
	oldRows, after, hasEnd := strings.Cut(rest, end)
	if !hasStart || !hasEnd {
		return fmt.Errorf("%s lacks the lines %q and %q", path, start, end)
	}
	header, cells := []string{"Case"}, []string{caseName}
	for _, column := range table.Columns {
		cell := ""
		if value, measured := metrics[column.Metric]; measured {
			cell = column.Format(value)
		}
		header, cells = append(header, column.Heading), append(cells, cell)
	}
	rows := formatRow(header) + formatRow(slices.Repeat([]string{"---"}, len(header)))
	candidates := slices.Collect(strings.Lines(formatRow(cells) + oldRows))
	for _, c := range table.Cases {
		i := slices.IndexFunc(candidates, func(row string) bool { return strings.HasPrefix(row, "| "+c.Name+" |") })
		if i >= 0 {
			rows += candidates[i]
		}
	}
	return os.WriteFile(path, []byte(before+start+rows+end+after), 0o644)
}

func formatRow(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
