package hysteresis

import (
	"context"
	"fmt"
	"maps"

	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/tuning"
)

// Test is measurements that a fit did not see, under the name of their file.
type Test struct {
	Name string
	Data Data
}

// TestScore is the score of one output of a test.
type TestScore struct {
	Name string `json:"file"`
	Score
}

// String gives the score as a sentence, after the test's name.
func (t TestScore) String() string { return fmt.Sprintf("%s: %s", t.Name, t.Score) }

// AddTests scores the model on each test, and keeps the scores in Tests. It adds a warning for one that goes badly.
// No prediction changes.
func (m *Model) AddTests(ctx context.Context, tests ...Test) error {
	for _, test := range tests {
		scores, err := m.Score(ctx, test.Data)
		if err != nil {
			return fmt.Errorf("scoring %s: %w", test.Name, err)
		}
		for _, score := range scores {
			if score.Samples == 0 {
				continue
			}
			m.Tests = append(m.Tests, TestScore{test.Name, score})
			m.checkTest(test.Name, score)
		}
	}
	m.Warnings = m.Report.Messages()
	return nil
}

// checkTest fails a test whose error is large, unless the bands predicted that.
func (m *Model) checkTest(name string, score Score) {
	const maxFractionOutside = 0.5
	warning := diagnostics.Warningf("test", "The error of %s in %s is larger than its bands predict: check that the "+
		"specimen and its set-up are the same, or fit on such a history too.", score.Output, name)
	subject := fmt.Sprintf("%s in %s", score.Output, name)
	if score.Relative <= tuning.PoorError {
		m.Report.AddCheck("error of "+subject, score.Relative, tuning.PoorError, warning)
	} else {
		m.Report.AddCheck("fraction outside the band of "+subject, 1-score.InBand, maxFractionOutside, warning)
	}
}

// Summary is the numbers of a report, as summary.json holds them. Errors are RMS errors over the output's standard
// deviation.
type Summary struct {
	Model   Kind     `json:"model"`
	Form    string   `json:"form"`
	Drive   string   `json:"drive"`
	Inputs  []string `json:"inputs"`
	Outputs []string `json:"outputs"`
	Verdict string   `json:"verdict"`

	HeldOut       string  `json:"held_out"`
	HeldOutError  float64 `json:"held_out_error"`
	ExpectedError float64 `json:"expected_error"`
	// Tried has the held-out error of each candidate.
	Tried map[string]float64 `json:"tried"`
	// NotTried has the reason for each candidate that was skipped.
	NotTried map[string]string `json:"not_tried"`
	Tests    []TestScore       `json:"tests"`

	diagnostics.Summary[diagnostics.Estimate]
}

// Summary returns the indices of the model's report. None of its lists is nil.
func (m *Model) Summary() Summary {
	s := Summary{Model: m.Kind, Drive: m.Inputs[m.Drive], Inputs: m.Inputs, Outputs: m.Outputs, Verdict: m.Reason}
	s.HeldOut, s.ExpectedError = m.HeldOut, m.Expected
	s.Tests = append([]TestScore{}, m.Tests...)
	s.Summary = diagnostics.NewSummary[diagnostics.Estimate](m.Report, nil, m.Source.Units)
	maps.DeleteFunc(s.Units, func(_, unit string) bool { return unit == "" })
	s.Tried, s.NotTried = map[string]float64{}, map[string]string{}
	for _, c := range m.Skipped {
		s.NotTried[c.Name] = c.Reason
	}
	for i, c := range m.Candidates {
		s.Tried[c.String()] = c.Error
		if i == 0 {
			s.Form, s.HeldOutError = c.Form, c.Error
		}
	}
	for _, e := range m.Estimates {
		s.Learned[e.Name] = diagnostics.Estimate{Value: e.Value, Error: e.Error}
	}
	return s
}

// Unit returns the unit that the data stated for a column, apart from its name or in it.
func (m *Model) Unit(column string) string { return m.Source.Units[column] }
