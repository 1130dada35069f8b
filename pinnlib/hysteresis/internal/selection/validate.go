package selection

import (
	"context"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/tuning"
)

// refitter is a model that was fitted to the training measurements.
type refitter interface {
	statespace.Predictor
	// Refit includes the validation measurements, where the family can.
	Refit(context.Context) error
}

type fittedCandidate struct {
	Candidate
	form Form
	fit  refitter
	// penalty multiplies the error in the ranking.
	penalty float64
	// firstCycleError is zero unless the drive only repeats its first cycle.
	firstCycleError float64
	// residuals are those on the validation measurements, by output and record.
	residuals [][][]float64
}

func newFittedCandidate(kind Kind, form Form, fit refitter, penalty float64) fittedCandidate {
	return fittedCandidate{Candidate: newCandidate(kind, form), form: form, fit: fit, penalty: penalty}
}

// validate measures the errors of c, and adds it to the candidates.
func (s *selector) validate(ctx context.Context, c fittedCandidate) (err error) {
	c.residuals, err = statespace.ComputeValidationResiduals(ctx, c.fit, s.split)
	if err != nil {
		return err
	}
	c.Error = statespace.MeanError(c.residuals, s.split.Scales)
	if newComponent(c.fit).hasInertia() {
		c.Error = max(c.Error, s.computeFreeRunError(ctx, c.fit)/2)
	}
	if !s.split.Excitation.IsRich() {
		c.firstCycleError = s.computeFirstCycleError(ctx, c.fit)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	s.candidates = append(s.candidates, c)
	if s.settings.Tried != nil {
		s.settings.Tried(c.Candidate)
	}
	return nil
}

// computeFreeRunError returns the error on the last quarter of each record, from the inputs alone. It is large for a
// model that only vibrates freely from an initial state that the outputs gave it.
func (s *selector) computeFreeRunError(ctx context.Context, p statespace.Predictor) float64 {
	records := s.split.All.Excerpt(tuning.ExcerptSamples).Records
	residuals, _ := statespace.ComputeResiduals(ctx, p, series.InputsOnly(records), records) // validate checks ctx
	for _, output := range residuals {
		for n, residual := range output {
			output[n] = residual[len(residual)*3/4:]
		}
	}
	return statespace.MeanError(residuals, s.split.Scales)
}

// computeFirstCycleError returns the error on the first cycle of each record. That cycle shows the virgin specimen
// and any hardening, which held-out repeats do not.
func (s *selector) computeFirstCycleError(ctx context.Context, p statespace.Predictor) float64 {
	const branchCount = 3
	excerpt := s.split.All.Excerpt(tuning.ExcerptSamples)
	residuals, _ := statespace.ComputeResiduals(ctx, p, excerpt.Records, excerpt.Records) // validate checks ctx
	for n, branches := range excerpt.FindBranches(s.split.Drive) {
		first := s.preisach.Model.RateFilter.FindSettledIndex(excerpt.Records[n])
		for _, output := range residuals {
			end := branches[min(branchCount, len(branches))-1].To + 1
			output[n] = output[n][min(first, end):end]
		}
	}
	return statespace.MeanError(residuals, s.split.Scales)
}
