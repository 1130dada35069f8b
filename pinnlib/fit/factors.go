package fit

import (
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/pinnlab/pinnlab/pinnlib/backend"
	"github.com/pinnlab/pinnlab/pinnlib/jet"
)

// Each row of a residual depends on one row of its batch. So one reverse pass gives, for all rows at once, the
// gradient at every node where a parameter enters the rows, and a row of the Jacobian is a sum of outer products of
// those gradients with what the parameter was multiplied by.

// factors is one parameter's part of the Jacobian of a column of residuals: row r of it is the sum over k of
// left[k][r] times right[k][r], as an outer product. Where left is nil there is one right, which is the part itself.
type factors struct {
	parameter   int
	left, right []*graph.Node
}

// factorizer finds the factors of one column.
type factorizer struct {
	parameters, batches []*graph.Node
	column              *graph.Node
	// shared holds the nodes that all rows have in common: parameters, and numbers worked out from them.
	shared map[*graph.Node]bool
}

// factorize returns the factors of a column [rows, 1], for each parameter that it depends on.
func factorize(column *graph.Node, parameters, batches []*graph.Node) []factors {
	f := factorizer{parameters, batches, column, map[*graph.Node]bool{}}
	entries := f.findEntryNodes()
	if len(entries) == 0 {
		return nil
	}
	found := make([]factors, len(parameters))
	for i, gradient := range autodiff.Gradient(graph.ReduceAllSum(column), entries...) {
		for side, input := range entries[i].Inputs() {
			if f.shared[input] {
				f.add(found, entries[i], side, gradient)
			}
		}
	}
	for i := range found {
		found[i].parameter = i
	}
	return slices.DeleteFunc(found, func(f factors) bool { return f.right == nil })
}

// findEntryNodes returns the nodes at which something shared enters the rows.
func (f factorizer) findEntryNodes() (entries []*graph.Node) {
	reached, drawn := backend.Ancestors(f.column), map[*graph.Node]bool{}
	for _, n := range f.column.Graph().Nodes() {
		if !reached[n] {
			continue
		}
		drawn[n] = slices.Contains(f.batches, n) ||
			slices.ContainsFunc(n.Inputs(), func(n *graph.Node) bool { return drawn[n] })
		uses := slices.ContainsFunc(n.Inputs(), func(n *graph.Node) bool { return f.shared[n] })
		numbers := !slices.ContainsFunc(n.Inputs(), func(n *graph.Node) bool { return n.Shape().Size() > 1 })
		switch {
		case slices.Contains(f.parameters, n):
			f.shared[n] = true
		case uses && numbers && n.Shape().Size() == 1 && !drawn[n] && n != f.column:
			f.shared[n] = true
		case uses:
			entries = append(entries, n)
		}
	}
	return entries
}

// add records what the shared input on one side of an entry node adds to the Jacobian, given the gradient there.
func (f factorizer) add(found []factors, entry *graph.Node, side int, gradient *graph.Node) {
	input, rows := entry.Inputs()[side], f.column.Shape().Dim(0)
	if entry.Rank() != 2 || entry.Shape().Dim(0) != rows {
		panic(unsupported(entry))
	}
	if input.Shape().Size() == 1 {
		part := graph.ReduceAndKeep(local(entry, side, gradient), graph.ReduceSum, 1)
		reached := backend.Ancestors(input)
		for i, parameter := range f.parameters {
			if reached[parameter] {
				slope := autodiff.Gradient(graph.ReduceAllSum(input), parameter)[0]
				found[i].addWhole(entry, graph.Mul(part, graph.Reshape(slope)))
			}
		}
		return
	}
	own := &found[slices.Index(f.parameters, input)]
	switch {
	case entry.Type() == graph.NodeTypeDotGeneral && side == 1 && len(own.left) == len(own.right):
		own.left, own.right = append(own.left, entry.Inputs()[0]), append(own.right, gradient)
	case input.Rank() == 2 && input.Shape().Dim(0) == 1 && entry.Type() != graph.NodeTypeDotGeneral:
		own.addWhole(entry, local(entry, side, gradient))
	default:
		panic(unsupported(entry))
	}
}

func (f *factors) addWhole(entry, part *graph.Node) {
	if f.left != nil {
		panic(unsupported(entry))
	}
	if f.right != nil {
		part = graph.Add(f.right[0], part)
	}
	f.right = []*graph.Node{part}
}

// local carries a gradient from a node back to one of its inputs, without the sum over rows.
func local(n *graph.Node, side int, gradient *graph.Node) *graph.Node {
	in := n.Inputs()
	kind := n.Type()
	switch {
	case kind == graph.NodeTypeSub && side == 1:
		return graph.Neg(gradient)
	case kind == graph.NodeTypeAdd, kind == graph.NodeTypeSub, kind == graph.NodeTypeBroadcastInDim,
		kind == graph.NodeTypeReshape:
		return gradient
	case kind == graph.NodeTypeMul, kind == graph.NodeTypeDotGeneral && side == 1:
		return graph.Mul(gradient, in[1-side])
	case kind == graph.NodeTypeDiv && side == 0:
		return graph.Div(gradient, in[1])
	case kind == graph.NodeTypeDiv:
		return graph.Neg(graph.Div(graph.Mul(gradient, n), in[1]))
	}
	panic(unsupported(n))
}

func unsupported(n *graph.Node) error {
	return fmt.Errorf("a parameter is used in %v, giving %s: Gauss-Newton needs each to be a matrix that multiplies "+
		"the rows, or else a row or number that is added, subtracted, multiplied or divided", n.Type(), n.Shape())
}

// columnsOf splits a residual into columns [rows, 1].
func columnsOf(residual *graph.Node) (columns []*graph.Node) {
	if residual.Rank() != 2 {
		residual = graph.Reshape(residual, residual.Shape().Dim(0), -1)
	}
	if residual.Shape().Dim(1) == 1 {
		return []*graph.Node{residual}
	}
	for c := range residual.Shape().Dim(1) {
		columns = append(columns, jet.Columns(residual, c, c+1))
	}
	return columns
}
