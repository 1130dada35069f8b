package selection

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/tuning"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/uncertainty"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// describeSelection says why the model was selected, and what error to expect.
func (s *selector) describeSelection(r Result) string {
	best, why := r.Candidates[0], "was asked for"
	if s.settings.Kind == Best {
		why = fmt.Sprintf("was the best of %d models", len(r.Candidates))
	}
	text := fmt.Sprintf("%s %s. Its error on %s is %.3g%% of the output's standard deviation", best, why,
		r.ValidationSet, 100*best.Error)
	if best.Kind != Curve && s.getCurveError() > 0 {
		text += fmt.Sprintf(", and %.3g%% of the error of a single-valued curve", 100*best.Error/s.getCurveError())
	}
	text += "."
	if !s.split.Excitation.IsRich() && !r.Inertia {
		text += fmt.Sprintf(" Training has few reversals, so that says little of other histories: "+
			"on minor loops, expect about %.2g%%.", 100*r.ExpectedError)
	} else if r.ExpectedError > 1.5*best.Error {
		text += fmt.Sprintf(" On a history unlike that of training, expect about %.2g%%.", 100*r.ExpectedError)
	}
	if inputs := s.split.All.Inputs; len(inputs) > 1 {
		text += fmt.Sprintf(" The drive is %s.", inputs[r.Drive])
	}
	return text
}

// runChecks returns the checks on the model, followed by those on the data.
func (s *selector) runChecks(r Result) (report diagnostics.Report) {
	const minorLoopCheck = "expected error on minor loops"
	fits := report.AddCheck("validation error", r.Candidates[0].Error, tuning.PoorError, diagnostics.Warningf("poor-fit",
		"The validation error is large, so do not rely on this model. Check the columns, that separate runs are "+
			"separate records, and that data with inertia has its times or rate."))
	switch {
	case !fits:
		report.SkipOptionalCheck(minorLoopCheck, "the validation error is over its limit")
	case s.split.Excitation.IsRich():
		report.SkipOptionalCheck(minorLoopCheck, "the validation data has minor loops")
	default:
		report.AddCheck(minorLoopCheck, r.ExpectedError, tuning.PoorError/2, diagnostics.Warningf("few-reversals",
			"The data does not determine minor loops: add cycles of other amplitudes, and some off centre."))
	}
	if r.Parameters != nil {
		var names []string
		for _, p := range r.Parameters {
			if !p.Identifiable {
				names = append(names, p.Name)
			}
		}
		report.AddCheck("unidentifiable parameters", float64(len(names)), 0, diagnostics.Warningf("parameters",
			"The data does not determine %s: that takes larger or more varied loops.", strings.Join(names, ", ")))
	}
	if s.preisach.HasOpenTrend {
		const reason = "the cycles are too regular to tell ratcheting from sensor drift"
		report.SkipRequiredCheck("cause of the trend", reason, diagnostics.Warningf("trend", "The output has a steady "+
			"trend, and %s. The bands cover both. Set the trend to ratchet or drift, or add pauses and cycles of other "+
			"amplitudes.", reason))
	}
	report.Append(s.report)
	return report
}

// computeExpectedError returns the error that the bands predict for loops of many amplitudes and centres within the
// training range. It is at least the validation error.
func (s *selector) computeExpectedError(ctx context.Context, r Result) (float64, error) {
	validationError := r.Candidates[0].Error
	if r.Inertia {
		return validationError, nil
	}
	probe := s.buildProbe()
	responses, err := r.NewPredictor().Predict(ctx, []series.Record{probe}, "")
	if err != nil {
		return 0, err
	}
	tracker, err := r.NewTracker(ctx, probe, "")
	if err != nil {
		return 0, err
	}
	bands, expected := tracker.ComputeBands(ctx, probe, responses[0].Outputs), 0.0
	for o, band := range bands {
		expected += numeric.RMS(band) / uncertainty.Z90 / s.split.Scales[o].Unit / float64(len(bands))
	}
	if !numeric.IsFinite(expected) {
		expected = statespace.RunawayError
	}
	return numeric.Clamp(expected, validationError, statespace.RunawayError), ctx.Err()
}

// buildProbe returns minor loops over the drive's range, at the time scale of training, with each condition in the
// middle of its range.
func (s *selector) buildProbe() series.Record {
	const samplesPerBranch = 40
	turns := []float64{0, 1, -1, 0.7, -0.5, 0.3, -0.2, 0.9, 0.4, 0.8, -0.9, -0.3, -0.7, 0.5, 0}
	data, r := s.split.All, series.Record{}
	for input := range data.Inputs {
		scale, values := series.RangeScale(data.Range(input)), make([]float64, samplesPerBranch*(len(turns)-1))
		for i := range values {
			values[i] = scale.Centre
			if input == s.split.Drive {
				k, fraction := i/samplesPerBranch, (1-math.Cos(math.Pi*float64(i%samplesPerBranch)/samplesPerBranch))/2
				values[i] = scale.Undo(turns[k] + fraction*(turns[k+1]-turns[k]))
			}
		}
		r.Inputs = append(r.Inputs, values)
	}
	if data.Timed() {
		duration := float64(r.Len()-1) * math.Pi * data.TimeScale(s.split.Drive) / samplesPerBranch
		r.Time = numeric.Linspace(0, duration, r.Len())
	}
	return r
}
