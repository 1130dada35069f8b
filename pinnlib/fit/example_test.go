package fit_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/pinnlab/pinnlab/pinnlib/fit"
	"github.com/pinnlab/pinnlab/pinnlib/jet"
	"github.com/pinnlab/pinnlab/pinnlib/network"
)

// The rate k of the decay y' = -k y is found from three samples of y.
func Example() {
	net := network.MLP{Inputs: 1, Outputs: 1, Width: 16, Layers: 2}
	problem := fit.Problem{
		Parameters: append(net.Init(rand.New(rand.NewPCG(1, 1))), network.Scalar("k", 1)),
		Inputs: []fit.Input{
			fit.Rows("samples", 16, []float64{0, 0.5, 1}, []float64{1, math.Exp(-0.75), math.Exp(-1.5)}),
			fit.Uniform("times", 32, [2]float64{0, 1}),
		},
		Terms: func(nodes network.Nodes) []fit.Term {
			samples := jet.Constant(nodes["samples"])
			misfit := jet.Sub(net.Apply(nodes, samples.Column(0)), samples.Column(1))
			y := net.Apply(nodes, jet.Variables(nodes["times"]))
			return []fit.Term{
				fit.MeanSquare("data", misfit.Value()),
				fit.MeanSquare("equation", graph.Add(y.T(), graph.Mul(nodes["k"], y.Value()))),
			}
		},
		Shared: []string{net.LastHidden()},
	}
	result, err := fit.Run(context.Background(), problem, fit.Settings{Steps: 3000})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("k = %.2f\n", result.Parameters.Values("k")[0])
	// Output: k = 1.50
}
