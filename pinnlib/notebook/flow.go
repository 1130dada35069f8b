package notebook

import (
	"cmp"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/figure"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/report"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
)

// fittedTo keeps what each of this cell's models was fitted to, for its report.
var fittedTo = map[*flow.Model]flow.Observations{}

// fileSettings maps a field of flow.Observations to the field of flow.Files that a notebook sets it with.
var fileSettings = map[setting.Name]setting.Name{"Motion": "Motions", "Centre": "Centres"}

// nameFileSettings returns an error that names the fields of flow.Files.
func nameFileSettings(err error) error {
	return setting.Respell(err, func(name setting.Name) string { return string(cmp.Or(fileSettings[name], name)) })
}

// ReadFlow is files.Read, with its notes displayed. If the observations fail their validation, it draws the first
// samples before it ends the cell.
func ReadFlow(files flow.Files, nominal flow.Observations) flow.Observations {
	o, notes, err := files.Read(nominal)
	showNotes(notes)
	Check(nameFileSettings(err))
	err = o.Check()
	if err != nil && o.Samples.Len() > 0 {
		ShowSamples(o, slices.Min(o.Samples.T))
	}
	return Must(o, nameFileSettings(err))
}

// ShowSamples draws the measured velocity, or else the dye, of the snapshot nearest to a time. Of samples that are
// scattered in time it draws the nearest hundredth of the record.
func ShowSamples(o flow.Observations, t float64) {
	samples := o.Samples
	if samples.Len() == 0 {
		samples = o.Dye
	}
	if len(samples.T) == 0 {
		Check(errors.New("the observations have no samples of velocity or dye"))
	}
	distance := func(a, b float64) int { return cmp.Compare(math.Abs(a-t), math.Abs(b-t)) }
	nearest, record := slices.MinFunc(samples.T, distance), figure.Span(samples.T)
	radius := (record.Max - record.Min) / 200
	during := figure.Range{Min: nearest - radius, Max: nearest + radius}
	Show(figure.SamplesWithUnits(samples, during, figure.InferUnits(samples.Units, o.Scales)))
}

// ShowWake displays a reconstruction's vorticity at some times as a [Film].
func ShowWake(model *flow.Model, times []float64) {
	showFilm(Must(figure.Wake(Context(), model, times)), times, figure.UnitsOf(model).Time)
}

// FitFlow is flow.Fit, shown [Live] with the field as it takes shape, and kept in the [Cache].
func FitFlow(o flow.Observations, s flow.Settings) *flow.Model {
	model, key := fitFlowOnce(o, s)
	cellMessages.addReport(key, model.Verdict.Report)
	fittedTo[model] = o
	return model
}

func fitFlowOnce(o flow.Observations, s flow.Settings) (_ *flow.Model, key string) {
	s.Steps, s.Progress, s.Preview, s.Checkpoints = steps(s.Steps), nil, nil, ""
	// The finished model spares a plot the graph's compiling. After an edit to the library it is made
	// again from the checkpoint, which trains only if the graph has changed.
	dir := cachePath(".", s, fingerprint(o))
	s.Progress, s.Preview, s.Checkpoints = Live(), previewFlow, Cache()
	fit := func() (*flow.Model, error) {
		defer fieldView.clear()
		return flow.Fit(Context(), o, s)
	}
	if s.From != nil || s.Backend != nil { // A pointer says nothing of what it points to.
		return Must(fit()), dir
	}
	return rememberModel(dir, flow.Load, fit), dir
}

// fingerprint covers every field of the observations.
func fingerprint(o flow.Observations) string {
	hash := sha256.New()
	Check(gob.NewEncoder(hash).Encode(o))
	return fmt.Sprintf("%x %t", hash.Sum(nil), o.Angle == nil) // Gob writes an angle of zero as none.
}

func previewFlow(model *flow.Model) {
	fieldView.update("", func() []figure.Figure {
		// The start of a long record is trained first. A preview that fails, as on an interrupt, is left out.
		f, err := figure.Flow(Context(), model, model.Times[0])
		if err != nil {
			return nil
		}
		return []figure.Figure{f}
	})
}

// ShowFlow displays a reconstruction's verdict and set-up, its field half way through, and the forces on each body.
func ShowFlow(model *flow.Model) {
	Print(model.Verdict)
	ShowSetup(model)
	Show(Must(figure.Flow(Context(), model, model.Times[len(model.Times)/2])))
	for body := range model.Solids {
		loads, err := model.LoadsOn(body)
		if errors.Is(err, flow.ErrNoForces) {
			Printf("Body %d: %v", body+1, err)
			continue
		}
		Show(figure.Loads(*Must(loads, err), figure.UnitsOf(model)))
	}
}

// ShowSetup displays the table of a reconstruction's calibration, if it has one.
func ShowSetup(model *flow.Model) {
	if len(model.Setup) > 0 {
		Rows(report.Setup(model)).Show()
	}
}

// ShowForceErrors displays a table of how far a body's forces are from the true ones, and how their bands did.
func ShowForceErrors(loads flow.Loads, truth flow.Forces) {
	table := Table{{"", "rms error", "90% band", "coverage of the band"}}
	drag, lift, moment := loads.Score(truth)
	for i, e := range []flow.ForceError{drag, lift, moment} {
		name, relative := []string{"drag", "lift", "moment"}[i], fmt.Sprintf("%.2f%%", 100*e.Relative)
		switch {
		case e.Band > 0:
			table.Add(name, relative, fmt.Sprintf("±%.2f%%", 100*e.Band), fmt.Sprintf("%.0f%%", 100*e.Held))
		case e.Relative > 0:
			table.Add(name, relative, "", "")
		}
	}
	table.Show()
}
