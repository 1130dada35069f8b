package flow

import (
	"cmp"
	"math"
	"math/rand/v2"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/fit"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// sampler makes the inputs of one stage of one network's training.
type sampler struct {
	*plan
	stage
	window *window
	// velocities are the velocity samples that this network trains on.
	velocities []geometry.Sample
	collocator collocator
	rng        *rand.Rand
}

// newTableInput returns an input whose rows are drawn from some samples, each followed by its values.
func (s *sampler) newTableInput(name string, samples []geometry.Sample, batch int,
	getValues func(geometry.Sample, geometry.State) []float64,
) fit.Input {
	var table []float32
	stateAt, width := s.NewStateCache(), 0
	for i, sample := range samples {
		now := stateAt(sample.T)
		values := getValues(sample, now)
		if i == 0 {
			width = s.design.locationWidth() + len(values)
			table = make([]float32, len(samples)*width)
		}
		s.design.fillRow(table[i*width:], s.window, now, sample.Location(), values...)
	}
	return fit.PackedRows(name, batch, width, table)
}

// newScalarInput returns the input of a term that measures one number, or nothing if it has no sample in the window.
func (s *sampler) newScalarInput(name string, batch int) []fit.Input {
	samples := geometry.Subsample(s.window.selectSamples(s.samples[name].training), 1<<21)
	if len(samples) == 0 {
		return nil
	}
	value := make([]float64, 1)
	return []fit.Input{s.newTableInput(name, samples, min(batch, len(samples)),
		func(sample geometry.Sample, _ geometry.State) []float64 {
			value[0] = float64(sample.V)
			return value
		})}
}

// newPooledInput returns an input whose rows are drawn beforehand. A batch is a contiguous part of them.
func (s *sampler) newPooledInput(name string, batch, valueCount int,
	draw func() (geometry.State, geometry.Location, []float64),
) fit.Input {
	const usesPerRow, maxRowCount = 8, 1 << 20
	batch = max(1, batch)
	count, width := batch+min(batch*s.steps/usesPerRow, maxRowCount), s.design.locationWidth()+valueCount
	pool := make([]float32, count*width)
	for i := range count {
		now, at, values := draw()
		s.design.fillRow(pool[i*width:], s.window, now, at, values...)
	}
	return fit.Input{Name: name, Dims: []int{batch, width}, Source: pool, Draw: func(rng *rand.Rand, into []float32) {
		copy(into, pool[rng.IntN(count-batch+1)*width:])
	}}
}

func (s *sampler) newCollocationInput() fit.Input {
	weights := make([]float64, 2)
	return s.newPooledInput(collocationInput, s.collocationCount, len(weights),
		func() (geometry.State, geometry.Location, []float64) {
			now, at, wall := s.collocator.draw(s.rng)
			weights[0], weights[1] = s.collocator.weighResiduals(now, at.P, wall)
			floats.Mul(weights, s.residualScales[:])
			return now, at, weights
		})
}

// newWallInput returns an input of points on the walls, or nothing if no wall is in the region.
func (s *sampler) newWallInput(valueCount int, getValues func(velocity, normal shape.Point) []float64) []fit.Input {
	if len(s.collocator.panels) == 0 {
		return nil
	}
	return []fit.Input{s.newPooledInput(wallInput, s.collocationCount/2, valueCount,
		func() (geometry.State, geometry.Location, []float64) {
			now, at := s.collocator.drawTime(s.rng)
			p, wall := s.collocator.drawNearWall(now, 0, s.rng)
			at.P = p
			return now, at, getValues(now.PoseOf(wall.Body).VelocityAt(p), wall.Normal)
		})}
}

// collocator draws collocation points: near the walls, where the forces are decided, and elsewhere in proportion to
// how much the measured flow varies.
type collocator struct {
	*reconstruction
	states []geometry.State
	// panels has those of all the walls in the region, and bodies says whose each is.
	panels []geometry.Panel
	bodies []int
	// These are cumulative weights of the cells, and of the panels.
	cellWeights, panelWeights []float64
	// nearWallFraction of the points are near a wall, at a mean distance of nearWallDepth.
	nearWallFraction, nearWallDepth float64
	// getSampleGaps has a [geometry.Solid.NewGapLookup] for each body.
	getSampleGaps []func(shape.Point) float64
	// anchors, if any, are the samples at whose positions all the points lie.
	anchors []geometry.Sample
}

func (p *plan) newCollocator(start, end float64) collocator {
	r := &p.Region
	c := collocator{reconstruction: &p.reconstruction, cellWeights: make([]float64, r.CellCount())}
	// With no body, only dense samples show where the fluid ends.
	const densePositionCount = 4000
	samples := p.getPrimarySamples()
	if len(p.Solids) == 0 &&
		geometry.CountDistinctPositions(geometry.Subsample(samples, 10*densePositionCount)) >= densePositionCount {
		c.anchors = samples
	}
	c.states = numeric.Map(numeric.Linspace(start, end, 8192), p.StateAt)
	floor := max(floats.Max(r.Activity), 1e-6) * tuning.calmActivity
	for cell, isCovered := range r.Covered {
		if isCovered {
			c.cellWeights[cell] = floor + r.Activity[cell]
		}
	}
	c.nearWallDepth = cmp.Or(p.design.wall.nearWallDepth, tuning.nearWallDepth/math.Sqrt(p.design.getLayerRatio()))
	for body, solid := range p.Solids {
		c.getSampleGaps = append(c.getSampleGaps, solid.NewGapLookup())
		for _, panel := range p.VisiblePanels(body, geometry.SurfaceSpacing) {
			c.panels, c.bodies = append(c.panels, panel), append(c.bodies, body)
			c.panelWeights = append(c.panelWeights, panel.Length+tuning.nearWallDepth/2*max(0, panel.Turn))
			visibleFraction := float64(max(1, solid.Sectors)) / geometry.SectorCount
			c.nearWallFraction = max(c.nearWallFraction, tuning.nearWallFraction*visibleFraction)
		}
	}
	floats.CumSum(c.cellWeights, c.cellWeights)
	floats.CumSum(c.panelWeights, c.panelWeights)
	return c
}

func drawIndex(cumulativeWeights []float64, rng *rand.Rand) int {
	return sort.SearchFloat64s(cumulativeWeights, rng.Float64()*cumulativeWeights[len(cumulativeWeights)-1])
}

// drawTime returns a time and a z.
func (c collocator) drawTime(rng *rand.Rand) (geometry.State, geometry.Location) {
	now, span := c.states[rng.IntN(len(c.states))], c.Region.Span
	return now, geometry.Location{T: now.T, Z: span[0] + (span[1]-span[0])*rng.Float64()}
}

// draw returns a point in the fluid, and its distance from the nearest wall.
func (c collocator) draw(rng *rand.Rand) (geometry.State, geometry.Location, geometry.WallDistance) {
	for {
		now, at := c.drawTime(rng)
		switch {
		case c.anchors != nil:
			at.P = c.anchors[rng.IntN(len(c.anchors))].Position()
		case rng.Float64() < c.nearWallFraction:
			at.P, _ = c.drawNearWall(now, c.nearWallDepth*rng.ExpFloat64(), rng)
		default:
			at.P = c.Region.PointInCell(drawIndex(c.cellWeights, rng), rng.Float64(), rng.Float64())
		}
		if wall, isInside := c.Contains(now, at.P, 0); isInside {
			return now, at, wall
		}
	}
}

// drawNearWall returns a point at some gap from a wall.
func (c collocator) drawNearWall(now geometry.State, gap float64, rng *rand.Rand) (shape.Point, geometry.WallDistance) {
	i, fraction := drawIndex(c.panelWeights, rng), rng.Float64()-0.5
	panel, pose := c.panels[i], now.PoseOf(c.bodies[i])
	normal := shape.Pose{Angle: fraction * panel.Turn}.Turn(panel.Normal)
	p := geometry.Translate(geometry.Translate(panel.Centre, fraction*panel.Length, panel.Tangent()), gap, normal)
	return pose.Place(p), geometry.WallDistance{Gap: gap, Normal: pose.Turn(normal), Body: c.bodies[i]}
}

// weighResiduals returns the weights of the residuals at a point. No network resolves the boundary layer as well as the
// outer flow. Under one weight, the first would be smeared while the second still followed the noise.
func (c collocator) weighResiduals(now geometry.State, p shape.Point, wall geometry.WallDistance,
) (momentum, continuity float64) {
	if c.design.wall.weighResiduals != nil {
		return c.design.wall.weighResiduals(c, now, p, wall)
	}
	weight := 1.0
	if len(c.panels) > 0 {
		outer := numeric.Clamp(c.MeasureWakeClearance(now, p)-1, 0, 1)
		weight = c.weighBoundaryLayer(wall) * (1 + (tuning.outerResidualWeight-1)*outer) * c.weighCorners(now, p, wall)
	}
	weight *= c.design.weighAxis(p)
	momentum, continuity = c.residualWeights.at(p)
	return weight * momentum / c.design.pressureGain, weight * continuity
}

// weighBoundaryLayer is small in a boundary layer, and one outside.
func (c collocator) weighBoundaryLayer(wall geometry.WallDistance) float64 {
	return 1 - (1-tuning.wallResidualWeight)*math.Exp(-c.design.decays[1]*wall.Gap)
}

// weighCorners falls to zero at a sharp corner, where the true stress is infinite.
func (c collocator) weighCorners(now geometry.State, p shape.Point, wall geometry.WallDistance) float64 {
	if wall.Gap > 6*tuning.cornerRadius || c.Solids[wall.Body].Corners == nil {
		return 1
	}
	local, weight := now.PoseOf(wall.Body).Undo(p), 1.0
	for i, panel := range c.panels {
		if panel.Length == 0 && c.bodies[i] == wall.Body {
			distance := math.Hypot(local[0]-panel.Centre[0], local[1]-panel.Centre[1])
			weight = min(weight, 1-math.Exp(-distance/tuning.cornerRadius))
		}
	}
	return weight * weight * weight
}
