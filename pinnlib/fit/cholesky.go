package fit

import (
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/pinnlab/pinnlab/pinnlib/network"
)

// panelWidth is the number of columns that [invertCholesky] eliminates between two matrix products.
const panelWidth = 64

// invertCholesky returns the upper triangular W = L⁻ᵀ, where a = L Lᵀ, so that a⁻¹ = W Wᵀ. The size of a must be a
// multiple of [panelWidth]. If a is not positive definite, W has an entry that is not finite.
//
// GoMLX has neither a Cholesky factorization nor a triangular solve. This is the right-looking blocked factorization
// of a, with the same column operations applied to the identity, which turns it into L⁻ᵀ. One matrix holds both: the
// rows below the current panel are those of a, and the others those of the identity. A solve is then two
// matrix-vector products, which a GPU runs far faster than a substitution.
func invertCholesky(a *graph.Node) *graph.Node {
	size := a.Shape().Dim(0)
	return repeatWithIndex(size/panelWidth, a, func(matrix, panelIndex *graph.Node) *graph.Node {
		g := matrix.Graph()
		zero, start := graph.Const(g, int32(0)), graph.MulScalar(panelIndex, panelWidth)
		// compareToPanel returns masks of the indices along an axis of n that are inside the panel, and beyond it.
		compareToPanel := func(n *graph.Node, axis int) (inside, beyond *graph.Node) {
			offset := graph.Sub(indicesAlong(n, axis), start)
			beyond = graph.GreaterOrEqual(offset, graph.Const(g, int32(panelWidth)))
			return graph.LogicalAnd(graph.GreaterOrEqual(offset, zero), graph.LogicalNot(beyond)), beyond
		}
		panel := graph.DynamicSlice(matrix, []*graph.Node{zero, start}, []int{size, panelWidth})
		diagonalBlock := graph.DynamicSlice(panel, []*graph.Node{start, zero}, []int{panelWidth, panelWidth})
		identity := keepDiagonal(graph.OnesLike(diagonalBlock))
		panel = graph.DynamicUpdateSlice(panel, identity, []*graph.Node{start, zero})
		panel = eliminateColumns(graph.Concatenate([]*graph.Node{diagonalBlock, panel}, 0))
		panel = graph.Slice(panel, graph.AxisRangeToEnd(panelWidth))

		_, below := compareToPanel(panel, 0)
		zeros := graph.ZerosLike(panel)
		partOfL, partOfW := graph.Where(below, panel, zeros), graph.Where(below, zeros, panel)
		inPanelRows, _ := compareToPanel(matrix, 0)
		matrix = graph.Where(inPanelRows, graph.ZerosLike(matrix), matrix)
		matrix = graph.Sub(matrix, graph.Einsum("ik,jk->ij", panel, partOfL))
		return graph.DynamicUpdateSlice(matrix, partOfW, []*graph.Node{zero, start})
	})
}

// eliminateColumns returns panel L⁻ᵀ, where L Lᵀ is the square block at the top of panel.
func eliminateColumns(panel *graph.Node) *graph.Node {
	rowCount := panel.Shape().Dim(0)
	return repeatWithIndex(panelWidth, panel, func(panel, j *graph.Node) *graph.Node {
		zero := graph.Const(panel.Graph(), int32(0))
		pivot := graph.Sqrt(graph.DynamicSlice(panel, []*graph.Node{j, j}, []int{1, 1}))
		column := graph.Div(graph.DynamicSlice(panel, []*graph.Node{zero, j}, []int{rowCount, 1}), pivot)
		multipliers := graph.Reshape(graph.Slice(column, graph.AxisRangeFromStart(panelWidth)), 1, panelWidth)
		indices := indicesAlong(panel, 1)
		scaled := graph.Where(graph.Equal(indices, j), graph.BroadcastToShape(column, panel.Shape()), panel)
		return graph.Where(graph.GreaterThan(indices, j), graph.Sub(panel, graph.Mul(column, multipliers)), scaled)
	})
}

// repeatWithIndex applies update to state count times in a loop of the graph. The index is an int32 scalar.
func repeatWithIndex(count int, state *graph.Node, update func(state, index *graph.Node) *graph.Node) *graph.Node {
	indices := graph.Iota(state.Graph(), shapes.Make(dtypes.Int32, count), 0)
	last, _ := network.Scan([]*graph.Node{state}, []*graph.Node{indices},
		func(carry, inputs []*graph.Node) (next, outputs []*graph.Node) {
			return []*graph.Node{update(carry[0], inputs[0])}, nil
		})
	return last[0]
}

// indicesAlong returns the index of each entry of n along an axis.
func indicesAlong(n *graph.Node, axis int) *graph.Node {
	return graph.Iota(n.Graph(), shapes.Make(dtypes.Int32, n.Shape().Dimensions...), axis)
}

// keepDiagonal returns a matrix with its off-diagonal entries set to zero.
func keepDiagonal(matrix *graph.Node) *graph.Node {
	return graph.Where(graph.Equal(indicesAlong(matrix, 0), indicesAlong(matrix, 1)), matrix, graph.ZerosLike(matrix))
}
