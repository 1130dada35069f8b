package geometry

import (
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// SurfaceSpacing is that of the panels to which [Solid.SampleGaps] refers.
const SurfaceSpacing = 0.02

// measureSampleGaps returns the distance from each panel of a body to its nearest sample, up to maxGap.
func (r *Reference) measureSampleGaps(body int, samples []Sample) []float64 {
	const maxGap, maxSampleCount = 2 * NearWall, 20_000
	solid, stateAt := &r.Solids[body], r.NewStateCache()
	var near []shape.Point
	for _, s := range samples {
		if p := stateAt(s.T).PoseOf(body).Undo(s.Position()); math.Hypot(p[0], p[1]) < max(solid.boundingRadius, Radius)+NearWall {
			near = append(near, p)
		}
	}
	near = numeric.Map(SelectRows(len(near), maxSampleCount), func(i int) shape.Point { return near[i] })
	return numeric.Map(solid.Panels(SurfaceSpacing), func(panel Panel) float64 {
		_, distance := findNearestPoint(near, panel.Centre)
		return min(distance, maxGap)
	})
}

func findNearestPoint(points []shape.Point, p shape.Point) (index int, distance float64) {
	minSquare := math.Inf(1)
	for i, q := range points {
		if square := (q[0]-p[0])*(q[0]-p[0]) + (q[1]-p[1])*(q[1]-p[1]); square < minSquare {
			index, minSquare = i, square
		}
	}
	return index, math.Sqrt(minSquare)
}

// NewGapLookup returns a function that gives the sample gap of the panel nearest to a point of the body's own frame.
func (s *Solid) NewGapLookup() func(shape.Point) float64 {
	centres := numeric.Map(s.Panels(SurfaceSpacing), func(panel Panel) shape.Point { return panel.Centre })
	return func(p shape.Point) float64 {
		index, _ := findNearestPoint(centres, p)
		return s.SampleGaps[index]
	}
}

// MirrorLine returns the inner y of the line about which the flow is symmetric. ok is false if there is none.
func (r *Reference) MirrorLine() (y float64, ok bool) {
	if r.Symmetry == nil {
		return 0, false
	}
	return r.ToInnerPosition(r.StateAt(0), 0, *r.Symmetry)[1], true
}
