package flow

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/jet"
)

// exactWall builds no-slip on a single circle into the network.
var exactWall = wallModel{
	name: "exact", description: "No-slip holds exactly on the wall.",
	isExact: true, featureCount: 4, buildGraph: buildCircle,
	limitFactor: 1, errorFloor: errorFloor{ofRouteGap: 0.5}, weightBounds: weightBounds{noiseFactor: 1, ceiling: math.Inf(1)},
}

// laminarDecays span the lengths of a boundary layer at a Reynolds number of some hundreds.
var laminarDecays = [3]float64{10, 5, 2}

// scaleDecays returns the decays for a boundary layer at any Reynolds number.
func scaleDecays(re float64) (decays [3]float64) {
	for i, decay := range laminarDecays {
		decays[i] = decay * numeric.Clamp(1, math.Sqrt(re/300), math.Sqrt(re/40))
	}
	return decays
}

// getLayerRatio returns the thickness of a laminar boundary layer over that of this one.
func (d *design) getLayerRatio() float64 { return d.decays[0] / laminarDecays[0] }

// circleGraph holds what is known of any flow next to a circle.
type circleGraph struct {
	gap, logDistance jet.Jet
	// The dipole is (x, y) over the squared distance from the centre: the shape of potential flow.
	dipoleX, dipoleY jet.Jet
	decays           [3]float64
}

func buildCircle(d *design, at coordinates) wallGraph {
	x, y := at.x, at.y
	if at.size != nil {
		perSize := jet.Constant(graph.Reciprocal(at.size))
		x, y = jet.Mul(x, perSize), jet.Mul(y, perSize)
	}
	square := jet.Add(jet.Square(x), jet.Square(y))
	distance, inverse := jet.Sqrt(square), jet.Reciprocal(square)
	return circleGraph{
		gap: jet.Shift(distance, -geometry.Radius), logDistance: jet.Log(distance),
		dipoleX: jet.Mul(x, inverse), dipoleY: jet.Mul(y, inverse), decays: d.decays,
	}
}

func (c circleGraph) decay(index int) jet.Jet { return jet.Exp(jet.Scale(c.gap, -c.decays[index])) }
func (c circleGraph) ramp(index int) jet.Jet  { return jet.Shift(jet.Scale(c.decay(index), -1), 1) }

func (c circleGraph) listFeatures() []jet.Jet {
	return []jet.Jet{c.dipoleX, c.dipoleY, c.decay(0), jet.Shift(c.logDistance, math.Ln2-1)}
}

// constrainStreamFunction gives psi a double zero at the wall, so that its velocity vanishes there.
func (c circleGraph) constrainStreamFunction(psi jet.Jet) jet.Jet {
	return jet.Mul(psi, jet.Mul(c.ramp(1), c.ramp(2)))
}

func (c circleGraph) constrainVelocity(components []jet.Jet) []jet.Jet {
	return numeric.Map(components, func(component jet.Jet) jet.Jet { return jet.Mul(component, c.ramp(0)) })
}

// addPressure adds the added-mass pressure of potential flow.
func (c circleGraph) addPressure(p jet.Jet, ax, ay *graph.Node) jet.Jet {
	potential := jet.Add(jet.Mul(c.dipoleX, jet.Constant(ax)), jet.Mul(c.dipoleY, jet.Constant(ay)))
	return jet.Add(p, jet.Scale(potential, geometry.Radius*geometry.Radius))
}
