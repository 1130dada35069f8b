package validate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// MinAngleError is that of the first estimate of the stream's direction, from samples on both sides of the body.
const MinAngleError = 10 * numeric.Degree

// fluidSamples are those outside the bodies, at inner positions and with velocities as measured.
type fluidSamples struct {
	positions []shape.Point
	u, v      []float64
}

func (s Setup) selectFluidSamples() (fluid fluidSamples) {
	f, stateAt := s.Samples, s.NewStateCache()
	for _, i := range s.listRows() {
		now := stateAt(s.ToInnerTime(f.T[i]))
		p := s.ToInnerPosition(now, f.X[i], f.Y[i])
		if s.FindNearestWall(now, p, 0).Gap > -geometry.WallTolerance {
			fluid.positions, fluid.u, fluid.v = append(fluid.positions, p), append(fluid.u, f.U[i]), append(fluid.v, f.V[i])
		}
	}
	return fluid
}

// InferOrientation returns whether v has the wrong sign, and a first estimate of the stream's direction with its
// error, in radians. The inner axes must be along the user's.
func (s Setup) InferOrientation() (flipV bool, angle, angleError float64) {
	const nearRadius, nearWeight, oneSidedError = 1.5, 0.02, 25 * numeric.Degree
	fluid := s.selectFluidSamples()
	if len(fluid.positions) < geometry.MinSampleCount {
		return false, 0, MinAngleError
	}
	s.FlipV = s.Samples.Z == nil && hasCorrelatedStrains(fluid.fitPlanes())
	// The first body turns the flow near it, and on one side of it that does not average out.
	weights := numeric.Map(fluid.positions, func(p shape.Point) float64 {
		if math.Hypot(p[0], p[1]) > nearRadius {
			return 1
		}
		return nearWeight
	})
	angle = math.Atan2(s.SignOfV()*stat.Mean(fluid.v, weights), stat.Mean(fluid.u, weights))
	oneSidedness := stat.Mean(numeric.Map(fluid.positions, func(p shape.Point) float64 {
		return math.Sin(math.Atan2(p[1], p[0])-angle) / max(1, math.Hypot(p[0], p[1])/nearRadius)
	}), weights)
	return s.FlipV, angle, MinAngleError + oneSidedError*math.Abs(oneSidedness)
}

// plane is a linear fit to the velocity in one cell, about the mean position of its samples.
type plane struct {
	y, v   float64
	ux, vy diagnostics.Estimate
}

func (f fluidSamples) fitPlanes() (planes []plane) {
	const samplesPerCell, minCellSide = 40, 0.25
	g := geometry.NewGrid(f.positions...)
	g.Divide(max(minCellSide, math.Sqrt(g.Area()*samplesPerCell/float64(len(f.positions)))))
	cells := make([][]int, g.CellCount())
	for i, p := range f.positions {
		cells[g.FindCell(p)] = append(cells[g.FindCell(p)], i)
	}
	for _, rows := range cells {
		if len(rows) < samplesPerCell/2 {
			continue
		}
		x := numeric.Map(rows, func(i int) float64 { return f.positions[i][0] })
		y := numeric.Map(rows, func(i int) float64 { return f.positions[i][1] })
		meanY := stat.Mean(y, nil)
		floats.AddConst(-stat.Mean(x, nil), x)
		floats.AddConst(-meanY, y)
		regression, ok := leastsq.NewLinear([][]float64{x, y, slices.Repeat([]float64{1}, len(rows))}, nil)
		if !ok {
			continue
		}
		estimate := func(component []float64, index int) diagnostics.Estimate {
			values := numeric.Map(rows, func(i int) float64 { return component[i] })
			return diagnostics.Estimate{Value: regression.Solve(values)[index], Error: math.Sqrt(regression.Covariance(values).At(index, index))}
		}
		planes = append(planes, plane{meanY, estimate(f.v, 2).Value, estimate(f.u, 0), estimate(f.v, 1)})
	}
	return planes
}

const minPlaneCount = 8

// hasCorrelatedStrains reports whether du/dx and dv/dy have a significant positive correlation. In an incompressible
// flow they are opposite, and so they are in its time average, which sparse samples still show.
func hasCorrelatedStrains(planes []plane) bool {
	const minCorrelation, minStandardErrors = 0.4, 2.5
	// A slope is normalised to about ±1 where it is many times its error, so that the wake does not dominate.
	normalise := func(slope diagnostics.Estimate) float64 {
		return slope.Value / (math.Hypot(slope.Value, 4*slope.Error) + numeric.Tiny)
	}
	var products, squaresU, squaresV, variance float64
	for _, p := range planes {
		ux, vy := normalise(p.ux), normalise(p.vy)
		products, variance = products+ux*vy, variance+ux*ux*vy*vy
		squaresU, squaresV = squaresU+ux*ux, squaresV+vy*vy
	}
	return len(planes) >= minPlaneCount && products > minCorrelation*math.Sqrt(squaresU*squaresV) &&
		products > minStandardErrors*math.Sqrt(variance)
}
