package flow

import (
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
)

const stressName = "stresses"

// stressTerm fits the Reynolds stresses uu, uv and vv, and adds their divergence to the momentum equations.
var stressTerm = observationTerm{
	name: stressName, description: "The equations are those of an average, with the measured Reynolds stresses.",
	isObserved:  func(o Observations) bool { return o.Samples.UU != nil && o.Samples.Z == nil },
	outputCount: 3, outputGain: 0.2, // about the largest stress in a wake
	getSampleValues: func(p *plan, s geometry.Sample) []float64 {
		f := &p.data.Samples
		stresses := p.ToInnerStresses(f.UU[s.Row], f.UV[s.Row], f.VV[s.Row])
		floats.Scale(tuning.stressWeight, stresses[:])
		return stresses[:]
	},
	buildSampleValues: func(g flowGraph) *graph.Node {
		return graph.MulScalar(g.outputs[stressName].Value(), tuning.stressWeight)
	},
	buildMomentumTerm: func(g flowGraph) *graph.Node {
		stresses := g.outputs[stressName]
		return graph.Add(stresses.Columns(0, 2).X(), stresses.Columns(1, 3).Y())
	},
}
