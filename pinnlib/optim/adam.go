package optim

import (
	"cmp"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/pinnlab/pinnlab/pinnlib/network"
)

// Adam is the method of Kingma and Ba (2015). The defaults are theirs: 0.9, 0.999 and 1e-8.
type Adam struct {
	Beta1, Beta2, Epsilon float64
}

// Init implements [Optimizer].
func (Adam) Init(p network.Parameter) network.Parameters {
	return network.Parameters{network.Zeros(p.Name+"/mean", p.Dims...), network.Zeros(p.Name+"/square", p.Dims...)}
}

// Direction implements [Optimizer].
func (a Adam) Direction(gradient, step *graph.Node, state []*graph.Node) (*graph.Node, []*graph.Node) {
	beta1, beta2 := cmp.Or(a.Beta1, 0.9), cmp.Or(a.Beta2, 0.999)
	mean, square := blend(state[0], gradient, beta1), blend(state[1], graph.Square(gradient), beta2)
	size := graph.AddScalar(graph.Sqrt(graph.Mul(square, unbias(step, beta2))), cmp.Or(a.Epsilon, 1e-8))
	return graph.Div(graph.Mul(mean, unbias(step, beta1)), size), []*graph.Node{mean, square}
}
