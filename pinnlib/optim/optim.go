// Package optim holds the optimisers of the training loop, as pieces of its graph.
//
//	fit.Settings{Optimizer: optim.SOAP{}, Rate: optim.Linear{Peak: 5e-3}}
package optim

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/pinnlab/pinnlab/pinnlib/network"
)

// Optimizer turns one parameter's gradient into the direction against which it moves.
type Optimizer interface {
	// Init returns the arrays that the optimiser keeps for a parameter.
	Init(network.Parameter) network.Parameters
	// Direction returns the direction and the new values of those arrays. step is a scalar that counts from 1.
	Direction(gradient, step *graph.Node, state []*graph.Node) (direction *graph.Node, next []*graph.Node)
}

// Refresher is an [Optimizer] that now and then reworks its arrays on the host, for what a graph cannot do.
type Refresher interface {
	// Due reports whether to refresh after the given step.
	Due(step int) bool
	// Refresh changes one parameter's arrays in place. It is called for several parameters at once.
	Refresh(state network.Parameters) error
}

// blend is one step of an exponential moving average.
func blend(average, value *graph.Node, decay float64) *graph.Node {
	return graph.Add(graph.MulScalar(average, decay), graph.MulScalar(value, 1-decay))
}

// unbias is the factor that undoes a moving average's start at zero.
func unbias(step *graph.Node, decay float64) *graph.Node {
	return graph.Reciprocal(graph.OneMinus(graph.Exp(graph.MulScalar(step, math.Log(decay)))))
}
