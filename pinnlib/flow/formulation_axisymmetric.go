package flow

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/pinnlab/pinnlab/pinnlib/jet"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// axisymmetricFormulation is for a meridional plane. With r the signed distance from the axis, the network gives the
// Stokes stream function over r², which is regular there.
var axisymmetricFormulation = func() formulation {
	f := withFeatureNetwork(formulation{
		name: "axisymmetric", axisCount: 2, isSolenoidal: true, isAxisymmetric: true,
		description: "The flow is axisymmetric, with no swirl. The network gives a Stokes stream function and the pressure.",
	})
	f.buildVelocity, f.addCurvatureTerms = buildMeridionalVelocity, addAxisymmetricTerms
	return f
}()

func buildMeridionalVelocity(d *design, outputs jet.Jet, at coordinates, wall wallGraph) []jet.Jet {
	g := wall.constrainStreamFunction(jet.Shift(outputs, d.stream/2))
	psiOverR := jet.Mul(jet.Shift(at.y, -d.axis), g)
	return []jet.Jet{jet.Add(psiOverR.DY(), g), jet.Scale(psiOverR.DX(), -1)}
}

// addAxisymmetricTerms adds v/r to the divergence, and (u_r/r, v_r/r - v/r²) to the Laplacian.
func addAxisymmetricTerms(d *design, g flowGraph, viscosity, divergence, momentum *graph.Node) (_, _ *graph.Node) {
	const epsilon = 1e-6 // keeps the axis itself finite
	r, u, v := graph.AddScalar(g.y, -d.axis), g.flow.Column(0), g.flow.Column(1)
	inverse := graph.Div(r, graph.AddScalar(graph.Square(r), epsilon))
	vOverR := graph.Mul(v.Value(), inverse)
	curvature := graph.Mul(graph.Concatenate([]*graph.Node{u.Y(), graph.Sub(v.Y(), vOverR)}, 1), inverse)
	return graph.Add(divergence, vOverR), graph.Sub(momentum, graph.Mul(curvature, viscosity))
}

// weighAxis falls to zero at the axis, where the equations are singular.
func (d *design) weighAxis(p shape.Point) float64 {
	const radius = 0.1
	if !d.formulation.isAxisymmetric {
		return 1
	}
	return math.Abs(p[1]-d.axis) / math.Hypot(p[1]-d.axis, radius)
}
