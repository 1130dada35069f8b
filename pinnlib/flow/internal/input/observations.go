// Package input turns files into observations, and prepares those for a fit.
package input

import (
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
)

type (
	// Points are times and positions.
	Points = field.Points
	// Field is a flow at some points.
	Field = field.Field
	// Obstacle is a rigid body.
	Obstacle = geometry.Obstacle
	// Scales are the reference quantities.
	Scales = geometry.Scales
)

// Observations is all that a reconstruction may see, in any consistent units.
// Unless Bodies or NoBody says otherwise, the flow is round one circular cylinder.
type Observations struct {
	// Samples are the measured velocities. With Z and W they fill a volume, and with W alone they are stereo PIV
	// of a plane. With UU, UV and VV they are time or phase averages. Their pressure is never read.
	Samples Field
	// Window is the side of the square over which each sample is a mean, as a PIV vector is. Zero means a point.
	Window float64
	// Steady says that the samples are one field with no time: a steady flow, or a time average.
	Steady bool
	// Dye holds the concentration C of a passive scalar. It stands in for Samples, or adds to sparse ones.
	Dye Field
	// Pe is the dye's Péclet number, Speed times Diameter over its diffusivity.
	Pe float64
	// Taps holds the pressure P as sensors measured it, from any zero that they share.
	Taps Field

	// Motion is the cylinder's centre at increasing times, which need not be those of the samples.
	// Without it the cylinder is fixed at Centre.
	Motion Points
	// Centre is the x and y of a fixed cylinder.
	Centre [2]float64
	// Bodies replace the one cylinder.
	Bodies []Obstacle
	// MotionSources names the file of each body's motion, for a report.
	MotionSources []string
	// NoBody says that the samples surround no body, and that there need be no stream.
	NoBody bool

	// Symmetry, if set, says that the flow is mirrored about the line y = *Symmetry, so that half of it is enough.
	// Axis, likewise, says that it is axisymmetric about the line y = *Axis.
	Symmetry, Axis *float64
	// StillFluid says that there is no stream. Speed is then left out: it, and that in Re, is the body's peak speed.
	StillFluid bool

	// Frame is the frame of Samples. It is required if a body moves.
	Frame geometry.Frame
	// Angle is the stream's direction, in degrees anticlockwise from +x. If it is nil it is measured.
	Angle *float64
	// Re is the Reynolds number, Speed times Diameter over the kinematic viscosity.
	Re float64
	// Scales turn the data into dimensionless form.
	Scales
}

// Forces is the fluid force on a body per unit span, over time. Drag is along the stream, and lift is a quarter turn
// anticlockwise from it. The parts are nil where they are not known.
type Forces struct {
	T, Drag, Lift              []float64
	PressureDrag, PressureLift []float64
	ViscousDrag, ViscousLift   []float64
	// Moment is anticlockwise, about the pivot of a moving body and the centroid of a fixed one.
	Moment []float64 `json:",omitzero"`
}

// Case is a flow whose answer is known: what a reconstruction may see, and the truth to score it on.
type Case struct {
	Observations Observations
	// Test holds other points than the samples, with pressure, in the same frame.
	Test Field
	// Snapshot is the whole window at one time, with pressure, for figures.
	Snapshot Field
	// Forces are those on the first body.
	Forces Forces
	// OtherForces are those on the later bodies, in order. One whose forces are not known has an empty entry, or none.
	OtherForces []Forces
}

// Obstacles lists the bodies, whichever way they were given.
func (o Observations) Obstacles() []Obstacle {
	switch {
	case o.NoBody:
		return nil
	case len(o.Bodies) > 0:
		return o.Bodies
	}
	return []Obstacle{{Centre: o.Centre, Motion: o.Motion}}
}

// SetObstacles is the inverse of [Observations.Obstacles].
func (o *Observations) SetObstacles(bodies []Obstacle) {
	if len(bodies) == 1 && bodies[0].Outline == nil && bodies[0].Turn == nil {
		o.Centre, o.Motion, o.Bodies = bodies[0].Centre, bodies[0].Motion, nil
		return
	}
	o.Bodies = bodies
}

// GetPrimary returns the measurements that set the region and the times of a fit: the dye, if there is one.
func (o Observations) GetPrimary() Field {
	if o.Dye.Len() > 0 {
		return o.Dye
	}
	return o.Samples
}

// WallDistances returns how far each of some points is from the nearest wall, in diameters.
func (o Observations) WallDistances(points Points) ([]float64, error) {
	r, err := o.newReference()
	if err != nil {
		return nil, err
	}
	stateAt, distances := r.NewStateCache(), make([]float64, points.Len())
	for i := range distances {
		now := stateAt(r.ToInnerTime(points.T[i]))
		distances[i] = r.FindNearestWall(now, r.ToInnerPosition(now, points.X[i], points.Y[i]), math.Inf(1)).Gap
	}
	return distances, nil
}
