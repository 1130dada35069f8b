package validate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
)

// Shedding alone does not give the stream a cross-flow velocity of this rms, ahead of the body and beside its wake.
const maxSheddingAhead, maxSheddingBesideWake = 0.1, 0.3

// getOtherFrame returns the frame that the samples are not said to be in. Without motion there is no other.
func (c *cylinder) getOtherFrame() geometry.Frame {
	if c.Track.Len() > 0 && c.Frame == geometry.Lab {
		return geometry.Body
	}
	return geometry.Lab
}

func (c *cylinder) checkTravel() error {
	const maxTravel = 20
	for _, track := range [][]float64{c.Track.X, c.Track.Y} {
		low, high := numeric.Range(track)
		if travel := (high - low) / c.Diameter; travel > maxTravel {
			return setting.Errorf("the motion spans %.3g diameters, which is no vibration: check %s (now %g), "+
				"and that the motion is in the same unit", travel, diameterSetting, c.Diameter)
		}
	}
	return nil
}

func (c *cylinder) checkMotionGaps() error {
	const quarterCycle = 1.25
	t := c.Track.T
	isConstant := func(track []float64) bool { return slices.Min(track) == slices.Max(track) }
	if len(t) == 0 || isConstant(c.Track.X) && isConstant(c.Track.Y) {
		return nil
	}
	for _, p := range c.points {
		i, _ := slices.BinarySearch(t, c.ToUserTime(p.t))
		if i > 0 && i < len(t) && min(p.t-c.ToInnerTime(t[i-1]), c.ToInnerTime(t[i])-p.t) > quarterCycle {
			return setting.Errorf("the motion does not cover t = %.12g to %.12g, where there are samples: fill the gap "+
				"or leave those samples out, and check the unit of time and %s", t[i-1], t[i], diameterSetting)
		}
	}
	return nil
}

// checkFrame uses that in the laboratory frame the wall moves and the stream does not, and in the body's the reverse.
func (c *cylinder) checkFrame() error {
	const tolerance = 0.3
	slope, ok := regressOnCylinder(c.filter(point.isAheadOrBeside), maxSheddingAhead)
	if !ok {
		slope, ok = regressOnCylinder(c.filter(point.isInStream), maxSheddingBesideWake)
	}
	if !ok {
		slope, ok = regressOnCylinder(c.selectBoundaryLayer(), 0.05)
		slope--
	}
	switch {
	case ok && c.Frame == geometry.Lab && math.Abs(slope+1) < tolerance:
		return c.errorfMisplaced("the frame is given as lab, but the velocities look relative to the cylinder: "+
			"give %s body if the positions are relative too, or else check", FrameSetting)
	case ok && c.Frame == geometry.Body && math.Abs(slope) < tolerance:
		return c.errorfMisplaced("the frame is given as body, but the velocities look absolute: "+
			"give %s lab if the positions are absolute too, or else check", FrameSetting)
	}
	return nil
}

// regressOnCylinder returns the slope of the points' v against the cylinder's. ok is false if the latter has an rms
// under minRMS, which the wake alone could mimic, or if the scatter hides the slope.
func regressOnCylinder(points []point, minRMS float64) (slope float64, ok bool) {
	if len(points) < minPointCount/2 {
		return 0, false
	}
	body, fluid := numeric.Map(points, func(p point) float64 { return p.cylinderV }), numeric.Map(points, getV)
	deviation := stat.StdDev(body, nil)
	if deviation < minRMS {
		return 0, false
	}
	_, slope = stat.LinearRegression(body, fluid, nil, false)
	scatter := math.Sqrt(max(0, stat.Variance(fluid, nil)-slope*slope*deviation*deviation))
	return slope, scatter/(deviation*math.Sqrt(float64(len(points)))) < 0.1
}

// checkOtherFrame finds a wrong frame by the hole in the data, for a vibration too small to show in the velocities.
func (c *cylinder) checkOtherFrame() error {
	inside, insideOther, nearOther := len(c.filter(point.isInside)), 0, 0
	for _, p := range c.points {
		if p.otherR < radius-geometry.WallTolerance {
			insideOther++
		} else if p.otherR < 1.2*radius {
			nearOther++
		}
	}
	if inside < 8 || 10*insideOther > inside || 2*nearOther < inside {
		return nil
	}
	return setting.Errorf("in the %s frame samples lie inside the cylinder, and in the other they avoid it: give %s %s",
		c.Frame, FrameSetting, c.getOtherFrame())
}

// checkFixed finds samples in the frame of a moving cylinder that is given as a fixed one. Its acceleration would be
// absorbed by the pressure.
func (c *cylinder) checkFixed() error {
	const timeStep = 0.5
	if c.Track.Len() > 0 {
		return nil
	}
	stream, limit := c.filter(point.isAheadOrBeside), maxSheddingAhead
	if len(stream) < minPointCount {
		stream, limit = c.filter(point.isInStream), maxSheddingBesideWake
	}
	var sums PairSums
	mean := stat.Mean(numeric.Map(stream, getV), nil)
	for _, p := range stream {
		sums.Add(geometry.Location{T: p.t}, timeStep, 0, p.v-mean)
	}
	meanSquare, _ := sums.Estimate(0)
	if rms := math.Sqrt(meanSquare); rms > limit {
		return setting.Errorf("the whole stream swings sideways by %.2g of its speed (rms), as it does when seen from "+
			"a vibrating cylinder: give %s and %s body", rms, MotionSetting, FrameSetting)
	}
	return nil
}
