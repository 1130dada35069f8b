package report

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/figure"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

// titleOf tells several bodies apart.
func (p *flowPage) titleOf(body int, title string) string {
	if len(p.Solids) == 1 {
		return title
	}
	return fmt.Sprintf("%s: body %d", title, body+1)
}

func (p *flowPage) addBodies(ctx context.Context) error {
	for body := range p.Solids {
		following, err := p.Following(body)
		if err != nil {
			return err
		}
		motion := following.Motion(p.Times)
		motion.Turn = following.Angles(p.Times)
		p.add(p.forcesSection(body))
		surface, err := figure.Surface(ctx, p.Model, body)
		if err == nil {
			title := p.titleOf(body, "Along the wall")
			p.add(Section{Title: title, Text: p.wallText(), Figures: []figure.Figure{surface}})
		} else if !errors.Is(err, flow.ErrNoWall) {
			return err
		}
		if moves(motion) {
			p.add(Section{
				Title: p.titleOf(body, "Motion"), Figures: []figure.Figure{figure.Kinematics(motion, p.units)},
				Text: "The pivot in the laboratory's frame, smoothed, and with any correction of the set-up.",
			})
		}
	}
	return nil
}

func moves(k flow.Kinematics) bool {
	for _, values := range [][]float64{k.X, k.Y, k.Turn} {
		span := figure.Span(values)
		if span.Min < span.Max {
			return true
		}
	}
	return false
}

func (p *flowPage) wallText() string {
	text := "Pressure and shear stress over ½ρU². The friction is positive anticlockwise, and changes sign where " +
		"the flow leaves the wall."
	if !p.Steady {
		text += " The line is the mean over the record, and the shade is one standard deviation in time."
	} else {
		text += " The shade is the 90% band."
	}
	if p.Method().AllowsSlip {
		text += " The boundary layer is not resolved, so the friction is Thwaites's estimate for a laminar one."
	} else if !p.Method().HasExactWall {
		text += " No-slip is only a loss term here, so the stress is less accurate than the forces, most of all at a corner."
	}
	return text
}

func (p *flowPage) forcesSection(body int) Section {
	s := Section{Title: p.titleOf(body, "Forces")}
	loads, err := p.LoadsOn(body)
	if err != nil {
		s.Text = "Not shown: " + err.Error() + "."
		return s
	}
	s.Text = fmt.Sprintf("Per unit span, with 90%% bands. Drag is along the stream, at %.1f° to x, and lift is a "+
		"quarter turn anticlockwise from it. ", p.StreamAngle())
	statistics, err := p.Statistics(body)
	switch {
	case err != nil:
		s.Text += "There are no statistics: " + err.Error() + "."
	case statistics.Cycles > 0:
		s.Text += fmt.Sprintf("The means are over whole cycles of the lift, of which the record holds %d.",
			statistics.Cycles)
	case !p.Steady && !p.StillFluid:
		s.Text += "The lift does not oscillate by more than its band, so the means are over the whole record."
	}
	hasMoment := loads.Best.Moment != nil && (p.Solids[body].Corners != nil || p.Solids[body].Turn.Coefficients != nil)
	if !hasMoment {
		statistics.MeanMoment = flow.Statistic{}
	}
	s.Table = p.statisticsTable(statistics)
	if p.Steady {
		return s
	}
	s.Text += " The second pair of plots has the estimate taken off, to show its band beside the two routes to it: " +
		"the stress on the wall, and the momentum balance of the fluid round it."
	s.Figures = []figure.Figure{figure.Loads(*loads, p.units), figure.ForceMargins(*loads, p.units)}
	if hasMoment {
		s.Text += " The moment is anticlockwise, about the pivot of a moving body and the centroid of a fixed one."
		s.Figures = append(s.Figures, figure.Moment(*loads, p.units))
	}
	return s
}

func (p *flowPage) statisticsTable(s flow.Statistics) [][]string {
	rows := [][]string{{"quantity", "value", "90% band", "unit"}}
	add := func(name string, statistic flow.Statistic, unit string) {
		if statistic != (flow.Statistic{}) {
			value, band := rounded(statistic)
			rows = append(rows, []string{name, value, band, unit})
		}
	}
	add("mean drag", s.MeanDrag, p.units.Force)
	add("mean lift", s.MeanLift, p.units.Force)
	add("rms lift, about its mean", s.RMSLift, p.units.Force)
	add("mean moment", s.MeanMoment, p.units.Moment)
	add("Cd, mean drag over ½ρU²D", s.Cd, noUnit)
	add("Cl, mean lift over ½ρU²D", s.Cl, noUnit)
	add("rms Cl", s.RMSCl, noUnit)
	add("Strouhal number of the lift, fD/U", s.Strouhal, noUnit)
	add("added mass coefficient, Ca", s.AddedMass, noUnit)
	add("drag coefficient of the Morison equation", s.OscillatoryCd, noUnit)
	if len(rows) == 1 {
		return nil
	}
	return rows
}

// rounded gives the band two digits, and the value as many places.
func rounded(s flow.Statistic) (value, band string) {
	if s.Band == 0 {
		return fmt.Sprintf("%.4g", s.Value), "not known"
	}
	places := max(0, 1-int(math.Floor(math.Log10(s.Band))))
	return strconv.FormatFloat(s.Value, 'f', places, 64), "± " + strconv.FormatFloat(s.Band, 'f', places, 64)
}

func (p *flowPage) addClassicalForces(body int, theirs flow.Forces) {
	loads, err := p.LoadsOn(body)
	if err != nil {
		return
	}
	s := Section{Title: p.titleOf(body, "The classical forces")}
	switch {
	case figure.Span(theirs.Drag) == figure.Range{}:
		s.Text = "Not shown: the grid has no closed ring of vectors round the body."
	case p.Steady:
		row := func(name string, f flow.Forces) []string {
			return []string{name, fmt.Sprintf("%.4g", f.Drag[0]), fmt.Sprintf("%.4g", f.Lift[0])}
		}
		header := []string{"method", figure.Label("drag", p.units.Force), figure.Label("lift", p.units.Force)}
		s.Table = [][]string{header, row("ours", loads.Best), row("classical", theirs)}
	default:
		s.Figures = []figure.Figure{figure.ClassicalForces(*loads, theirs, p.units)}
		if !floats.HasNaN(theirs.Drag) {
			s.Text = fmt.Sprintf("Over the times shown, the classical %s is %.4g.",
				figure.Label("mean drag", p.units.Force), stat.Mean(theirs.Drag, nil))
		}
	}
	p.add(s)
}
