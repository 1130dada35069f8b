package hysteresis

import (
	"encoding/json"
	"strings"

	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
	"github.com/pinnlab/pinnlab/pinnlib/fit"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/selection"
	"github.com/pinnlab/pinnlab/pinnlib/runs"
)

// RunKind marks the run directories of this package.
const RunKind = "hyst"

// storedModel is the content of model.json. A key that a release has written never changes.
type storedModel struct {
	Kind          Kind                 `json:"Kind"`
	Inputs        []string             `json:"Inputs"`
	Outputs       []string             `json:"Outputs"`
	Rate          float64              `json:"Rate"`
	Drive         int                  `json:"Drive"`
	Inertia       bool                 `json:"Inertia"`
	Ranges        [][2]float64         `json:"Ranges"`
	Candidates    []Candidate          `json:"Candidates"`
	Skipped       []SkippedCandidate   `json:"Skipped,omitempty"`
	Reason        string               `json:"Reason"`
	ValidationSet string               `json:"HeldOut,omitempty"`
	ExpectedError float64              `json:"Expected,omitempty"`
	Report        diagnostics.Report   `json:"Report"`
	Estimates     []Estimate           `json:"Estimates,omitempty"`
	Tests         []TestScore          `json:"Tests,omitempty"`
	History       fit.History          `json:"History,omitzero"`
	Source        storedSource         `json:"Source,omitzero"`
	Components    selection.Components `json:"Parts"`
}

// storedSource has the fields of [Source].
type storedSource struct {
	Inputs  []string          `json:"Inputs"`
	Outputs []string          `json:"Outputs"`
	Time    string            `json:"Time,omitempty"`
	Rate    float64           `json:"Rate,omitempty"`
	Record  string            `json:"Record,omitempty"`
	Drive   string            `json:"Drive,omitempty"`
	Units   map[string]string `json:"Units,omitempty"`
}

// causesByPhrase identifies a warning of formats 1 and 2, which stored messages apart from their causes.
var causesByPhrase = map[string]string{
	"Spikes were left out": "spikes", "drifts steadily": "drift", "leaves minor loops open": "few-reversals",
	"data does not determine": "parameters", "its bands foresee": "test",
}

// Migrate reads formats 1 and 2.
func (s *storedModel) Migrate(format int, stored []byte) error {
	legacy := struct {
		*storedModel
		Warnings []string `json:"Warnings"`
	}{storedModel: s}
	err := json.Unmarshal(stored, &legacy)
	for _, message := range legacy.Warnings {
		warning := diagnostics.Warning{Cause: "poor-fit", Message: message}
		for phrase, cause := range causesByPhrase {
			if strings.Contains(message, phrase) {
				warning.Cause = cause
			}
		}
		s.Report.AddWarning(warning)
	}
	if err == nil && format == 1 {
		s.Components.MigrateFormat1()
	}
	return err
}

func (m *Model) toStored() storedModel {
	return storedModel{
		Kind: m.Kind, Inputs: m.Inputs, Outputs: m.Outputs, Rate: m.Rate, Drive: m.Drive, Inertia: m.Inertia,
		Ranges: m.Ranges, Candidates: m.Candidates, Skipped: m.Skipped, Reason: m.Reason, ValidationSet: m.HeldOut,
		ExpectedError: m.Expected, Report: m.Report, Estimates: m.Estimates, Tests: m.Tests, History: m.History,
		Source: storedSource(m.Source), Components: m.components,
	}
}

// Save writes the model to a directory. It refuses to replace another model.
func (m *Model) Save(dir string) error { return runs.SaveModel(dir, RunKind, m.toStored()) }

// File is what Save writes, for a run directory that holds more.
func (m *Model) File() runs.File { return runs.ModelFile(RunKind, m.toStored()) }

// Load reads a model that Save or `pinnlab hyst fit` wrote.
func Load(dir string) (*Model, error) {
	var s storedModel
	err := runs.LoadModel(dir, RunKind, &s)
	if err != nil {
		return nil, err
	}
	return &Model{
		Kind: s.Kind, Inputs: s.Inputs, Outputs: s.Outputs, Rate: s.Rate, Drive: s.Drive, Inertia: s.Inertia,
		Ranges: s.Ranges, Candidates: s.Candidates, Skipped: s.Skipped, Reason: s.Reason, HeldOut: s.ValidationSet,
		Expected: s.ExpectedError, Report: s.Report, Warnings: s.Report.Messages(), Estimates: s.Estimates,
		Tests: s.Tests, History: s.History, Source: Source(s.Source), components: s.Components,
	}, nil
}
