package flow

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
)

const spanwiseName = "out-of-plane velocity"

// spanwiseTerm fits the third component that stereo PIV measures in a plane. It enters no equation, since a plane has no
// derivatives along z.
var spanwiseTerm = observationTerm{
	name: spanwiseName, description: "The out-of-plane velocity is fitted to its samples, and enters no equation.",
	isObserved:  func(o Observations) bool { return o.Samples.W != nil && o.Samples.Z == nil },
	outputCount: 1, outputGain: 1, column: outW,
	getSampleValues: func(p *plan, s geometry.Sample) []float64 {
		return []float64{p.data.Samples.W[s.Row] / p.Speed}
	},
	buildSampleValues: func(g flowGraph) *graph.Node { return g.outputs[spanwiseName].Value() },
}
