package geometry

import (
	"fmt"
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
	"github.com/pinnlab/pinnlab/pinnlib/smooth"
)

// State is that of the bodies at one inner time.
type State struct {
	T float64
	// These are the first body's, and so the inner frame's, on the inner axes.
	Displacement, Velocity, Acceleration shape.Point
	// poses has an entry for each body, or none for a single circle.
	poses []Pose
}

// Pose is the position and the velocity of a body in the inner frame.
type Pose struct {
	// Angle rotates the body's own axes to the inner ones.
	shape.Pose
	Velocity        shape.Point
	AngularVelocity float64
}

// PoseOf returns the pose of a body.
func (now State) PoseOf(body int) Pose {
	if now.poses == nil {
		return Pose{}
	}
	return now.poses[body]
}

// VelocityAt returns the velocity of the body's point that is at p.
func (pose Pose) VelocityAt(p shape.Point) shape.Point {
	return Translate(pose.Velocity, pose.AngularVelocity, shape.Point{pose.Shift[1] - p[1], p[0] - pose.Shift[0]})
}

// evaluateCurve reads a curve of the nominal clock at an inner time, with its derivatives in that time.
func (r *Reference) evaluateCurve(curve *smooth.Curve, t float64) (value, rate, acceleration float64) {
	c := &r.Correction
	clockRate := math.Exp(c.LogPace+c.LogSize) * (1 + c.Drift)
	value, rate, acceleration = curve.At(c.Clock + clockRate*t)
	return value, clockRate * rate, clockRate * clockRate * acceleration
}

// evaluatePath is evaluateCurve for a path, on the inner axes and in calibrated diameters.
func (r *Reference) evaluatePath(path *[2]smooth.Curve, t float64) (displacement, velocity, acceleration shape.Point) {
	x, vx, ax := r.evaluateCurve(&path[0], t)
	y, vy, ay := r.evaluateCurve(&path[1], t)
	k := math.Exp(-r.Correction.LogSize)
	return r.ToInnerAxes(k*x, k*y), r.ToInnerAxes(k*vx, k*vy), r.ToInnerAxes(k*ax, k*ay)
}

// StateAt returns the state at an inner time.
func (r *Reference) StateAt(t float64) State {
	now := State{T: t}
	now.Displacement, now.Velocity, now.Acceleration = r.evaluatePath(&r.Displacement, t)
	if r.IsSingleCircle() {
		return now
	}
	for body := range r.Solids {
		solid := &r.Solids[body]
		var pose Pose
		pose.Angle, pose.AngularVelocity, _ = r.evaluateCurve(&solid.Turn, t)
		pose.Angle -= math.Atan2(r.Heading[1], r.Heading[0])
		if body > 0 {
			displacement, velocity, _ := r.evaluatePath(&solid.Path, t)
			position := Translate(r.ToInnerAxes(solid.Pivot[0], solid.Pivot[1]), 1, displacement)
			pose.Shift, pose.Velocity = Translate(position, -1, now.Displacement), Translate(velocity, -1, now.Velocity)
		}
		now.poses = append(now.poses, pose)
	}
	return now
}

// NewStateCache returns StateAt with a cache of its last result, since samples mostly come a snapshot at a time.
func (r *Reference) NewStateCache() func(t float64) State {
	last := r.StateAt(0)
	return func(t float64) State {
		if t != last.T {
			last = r.StateAt(t)
		}
		return last
	}
}

// MeasureWallSpeed returns the rms speed of the fastest wall between two inner times.
func (r *Reference) MeasureWallSpeed(start, end float64) float64 {
	return numeric.RMS(numeric.Map(numeric.Linspace(start, end, 100), func(t float64) (maxSpeed float64) {
		now := r.StateAt(t)
		for body := range r.Solids {
			pose := now.PoseOf(body)
			velocity := Translate(now.Velocity, 1, pose.Velocity)
			maxSpeed = max(maxSpeed, numeric.Norm(velocity[0], velocity[1], pose.AngularVelocity*Radius))
		}
		return maxSpeed
	}))
}

// Kinematics is the first body's centre, velocity and acceleration over time, in the laboratory frame.
type Kinematics struct {
	field.Points
	VX, VY, AX, AY []float64
	// Turn is its angle in degrees, or nil if it does not rotate.
	Turn []float64 `json:",omitzero"`
}

// Motion returns the smoothed motion at the given times of the samples' clock, with any correction applied.
func (r *Reference) Motion(times []float64) Kinematics {
	k := Kinematics{Points: field.Points{T: times}, Turn: r.Angles(times)}
	appendVector := func(xs, ys *[]float64, inner shape.Point, unit float64) {
		x, y := r.ToUserAxes(inner)
		*xs, *ys = append(*xs, unit*x), append(*ys, unit*y)
	}
	for _, t := range times {
		now := r.StateAt(r.ToInnerTime(t))
		x, y := r.locateOrigin(now, Lab)
		k.X, k.Y = append(k.X, x), append(k.Y, y)
		appendVector(&k.VX, &k.VY, now.Velocity, r.Speed)
		appendVector(&k.AX, &k.AY, now.Acceleration, r.Speed*r.Speed/r.Diameter)
	}
	return k
}

// StreamMotion is Motion with x along the drag and y along the lift. If the frame rate was corrected, so are its times.
func (r *Reference) StreamMotion(times []float64) Kinematics {
	k := r.Motion(times)
	toStream := shape.Pose{Angle: -r.StreamAngle() * numeric.Degree}
	for _, pair := range [][2][]float64{{k.X, k.Y}, {k.VX, k.VY}, {k.AX, k.AY}} {
		for i := range times {
			rotated := toStream.Turn(shape.Point{pair[0][i], pair[1][i]})
			pair[0][i], pair[1][i] = rotated[0], rotated[1]
		}
	}
	if r.Correction.LogPace != 0 {
		k.T = numeric.Map(times, func(t float64) float64 { return r.Epoch + (t-r.Epoch)*math.Exp(-r.Correction.LogPace) })
	}
	return k
}

// Following returns a reference whose only body is one of these, counted from zero.
// Its [Reference.Motion] and [Reference.StreamMotion] are that body's.
func (r *Reference) Following(body int) (*Reference, error) {
	if body < 0 || body >= len(r.Solids) {
		return nil, fmt.Errorf("there is no body number %d: the fit has %d", body+1, len(r.Solids))
	}
	other, solid := *r, r.Solids[body]
	other.Solids = []Solid{solid}
	if body > 0 {
		other.Origin = Translate(r.Origin, r.Diameter, solid.Pivot)
		other.Displacement, other.Frame = solid.Path, Lab
	}
	return &other, nil
}

// Angles returns the first body's angles in degrees, on the user's axes, or nil if it does not rotate.
func (r *Reference) Angles(times []float64) []float64 {
	if len(r.Solids) == 0 || !r.Solids[0].Rotates() {
		return nil
	}
	return numeric.Map(times, func(t float64) float64 {
		angle, _, _ := r.evaluateCurve(&r.Solids[0].Turn, r.ToInnerTime(t))
		return angle / numeric.Degree
	})
}
