package geometry

import (
	"fmt"
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
	"github.com/pinnlab/pinnlab/pinnlib/smooth"
)

// SectorCount is the number of equal parts of a wall in which samples are looked for.
const SectorCount = 8

// Solid is a body in units of the diameter, on the user's axes.
type Solid struct {
	// Corners are about the pivot, at angle zero. A circle has none. [Solid.SetCorners] sets them.
	Corners []shape.Point
	// Pivot is the body's initial position relative to the first body's, and Path is its displacement since then.
	// That of the first body is [Reference.Displacement].
	Pivot shape.Point
	Path  [2]smooth.Curve
	// Turn is its angle in radians.
	Turn smooth.Curve
	// Sectors counts the sectors of its wall that have samples within NearWall.
	Sectors int
	// SampleGaps has the distance from each panel, at SurfaceSpacing, to the nearest sample. It is nil in a run of
	// format 1 or 2.
	SampleGaps []float64

	polygon        shape.Polygon
	boundingRadius float64
}

// newSolid also returns the initial position of the pivot in the user's frame.
func (r *Reference) newSolid(body Obstacle) (s Solid, pivot [2]float64, err error) {
	pivot = body.Centre
	if len(body.Outline) > 0 {
		polygon, err := shape.NewPolygon(body.Outline)
		if err != nil {
			return s, pivot, err
		}
		var origin shape.Point
		if body.Motion.Len() == 0 {
			origin = polygon.Centroid()
		}
		const tolerance = 2e-4 // far below what samples resolve, and it bounds the work for each sample
		pivot = Translate(pivot, 1, origin)
		err = s.SetCorners(numeric.Map(polygon.Simplified(tolerance*r.Diameter).Corners(), func(p shape.Point) shape.Point {
			return shape.Point{(p[0] - origin[0]) / r.Diameter, (p[1] - origin[1]) / r.Diameter}
		}))
		if err != nil {
			return s, pivot, err
		}
	}
	if body.Motion.Len() == 0 {
		return s, pivot, nil
	}
	pivot = [2]float64{body.Motion.X[0], body.Motion.Y[0]}
	times := numeric.Map(body.Motion.T, r.ToInnerTime)
	for axis, track := range [][]float64{body.Motion.X, body.Motion.Y} {
		curve, err := smooth.Fit(times, numeric.Map(track, func(v float64) float64 { return (v - track[0]) / r.Diameter }))
		if err != nil {
			return s, pivot, fmt.Errorf("smoothing the motion: %w", err)
		}
		s.Path[axis] = *curve
	}
	if !slices.ContainsFunc(body.Turn, func(angle float64) bool { return angle != 0 }) {
		return s, pivot, nil
	}
	curve, err := smooth.Fit(times, unwrapAngles(body.Turn))
	if err != nil {
		return s, pivot, fmt.Errorf("smoothing the angle: %w", err)
	}
	s.Turn = *curve
	return s, pivot, nil
}

// unwrapAngles converts degrees to radians that do not jump by whole turns.
func unwrapAngles(degrees []float64) []float64 {
	angles := numeric.Map(degrees, func(v float64) float64 { return v * numeric.Degree })
	for i := 1; i < len(angles); i++ {
		angles[i] = angles[i-1] + math.Remainder(angles[i]-angles[i-1], 2*math.Pi)
	}
	return angles
}

// SetCorners makes the solid a polygon, unless corners is nil.
func (s *Solid) SetCorners(corners []shape.Point) (err error) {
	if corners == nil {
		return nil
	}
	s.Corners = corners
	s.polygon, err = shape.NewPolygon(corners)
	_, s.boundingRadius = numeric.Range(numeric.Map(corners, func(p shape.Point) float64 { return math.Hypot(p[0], p[1]) }))
	return err
}

// Outline returns the wall in the body's own frame.
func (s *Solid) Outline() shape.Outline {
	if s.Corners == nil {
		return shape.Circle{Radius: Radius}
	}
	return &s.polygon
}

// Thickness returns four times the area over the perimeter, which for a circle is its diameter.
func (s *Solid) Thickness() float64 {
	if s.Corners == nil {
		return 2 * Radius
	}
	return 4 * s.Area() / s.polygon.Perimeter()
}

// Area returns that of the cross-section.
func (s *Solid) Area() float64 {
	if s.Corners == nil {
		return math.Pi * Radius * Radius
	}
	return math.Abs(s.polygon.Area())
}

// Rotates reports whether the body has an angle.
func (s *Solid) Rotates() bool { return len(s.Turn.Coefficients) > 0 || s.Turn.Offset != 0 }

// IsSurrounded reports whether samples lie near enough to most of the wall for the forces to be inferred.
func (s *Solid) IsSurrounded() bool { return s.Sectors > SectorCount/2 }

// IsSingleCircle reports whether there is one body, a circle that does not rotate.
func (r *Reference) IsSingleCircle() bool {
	return len(r.Solids) == 1 && r.Solids[0].Corners == nil && !r.Solids[0].Rotates()
}

// WallDistance relates a point to a wall.
type WallDistance struct {
	// Gap is negative inside the body, and infinite if no wall is near.
	Gap    float64
	Normal shape.Point
	Body   int
}

// FindNearestWall returns the wall that is closest to p. It may skip those beyond maxGap.
func (r *Reference) FindNearestWall(now State, p shape.Point, maxGap float64) WallDistance {
	nearest := WallDistance{Gap: math.Inf(1)}
	for body := range r.Solids {
		distance := r.MeasureWallDistance(body, now, p, maxGap)
		if distance.Gap < nearest.Gap {
			nearest = distance
		}
	}
	return nearest
}

// MeasureWallDistance is FindNearestWall for one body.
func (r *Reference) MeasureWallDistance(body int, now State, p shape.Point, maxGap float64) WallDistance {
	if now.poses == nil {
		gap, normal := shape.Circle{Radius: Radius}.Distance(p)
		return WallDistance{gap, normal, body}
	}
	solid, pose := &r.Solids[body], now.poses[body]
	if math.Hypot(p[0]-pose.Shift[0], p[1]-pose.Shift[1]) > max(solid.boundingRadius, Radius)+maxGap {
		return WallDistance{Gap: math.Inf(1)}
	}
	gap, normal := solid.Outline().Distance(pose.Undo(p))
	return WallDistance{gap, pose.Turn(normal), body}
}

// ProjectOntoFluid moves a point inside a body to the nearest point of its wall, and returns how deep it was.
func (r *Reference) ProjectOntoFluid(now State, p shape.Point) (_ shape.Point, depth float64) {
	wall := r.FindNearestWall(now, p, 0)
	switch {
	case wall.Gap >= 0:
		return p, 0
	case now.poses == nil && p == shape.Point{}:
		return shape.Point{-Radius, 0}, Radius
	}
	return Translate(p, -wall.Gap, wall.Normal), -wall.Gap
}

// MeasureWakeClearance returns how far p is upstream of the bodies' pivots, or to the side of their spreading wakes.
func (r *Reference) MeasureWakeClearance(now State, p shape.Point) float64 {
	const wakeSlope = 0.25
	clearance := math.Inf(1)
	for body := range r.Solids {
		offset := Translate(p, -1, now.PoseOf(body).Shift)
		clearance = min(clearance, max(-offset[0], math.Abs(offset[1])-wakeSlope*offset[0]))
	}
	return clearance
}

// Outlines returns points round each body at a time, in the frame of the observations.
func (r *Reference) Outlines(t float64) (outlines [][]shape.Point) {
	now := r.StateAt(r.ToInnerTime(t))
	for body, solid := range r.Solids {
		corners := slices.Clone(solid.Corners)
		if corners == nil {
			corners = listCirclePoints()
		}
		for k, corner := range corners {
			corners[k][0], corners[k][1] = r.ToUserPosition(now, now.PoseOf(body).Place(corner))
		}
		outlines = append(outlines, corners)
	}
	return outlines
}
