package geometry

import (
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// Panel is a segment of a wall, in the body's own frame. At a distance d along its normal it represents a length of
// Length + d Turn. A corner is a fan of panels of zero length.
type Panel struct {
	Centre, Normal shape.Point
	Length, Turn   float64
}

// Tangent returns the anticlockwise unit tangent.
func (p Panel) Tangent() shape.Point { return shape.Point{-p.Normal[1], p.Normal[0]} }

const (
	circlePanelCount = 64
	// A corner that turns by more than sharpTurn radians gets a fan, and shorter panels beside it.
	sharpTurn = 0.25
)

func listCirclePoints() []shape.Point {
	points := make([]shape.Point, circlePanelCount)
	for i := range points {
		points[i], _ = shape.Circle{Radius: Radius}.At(float64(i) / circlePanelCount)
	}
	return points
}

// Panels divides the wall, anticlockwise. The panels of a polygon are at most about spacing long.
func (s *Solid) Panels(spacing float64) (panels []Panel) {
	if s.Corners == nil {
		const turn = 2 * math.Pi / circlePanelCount
		for _, p := range listCirclePoints() {
			panels = append(panels, Panel{p, shape.Point{p[0] / Radius, p[1] / Radius}, Radius * turn, turn})
		}
		return panels
	}
	corners := s.polygon.Corners()
	for i, from := range corners {
		next := (i + 1) % len(corners)
		turns := [2]float64{s.polygon.Turn(i), s.polygon.Turn(next)}
		side := divideSide(from, corners[next], spacing, max(math.Abs(turns[0]), math.Abs(turns[1])) > sharpTurn)
		// A small turn is split between the panels on both sides.
		for end, panel := range []*Panel{&side[0], &side[len(side)-1]} {
			if math.Abs(turns[end]) <= sharpTurn {
				panel.Turn += math.Tan(turns[end] / 2)
			}
		}
		panels = append(panels, side...)
		if math.Abs(turns[1]) > sharpTurn {
			panels = append(panels, divideCorner(corners[next], side[0].Normal, turns[1])...)
		}
	}
	return panels
}

// divideCorner rotates a normal round a corner. Its panels are chords, so that an offset curve closes exactly.
func divideCorner(corner, normal shape.Point, turn float64) (panels []Panel) {
	count := math.Ceil(math.Abs(turn) / sharpTurn)
	for k := 0.5; k < count; k++ {
		rotated := shape.Pose{Angle: turn * k / count}.Turn(normal)
		panels = append(panels, Panel{Centre: corner, Normal: rotated, Turn: 2 * math.Sin(turn/count/2)})
	}
	return panels
}

// BisectCorners returns the panels with each one of a fan split in two.
func BisectCorners(panels []Panel) (refined []Panel) {
	for _, panel := range panels {
		if panel.Length > 0 {
			refined = append(refined, panel)
			continue
		}
		quarter := math.Asin(panel.Turn/2) / 2
		for _, angle := range []float64{-quarter, quarter} {
			normal := shape.Pose{Angle: angle}.Turn(panel.Normal)
			refined = append(refined, Panel{Centre: panel.Centre, Normal: normal, Turn: 2 * math.Sin(quarter)})
		}
	}
	return refined
}

// divideSide divides a side evenly or, if graded, more finely towards its ends.
func divideSide(from, to shape.Point, spacing float64, graded bool) (panels []Panel) {
	length := math.Hypot(to[0]-from[0], to[1]-from[1])
	tangent := shape.Point{(to[0] - from[0]) / length, (to[1] - from[1]) / length}
	normal, count := shape.Point{tangent[1], -tangent[0]}, math.Ceil(length/spacing)
	distance := func(k float64) float64 {
		if graded {
			return length * (1 - math.Cos(math.Pi*k/count)) / 2
		}
		return length * k / count
	}
	for k := 0.0; k < count; k++ {
		centre := Translate(from, (distance(k)+distance(k+1))/2, tangent)
		panels = append(panels, Panel{Centre: centre, Normal: normal, Length: distance(k+1) - distance(k)})
	}
	return panels
}

// MergePanels joins neighbouring panels of a smooth wall, as long as they stay under maxLength at some gap from it.
func MergePanels(panels []Panel, maxLength, gap float64) (merged []Panel) {
	for _, panel := range panels {
		if len(merged) == 0 {
			merged = append(merged, panel)
			continue
		}
		last := &merged[len(merged)-1]
		length, turn := last.Length+panel.Length, last.Turn+panel.Turn
		if last.Length == 0 || panel.Length == 0 || length+gap*math.Abs(turn) > maxLength {
			merged = append(merged, panel)
			continue
		}
		weight := panel.Length / length
		blend := func(a, b shape.Point) shape.Point { return Translate(Translate(a, -weight, a), weight, b) }
		*last = Panel{blend(last.Centre, panel.Centre), blend(last.Normal, panel.Normal), length, turn}
	}
	return merged
}
