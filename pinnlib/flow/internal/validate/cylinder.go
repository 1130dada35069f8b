package validate

import (
	"cmp"
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
)

const (
	minPointCount = 20
	// Above thinLayerRe a boundary layer is thinner than a typical vector spacing.
	thinLayerRe = 2500
	radius      = geometry.Radius
)

// cylinder is a subsample of the flow round a single circle, in its nominal frame and scales.
type cylinder struct {
	Setup
	points []point // in order of distance from the centre
}

// point is a dimensionless sample on the inner axes. Its position is relative to the cylinder, and its velocity is as
// measured.
type point struct {
	t, x, y, r, u, v         float64
	relativeSpeed, cylinderV float64
	// otherR is r if the positions were in the other frame.
	otherR float64
}

func getX(p point) float64             { return p.x }
func getY(p point) float64             { return p.y }
func getU(p point) float64             { return p.u }
func getV(p point) float64             { return p.v }
func getRelativeSpeed(p point) float64 { return p.relativeSpeed }

// isInStream reports whether a point is clear of the body and its wake.
func (p point) isInStream() bool      { return p.r > 1.5 && (p.x < -1 || math.Abs(p.y) > 1.25+0.1*p.x) }
func (p point) isAheadOrBeside() bool { return p.isInStream() && p.x < 1 }
func (p point) isInside() bool        { return p.r < radius-geometry.WallTolerance }

func computeQuantile(points []point, fraction float64, get func(point) float64) float64 {
	return numeric.Quantile(fraction, numeric.Map(points, get))
}

func newCylinder(s Setup) *cylinder {
	c, f, stateAt := &cylinder{Setup: s}, s.Samples, s.NewStateCache()
	other, unmoved := s.Reference, s.Reference
	other.Frame, unmoved.Frame = c.getOtherFrame(), geometry.Body
	for _, i := range s.listRows() {
		now := stateAt(s.ToInnerTime(f.T[i]))
		position, otherPosition := s.ToInnerPosition(now, f.X[i], f.Y[i]), other.ToInnerPosition(now, f.X[i], f.Y[i])
		p := point{t: now.T, x: position[0], y: position[1], cylinderV: now.Velocity[1]}
		p.r, p.otherR = math.Hypot(p.x, p.y), math.Hypot(otherPosition[0], otherPosition[1])
		p.u, p.v = unmoved.ToInnerVelocity(now, f.U[i], f.V[i])
		p.relativeSpeed = math.Hypot(s.ToInnerVelocity(now, f.U[i], f.V[i]))
		c.points = append(c.points, p)
	}
	slices.SortFunc(c.points, func(a, b point) int { return cmp.Compare(a.r, b.r) })
	return c
}

func (c *cylinder) listChecks() []func() error {
	if c.StillFluid {
		return []func() error{c.checkTravel, c.checkDistance, c.checkMotionGaps, c.checkOtherFrame, c.checkInteriors}
	}
	return []func() error{
		c.checkTravel, c.checkDistance, c.checkStream, c.checkMotionGaps, c.checkFrame, c.checkOtherFrame,
		c.checkFixed, c.checkInteriors, c.checkHole, c.checkOutlines, c.checkWall, c.checkWake,
	}
}

func (c *cylinder) filter(keep func(point) bool) (points []point) {
	for _, p := range c.points {
		if keep(p) {
			points = append(points, p)
		}
	}
	return points
}

func (c *cylinder) checkDistance() error {
	const maxWakeDistance, maxMaskRadius = 50, 5
	nearest := c.points[len(c.points)/200].r
	var hasQuadrant [4]bool
	for _, p := range c.points {
		if p.r < 2*nearest {
			hasQuadrant[int(2*math.Atan2(p.y, p.x)/math.Pi+4.5)%4] = true
		}
	}
	isInHole := nearest > maxMaskRadius && c.points[0].r > maxMaskRadius/2 && !slices.Contains(hasQuadrant[:], false)
	if nearest > maxWakeDistance || isInHole {
		return c.errorfMisplaced("hardly a sample is within %.3g diameters of the cylinder: "+
			"is the diameter, %g, in the unit of x and y? Check", nearest, c.Diameter)
	}
	return nil
}

func (c *cylinder) checkStream() error {
	stream := c.filter(point.isInStream)
	if len(stream) < minPointCount {
		return c.checkMaxSpeed()
	}
	// The frame is not yet checked, so v may or may not hold the cylinder's own velocity.
	u, v := computeQuantile(stream, 0.5, getU), computeQuantile(stream, 0.5, getV)
	absoluteV := computeQuantile(stream, 0.5, func(p point) float64 { return p.v + p.cylinderV })
	if c.HasAngle && min(math.Abs(v), math.Abs(absoluteV)) > 0.6*u && math.Hypot(u, v) > 0 {
		return setting.Errorf("the stream runs at %.0f degrees to the stated one: check %s, or leave it out",
			math.Atan2(v, u)/numeric.Degree, setting.Name("Angle"))
	}
	// In a channel the fluid is slow along the sides.
	if computeQuantile(stream, 0.9, getU) < 0.72 || computeQuantile(stream, 0.3, getU) > 1.5 {
		return setting.Errorf("away from the cylinder the flow's speed is about %.3g, but the free stream's is given "+
			"as %g: give %s in the unit of u and v, or as 0 for still fluid", u*c.Speed, c.Speed, speedSetting)
	}
	return nil
}

// selectBoundaryLayer returns the points that move almost with the wall.
func (c *cylinder) selectBoundaryLayer() []point {
	depth := 0.25 / math.Sqrt(max(cmp.Or(c.Re, 300), 100))
	if depth < geometry.WallTolerance {
		return nil
	}
	return c.filter(func(p point) bool { return !p.isInside() && p.r < radius+depth })
}

// checkHole distinguishes a mask from a larger body: ahead of separation, the flow is fast a little way off a wall.
func (c *cylinder) checkHole() error {
	minCosine, maxSpeed := 0.15, 0.5
	if c.Re > thinLayerRe { // the layer separates earlier, and vectors at a mask's edge read low
		minCosine, maxSpeed = 0.45, 0.25
	}
	shoulders := c.filter(func(p point) bool { return !p.isInside() && -p.x > minCosine*p.r && -p.x < 0.85*p.r })
	if len(shoulders) < neighbourCount {
		return nil
	}
	edge, speed := shoulders[neighbourCount/2].r, computeQuantile(shoulders[:neighbourCount], 0.5, getRelativeSpeed)
	if edge > 1.1*radius && speed < min(maxSpeed, 0.5*math.Sqrt(cmp.Or(c.Re, 40))*(edge-radius)) {
		return c.errorfMisplaced("the flow comes to rest round a body of diameter about %.2g, but the diameter is "+
			"given as %g: check", 2*edge*c.Diameter, c.Diameter)
	}
	return nil
}

func (c *cylinder) checkWall() error {
	const maxSlipSpeed = 0.6
	layer := c.selectBoundaryLayer()
	if len(layer) < minPointCount {
		return nil
	}
	speed := computeQuantile(layer, 0.5, getRelativeSpeed)
	if speed > maxSlipSpeed {
		return c.errorfMisplaced("the fluid at the wall slips past it at %.2g times the free-stream speed, "+
			"so the wall is not where it is said to be: check", speed)
	}
	return nil
}

// checkWake finds a cylinder that is elsewhere in the field of view, as when a camera's origin is at its corner.
func (c *cylinder) checkWake() error {
	slow := c.filter(func(p point) bool { return p.u < 0.3 && p.u != 0 && p.r > 0.9 })
	if len(slow) < max(minPointCount, len(c.points)/200) {
		return nil
	}
	backflow := c.filter(func(p point) bool { return p.u < -0.05 && p.r > 0.6 && p.r < 3 })
	if len(backflow) > max(minPointCount, len(c.points)/500) && computeQuantile(backflow, 0.9, getX) < 0 {
		return c.errorfMisplaced("the wake lies upstream of the cylinder, as it does if one axis is mirrored and its " +
			"velocity is not: check the export, and")
	}
	isInWake := func(p point) bool { return p.x > math.Abs(p.y) && p.x < 15 && !p.isInStream() }
	elsewhere := slices.DeleteFunc(slices.Clone(slow), isInWake)
	if 10*len(elsewhere) < 9*len(slow) {
		return nil
	}
	interquartileRange := func(get func(point) float64) float64 {
		return computeQuantile(elsewhere, 0.75, get) - computeQuantile(elsewhere, 0.25, get)
	}
	if interquartileRange(getX) > 2 || interquartileRange(getY) > 1.5 {
		return nil // a tunnel's wall, or spurious vectors
	}
	return c.errorfMisplaced("the slow fluid of a near wake lies %.2g diameters along and %.2g across from the "+
		"cylinder's centre, and none lies just behind it: check",
		computeQuantile(elsewhere, 0.5, getX), computeQuantile(elsewhere, 0.5, getY))
}
