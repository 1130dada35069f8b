package hysteresis

import (
	"context"
	"errors"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/uncertainty"
)

// ErrNoBands is for a model that was saved without what its bands need.
var ErrNoBands = errors.New("this model was fitted by a release that had no bands: fit it again")

// newNoveltyDetector returns a detector for one record. A model of format 1 has its input ranges only.
func (m *Model) newNoveltyDetector() *uncertainty.NoveltyDetector {
	if m.components.Uncertainty != nil {
		return &uncertainty.NoveltyDetector{Domain: &m.components.Uncertainty.Domain}
	}
	domain := &uncertainty.Domain{Drive: m.Drive}
	for _, ends := range m.Ranges {
		domain.AddRange(ends[0], ends[1])
	}
	return &uncertainty.NoveltyDetector{Domain: domain}
}

// findUnseen returns the intervals of r that lie outside the training domain.
func (m *Model) findUnseen(r Record, predicted [][]float64) (all []Interval) {
	detector, response := m.newNoveltyDetector(), Record{Inputs: predicted}
	inputs, outputs := make([]float64, len(m.Inputs)), make([]float64, len(m.Outputs))
	for i := range r.Len() {
		novelty := detector.Step(r.Step(i), r.Sample(i, inputs), response.Sample(i, outputs))
		if novelty == 0 {
			continue
		}
		last := len(all) - 1
		if last >= 0 && all[last].To == i && all[last].Why == novelty.String() {
			all[last].To++
		} else {
			all = append(all, Interval{i, i + 1, novelty.String()})
		}
	}
	return all
}

// Bands returns, for each output, the half-width of the band round a record's prediction that should hold 90% of
// measurements. It widens outside the training domain.
func (m *Model) Bands(ctx context.Context, r Record, p Prediction) ([][]float64, error) {
	err := m.check(r)
	switch {
	case err != nil:
		return nil, err
	case len(p.Outputs) != len(m.Outputs) || len(p.Outputs[0]) != r.Len():
		return nil, errors.New("the prediction is not that of this record")
	case m.components.Uncertainty == nil:
		return nil, ErrNoBands
	}
	tracker, err := m.components.NewTracker(ctx, r, m.Start)
	if err != nil {
		return nil, err
	}
	return tracker.ComputeBands(ctx, r, p.Outputs), ctx.Err()
}
