package notebook

import (
	"fmt"
	"os"

	"github.com/pinnlab/pinnlab/pinnlib/campaign"
	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/figure"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/postprocess"
)

// WriteCampaign writes a campaign file, in place of any at that path. Its text must not set steps.
func WriteCampaign(file, text string) {
	if Quick() {
		text = fmt.Sprintf("steps = %d\n%s", quickSteps, text)
	}
	Check(os.WriteFile(file, []byte(text), 0o666))
}

// RunCampaign fits the pending runs of a campaign file into a directory, and displays the response curve.
func RunCampaign(file, outputDirectory string) campaign.Summary {
	options := campaign.Options{Log: func(line string) { trainingView.update(line, func() []figure.Figure { return nil }) }}
	summary := Must(Must(campaign.Open(file, outputDirectory)).RunAndSummarise(Context(), options))
	var notes []string
	for _, point := range summary.Points {
		for _, note := range point.Report.Notes {
			notes = append(notes, point.Name+": "+note)
		}
	}
	cellMessages.add("", summary.CollectWarnings().Messages(), notes)
	Rows(summary.FormatTable()).Show()
	Show(summary.Plot())
	return summary
}

// ShowSpectrum displays the spectra of a body's forces.
func ShowSpectrum(model *flow.Model, settings postprocess.SpectrumSettings) postprocess.Spectrum {
	spectrum := Must(postprocess.ComputeSpectrum(model, settings))
	Print(spectrum)
	showWithWarnings(model, figure.Spectrum(spectrum))
	return spectrum
}

// ShowVortexForce displays the vortex and potential-flow parts of a body's lift.
func ShowVortexForce(model *flow.Model, settings postprocess.VortexForceSettings) field.Columns {
	columns := Must(postprocess.ComputeVortexForce(model, settings))
	showWithWarnings(model, figure.VortexForce(columns, figure.UnitsOf(model)))
	return columns
}

// ShowPhaseAverages displays the phase-averaged vorticity.
func ShowPhaseAverages(model *flow.Model, settings postprocess.PhaseSettings) *postprocess.PhaseAverages {
	averages := Must(postprocess.AveragePhases(Context(), model, settings))
	Print(averages)
	showWithWarnings(model, figure.PhaseAverages(averages, figure.UnitsOf(model)))
	return averages
}

// ShowPOD displays the POD modes of the velocity.
func ShowPOD(model *flow.Model, settings postprocess.PODSettings) *postprocess.POD {
	pod := Must(postprocess.ComputePOD(Context(), model, settings))
	Print(pod)
	showWithWarnings(model, figure.POD(pod, figure.UnitsOf(model)))
	return pod
}

func showWithWarnings(model *flow.Model, f figure.Figure) {
	cellMessages.addReport("", model.Verdict.Report)
	Show(f)
}
