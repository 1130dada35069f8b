package hysteresis

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
	"github.com/pinnlab/pinnlab/pinnlib/fit"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/selection"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/spring"
)

// Model is a fitted model. It is safe for use by several goroutines.
type Model struct {
	Kind            Kind
	Inputs, Outputs []string
	// Rate is the typical number of samples in a unit of time in training, or zero if the data was quasi-static.
	Rate float64
	// Drive is the input that the loops are drawn against. Inertia is set if the outputs vibrate.
	Drive   int
	Inertia bool
	// Ranges are the minimum and maximum of each input in training.
	Ranges [][2]float64
	// Candidates are the models that were tried, the chosen one first. Reason says why it was chosen.
	Candidates []Candidate
	Reason     string
	// Skipped lists the models that were not tried.
	Skipped []SkippedCandidate
	// HeldOut names what the candidates' errors were measured on.
	HeldOut string
	// Expected is the error to expect on another history in the same range, in standard deviations of the output.
	Expected float64
	// Report holds the checks, warnings and notes. Warnings repeats the messages of its warnings.
	Report   diagnostics.Report
	Warnings []string
	// Estimates are the physical parameters of a named law.
	Estimates []Estimate
	// Tests are the scores that [Model.AddTests] found.
	Tests []TestScore
	// History is the course of training, for the LSTM kinds.
	History fit.History
	// Source says how the data was read, if it came from files.
	Source Source

	// Start, if set, overrules the model's own judgement of how a record begins.
	Start Start

	components selection.Components
}

// Estimate is a physical parameter, in the units of the data. docs/hysteresis-models.md has each law's equations.
//
//	Name         string
//	Value        float64
//	Error        float64 // one standard error; zero for a parameter that was held fixed
//	Identifiable bool    // false if the error is over a quarter of the parameter's size
type Estimate = spring.Parameter

// Unbounded is the error of a parameter that could have any value. JSON holds no infinity.
const Unbounded = spring.Unbounded

// Curve returns the single-valued curve of the training data: the best that a model without memory can do.
func (m *Model) Curve() *Model {
	candidates := slices.DeleteFunc(slices.Clone(m.Candidates), func(c Candidate) bool { return c.Kind != Curve })
	return &Model{Kind: Curve, Candidates: candidates, Inputs: m.Inputs, Outputs: m.Outputs, Rate: m.Rate, Drive: m.Drive,
		Ranges: m.Ranges,
		Source: m.Source, components: selection.Components{Curve: m.components.Curve}}
}

// Prediction is a model's response to a record.
type Prediction struct {
	// Outputs has a column for each output.
	Outputs [][]float64
	// Hidden has the hysteretic variable r of each output. Only that of a named law has a fixed meaning: the others
	// are determined up to their scale and to what the rest of the model absorbs. It is zero if the model has none.
	Hidden [][]float64
	// Start completes the sentence "the record starts ...".
	Start string
	// Outside counts the samples with an input well beyond its range in training.
	Outside int
	// Unseen lists the segments that go where training did not.
	Unseen []Interval
}

// Interval is the samples from one index up to another.
type Interval struct {
	From, To int
	// Why completes the sentence "these samples have ...".
	Why string
}

// Predict returns the response to a record's inputs. If the record has outputs from its first sample on, up to 500
// of them set the initial state; no others are read.
func (m *Model) Predict(ctx context.Context, r Record) (Prediction, error) {
	predictions, err := m.PredictAll(ctx, []Record{r})
	if err != nil {
		return Prediction{}, err
	}
	return predictions[0], nil
}

// PredictAll is [Model.Predict] for several records, which the LSTM kinds take side by side.
func (m *Model) PredictAll(ctx context.Context, records []Record) ([]Prediction, error) {
	err := m.check(records...)
	if err != nil {
		return nil, err
	}
	responses, err := m.components.NewPredictor().Predict(ctx, records, m.Start)
	if err != nil {
		return nil, err
	}
	predictions := make([]Prediction, len(records))
	for n, response := range responses {
		for _, column := range response.Outputs {
			i := series.FindNonFinite(column)
			if i >= 0 {
				return nil, fmt.Errorf("record %s: at sample %d %w", records[n].Name, i+1, errRunaway)
			}
		}
		predictions[n] = Prediction{response.Outputs, response.Hidden, response.Start, m.countOutside(records[n]),
			m.findUnseen(records[n], response.Outputs)}
	}
	return predictions, nil
}

var errRunaway = errors.New("the response runs away: check the inputs' units, or fit on data that reaches as far")

func (m *Model) check(records ...Record) error {
	if m.components.Curve == nil {
		return errors.New("the model is empty: get one from Fit or Load")
	}
	for _, r := range records {
		err := r.Check(len(m.Inputs), len(m.Outputs), m.Rate > 0)
		if err != nil {
			return fmt.Errorf("record %s: %w", r.Name, err)
		}
	}
	return nil
}

func (m *Model) countOutside(r Record) (count int) {
	for i := range r.Len() {
		for c, ends := range m.Ranges {
			v, margin := r.Inputs[c][i], (ends[1]-ends[0])/20
			if v < ends[0]-margin || v > ends[1]+margin {
				count++
				break
			}
		}
	}
	return count
}
