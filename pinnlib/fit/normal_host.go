package fit

import (
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/backend"
	"github.com/pinnlab/pinnlab/pinnlib/internal/dense"
)

// hostEquations implements [normalEquations] in host memory, with package dense.
type hostEquations struct {
	system *system
	// program computes the Jacobian's factors, into arrays.
	program *backend.Program
	arrays  [][]float64
	// parts lists the factors of each block of the system.
	parts [][]part

	jacobian, gram dense.Matrix
	cholesky       dense.Cholesky
}

// part is a [factors] whose nodes are replaced by their indices in [hostEquations.arrays].
type part struct {
	parameter   int
	left, right []int
}

func newHostEquations(s *system, be compute.Backend) (*hostEquations, error) {
	h := &hostEquations{system: s, jacobian: dense.New(s.rows, s.size()), gram: dense.New(s.size(), s.size())}
	var err error
	h.program, err = backend.Compile(be, "jacobian", h.buildFactors)
	if err != nil {
		return nil, fmt.Errorf("building the Jacobian: %w", err)
	}
	return h, nil
}

func (h *hostEquations) buildFactors(g *graph.Graph) (outputs []*graph.Node) {
	addOutputs := func(nodes []*graph.Node) (indices []int) {
		for _, n := range nodes {
			if !slices.Contains(outputs, n) {
				outputs, h.arrays = append(outputs, n), append(h.arrays, make([]float64, n.Shape().Size()))
			}
			indices = append(indices, slices.Index(outputs, n))
		}
		return indices
	}
	for _, blockFactors := range h.system.factorizeBlocks(g) {
		var parts []part
		for _, f := range blockFactors {
			parts = append(parts, part{f.parameter, addOutputs(f.left), addOutputs(f.right)})
		}
		h.parts = append(h.parts, parts)
	}
	return outputs
}

func (h *hostEquations) linearize(x []float64, batches [][]float64) error {
	err := h.program.Run64Into(h.arrays, h.system.inputs(x, batches)...)
	if err != nil {
		return err
	}
	var group sync.WaitGroup
	workerCount := runtime.GOMAXPROCS(0)
	for worker := range workerCount {
		group.Go(func() {
			for i, b := range h.system.blocks {
				h.fillRows(b, h.parts[i], b.rows*worker/workerCount, b.rows*(worker+1)/workerCount)
			}
		})
	}
	group.Wait()
	dense.Gram(h.gram, h.jacobian)
	return nil
}

// fillRows writes the Jacobian's rows for the range [from, to) of a block. Entries of other parameters stay zero.
func (h *hostEquations) fillRows(b block, parts []part, from, to int) {
	scale, starts := h.system.scale(b), h.system.starts
	var lefts, rights [][]float64
	for row := from; row < to; row++ {
		gather := func(rows [][]float64, indices []int) [][]float64 {
			for _, index := range indices {
				width := len(h.arrays[index]) / b.rows
				rows = append(rows, h.arrays[index][row*width:(row+1)*width])
			}
			return rows
		}
		for _, p := range parts {
			entries := h.jacobian.Row(b.first + row)[starts[p.parameter]:starts[p.parameter+1]]
			lefts, rights = gather(lefts[:0], p.left), gather(rights[:0], p.right)
			if len(lefts) > 0 {
				sumOuterProducts(entries, scale, lefts, rights)
				continue
			}
			for j, v := range rights[0] {
				entries[j] = scale * v
			}
		}
	}
}

// sumOuterProducts sets a matrix to scale times the sum of lefts[k] ⊗ rights[k]. It takes four at a pass.
func sumOuterProducts(into []float64, scale float64, lefts, rights [][]float64) {
	clear(into)
	width := len(rights[0])
	for k := 0; k < len(lefts); k += 4 {
		var scales [4]float64
		var l, r [4][]float64
		for n := range 4 {
			l[n], r[n] = lefts[k], rights[k]
			if k+n < len(lefts) {
				l[n], r[n], scales[n] = lefts[k+n], rights[k+n], scale
			}
		}
		r0, r1, r2, r3 := r[0][:width], r[1][:width], r[2][:width], r[3][:width]
		for i := range l[0] {
			a, b, c, d := scales[0]*l[0][i], scales[1]*l[1][i], scales[2]*l[2][i], scales[3]*l[3][i]
			row := into[i*width:][:width]
			for j := range row {
				row[j] += (a*r0[j] + b*r1[j]) + (c*r2[j] + d*r3[j])
			}
		}
	}
}

func (h *hostEquations) maxDiagonal() (largest float64) {
	for i := range h.gram.Rows {
		largest = max(largest, h.gram.Row(i)[i])
	}
	return largest
}

func (h *hostEquations) factor(damping float64) bool { return h.cholesky.Factor(h.gram, damping) }

func (h *hostEquations) solve(b []float64) []float64 {
	x := make([]float64, len(b))
	h.cholesky.Solve(x, b)
	return x
}

func (h *hostEquations) multiply(x []float64) []float64 {
	rows := make([]float64, h.jacobian.Rows)
	for i := range rows {
		rows[i] = floats.Dot(h.jacobian.Row(i), x)
	}
	return rows
}

func (h *hostEquations) multiplyTransposed(r []float64) []float64 {
	x := make([]float64, h.jacobian.Cols)
	for i, v := range r {
		floats.AddScaled(x, v, h.jacobian.Row(i))
	}
	return x
}

func (*hostEquations) err() error { return nil }

// close frees the compiled program. Every method but linearize remains usable.
func (h *hostEquations) close() { h.program.Close() }
