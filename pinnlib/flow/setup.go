package flow

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// Quantity names a part of the set-up.
type Quantity string

// The quantities that a fit calibrates. All stands for every one, in [Settings.Hold].
const (
	Centre    Quantity = "centre"     // the position of the bodies
	Clock     Quantity = "clock"      // the motion's clock against the samples'
	Angle     Quantity = "angle"      // the stream's direction
	FrameRate Quantity = "frame-rate" // the rate of the samples' clock
	Diameter  Quantity = "diameter"
	Speed     Quantity = "speed"
	Reynolds  Quantity = "reynolds"
	All       Quantity = "all"
)

// quantities are in the order of their warnings, the most fundamental first.
var quantities = []Quantity{Speed, Diameter, FrameRate, Reynolds, Clock, Angle, Centre}

// Estimate is what the flow shows of one number of the set-up, in the units of the observations.
type Estimate struct {
	diagnostics.Estimate
	Nominal float64 `json:"stated"`
	// Used says that the results use Value, and not Nominal.
	Used     bool     `json:"used"`
	Quantity Quantity `json:"-"`
	// Name distinguishes the numbers of one quantity, and Meaning says it in words.
	Name, Meaning string `json:"-"`

	deviation deviation
}

// Setup lists the estimates of all that was calibrated.
type Setup []Estimate

// Table returns a header and then a row for each estimate.
func (s Setup) Table() [][]string {
	rows := [][]string{{"set-up", "nominal", "estimate", "error", "used"}}
	for _, e := range s {
		used := "nominal"
		if e.Used {
			used = "estimate"
		}
		rows = append(rows, []string{e.Meaning, fmt.Sprintf("%.6g", e.Nominal), e.formatValue(), fmt.Sprintf("%.2g", e.Error), used})
	}
	return rows
}

// formatValue gives as many digits as the error makes significant.
func (e Estimate) formatValue() string {
	return fmt.Sprintf("%.*f", int(numeric.Clamp(1-math.Floor(math.Log10(e.Error)), 0, 12)), e.Value)
}

func (s Setup) String() (text string) {
	if len(s) == 0 {
		return "The set-up was used as stated: it was not calibrated from the flow."
	}
	for _, row := range s.Table() {
		text += fmt.Sprintf("\n  %-44s %10s %10s %9s  %s", row[0], row[1], row[2], row[3], row[4])
	}
	return "The set-up, calibrated from the flow:" + text
}

// listEstimates converts a calibration to the user's frame and units.
func listEstimates(p *plan, c calibration, m Measures) (setup Setup) {
	add := func(q Quantity, name, meaning string, d deviation, nominal, value, unit float64) {
		if d.isMeasured {
			estimate := diagnostics.Estimate{Value: value, Error: d.Error * unit}
			setup = append(setup, Estimate{estimate, nominal, d.isApplied, q, name, meaning, d})
		}
	}
	addRatio := func(q Quantity, name, meaning string, d deviation, nominal, sign float64) {
		value := nominal * math.Exp(sign*d.Value)
		add(q, name, meaning, d, nominal, value, value)
	}
	alongX, alongY, clock := c.setup[shiftX], c.setup[shiftY], c.setup[clockOffset]
	x, y := p.ToUserAxes(shape.Point{alongX.Value * p.Diameter, alongY.Value * p.Diameter})
	if math.Abs(p.Heading[1]) > math.Abs(p.Heading[0]) {
		alongX, alongY = alongY, alongX
	}
	add(Centre, "centre_x", "shift of the body in x", alongX, 0, x, p.Diameter)
	add(Centre, "centre_y", "shift of the body in y", alongY, 0, y, p.Diameter)
	add(Clock, "clock", "lead of the motion's clock", clock, 0, clock.Value*p.TimeUnit(), p.TimeUnit())
	addRatio(FrameRate, "motion_rate", "clock rate ratio, motion to velocity", c.setup[clockDrift], 1, -1)
	addRatio(FrameRate, "frame_rate", "frame rate ratio, true to nominal", c.setup[logTimeScale], 1, 1)
	addRatio(Diameter, "diameter", "diameter", c.setup[logSize], cmp.Or(p.data.Diameter, 1), 1)
	addRatio(Speed, "speed", "free-stream speed", c.speed, p.Speed, 1)
	angle := p.StreamAngle()
	if c.angle.isApplied {
		angle -= c.angle.Value / numeric.Degree
	}
	add(Angle, "angle", "free-stream direction, in degrees", c.angle, angle, angle+c.angle.Value/numeric.Degree, 1/numeric.Degree)
	reynolds := c.setup[logViscosity]
	if p.settings.LearnRe {
		reynolds = deviation{isMeasured: true, isApplied: true}
		reynolds.Value, reynolds.Error = -p.getLearnedLogRe(), numeric.Norm(0.005, 30*m.computeScatter(), 1.5*m.Residual)
	}
	addRatio(Reynolds, "reynolds", "Reynolds number of the nominal scales", reynolds, p.data.Re, -1)
	return setup
}

// remedies say what to do about a significant deviation. One of a quantity in correctable needs none once it is applied.
var (
	remedies = map[Quantity]string{
		Speed: "Blockage also raises it, so the coefficients are uncertain: " +
			"check the speed, and the Reynolds number that came from it.",
		Diameter: "The lift is very sensitive to it: measure the body, check the image scale, and fit again.",
		FrameRate: "Velocities on a wrong scale look the same, and would give other forces: " +
			"check the time between frames and the image scale.",
		Reynolds: "The flow shows the viscosity only roughly: check it, with the temperature, and fit again.",
		Clock:    "It is not corrected if it is held, or for samples in the body's frame: align the motion's times and fit again.",
		Angle:    "Drag and lift are along and across the stated direction: check it, or leave it out to have it measured.",
		Centre:   "It is held, and so was not corrected: check the body's position.",
	}
	correctable = []Quantity{Centre, Clock, Angle}
)

// checkSetup has a check for each quantity that was calibrated.
func checkSetup(c calibration, setup Setup) (report diagnostics.Report) {
	for _, q := range quantities {
		worst, maxProbability := Estimate{}, -1.0
		for _, e := range setup {
			probability := e.deviation.computeProbability()
			if e.deviation.isSuspect {
				probability = 1
			} else if e.Used && slices.Contains(correctable, q) {
				probability = 0
			}
			if e.Quantity == q && !(probability <= maxProbability) {
				worst, maxProbability = e, probability
			}
		}
		if worst.Quantity == q {
			report.AddCheck("probability of an error in "+string(q), maxProbability, tuning.correctionProbability,
				diagnostics.Warningf(string(q), "The flow gives %s for the %s, and not %.6g. %s",
					worst.formatValue(), worst.Meaning, worst.Nominal, remedies[q]))
		}
	}
	// A measured error is a likelier cause than a skipped check.
	const name = "calibration of the set-up"
	switch {
	case c.remedy != "":
		report.SkipRequiredCheck(name, c.skipReason, diagnostics.Warningf("calibration", "The set-up was not calibrated, "+
			"because %s. A small error of the clock or the centre can change the lift by a third, and the bands do not "+
			"cover it. %s", c.skipReason, c.remedy))
	case c.skipReason != "":
		report.SkipOptionalCheck(name, c.skipReason)
	}
	for _, e := range setup {
		if e.Used && e.deviation.isSignificant() {
			report.Notef("Corrected from the flow: the %s is %s, and not %.6g.", e.Meaning, e.formatValue(), e.Nominal)
		}
	}
	return report
}
