package spectral

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/pinnlab/pinnlab/pinnlib/internal/dense"
	"github.com/pinnlab/pinnlab/pinnlib/pde/internal/domain"
	"github.com/pinnlab/pinnlab/pinnlib/pde/internal/parse"
)

// evaluateLegendre sets values[n] to a derivative at x of the Legendre polynomial of degree n, orthonormal on [0, 1].
func evaluateLegendre(values []float64, order int, x float64) {
	// The derivatives are Gegenbauer polynomials, which have this recurrence.
	clear(values)
	previous, current := 0.0, 1.0
	for k := range order {
		current *= 2 * float64(2*k+1)
	}
	for n := order; n < len(values); n++ {
		values[n] = current * math.Sqrt(float64(2*n+1))
		previous, current = current, (float64(2*n+1)*(2*x-1)*current-float64(n+order)*previous)/float64(n-order+1)
	}
}

func tabulateLegendre(size, order int, nodes []float64) dense.Matrix {
	table := dense.New(len(nodes), size)
	for i, x := range nodes {
		evaluateLegendre(table.Row(i), order, x)
	}
	return table
}

var modeWeights sync.Map

// getModeWeights returns the orthogonal matrix from values at Gauss nodes, times the roots of their weights, to modes.
func getModeWeights(count int) dense.Matrix {
	if cached, ok := modeWeights.Load(count); ok {
		return cached.(dense.Matrix)
	}
	rule := domain.GaussRule(count)
	table := tabulateLegendre(count, 0, rule.Nodes)
	for i, weight := range rule.Weights {
		floats.Scale(math.Sqrt(weight), table.Row(i))
	}
	table = table.Transposed()
	modeWeights.Store(count, table)
	return table
}

// basis is a hierarchical basis of the polynomials on [0, 1]. It has the Hermite functions for the first `continuity`
// derivatives at 0, then bubbles that are repeated integrals of Legendre polynomials, and then the Hermite functions at 1.
type basis struct {
	size, continuity int
	// toLegendre has a column for each function, and fromValues maps values at the Gauss nodes to coefficients.
	toLegendre, fromValues dense.Matrix
}

var bases sync.Map

func getBasis(degree, continuity int) *basis {
	key := [2]int{degree, continuity}
	if cached, ok := bases.Load(key); ok {
		return cached.(*basis)
	}
	size, endCount := degree+1, 2*continuity
	b := &basis{size: size, continuity: continuity, toLegendre: dense.New(size, size)}
	toLegendre := mat.NewDense(size, size, b.toLegendre.Data)
	for n := endCount; n < size; n++ {
		toLegendre.SetCol(n-continuity, integrateLegendre(size, n-continuity, continuity))
	}
	if continuity > 0 {
		ends := dense.New(endCount, endCount)
		for i := range endCount {
			evaluateLegendre(ends.Row(i), i%continuity, float64(i/continuity))
		}
		hermite := invert(ends).Transposed()
		for i := range endCount {
			column := append(slices.Clone(hermite.Row(i)), make([]float64, size-endCount)...)
			toLegendre.SetCol(i+i/continuity*(size-endCount), column)
		}
	}
	b.fromValues = invert(b.tabulate(0, domain.GaussRule(size).Nodes))
	bases.Store(key, b)
	return b
}

func invert(m dense.Matrix) dense.Matrix {
	inverse := dense.New(m.Rows, m.Rows)
	// The matrices of a basis are regular, so the only error is a warning of their condition number.
	_ = mat.NewDense(m.Rows, m.Rows, inverse.Data).Inverse(mat.NewDense(m.Rows, m.Rows, m.Data))
	return inverse
}

// integrateLegendre returns the orthonormal coefficients of a repeated integral of a Legendre polynomial, with norm 1.
func integrateLegendre(size, degree, count int) []float64 {
	coefficients := make([]float64, size)
	coefficients[degree] = 1
	for range count {
		integral := make([]float64, size)
		for n, c := range coefficients {
			if c != 0 {
				integral[n+1] += c / float64(2*n+1)
				integral[n-1] -= c / float64(2*n+1)
			}
		}
		coefficients = integral
	}
	for n := range coefficients {
		coefficients[n] /= math.Sqrt(float64(2*n + 1))
	}
	floats.Scale(1/floats.Norm(coefficients, 2), coefficients)
	return coefficients
}

// tabulate returns a derivative of each function at each node.
func (b *basis) tabulate(order int, nodes []float64) dense.Matrix {
	return dense.Product(tabulateLegendre(b.size, order, nodes), b.toLegendre)
}

// operator is a Kronecker product, with a matrix for each axis. It acts on tensors whose last axis runs fastest.
type operator []dense.Matrix

// workspace holds the intermediate tensors of an operator. A result is valid until the next call.
type workspace [2][]float64

func (w *workspace) reserve(index, size int) []float64 {
	w[index%2] = slices.Grow(w[index%2][:0], size)[:size]
	return w[index%2]
}

// apply contracts the last axis and makes it the first, once for each axis.
func (w *workspace) apply(op operator, tensor []float64) []float64 {
	for axis, m := range slices.Backward(op) {
		rest := len(tensor) / m.Cols
		result := w.reserve(axis, rest*m.Rows)
		for i := range m.Rows {
			row, into := m.Row(i), result[i*rest:][:rest]
			r := 0
			for ; r+1 < rest; r += 2 {
				first, second := tensor[r*len(row):][:len(row)], tensor[(r+1)*len(row):][:len(row)]
				var a, b float64
				for j, v := range row {
					a += v * first[j]
					b += v * second[j]
				}
				into[r], into[r+1] = a, b
			}
			if r < rest {
				into[r] = floats.Dot(row, tensor[r*len(row):][:len(row)])
			}
		}
		tensor = result
	}
	return tensor
}

// countFlops returns the multiply-adds of one application.
func (op operator) countFlops() (count int) {
	size := 1
	for _, m := range op {
		size *= m.Cols
	}
	for _, m := range slices.Backward(op) {
		count, size = count+size*m.Rows, size/m.Cols*m.Rows
	}
	return count
}

// index has a position along each axis.
type index = [parse.MaxAxes]int

// unravel returns the index at an offset in a tensor whose last axis runs fastest. Unused axes have extent 0.
func unravel(offset int, extents index) (at index) {
	for axis := len(extents) - 1; axis >= 0; axis-- {
		if extents[axis] > 1 {
			offset, at[axis] = offset/extents[axis], offset%extents[axis]
		}
	}
	return at
}

func ravel(at, extents index) (offset int) {
	for axis, extent := range extents {
		offset = offset*max(extent, 1) + at[axis]
	}
	return offset
}

func countEntries(extents index) int {
	return max(extents[0], 1) * max(extents[1], 1) * max(extents[2], 1) * max(extents[3], 1)
}
