package geometry

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
	"github.com/pinnlab/pinnlab/pinnlib/smooth"
)

// Reference converts between the user's frame and units and the inner ones.
type Reference struct {
	Scales
	Frame Frame
	// Epoch is the user's time of the first sample. It is subtracted in float64, so a large clock loses no precision.
	Epoch float64
	// Origin is the user's position from which Displacement is measured.
	Origin [2]float64
	// Depth is the user's z in the middle of a volume.
	Depth float64
	// Displacement is the first body's smoothed x and y, on the user's axes, in units of the nominal scales.
	Displacement [2]smooth.Curve
	// Heading is the inner x axis, as a unit vector on the user's axes.
	Heading shape.Point
	// FlipV says that the user's v is positive towards decreasing y.
	FlipV bool
	// DyeLevels are the user's concentrations that map to zero and one.
	DyeLevels [2]float64
	// Symmetry, if set, is the user's y of a line about which the flow is mirrored.
	Symmetry *float64
	// StillFluid says that there is no stream. Speed is then the first body's peak speed.
	StillFluid bool
	// Solids are the bodies.
	Solids []Solid
	// Correction is what calibration changed. Diameter has it applied.
	Correction Correction
}

// Correction turns the nominal set-up into the calibrated one. The zero value changes nothing.
type Correction struct {
	// Offset moves the bodies, in the user's axes and unit.
	Offset shape.Point
	// The motion's clock is ahead of the samples' by Clock, plus Drift times the time since the first sample.
	Clock, Drift float64
	// LogPace is the logarithm of nominal time over true time. LogSize and LogSpeed are those of the true diameter and
	// speed over the nominal ones.
	LogPace, LogSize, LogSpeed float64
	// Tilt is the stream's angle to the inner x axis, in radians.
	Tilt float64
}

// NewReference returns the reference of some measurements, with the inner axes along the user's.
func NewReference(measured field.Field, scales Scales, frame Frame, bodies []Obstacle) (Reference, error) {
	r := Reference{
		Scales: Scales{cmp.Or(scales.Diameter, 1), cmp.Or(scales.Speed, 1), cmp.Or(scales.Density, 1)},
		Frame:  Lab, Epoch: slices.Min(measured.T), Heading: shape.Point{1, 0},
	}
	if measured.Z != nil {
		low, high := numeric.Range(measured.Z)
		r.Depth = (low + high) / 2
	}
	if len(bodies) == 0 {
		r.inferScales(measured)
	}
	for i, body := range bodies {
		solid, pivot, err := r.newSolid(body)
		if err != nil {
			return r, fmt.Errorf("body %d: %w", i+1, err)
		}
		if i == 0 {
			r.Origin, r.Displacement = pivot, solid.Path
			solid.Path = [2]smooth.Curve{}
		}
		solid.Pivot = shape.Point{(pivot[0] - r.Origin[0]) / r.Diameter, (pivot[1] - r.Origin[1]) / r.Diameter}
		r.Solids = append(r.Solids, solid)
		if i == 0 && body.Motion.Len() > 0 {
			r.Frame = frame
		}
	}
	return r, nil
}

// inferScales gives a flow without a body an origin, and replaces nominal scales that are far from its own.
func (r *Reference) inferScales(f field.Field) {
	const minSide, typicalSide, maxSide, maxSpeedRatio = 2, 4, 12, 2
	left, right := numeric.Range(f.X)
	bottom, top := numeric.Range(f.Y)
	r.Origin = [2]float64{(left + right) / 2, (bottom + top) / 2}
	side := min(right-left, top-bottom)
	if side > 0 && (side < minSide*r.Diameter || side > maxSide*r.Diameter) {
		r.Diameter = side / typicalSide
	}
	speed := math.Hypot(numeric.RMS(f.U), numeric.RMS(f.V))
	if speed > 0 && (speed < r.Speed/maxSpeedRatio || speed > maxSpeedRatio*r.Speed) {
		r.Speed = speed
	}
}

// TimeUnit returns the inner unit of time in the user's clock.
func (r *Reference) TimeUnit() float64 {
	return r.Diameter / r.Speed * math.Exp(r.Correction.LogPace)
}

// PressureUnit returns the inner unit of pressure in the user's units.
func (r *Reference) PressureUnit() float64 { return r.Density * r.Speed * r.Speed }

// StreamSpeed returns the stream's speed: the nominal one, unless calibration corrected it.
func (r *Reference) StreamSpeed() float64 { return r.Speed * math.Exp(r.Correction.LogSpeed) }

// StreamAngle returns the direction of the drag, in degrees anticlockwise from the user's +x.
func (r *Reference) StreamAngle() float64 {
	return (math.Atan2(r.Heading[1], r.Heading[0]) + r.Correction.Tilt) / numeric.Degree
}

// DynamicPressure returns half of the density times the stream's speed squared.
func (r *Reference) DynamicPressure() float64 {
	return r.Density * r.StreamSpeed() * r.StreamSpeed() / 2
}

// ForceUnit returns the force per unit span that has a coefficient of one.
func (r *Reference) ForceUnit() float64 { return r.DynamicPressure() * r.Diameter }

// ToInnerTime converts a time of the user's clock.
func (r *Reference) ToInnerTime(user float64) float64 { return (user - r.Epoch) / r.TimeUnit() }

// ToUserTime is the inverse of ToInnerTime.
func (r *Reference) ToUserTime(t float64) float64 { return r.Epoch + t*r.TimeUnit() }

// ToInnerAxes rotates a vector from the user's axes.
func (r *Reference) ToInnerAxes(x, y float64) shape.Point {
	return shape.Point{r.Heading[0]*x + r.Heading[1]*y, r.Heading[0]*y - r.Heading[1]*x}
}

// ToUserAxes is the inverse of ToInnerAxes.
func (r *Reference) ToUserAxes(v shape.Point) (x, y float64) {
	return r.Heading[0]*v[0] - r.Heading[1]*v[1], r.Heading[0]*v[1] + r.Heading[1]*v[0]
}

// locateOrigin returns the inner origin in the given frame.
func (r *Reference) locateOrigin(now State, frame Frame) (x, y float64) {
	if frame == Body {
		return r.Correction.Offset[0], r.Correction.Offset[1]
	}
	x, y = r.ToUserAxes(now.Displacement)
	return r.Origin[0] + r.Correction.Offset[0] + r.Diameter*x, r.Origin[1] + r.Correction.Offset[1] + r.Diameter*y
}

// Centre returns the first body's position at a time, in the frame of the observations.
func (r *Reference) Centre(t float64) (x, y float64) {
	return r.locateOrigin(r.StateAt(r.ToInnerTime(t)), r.Frame)
}

// ToInnerPosition converts a position in the user's frame.
func (r *Reference) ToInnerPosition(now State, userX, userY float64) shape.Point {
	x, y := r.locateOrigin(now, r.Frame)
	return r.ToInnerAxes((userX-x)/r.Diameter, (userY-y)/r.Diameter)
}

// ToUserPosition is the inverse of ToInnerPosition.
func (r *Reference) ToUserPosition(now State, p shape.Point) (userX, userY float64) {
	originX, originY := r.locateOrigin(now, r.Frame)
	x, y := r.ToUserAxes(p)
	return originX + r.Diameter*x, originY + r.Diameter*y
}

// SignOfV returns -1 if FlipV is set, and otherwise 1.
func (r *Reference) SignOfV() float64 {
	if r.FlipV {
		return -1
	}
	return 1
}

// getFrameVelocity returns the inner frame's velocity in the user's frame.
func (r *Reference) getFrameVelocity(now State) shape.Point {
	if r.Frame == Body {
		return shape.Point{}
	}
	return now.Velocity
}

// ToInnerVelocity converts a velocity in the user's frame.
func (r *Reference) ToInnerVelocity(now State, userU, userV float64) (u, v float64) {
	velocity := Translate(r.ToInnerAxes(userU/r.Speed, r.SignOfV()*userV/r.Speed), -1, r.getFrameVelocity(now))
	return velocity[0], velocity[1]
}

// ToUserVelocity is the inverse of ToInnerVelocity.
func (r *Reference) ToUserVelocity(now State, u, v float64) (userU, userV float64) {
	u, v = r.ToUserAxes(Translate(shape.Point{u, v}, 1, r.getFrameVelocity(now)))
	return r.Speed * u, r.Speed * r.SignOfV() * v
}

// ToInnerStresses converts Reynolds stresses.
func (r *Reference) ToInnerStresses(uu, uv, vv float64) [3]float64 {
	uv *= r.SignOfV()
	first, second := r.ToInnerAxes(uu, uv), r.ToInnerAxes(uv, vv)
	streamwise, crossStream := r.ToInnerAxes(first[0], second[0]), r.ToInnerAxes(first[1], second[1])
	unit := r.Speed * r.Speed
	return [3]float64{streamwise[0] / unit, streamwise[1] / unit, crossStream[1] / unit}
}

// ToInnerDye converts a concentration.
func (r *Reference) ToInnerDye(user float64) float64 {
	return (user - r.DyeLevels[0]) / (r.DyeLevels[1] - r.DyeLevels[0])
}

// ToUserDye is the inverse of ToInnerDye.
func (r *Reference) ToUserDye(inner float64) float64 {
	return r.DyeLevels[0] + inner*(r.DyeLevels[1]-r.DyeLevels[0])
}
