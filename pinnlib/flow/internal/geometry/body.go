// Package geometry holds the frames, bodies, regions and boundary panels of a flow.
//
// The inner frame is dimensionless, moves with the first body, and has the stream roughly along x.
package geometry

import (
	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// Frame says what positions and velocities are relative to.
type Frame string

// The frames.
const (
	Lab  Frame = "lab"
	Body Frame = "body"
)

// Scales are the reference quantities of a flow. Zero means 1, for data that is already dimensionless.
// For an outline, Diameter is the reference length, such as the chord.
type Scales struct {
	Diameter, Speed, Density float64
}

// Obstacle is a rigid body, in the user's frame and units. In a volume it runs along z.
type Obstacle struct {
	// Outline lists the corners of a closed polygon: in absolute coordinates if the body is fixed, and about its pivot
	// if it moves. Without any, the body is a circle with the Diameter of the observations.
	Outline []shape.Point
	// Centre is the position of a fixed circle. It shifts a fixed outline.
	Centre [2]float64
	// Motion is the pivot at increasing times.
	Motion field.Points
	// Turn, if set, is the body's angle at those times, in degrees anticlockwise.
	Turn []float64
}

// Lengths in the inner frame.
const (
	// Radius is that of a circle.
	Radius = 0.5
	// WallTolerance allows for rounding: a point this far inside a wall is on it.
	WallTolerance = 0.01
	// NearWall is the distance from a wall within which a sample constrains it.
	NearWall = Radius - WallTolerance
)

// Translate returns p + distance * direction.
func Translate(p shape.Point, distance float64, direction shape.Point) shape.Point {
	return shape.Point{p[0] + distance*direction[0], p[1] + distance*direction[1]}
}
