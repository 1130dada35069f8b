package report

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/pinnlab/pinnlab/pinnlib/figure"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

// noUnit fills the cell of a number that has none.
const noUnit = "–"

func (p *flowPage) unitsText() string {
	text := "D is the reference length, U the reference speed and ρ the density. "
	switch p.units.Pressure {
	case "Pa", "Pa per kg/m³":
		return text + "This page is in SI, whatever the files' units."
	case figure.Unstated:
		return text + "The data does not name all its units: the numbers here are in the same ones, and pressure is " +
			"in that of ρU²."
	}
	return text + "The data is dimensionless, so these are its units."
}

func (p *flowPage) dataTable() [][]string {
	rows := [][]string{{"what", "value", "unit"}}
	add := func(what, unit, format string, args ...any) {
		rows = append(rows, []string{what, fmt.Sprintf(format, args...), unit})
	}
	fields := []flow.Field{p.given.Samples, p.given.Dye, p.given.Taps}
	for i, what := range []string{"velocities", "dye", "pressure taps"} {
		if fields[i].Len() > 0 {
			add(what, noUnit, "%d samples, from %s", fields[i].Len(), cmp.Or(fields[i].Source, "memory"))
		}
	}
	if len(rows) == 1 {
		add("samples", noUnit, "%d", p.Samples)
	}
	if p.Steady {
		add("times", noUnit, "one steady or mean field")
	} else {
		add("times", p.units.Time, "%d, from %.12g and lasting %.6g",
			len(p.Times), p.Times[0], p.Times[len(p.Times)-1]-p.Times[0])
	}
	if p.IsVolume() {
		low, high := p.Depths()
		add("volume", p.units.Length, "z from %.4g to %.4g", low, high)
	}
	if p.Window > 0 {
		add("window of each vector", p.units.Length, "%g", p.Window)
	}
	add("geometry", noUnit, "%s", p.Method().Geometry)
	if p.Regime != "" {
		add("flow regime", noUnit, "%s", p.Regime)
	}
	if p.given.Samples.UU != nil && !p.IsVolume() {
		add("Reynolds stresses", noUnit, "uu, uv and vv of the samples")
	} else if p.given.Samples.Len() > 0 {
		add("Reynolds stresses", noUnit, "none")
	}
	add("frame", noUnit, "%s", p.Frame)
	for body := range p.Solids {
		add(fmt.Sprint("body ", body+1), p.units.Length, "%s", p.describeBody(body))
	}
	add("D", p.units.Length, "%.6g", p.Diameter)
	add("U", p.units.Velocity, "%.6g", p.StreamSpeed())
	if p.LacksDensity {
		add("ρ", p.units.Density, "not given")
	} else {
		add("ρ", p.units.Density, "%g", p.Density)
	}
	add("Reynolds number, UD over the viscosity", noUnit, "%.4g", p.StreamSpeed()*p.Diameter/p.Viscosity())
	if p.Method().Pe > 0 {
		add("Péclet number of the dye", noUnit, "%.4g", p.Method().Pe)
	}
	return rows
}

func (p *flowPage) describeBody(body int) string {
	kind := "a circle"
	if p.Solids[body].Corners != nil {
		kind = fmt.Sprintf("an outline of %d corners", len(p.Solids[body].Corners))
	}
	following, _ := p.Following(body) // it fails only for a body that is not there
	motion := following.Motion(p.Times)
	if moves(motion) {
		if body < len(p.given.MotionSources) {
			return kind + " that moves as in " + p.given.MotionSources[body]
		}
		return kind + " that moves"
	}
	// A centroid at zero comes out as a rounding error, or as -0.
	tidy := func(v float64) float64 { return math.Round(1e9*v/p.Diameter)*p.Diameter/1e9 + 0 }
	return fmt.Sprintf("%s, fixed at (%.6g, %.6g)", kind, tidy(motion.X[0]), tidy(motion.Y[0]))
}

func (p *flowPage) setupSection() Section {
	if len(p.Setup) == 0 {
		return Section{Title: "Set-up", Text: p.Setup.String()}
	}
	units := map[flow.Quantity]string{
		flow.Centre: p.units.Length, flow.Diameter: p.units.Length, flow.Clock: p.units.Time,
		flow.Speed: p.units.Velocity, flow.Angle: "degrees",
	}
	rows := Setup(p.Model)
	rows[0] = append(rows[0], "unit")
	for i, e := range p.Setup {
		rows[i+1] = append(rows[i+1], cmp.Or(units[e.Quantity], noUnit))
	}
	return Section{
		Title: "Set-up", Table: rows,
		Text: "What was stated, against what the flow shows and its standard error. The results use the value that " +
			"was found only where the data demands it.",
	}
}

func (p *flowPage) methodTable() [][]string {
	return [][]string{
		{"setting", "value"},
		{"preset", string(p.Preset)},
		{"network", fmt.Sprintf("%d layers of %d", p.Method().Layers, p.Method().Width)},
		{"training steps", fmt.Sprint(p.History.Steps())},
		{"time windows", fmt.Sprint(p.Method().TimeWindows)},
		{"ensemble members", fmt.Sprint(p.Members())},
	}
}

func (p *flowPage) checksTable() [][]string {
	return append([][]string{{"measure", "value", "limit", "status"}}, p.Verdict.FormatChecks(flow.FormatPercent)...)
}

func (p *flowPage) methodText() string {
	return "pinnlab fitted a physics-informed neural network to the samples and to the incompressible Navier-Stokes " +
		"equations together. " + strings.Join(p.Method().Sentences, " ")
}
