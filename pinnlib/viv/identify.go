package viv

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
	"github.com/pinnlab/pinnlab/pinnlib/structure"
)

// Identification is the spring and the damper along each axis that moves. The cross-flow axis is at its top level.
// One that does not move is nil.
type Identification struct {
	*structure.Axis
	Streamwise *structure.Axis `json:"streamwise,omitempty"`
	// Torsional is about the pivot, with angles in radians. It needs the moment of inertia.
	Torsional *structure.Axis `json:"torsional,omitempty"`
	// Confidence is the level of the intervals.
	Confidence float64 `json:"confidence"`
	structure.Body
	// Notes are for the user. They are filled even beside an error.
	Notes []string `json:"-"`
}

// The axes, in the order of measured.axes.
const streamwise, crossFlow, torsional = 0, 1, 2

var axisNames = [...]string{streamwise: "streamwise", crossFlow: "cross-flow", torsional: "torsional"}

// measured is what identification and the response are computed from.
type measured struct {
	// axes follow the rail of a body that moves on a straight line. streamAxes are along and across the stream.
	axes, streamAxes [3]structure.Series
	body             structure.Body
	notes            []string
	// warnings are those of a fit.
	warnings []diagnostics.Warning
	// unscaled is true if the series has units and the flow's scales are not all known.
	unscaled bool
	// lacksDensity is true if the forces are per unit density, so that they cannot be compared with a mass.
	lacksDensity bool
	// hasOutline is true if the body is known not to be a circle.
	hasOutline bool
	// scaleErrors are the relative standard errors of the scales that a fit corrected.
	scaleErrors struct{ speed, diameter, time float64 }
}

func (m *measured) notef(format string, args ...any) {
	m.notes = append(m.notes, fmt.Sprintf(format, args...))
}

// Identify finds the damping and stiffness from a fitted flow's motion and forces, along and across the stream and
// about the pivot. The intervals carry the forces' bands. body needs only its Mass, its Inertia or both: the model
// knows the scales.
func Identify(model *flow.Model, body structure.Body) (Identification, error) {
	return IdentifyBody(model, 0, body)
}

// IdentifyBody is [Identify] for any of a model's bodies, counted from zero.
func IdentifyBody(model *flow.Model, index int, body structure.Body) (Identification, error) {
	m, err := fromModel(model, index, body)
	if err != nil {
		return Identification{}, err
	}
	return m.identify()
}

// IdentifyCase is [Identify] for a flow whose forces are known.
func IdentifyCase(c flow.Case, body structure.Body) (Identification, error) {
	m, err := fromCase(c, body)
	if err != nil {
		return Identification{}, err
	}
	return m.identify()
}

func fromCase(c flow.Case, body structure.Body) (*measured, error) {
	if c.Forces.T == nil {
		return nil, errors.New("the case has no forces.csv: infer the forces with a fit, and use its run")
	}
	o := c.Observations
	motion := flow.Kinematics{Points: o.Motion}
	if len(o.Bodies) > 0 {
		motion = flow.Kinematics{Points: o.Bodies[0].Motion, Turn: o.Bodies[0].Turn}
	}
	if o.Angle != nil {
		motion.X, motion.Y = rotateVectors(motion.X, motion.Y, -*o.Angle*numeric.Degree)
	}
	m := &measured{body: withScales(body, o.Scales), axes: listAxes(motion, c.Forces)}
	m.streamAxes, m.hasOutline = m.axes, len(o.Bodies) > 0 && o.Bodies[0].Outline != nil
	return m, nil
}

// withScales fills the scales that a body leaves out.
func withScales(body structure.Body, scales flow.Scales) structure.Body {
	body.Diameter = cmp.Or(body.Diameter, scales.Diameter, 1)
	body.Speed = cmp.Or(body.Speed, scales.Speed, 1)
	body.Density = cmp.Or(body.Density, scales.Density, 1)
	return body
}

func listAxes(motion flow.Kinematics, forces flow.Forces) [3]structure.Series {
	axes := [3]structure.Series{
		streamwise: {T: motion.T, Displacement: motion.X, ForceT: forces.T, Force: forces.Drag},
		crossFlow:  {T: motion.T, Displacement: motion.Y, ForceT: forces.T, Force: forces.Lift},
	}
	if motion.Turn != nil && forces.Moment != nil {
		angles := scaleValues(numeric.Degree, motion.Turn)
		axes[torsional] = structure.Series{T: motion.T, Displacement: angles, ForceT: forces.T, Force: forces.Moment}
	}
	return axes
}

func scaleValues(factor float64, values []float64) []float64 {
	if values == nil {
		return nil
	}
	return floats.ScaleTo(make([]float64, len(values)), factor, values)
}

// rotateVectors returns vectors after an anticlockwise rotation, in radians.
func rotateVectors(x, y []float64, angle float64) (rotatedX, rotatedY []float64) {
	for i := range x {
		p := shape.Pose{Angle: angle}.Turn(shape.Point{x[i], y[i]})
		rotatedX, rotatedY = append(rotatedX, p[0]), append(rotatedY, p[1])
	}
	return rotatedX, rotatedY
}

func fromModel(model *flow.Model, index int, body structure.Body) (*measured, error) {
	loads, err := model.LoadsOn(index)
	if err != nil {
		return nil, err
	}
	following, err := model.Following(index)
	if err != nil {
		return nil, err
	}
	forces, other := loads.Best, loads.Wall
	if slices.Equal(other.Drag, forces.Drag) {
		other = loads.Volume
	}
	motion := following.StreamMotion(forces.T)
	motion.Turn = following.Angles(forces.T)
	forces.T = motion.T // which are the true times, if the fit corrected the frame rate
	scales := flow.Scales{Diameter: model.Diameter, Speed: model.StreamSpeed(), Density: model.Density}
	m := &measured{body: withScales(body, scales), axes: listAxes(motion, forces)}
	m.hasOutline, m.warnings = model.Solids[index].Corners != nil, model.Verdict.Warnings
	m.addErrors(following, other, loads.Bands)
	m.addScaleErrors(model)
	m.lacksDensity = model.LacksDensity
	m.streamAxes = m.axes
	railAngle := measureRailAngle(motion.X, motion.Y)
	if railAngle != 0 {
		m.alignWithRail(railAngle)
	}
	time, length, _ := model.Units.InSI()
	if time != 1 || length != 1 {
		m.notef("the mass and the results are in SI, like the run's forces")
	}
	return m, nil
}

func (m *measured) addScaleErrors(model *flow.Model) {
	learned, e := model.Summary().Learned, &m.scaleErrors
	for name, target := range map[string]*float64{"speed": &e.speed, "diameter": &e.diameter, "frame_rate": &e.time} {
		if learned[name].Used {
			*target = learned[name].Error / learned[name].Value
		}
	}
}

// measureRailAngle returns the angle between a motion on a straight line and the nearer axis. It is zero for any other
// motion. A stream is never exactly normal to a rail, and the motion's projection on the other axis has no spring.
func measureRailAngle(x, y []float64) float64 {
	const straight = 0.99
	if floats.Min(x) == floats.Max(x) || floats.Min(y) == floats.Max(y) {
		return 0
	}
	if math.Abs(stat.Correlation(x, y, nil)) < straight {
		return 0
	}
	direction := math.Atan2(2*stat.Covariance(x, y, nil), stat.Variance(x, nil)-stat.Variance(y, nil)) / 2
	return math.Remainder(direction, math.Pi/2)
}

// alignWithRail rotates the axes by railAngle, and drops the one across the rail.
func (m *measured) alignWithRail(railAngle float64) {
	x, y := &m.axes[streamwise], &m.axes[crossFlow]
	x.Displacement, y.Displacement = rotateVectors(x.Displacement, y.Displacement, -railAngle)
	x.Force, y.Force = rotateVectors(x.Force, y.Force, -railAngle)
	x.OtherForce, y.OtherForce = rotateVectors(x.OtherForce, y.OtherForce, -railAngle)
	still := streamwise
	if stat.Variance(m.axes[crossFlow].Displacement, nil) < stat.Variance(m.axes[streamwise].Displacement, nil) {
		still = crossFlow
	}
	m.axes[still] = structure.Series{}
	m.notef("the body moves on a line %.2g degrees off the %s axis, and the result is along that line",
		math.Abs(railAngle/numeric.Degree), axisNames[1-still])
}

// addErrors sets the noise that smoothing took out of the motion, a second estimate of the forces, and their errors
// if they have 90% bands.
func (m *measured) addErrors(body *flow.Reference, other, bands flow.Forces) {
	sin, cos := math.Sincos(body.StreamAngle() * numeric.Degree)
	x, y := body.Diameter*body.Displacement[0].Noise, body.Diameter*body.Displacement[1].Noise
	noises := [...]float64{math.Hypot(cos*x, sin*y), math.Hypot(sin*x, cos*y), body.Solids[0].Turn.Noise}
	others := [...][]float64{other.Drag, other.Lift, other.Moment}
	for axis, band := range [][]float64{bands.Drag, bands.Lift, bands.Moment} {
		series := &m.axes[axis]
		series.Noise, series.OtherForce = noises[axis], others[axis]
		series.ForceError = scaleValues(1/structure.BandFactor, band)
	}
}

// maxMisfit is the relative residual of the equation above which there is a note.
const maxMisfit = 0.2

// identify fails with the first axis that does, unless an earlier one has a result.
func (m *measured) identify() (Identification, error) {
	for _, warning := range m.warnings {
		m.notef("Warning: %s", warning.Message)
	}
	if m.body.Mass == 0 && m.body.Inertia == 0 {
		return Identification{}, setting.Errorf("give %s, or %s for a body that turns", massSetting, inertiaSetting)
	}
	var axes [3]*structure.Axis
	var found bool
	for _, index := range []int{crossFlow, torsional, streamwise} {
		axis, err := m.identifyAxis(index)
		if err != nil && !found {
			return Identification{Notes: m.notes}, err
		}
		if err != nil {
			m.notef("no %s result: %v", axisNames[index], err)
		}
		axes[index], found = axis, found || axis != nil
	}
	result := Identification{axes[crossFlow], axes[streamwise], axes[torsional], structure.Confidence, m.body, m.notes}
	if !found {
		return result, setting.Errorf("the body does not move, so it shows no damping or stiffness: "+
			"%s is for a displacement and %s for an angle", massSetting, inertiaSetting)
	}
	return result, nil
}

const massSetting, inertiaSetting = setting.Name("Mass"), setting.Name("Inertia")

// identifyAxis returns nil for an axis that was not measured, that does not move, or whose inertia is not given.
func (m *measured) identifyAxis(index int) (*structure.Axis, error) {
	name, identify, inertia, what := axisNames[index], structure.Identify, m.body.Mass, "mass"
	if index == torsional {
		identify, inertia, what = structure.IdentifyTorsion, m.body.Inertia, "moment of inertia"
	}
	if m.axes[index].T == nil {
		return nil, nil
	}
	if inertia == 0 {
		m.notef("no %s result: the %s is not given", name, what)
		return nil, nil
	}
	if m.lacksDensity {
		return nil, flow.ErrNoDensity
	}
	axis, err := identify(m.axes[index], m.body)
	if errors.Is(err, structure.ErrStill) {
		m.notef("no %s result: %v", name, err)
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if axis.Misfit > maxMisfit {
		m.notef("the %s equation leaves %.0f%% of the force unexplained: check the %s, the units and the clocks; "+
			"the force may be inexact, or the mount not linear", name, 100*axis.Misfit, what)
	}
	if m.unscaled {
		axis.FlowRatios = structure.FlowRatios{}
	}
	return &axis, nil
}
