package flow

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/fit"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/jet"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// penaltyWall imposes no-slip on walls of any shape through a loss term.
var penaltyWall = wallModel{
	name: "penalty", description: "No-slip on each wall is a term of the loss.",
	hasRadialBases: true, buildGraph: buildRadialBases, newInput: newNoSlipInput, buildLoss: buildNoSlipLoss,
	limitFactor: 2.5, errorFloor: errorFloor{ofRouteGap: 0.05, ofMagnitude: 0.003, ofAmplitude: 0.012},
	// At a corner the residual never falls, and its gradient would make the network round the flow off there.
	weightBounds: weightBounds{noiseFactor: 0.2, ceiling: 0.03},
}

// wallInput names the input of points on the walls.
const wallInput = "walls"

// newNoSlipInput gives each row the wall's velocity.
func newNoSlipInput(s *sampler) []fit.Input {
	return s.newWallInput(s.design.formulation.axisCount, func(velocity, _ shape.Point) []float64 { return velocity[:] })
}

func buildNoSlipLoss(l lossGraph) *graph.Node {
	rows := l.nodes[wallInput]
	at := l.calibration.locateWithBody(l.design, splitColumns(rows))
	at.velocityOnly = true
	misfit := graph.Sub(l.buildFlow(l.nodes, at).velocity.Value(), l.getValues(rows))
	return graph.MulScalar(fit.MeanSquare("", misfit).Loss, tuning.wallWeight)
}

// radialBasis is a feature that is one at a point of a body's own frame, and a half at Size away from it.
// A row of them inside a wall of any shape gives the network detail there, and most of it at the corners.
type radialBasis struct{ x, y, size float64 }

// layOutRadialBases spaces them along the walls, at even steps of a measure of both length and turning.
func layOutRadialBases(d *geometry.Domain) (all [][]radialBasis) {
	const spacing, lengthPerRadian, minStep, maxCount, minSizeRatio = 0.01, 0.35, 0.15, 160, 0.15
	measure := func(panel geometry.Panel) float64 { return panel.Length + lengthPerRadian*math.Abs(panel.Turn) }
	walls, total := make([][]geometry.Panel, len(d.Solids)), 0.0
	for body := range walls {
		walls[body] = d.VisiblePanels(body, spacing)
		total += floats.Sum(numeric.Map(walls[body], measure))
	}
	step := max(minStep, total/maxCount)
	for _, panels := range walls {
		var bases []radialBasis
		var sum, length float64
		for _, panel := range panels {
			sum, length = sum+measure(panel), length+panel.Length
			if sum < step {
				continue
			}
			// At a corner several fall on one point, and differ in size.
			size := max(length, minSizeRatio*step*float64(1+len(bases)%3))
			centre := geometry.Translate(panel.Centre, -size/2, panel.Normal)
			bases = append(bases, radialBasis{centre[0], centre[1], size})
			sum, length = math.Mod(sum, step), 0
		}
		all = append(all, bases)
	}
	return all
}

// radialBasisGraph is a wall that adds features, and constrains nothing.
type radialBasisGraph []jet.Jet

func (g radialBasisGraph) listFeatures() []jet.Jet                        { return g }
func (radialBasisGraph) constrainStreamFunction(psi jet.Jet) jet.Jet      { return psi }
func (radialBasisGraph) constrainVelocity(components []jet.Jet) []jet.Jet { return components }
func (radialBasisGraph) addPressure(p jet.Jet, _, _ *graph.Node) jet.Jet  { return p }

func buildRadialBases(d *design, at coordinates) wallGraph {
	var features radialBasisGraph
	for body, bases := range d.radialBases {
		if len(bases) == 0 {
			continue
		}
		pose := at.poses[body]
		dx, dy := jet.Sub(at.x, pose[0]), jet.Sub(at.y, pose[1])
		sin, cos := jet.Sin(pose[2]), jet.Cos(pose[2])
		x := jet.Add(jet.Mul(cos, dx), jet.Mul(sin, dy))
		y := jet.Sub(jet.Mul(cos, dy), jet.Mul(sin, dx))
		// One plus the squared distance over the squared size is linear in x, y and their square, for all bases at once.
		row := func(get func(radialBasis) float64) []float64 {
			return numeric.Map(bases, func(b radialBasis) float64 { return get(b) / (b.size * b.size) })
		}
		slopes := graph.ConstAs(x.Value(), [][]float64{
			row(func(b radialBasis) float64 { return -2 * b.x }),
			row(func(b radialBasis) float64 { return -2 * b.y }),
			row(func(radialBasis) float64 { return 1 }),
		})
		offsets := jet.Row(x.Value(), row(func(b radialBasis) float64 { return b.x*b.x + b.y*b.y + b.size*b.size })...)
		powers := jet.Concatenate(x, y, jet.Add(jet.Square(x), jet.Square(y)))
		features = append(features, jet.Reciprocal(jet.Add(jet.MatMul(powers, slopes), jet.Constant(offsets))))
	}
	return features
}
