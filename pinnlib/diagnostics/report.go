// Package diagnostics holds the checks, warnings and estimates that every solver reports, and the keys that every
// summary.json shares.
package diagnostics

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// Status is the outcome of a check.
type Status string

// The outcomes of a check.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Check is a measured value with its upper limit.
type Check struct {
	Name   string  `json:"name"`
	Value  float64 `json:"value"`
	Limit  float64 `json:"limit"`
	Status Status  `json:"status"`
	// Reason says why the check has no Value: it was skipped, or the measurement is not finite.
	Reason string `json:"reason,omitempty"`
}

// Warning is a reason not to trust a result.
type Warning struct {
	// Cause is a keyword for programs, and Message gives the likeliest cause and its remedy.
	Cause   string `json:"cause"`
	Message string `json:"message"`
}

// Warningf returns a warning with a formatted message.
func Warningf(cause, format string, args ...any) Warning {
	return Warning{cause, fmt.Sprintf(format, args...)}
}

// Report holds the checks on a result. The zero value is an empty report.
type Report struct {
	Checks []Check `json:"checks"`
	// Warnings starts with the likeliest cause.
	Warnings []Warning `json:"warnings"`
	// Notes say what the solver assumed or changed. They do not affect [Report.Trusted].
	Notes []string `json:"notes"`
}

// AddCheck records whether value is at most limit, and adds the warning if not. A value or limit that is not finite
// fails.
func (r *Report) AddCheck(name string, value, limit float64, onFailure Warning) (passed bool) {
	check := Check{Name: name, Value: value, Limit: limit, Status: Failed}
	switch {
	case !numeric.AllFinite(value, limit):
		check = Check{Name: name, Status: Failed, Reason: fmt.Sprintf("the value is %g and the limit %g", value, limit)}
	case value <= limit:
		check.Status = Passed
	}
	r.Checks = append(r.Checks, check)
	if check.Status == Failed {
		r.AddWarning(onFailure)
	}
	return check.Status == Passed
}

// SkipRequiredCheck records a skipped check on which the result rests, so that the result is not trusted.
func (r *Report) SkipRequiredCheck(name, reason string, warning Warning) {
	r.SkipOptionalCheck(name, reason)
	r.AddWarning(warning)
}

// SkipOptionalCheck records a skipped check on which the result does not rest.
func (r *Report) SkipOptionalCheck(name, reason string) {
	r.Checks = append(r.Checks, Check{Name: name, Status: Skipped, Reason: reason})
}

// AddWarning adds a warning, unless the report has it already.
func (r *Report) AddWarning(warning Warning) {
	if !slices.Contains(r.Warnings, warning) {
		r.Warnings = append(r.Warnings, warning)
	}
}

// Warnf adds a warning with a formatted message.
func (r *Report) Warnf(cause, format string, args ...any) {
	r.AddWarning(Warningf(cause, format, args...))
}

// Notef adds a formatted note.
func (r *Report) Notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// Append adds the checks, warnings and notes of another report.
func (r *Report) Append(other Report) {
	r.Checks = append(r.Checks, other.Checks...)
	for _, warning := range other.Warnings {
		r.AddWarning(warning)
	}
	r.Notes = append(r.Notes, other.Notes...)
}

// Trusted reports whether there is no warning: no check failed, and none that the result rests on was skipped.
func (r Report) Trusted() bool { return len(r.Warnings) == 0 }

// Causes returns the distinct causes of the warnings, likeliest first. It is never nil.
func (r Report) Causes() []string {
	causes := []string{}
	for _, warning := range r.Warnings {
		if !slices.Contains(causes, warning.Cause) {
			causes = append(causes, warning.Cause)
		}
	}
	return causes
}

// Messages returns the messages of the warnings. It is never nil.
func (r Report) Messages() []string {
	messages := make([]string, len(r.Warnings))
	for i, warning := range r.Warnings {
		messages[i] = warning.Message
	}
	return messages
}

// FormatChecks returns a row of name, value, limit and status for each check. formatNumber formats a value or limit.
func (r Report) FormatChecks(formatNumber func(float64) string) (rows [][]string) {
	for _, check := range r.Checks {
		row := []string{check.Name, formatNumber(check.Value), formatNumber(check.Limit), string(check.Status)}
		if check.Reason != "" {
			row = []string{check.Name, "", "", string(check.Status) + ": " + check.Reason}
		}
		rows = append(rows, row)
	}
	return rows
}

// FormatDetails returns an indented line for each check, warning and note. Each line starts with a newline.
func (r Report) FormatDetails(formatNumber func(float64) string) string {
	var text strings.Builder
	rows, nameWidth := r.FormatChecks(formatNumber), 0
	for _, row := range rows {
		nameWidth = max(nameWidth, len([]rune(row[0])))
	}
	for _, row := range rows {
		fmt.Fprintf(&text, "\n  %-*s  ", nameWidth, row[0])
		if row[1] != "" {
			fmt.Fprintf(&text, "%8s  limit %-8s ", row[1], row[2])
		}
		text.WriteString(row[3])
	}
	for _, warning := range r.Warnings {
		text.WriteString("\n  ! " + warning.Message)
	}
	for _, note := range r.Notes {
		text.WriteString("\n  - " + note)
	}
	return text.String()
}
