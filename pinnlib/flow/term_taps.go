package flow

import (
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/fit"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
)

const tapName = "taps"

// tapTerm fits the pressure of some sensors, less the mean of them all.
var tapTerm = observationTerm{
	name: tapName, description: "The pressure is also fitted to the taps.",
	isObserved: func(o Observations) bool { return o.Taps.Len() > 0 },
	convertSamples: func(o Observations, r *geometry.Reference) []geometry.Sample {
		const maxDepth = 0.05 // a tap may lie a little inside a wall whose position is inexact
		mean := stat.Mean(o.Taps.P, nil)
		return r.ConvertSamples(o.Taps, maxDepth, func(_ geometry.State, i int) (u, v float64) {
			return 0, (o.Taps.P[i] - mean) / r.PressureUnit()
		})
	},
	newInputs: func(s *sampler) []fit.Input { return s.newScalarInput(tapName, max(1, s.sampleCount/8)) },
	// The weight is low: a few taps constrain the pressure well, and must not distort the flow round them.
	buildLoss: func(l lossGraph) *graph.Node {
		rows := l.nodes[tapName]
		pressure := l.buildFlow(l.nodes, l.calibration.locateWithBody(l.design, splitColumns(rows))).flow.Column(2)
		misfit := graph.MulScalar(graph.Sub(pressure.Value(), l.getValues(rows)), 1/l.pressureGain)
		return graph.MulScalar(fit.MeanSquare("", misfit).Loss, tuning.tapWeight)
	},
}
