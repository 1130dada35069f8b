package notebook

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/figure"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
	"github.com/pinnlab/pinnlab/pinnlib/table"
)

// FitHysteresis is hysteresis.Fit, shown [Live] and kept in the [Cache].
func FitHysteresis(data hysteresis.Data, s hysteresis.Settings) *hysteresis.Model {
	s.Steps = steps(s.Steps)
	if Quick() {
		data = excerpt(data)
	}
	s.Progress, s.Tried, s.Checkpoints = nil, nil, ""
	dir := cachePath(".", s, data.Inputs, data.Outputs, data.Drive, data.Source, data.Hash())
	s.Progress = Live()
	if s.Model.IsNetwork() {
		s.Checkpoints = Cache()
	}
	s.Tried = func(c hysteresis.Candidate) {
		trainingView.update("Tried "+c.String(), func() []figure.Figure { return nil })
	}
	model := rememberModel(dir, hysteresis.Load, func() (*hysteresis.Model, error) {
		defer trainingView.clear()
		return hysteresis.Fit(Context(), data, s)
	})
	cellMessages.addReport(dir, model.Report)
	return model
}

// ReadHysteresis is hysteresis.Read, with its notes displayed.
func ReadHysteresis(paths []string, source hysteresis.Source, options table.Options) hysteresis.Data {
	data, _, notes, err := hysteresis.Read(paths, source, options)
	showNotes(notes)
	return Must(data, err)
}

// PredictHysteresis returns a model's prediction for a file, with its bands. It displays the notes, and draws each
// output of the first record, beside its error if the file has measurements of it. rate is as for model.Read.
func PredictHysteresis(model *hysteresis.Model, path string, rate float64, options table.Options) field.Columns {
	cellMessages.addReport("", model.Report)
	file, err := model.Read(path, rate, options)
	showNotes(file.Notes)
	Check(err)
	prediction, notes, err := model.PredictFile(Context(), file, hysteresis.Extras{Bands: true})
	showNotes(notes)
	Check(err)
	for output := range model.Outputs {
		Show(drawPrediction(model, file.Records[0], output))
	}
	return prediction
}

// Invert is model.InvertWith. It displays a note if the drive leaves the training domain or reaches its rate limit.
func Invert(model *hysteresis.Model, target hysteresis.Record, options hysteresis.InverseOptions) hysteresis.Inverse {
	cellMessages.addReport("", model.Report)
	inverse := Must(model.InvertWith(Context(), target, options))
	sampleCounts := map[string]int{}
	for _, interval := range inverse.Unseen {
		sampleCounts[interval.Why] += interval.To - interval.From
	}
	for _, reason := range slices.Sorted(maps.Keys(sampleCounts)) {
		showNotes([]string{fmt.Sprintf("%d samples have %s, so they are extrapolated.", sampleCounts[reason], reason)})
	}
	if inverse.RateLimitedCount > 0 {
		const note = "The drive is at MaxRate in %d samples, where the output lags the target."
		showNotes([]string{fmt.Sprintf(note, inverse.RateLimitedCount)})
	}
	return inverse
}

func drawPrediction(model *hysteresis.Model, r hysteresis.Record, output int) figure.Panels {
	plots := Must(figure.NewHysteresis(Context(), model, r, output))
	if r.Outputs != nil && slices.ContainsFunc(r.Outputs[output], func(value float64) bool { return !math.IsNaN(value) }) {
		return figure.Row(plots.Response(), plots.Misfit())
	}
	return figure.Row(plots.Response(), plots.Loops())
}

// excerpt keeps the start of the first few records, for the models whose work is not counted in steps.
func excerpt(data hysteresis.Data) hysteresis.Data {
	data.Records = slices.Clone(data.Records[:min(3, len(data.Records))])
	for i, r := range data.Records {
		data.Records[i] = r.Slice(0, min(r.Len(), max(300, r.Len()/20)))
	}
	return data
}
