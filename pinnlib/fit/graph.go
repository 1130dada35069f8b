package fit

import (
	"slices"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/pinnlab/pinnlab/pinnlib/backend"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/network"
)

// build returns the graph of a step: the new arrays, and then one vector of the losses and, if the weighting wants
// them, their gradient norms.
func (s *Stepper) build(g *graph.Graph) []*graph.Node {
	nodes, arrays, batches := s.problem.declare(g, s.arrays)
	backend.AllowSplitting(g, s.settings.RoughGradients) // for the whole step
	terms := s.problem.terms(nodes)
	s.terms = numeric.Map(terms, func(term Term) string { return term.Name })
	controls := backend.Input(g, "fit/controls", controlWeights+len(terms))
	parameters := arrays[:len(s.problem.Parameters)]
	var shared []*graph.Node
	for _, name := range s.problem.Shared {
		shared = append(shared, nodes.Get(name))
	}
	if shared == nil {
		shared = parameters
	}

	var losses []*graph.Node
	for _, term := range terms {
		losses = append(losses, term.Loss)
	}
	control := func(i int) *graph.Node { return graph.Reshape(graph.Slice(controls, graph.AxisElem(i))) }
	weighted := func(term int, n *graph.Node) *graph.Node { return graph.Mul(control(controlWeights+term), n) }

	backend.AllowRounding(g, s.settings.RoughGradients)
	var gradients, norms []*graph.Node
	if s.settings.Weighting.UsesGradients() && !shareABatch(losses, batches) {
		// Such terms have reverse passes of their own anyway, so their norms come free.
		gradients = make([]*graph.Node, len(parameters))
		for term, loss := range losses {
			own := autodiff.Gradient(loss, slices.Concat(parameters, shared)...)
			for i := range parameters {
				gradients[i] = accumulate(gradients[i], weighted(term, own[i]))
			}
			norms = append(norms, norm(own[len(parameters):]))
		}
	} else {
		var total *graph.Node
		for term, loss := range losses {
			total = accumulate(total, weighted(term, loss))
			if s.settings.Weighting.UsesGradients() {
				norms = append(norms, norm(autodiff.Gradient(loss, shared...)))
			}
		}
		gradients = autodiff.Gradient(total, parameters...)
	}
	backend.AllowRounding(g, false)

	outputs := make([]*graph.Node, len(parameters))
	step, rate := control(controlStep), control(controlRate)
	for i, parameter := range parameters {
		direction, next := s.settings.Optimizer.Direction(gradients[i], step, arrays[s.owned[i]:s.owned[i+1]])
		outputs[i] = graph.Sub(parameter, graph.Mul(rate, direction))
		outputs = append(outputs, next...)
	}
	return append(outputs, graph.Stack(slices.Concat(losses, norms), 0))
}

// declare makes the given arrays, and then the problem's batches, the inputs of a graph.
func (p Problem) declare(
	g *graph.Graph, values network.Parameters,
) (nodes network.Nodes, arrays, batches []*graph.Node) {
	nodes = values.Declare(g)
	for _, array := range values {
		arrays = append(arrays, nodes[array.Name])
	}
	for _, input := range p.Inputs {
		nodes[input.Name] = backend.Input(g, input.Name, input.Dims...)
		batches = append(batches, nodes[input.Name])
	}
	return nodes, arrays, batches
}

// shareABatch reports whether any batch feeds more than one loss.
func shareABatch(losses, batches []*graph.Node) bool {
	used := map[*graph.Node]bool{}
	for _, loss := range losses {
		reached := backend.Ancestors(loss)
		for _, batch := range batches {
			if reached[batch] && used[batch] {
				return true
			}
			used[batch] = used[batch] || reached[batch]
		}
	}
	return false
}

func norm(arrays []*graph.Node) *graph.Node {
	var sum *graph.Node
	for _, array := range arrays {
		sum = accumulate(sum, graph.ReduceAllSum(graph.Square(array)))
	}
	return graph.Sqrt(sum)
}

// accumulate adds to a sum that is nil while it is empty.
func accumulate(sum, n *graph.Node) *graph.Node {
	if sum == nil {
		return n
	}
	return graph.Add(sum, n)
}
