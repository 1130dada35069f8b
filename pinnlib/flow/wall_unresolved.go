package flow

import (
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/pinnlab/pinnlab/pinnlib/fit"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/jet"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// unresolvedWall is for a boundary layer that is too thin for the samples. No fluid passes through the wall, but it may
// slip. Between the wall and the nearest samples, continuity and momentum carry the velocity and the pressure across.
var unresolvedWall = wallModel{
	name: "unresolved", description: "The boundary layer is thinner than the samples resolve, so the fluid may slip " +
		"along each wall, and the momentum equations carry the pressure across the gap.",
	hasRadialBases: true, allowsSlip: true, buildGraph: buildSlipWall,
	newInput: newImpermeableInput, buildLoss: buildImpermeableLoss,
	weighResiduals: weighGap, whitenResiduals: whitenResiduals,
	nearWallDepth: 0.05, limitFactor: 5,
	// The samples' own errors outweigh the network's, and balancing gradients does not see those.
	weightBounds: weightBounds{ceiling: 0.03, isFixed: true},
}

// hasUnresolvedLayer reports a boundary layer that is thinner than a network can solve for, and than the samples
// resolve over most of the wall that they see.
func (p *plan) hasUnresolvedLayer() bool {
	var gaps []float64
	for _, solid := range p.Solids {
		gaps = append(gaps, solid.SampleGaps...)
	}
	gaps = slices.DeleteFunc(gaps, func(gap float64) bool { return gap > geometry.NearWall })
	// That of a laminar layer at a cylinder's shoulder, which takes some twenty samples to resolve.
	thickness := 2 / math.Sqrt(p.data.Re)
	resolution := max(numeric.Quantile(0.75, gaps), p.data.Window/p.Diameter/2)
	return p.data.Re > tuning.maxResolvedRe && resolution > thickness/20
}

// newImpermeableInput gives each row the wall's normal, and its velocity along that.
func newImpermeableInput(s *sampler) []fit.Input {
	return s.newWallInput(3, func(velocity, normal shape.Point) []float64 {
		return []float64{normal[0], normal[1], velocity[0]*normal[0] + velocity[1]*normal[1]}
	})
}

func buildImpermeableLoss(l lossGraph) *graph.Node {
	rows := l.nodes[wallInput]
	at := l.newCoordinates(splitColumns(rows))
	at.velocityOnly = true
	velocity, c := splitColumns(l.buildFlow(l.nodes, at).velocity.Value()), splitColumns(l.getValues(rows))
	outflow := graph.Sub(graph.Add(graph.Mul(velocity[0], c[0]), graph.Mul(velocity[1], c[1])), c[2])
	return graph.MulScalar(fit.MeanSquare("", outflow).Loss, tuning.impermeableWeight)
}

// weighGap enforces continuity between a wall and its nearest samples. Elsewhere the samples decide, since a measured
// plane has some divergence.
func weighGap(c collocator, now geometry.State, p shape.Point, wall geometry.WallDistance) (momentum, continuity float64) {
	const rampWidth = 0.01
	if wall.Gap > geometry.NearWall {
		return 1, tuning.measuredContinuityWeight
	}
	sampleGap := c.getSampleGaps[wall.Body](now.PoseOf(wall.Body).Undo(p))
	return 1, tuning.measuredContinuityWeight + tuning.gapContinuityWeight*numeric.Clamp((sampleGap-wall.Gap)/rampWidth, 0, 1)
}

// whitenResiduals divides by the residuals' expected errors. An error e of the velocity leaves J e in the momentum
// equations, where J is the velocity gradient, so their covariance is taken as I + l² J Jᵀ. In a thin shear layer that
// discounts the balance along the layer, and keeps the one across it.
func whitenResiduals(g flowGraph, divergence, momentum *graph.Node) (_, _ *graph.Node) {
	u, v, r := g.flow.Column(0), g.flow.Column(1), splitColumns(momentum)
	scale := func(n *graph.Node) *graph.Node { return graph.MulScalar(graph.StopGradient(n), tuning.whiteningLength) }
	ux, uy, vx, vy := scale(u.X()), scale(u.Y()), scale(v.X()), scale(v.Y())
	first, second := graph.Add(graph.Square(ux), graph.Square(uy)), graph.Add(graph.Square(vx), graph.Square(vy))
	// Forward substitution with the covariance's Cholesky factor. Abs only guards against rounding.
	l11 := graph.Sqrt(graph.OnePlus(first))
	l21 := graph.Div(graph.Add(graph.Mul(ux, vx), graph.Mul(uy, vy)), l11)
	l22 := graph.Sqrt(graph.OnePlus(graph.Abs(graph.Sub(second, graph.Square(l21)))))
	r[0] = graph.Div(r[0], l11)
	r[1] = graph.Div(graph.Sub(r[1], graph.Mul(l21, r[0])), l22)
	return graph.Div(divergence, graph.Sqrt(graph.OnePlus(graph.Add(first, second)))), graph.Concatenate(r, 1)
}

// slipWallGraph adds a potential flow, and its pressure, to what the network gives.
type slipWallGraph struct {
	wallGraph
	potential []jet.Jet
	stream    float64
}

func buildSlipWall(d *design, at coordinates) wallGraph {
	if at.potential == nil {
		return buildRadialBases(d, at)
	}
	return slipWallGraph{buildRadialBases(d, at), at.potential, d.stream}
}

func (g slipWallGraph) constrainVelocity(components []jet.Jet) []jet.Jet {
	return []jet.Jet{jet.Add(components[0], g.potential[0]), jet.Add(components[1], g.potential[1])}
}

func (g slipWallGraph) addPressure(p jet.Jet, _, _ *graph.Node) jet.Jet {
	speedSquared := jet.Add(jet.Square(jet.Shift(g.potential[0], g.stream)), jet.Square(g.potential[1]))
	return jet.Sub(p, jet.Scale(jet.Shift(speedSquared, -g.stream*g.stream), 0.5))
}
