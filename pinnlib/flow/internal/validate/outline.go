package validate

import (
	"cmp"
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
)

// checkOutlines finds a body that is locally larger than its outline: there the hole in the data is wide, and the
// fluid at its edge is at rest. At the edge of a mask on the body's shoulders, the fluid still moves.
func (s Setup) checkOutlines() error {
	const wideGap, restSpeed = 0.08, 0.24
	for body := range s.Solids {
		touchesWall, widest := false, neighbour{}
		for _, edge := range s.findHoleEdge(body) {
			if len(edge) < neighbourCount {
				continue
			}
			first := edge[0]
			speed := numeric.Median(numeric.Map(edge, func(n neighbour) float64 { return n.relativeSpeed }))
			touchesWall = touchesWall || first.gap < wideGap/3
			isSharp := edge[neighbourCount-1].gap < 1.5*first.gap
			isAtRest := speed < min(restSpeed, 0.3*math.Sqrt(cmp.Or(s.Re, 40))*first.gap)
			if first.isOnShoulder && isSharp && isAtRest && first.gap > max(wideGap, widest.gap) {
				widest = first
			}
		}
		if touchesWall && widest.gap > 0 && !s.StillFluid {
			return setting.Errorf("the hole in the data is not the shape of body %d: near x = %g, y = %g the flow "+
				"comes to rest %.2g diameters off its wall. Give its outline with %s",
				body+1, s.Samples.X[widest.row], s.Samples.Y[widest.row], widest.gap, BodiesSetting)
		}
	}
	return nil
}

const neighbourCount = 5

// neighbour is a sample near a wall.
type neighbour struct {
	gap, relativeSpeed float64
	row                int
	isOnShoulder       bool
}

// findHoleEdge returns the samples that are nearest to a body, in order, in each of some directions from its pivot.
func (s Setup) findHoleEdge(body int) [][]neighbour {
	const directionCount, maxGap = 24, 0.5
	edges, stateAt, f := make([][]neighbour, directionCount), s.NewStateCache(), s.Samples
	for _, i := range s.listRows() {
		now := stateAt(s.ToInnerTime(f.T[i]))
		p := s.ToInnerPosition(now, f.X[i], f.Y[i])
		wall := s.MeasureWallDistance(body, now, p, maxGap)
		if wall.Gap > maxGap {
			continue
		}
		u, v := s.ToInnerVelocity(now, f.U[i], f.V[i])
		wallVelocity, local := now.PoseOf(body).VelocityAt(p), now.PoseOf(body).Undo(p)
		direction := int((math.Atan2(local[1], local[0])/(2*math.Pi)+1)*directionCount) % directionCount
		// Only the first body is sure to meet the stream.
		isOnShoulder := body == 0 && wall.Normal[0] > -0.85 && wall.Normal[0] < -0.1
		n, edge := neighbour{wall.Gap, math.Hypot(u-wallVelocity[0], v-wallVelocity[1]), i, isOnShoulder}, edges[direction]
		index, _ := slices.BinarySearchFunc(edge, n, func(a, b neighbour) int { return cmp.Compare(a.gap, b.gap) })
		edge = slices.Insert(edge, index, n)
		edges[direction] = edge[:min(neighbourCount, len(edge))]
	}
	return edges
}
