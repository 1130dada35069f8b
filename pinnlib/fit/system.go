package fit

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/backend"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/network"
)

// system is a problem as least squares in float64: one long vector of residuals, and its Jacobian.
type system struct {
	problem Problem
	terms   []string
	// starts has the index of each parameter's first value, and then the number of values.
	starts []int
	blocks []block
	rows   int
	// scales has the factor on each term's rows, short of the root of their number.
	scales []float64

	residuals *backend.Program
}

// block is one column of a term's residuals, as a run of the system's rows.
type block struct {
	term, first, rows int
	// input is the one whose rows these are, or -1.
	input int
}

func newSystem(problem Problem, be compute.Backend) (*system, error) {
	s := &system{problem: problem, starts: []int{0}}
	for i, p := range problem.Parameters {
		s.starts = append(s.starts, s.starts[i]+len(p.Values))
	}
	var err error
	s.residuals, err = backend.Compile(be, "residuals", s.buildResiduals)
	if err != nil {
		return nil, fmt.Errorf("building the residuals: %w", err)
	}
	if s.size() > MaxGaussNewtonParameters || s.size()*s.rows > maxJacobianEntries {
		s.close()
		return nil, fmt.Errorf("%d parameters and %d rows are too many for Gauss-Newton, which takes "+
			"%d parameters and %d in their product", s.size(), s.rows, MaxGaussNewtonParameters, maxJacobianEntries)
	}
	return s, nil
}

func (s *system) close() { s.residuals.Close() }

func (s *system) size() int { return s.starts[len(s.starts)-1] }

// declare makes the parameters and then the batches the inputs of a graph, and builds the terms.
func (s *system) declare(g *graph.Graph) (terms []Term, parameters, batches []*graph.Node) {
	nodes := network.Nodes{}
	for _, p := range s.problem.Parameters {
		nodes[p.Name] = backend.Input64(g, p.Name, p.Dims...)
		parameters = append(parameters, nodes[p.Name])
	}
	for _, input := range s.problem.Inputs {
		nodes[input.Name] = backend.Input64(g, input.Name, input.Dims...)
		batches = append(batches, nodes[input.Name])
	}
	return s.problem.terms(nodes), parameters, batches
}

func (s *system) buildResiduals(g *graph.Graph) (columns []*graph.Node) {
	terms, _, batches := s.declare(g)
	for t, term := range terms {
		if len(term.Residuals) == 0 {
			panic(fmt.Errorf("term %q has no residuals, which Gauss-Newton needs: make it with fit.MeanSquare",
				term.Name))
		}
		s.terms = append(s.terms, term.Name)
		for _, residual := range term.Residuals {
			reached, rows := backend.Ancestors(residual), residual.Shape().Dim(0)
			feeds := func(b *graph.Node) bool { return reached[b] && b.Shape().Dim(0) == rows }
			input := slices.IndexFunc(batches, feeds)
			for _, column := range columnsOf(residual) {
				s.blocks = append(s.blocks, block{term: t, first: s.rows, rows: rows, input: input})
				s.rows += rows
				columns = append(columns, column)
			}
		}
	}
	return []*graph.Node{graph.Concatenate(columns, 0)}
}

// factorizeBlocks declares the inputs of a graph, and returns the factors of each block's Jacobian.
func (s *system) factorizeBlocks(g *graph.Graph) (blockFactors [][]factors) {
	terms, parameters, batches := s.declare(g)
	for _, term := range terms {
		for _, residual := range term.Residuals {
			for _, column := range columnsOf(residual) {
				blockFactors = append(blockFactors, factorize(column, parameters, batches))
			}
		}
	}
	if len(slices.Concat(blockFactors...)) == 0 {
		panic(errors.New("no residual depends on any parameter"))
	}
	return blockFactors
}

// setWeights sets the weight of each term.
func (s *system) setWeights(weights []float64) error {
	if len(weights) != len(s.terms) || floats.HasNaN(weights) || floats.Min(weights) < 0 {
		return fmt.Errorf("the weights %v must be zero or more, and one for each of the terms %q", weights, s.terms)
	}
	s.scales = numeric.Map(weights, math.Sqrt)
	return nil
}

// scale is the factor by which a block's sum of squares is its share of the weighted loss.
func (s *system) scale(b block) float64 { return s.scales[b.term] / math.Sqrt(float64(b.rows)) }

func (s *system) inputs(x []float64, batches [][]float64) (inputs [][]float64) {
	for i := range s.problem.Parameters {
		inputs = append(inputs, x[s.starts[i]:s.starts[i+1]])
	}
	return append(inputs, batches...)
}

// evaluate returns the weighted residuals, and each term's loss before weighting.
func (s *system) evaluate(x []float64, batches [][]float64) (residuals, losses []float64, err error) {
	outputs, err := s.residuals.Run64(s.inputs(x, batches)...)
	if err != nil {
		return nil, nil, err
	}
	losses = make([]float64, len(s.terms))
	for _, b := range s.blocks {
		own := outputs[0][b.first : b.first+b.rows]
		losses[b.term] += floats.Dot(own, own) / float64(b.rows)
		floats.Scale(s.scale(b), own)
	}
	return outputs[0], losses, nil
}

// rounded returns x in the form of the problem's parameters.
func (s *system) rounded(x []float64) network.Parameters {
	parameters := s.problem.Parameters.Clone()
	for i, p := range parameters {
		for j := range p.Values {
			p.Values[j] = float32(x[s.starts[i]+j])
		}
	}
	return parameters
}
