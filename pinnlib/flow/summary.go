package flow

import (
	"errors"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/loads"
	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// ErrShortRecord reports a record that is too short for statistics.
var ErrShortRecord = loads.ErrShortRecord

// Statistic is a Value with the half-width of its 90% Band. It is the zero value where the flow has no such number.
type Statistic = loads.Statistic

// Statistics summarise the forces on a body, per unit span and in the units of the observations.
// Their bands hold the forces' own bands, the scatter from cycle to cycle, and the error of any corrected scale.
type Statistics struct {
	// Cycles counts the whole cycles of the lift that were averaged. It is zero if the lift does not oscillate by more
	// than its band: the averages are then over the whole record.
	Cycles     int       `json:"cycles"`
	MeanDrag   Statistic `json:"mean_drag,omitzero"`
	MeanLift   Statistic `json:"mean_lift,omitzero"`
	MeanMoment Statistic `json:"mean_moment,omitzero"`
	// RMSLift is about the mean.
	RMSLift Statistic `json:"rms_lift,omitzero"`
	// Cd, Cl and RMSCl are the coefficients of MeanDrag, MeanLift and RMSLift.
	Cd    Statistic `json:"cd,omitzero"`
	Cl    Statistic `json:"cl,omitzero"`
	RMSCl Statistic `json:"rms_cl,omitzero"`
	// Strouhal is the lift's dominant frequency times diameter over speed.
	Strouhal Statistic `json:"strouhal,omitzero"`
	// In still fluid, AddedMass and OscillatoryCd are Ca and Cd of the Morison equation for the force along the motion:
	// F = -ρ Ca A a - ½ ρ Cd D |v| v, where A is the body's area.
	AddedMass     Statistic `json:"added_mass,omitzero"`
	OscillatoryCd Statistic `json:"oscillatory_cd,omitzero"`
}

// Statistics returns those of a body, counted from zero, or [ErrNoForces] or [ErrShortRecord].
func (m *Model) Statistics(body int) (Statistics, error) {
	l, err := m.LoadsOn(body)
	if err != nil {
		return Statistics{}, err
	}
	f, bands := l.Best, l.Bands
	if m.StillFluid {
		return m.fitMorison(body, l)
	}
	averaging, err := loads.NewAveraging(numeric.Map(f.T, m.ToInnerTime), f.Lift, bands.Lift)
	if err != nil && !m.Steady {
		return Statistics{}, err
	}
	s := Statistics{
		Cycles: averaging.CycleCount, MeanDrag: averaging.Mean(f.Drag, bands.Drag),
		MeanLift: averaging.Mean(f.Lift, bands.Lift), MeanMoment: averaging.Mean(f.Moment, bands.Moment),
	}
	if !m.Steady {
		s.RMSLift = averaging.StdDev(f.Lift, bands.Lift)
	}
	speed, diameter, frameRate := m.getCorrectionBand("speed"), m.getCorrectionBand("diameter"), m.getCorrectionBand("frame_rate")
	toCoefficient := func(force Statistic) Statistic { return force.Scale(1/m.ForceUnit(), math.Hypot(2*speed, diameter)) }
	s.Cd, s.Cl, s.RMSCl = toCoefficient(s.MeanDrag), toCoefficient(s.MeanLift), toCoefficient(s.RMSLift)
	s.Strouhal = averaging.Frequency.Scale(m.Speed/m.StreamSpeed(), numeric.Norm(speed, diameter, frameRate))
	if m.LacksDensity {
		s.MeanDrag, s.MeanLift, s.MeanMoment, s.RMSLift = Statistic{}, Statistic{}, Statistic{}, Statistic{}
	}
	return s, nil
}

// fitMorison regresses both components of the force on the body's acceleration and velocity.
func (m *Model) fitMorison(body int, l *Loads) (s Statistics, err error) {
	following, err := m.Following(body)
	if err != nil {
		return s, err
	}
	k, area := following.StreamMotion(l.Best.T), m.Solids[body].Area()*m.Diameter*m.Diameter
	inertia, drag := slices.Concat(k.AX, k.AY), slices.Concat(k.VX, k.VY)
	floats.Scale(-m.Density*area, inertia)
	for i := range drag {
		drag[i] *= -m.Density * m.Diameter / 2 * math.Hypot(k.VX[i%len(k.VX)], k.VY[i%len(k.VX)])
	}
	regression, ok := leastsq.NewLinear([][]float64{inertia, drag}, nil)
	if !ok {
		return s, errors.New("the body does not move in the still fluid, so it has no added mass and no drag coefficient")
	}
	// The force's error may all lie in phase with either term.
	c, band := regression.Solve(slices.Concat(l.Best.Drag, l.Best.Lift)), max(floats.Norm(l.Bands.Drag, 2), floats.Norm(l.Bands.Lift, 2))
	s.AddedMass = Statistic{Value: c[0], Band: band / floats.Norm(inertia, 2)}
	s.OscillatoryCd = Statistic{Value: c[1], Band: band / floats.Norm(drag, 2)}
	return s, nil
}

// getCorrectionBand returns the relative band of a scale that was corrected. A nominal one defines the coefficients.
func (m *Model) getCorrectionBand(name string) float64 {
	i := slices.IndexFunc(m.Setup, func(e Estimate) bool { return e.Name == name && e.Used })
	if i < 0 {
		return 0
	}
	return bandDeviations * m.Setup[i].Error / m.Setup[i].Value
}

// Summary holds the numbers of a run's report, as summary.json does. They are in SI wherever the files state a unit.
type Summary struct {
	diagnostics.Summary[Estimate]
	// Doubts repeats Warnings.
	Doubts   []string `json:"doubts"`
	Regime   string   `json:"regime,omitempty"`
	Geometry string   `json:"geometry"`

	// These are the values that the results use.
	Reynolds float64 `json:"reynolds"`
	Diameter float64 `json:"diameter"`
	Speed    float64 `json:"speed"`
	// Density is left out if the files state units and none was given.
	Density float64 `json:"density,omitzero"`
	Angle   float64 `json:"angle"`

	Samples int           `json:"samples"`
	Bodies  []BodySummary `json:"bodies"`
}

// BodySummary holds a body's statistics, or else the reason that it has none.
type BodySummary struct {
	*Statistics
	Missing string `json:"missing,omitempty"`
}

// Summary returns the model's.
func (m *Model) Summary() Summary {
	learned := map[string]Estimate{}
	for _, e := range m.Setup {
		learned[e.Name] = e
	}
	s := Summary{
		Summary: diagnostics.NewSummary(m.Verdict.Report, learned, m.listUnits()), Doubts: m.Verdict.Messages(), Regime: m.Regime,
		Reynolds: m.Re, Diameter: m.Diameter, Speed: m.StreamSpeed(), Density: m.Density, Angle: m.StreamAngle(),
		Samples: m.Samples, Bodies: make([]BodySummary, len(m.Solids)),
	}
	if s.Geometry = m.Method().Geometry; m.LacksDensity {
		s.Density = 0
	}
	for body := range s.Bodies {
		statistics, err := m.Statistics(body)
		if err != nil {
			s.Bodies[body].Missing = err.Error()
			continue
		}
		s.Bodies[body].Statistics = &statistics
	}
	return s
}

// listUnits returns the unit of each dimensional key of the summary, or none but the angle's if the files state none.
func (m *Model) listUnits() map[string]string {
	units := map[string]string{"angle": "deg"}
	if m.Units.NameIfSI("m") != "" {
		maps.Copy(units, map[string]string{
			"diameter": "m", "centre_x": "m", "centre_y": "m", "clock": "s", "speed": "m/s", "density": "kg/m^3",
			"mean_drag": "N/m", "mean_lift": "N/m", "rms_lift": "N/m", "mean_moment": "N m/m",
		})
	}
	return units
}
