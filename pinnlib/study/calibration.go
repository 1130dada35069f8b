package study

import (
	"cmp"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// Slips are calibration errors: differences between the nominal and the true set-up. The zero value changes nothing.
type Slips struct {
	// Clock is how far the motion's clock is ahead of the samples', in diameters over speed.
	Clock float64 `json:"clock,omitzero"`
	// CentreX and CentreY are added to the nominal position of each body, in diameters.
	CentreX float64 `json:"centre_x,omitzero"`
	CentreY float64 `json:"centre_y,omitzero"`
	// Tilt turns all positions and velocities about the origin, in degrees anticlockwise.
	Tilt float64 `json:"tilt,omitzero"`
	// These are the fractions by which the nominal time between frames, diameter and speed are too large.
	// The nominal Reynolds number follows the last two.
	FrameTime float64 `json:"frame_time,omitzero"`
	Diameter  float64 `json:"diameter,omitzero"`
	Speed     float64 `json:"speed,omitzero"`
}

// Misstate returns a case as it would be recorded with these errors. Its truth is on the same clock and axes.
func (s Slips) Misstate(c flow.Case) (flow.Case, error) {
	if s == (Slips{}) {
		return c, nil
	}
	if !(min(s.FrameTime, s.Diameter, s.Speed) > -1) {
		return c, errors.New("frame_time, diameter and speed are fractions of the true value, and must be above -1")
	}
	o := &c.Observations
	if s.Tilt != 0 && o.Samples.UU != nil {
		return c, errors.New("tilt does not turn Reynolds stresses: leave it out for this case")
	}
	diameter, speed := cmp.Or(o.Diameter, 1), cmp.Or(o.Speed, 1)
	o.Diameter, o.Speed = diameter*(1+s.Diameter), speed*(1+s.Speed)
	o.Re *= (1 + s.Diameter) * (1 + s.Speed)
	bodies := slices.Clone(o.Obstacles())
	for i, body := range bodies {
		body = s.offsetBody(body, diameter, diameter/speed)
		o.Samples, o.Dye = cropToTimes(o.Samples, body.Motion.T), cropToTimes(o.Dye, body.Motion.T)
		bodies[i] = s.recordBody(body)
	}
	o.SetObstacles(bodies)
	for _, f := range []*flow.Field{&o.Samples, &o.Dye, &o.Taps, &c.Test, &c.Snapshot} {
		*f = s.record(*f)
	}
	c.Forces.T = s.record(flow.Field{Points: flow.Points{T: c.Forces.T}}).T
	return c, nil
}

// offsetBody applies the errors of the centre and the clock, given their units.
func (s Slips) offsetBody(body flow.Obstacle, length, time float64) flow.Obstacle {
	if body.Motion.Len() == 0 {
		body.Centre = [2]float64{body.Centre[0] + s.CentreX*length, body.Centre[1] + s.CentreY*length}
	}
	body.Motion = flow.Points{
		T: addOffset(body.Motion.T, s.Clock*time),
		X: addOffset(body.Motion.X, s.CentreX*length),
		Y: addOffset(body.Motion.Y, s.CentreY*length),
	}
	return body
}

func (s Slips) recordBody(body flow.Obstacle) flow.Obstacle {
	body.Centre, body.Motion = s.camera().Turn(body.Centre), s.record(flow.Field{Points: body.Motion}).Points
	body.Outline = slices.Clone(body.Outline)
	for i, corner := range body.Outline {
		body.Outline[i] = s.camera().Turn(corner)
	}
	return body
}

func (s Slips) camera() shape.Pose { return shape.Pose{Angle: s.Tilt * numeric.Degree} }

// record returns a field as the tilted camera sees it, at its nominal times.
func (s Slips) record(f flow.Field) flow.Field {
	for _, column := range []*[]float64{&f.T, &f.X, &f.Y, &f.U, &f.V} {
		*column = slices.Clone(*column)
	}
	floats.Scale(1+s.FrameTime, f.T)
	for _, pair := range [][2][]float64{{f.X, f.Y}, {f.U, f.V}} {
		for i := range pair[0] {
			turned := s.camera().Turn(shape.Point{pair[0][i], pair[1][i]})
			pair[0][i], pair[1][i] = turned[0], turned[1]
		}
	}
	return f
}

func addOffset(values []float64, by float64) []float64 {
	values = slices.Clone(values)
	floats.AddConst(by, values)
	return values
}

// cropToTimes drops the samples that a motion's times do not cover.
func cropToTimes(f flow.Field, times []float64) flow.Field {
	if len(times) == 0 {
		return f
	}
	outside := make([]bool, f.Len())
	for i, t := range f.T {
		outside[i] = t < times[0] || t > times[len(times)-1]
	}
	return f.Without(outside)
}
