package fit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/pinnlab/pinnlab/pinnlib/backend"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// deviceEquations implements [normalEquations] with every matrix in device memory.
type deviceEquations struct {
	system *system
	// paddedSize is the column count of J: the parameter count, rounded up to a multiple of [panelWidth].
	paddedSize int

	linearizer, factorizer, solver, multiplier, transposedMultiplier *backend.Program

	// inverseFactor is the inverse of the Cholesky factor: see [invertCholesky].
	jacobian, gram, inverseFactor compute.Buffer
	largestDiagonal               float64
	firstErr                      error
}

func newDeviceEquations(s *system, be compute.Backend) (*deviceEquations, error) {
	size := (s.size() + panelWidth - 1) / panelWidth * panelWidth
	d := &deviceEquations{system: s, paddedSize: size}
	var err error
	d.linearizer, err = backend.Compile(be, "jacobian", d.buildLinearization)
	if err != nil {
		return nil, fmt.Errorf("building the Jacobian: %w", err)
	}
	// compile builds a program whose inputs are a matrix [rows, size] and a vector.
	compile := func(name string, rows, length int, f func(matrix, vector *graph.Node) []*graph.Node) *backend.Program {
		program, compileErr := backend.Compile(be, name, func(g *graph.Graph) []*graph.Node {
			return f(backend.Input64(g, "matrix", rows, size), backend.Input64(g, "vector", length))
		})
		err = errors.Join(err, compileErr)
		return program
	}
	d.factorizer = compile("cholesky", size, 1, func(gram, damping *graph.Node) []*graph.Node {
		inverse := invertCholesky(graph.Add(gram, keepDiagonal(graph.BroadcastToDims(graph.Reshape(damping), size, size))))
		return []*graph.Node{graph.ReduceAllSum(inverse), inverse}
	})
	d.solver = compile("solve", size, size, func(inverse, b *graph.Node) []*graph.Node {
		return []*graph.Node{graph.Einsum("ij,j->i", inverse, graph.Einsum("ij,i->j", inverse, b))}
	})
	d.multiplier = compile("multiply", s.rows, size, func(jacobian, x *graph.Node) []*graph.Node {
		return []*graph.Node{graph.Einsum("ij,j->i", jacobian, x)}
	})
	d.transposedMultiplier = compile("multiply_transposed", s.rows, s.rows, func(jacobian, r *graph.Node) []*graph.Node {
		return []*graph.Node{graph.Einsum("ij,i->j", jacobian, r)}
	})
	if err != nil {
		d.close()
		return nil, fmt.Errorf("building the normal equations: %w", err)
	}
	return d, nil
}

// buildLinearization returns the largest diagonal entry of JᵀJ, J and JᵀJ.
func (d *deviceEquations) buildLinearization(g *graph.Graph) []*graph.Node {
	s := d.system
	var blocks []*graph.Node
	for i, blockFactors := range s.factorizeBlocks(g) {
		b, columnCount := s.blocks[i], 0
		var parts []*graph.Node
		padTo := func(column int) {
			if column > columnCount {
				parts = append(parts, graph.Zeros(g, shapes.Make(dtypes.Float64, b.rows, column-columnCount)))
			}
		}
		for _, f := range blockFactors {
			padTo(s.starts[f.parameter])
			part := f.right[0]
			if f.left != nil {
				part = graph.Einsum("rki,rkj->rij", graph.Stack(f.left, 1), graph.Stack(f.right, 1))
			}
			parts, columnCount = append(parts, graph.Reshape(part, b.rows, -1)), s.starts[f.parameter+1]
		}
		padTo(d.paddedSize)
		blocks = append(blocks, graph.MulScalar(graph.Concatenate(parts, 1), s.scale(b)))
	}
	jacobian := graph.Concatenate(blocks, 0)
	gram := graph.Einsum("ri,rj->ij", jacobian, jacobian)
	return []*graph.Node{graph.ReduceAllMax(keepDiagonal(gram)), jacobian, gram}
}

func (d *deviceEquations) linearize(x []float64, batches [][]float64) error {
	backend.Free(d.jacobian, d.gram)
	d.jacobian, d.gram = nil, nil
	largest, matrices, err := d.linearizer.RunResident64(nil, d.system.inputs(x, batches)...)
	if err != nil {
		return err
	}
	d.largestDiagonal, d.jacobian, d.gram = largest[0], matrices[0], matrices[1]
	return nil
}

func (d *deviceEquations) maxDiagonal() float64 { return d.largestDiagonal }

func (d *deviceEquations) factor(damping float64) bool {
	backend.Free(d.inverseFactor)
	d.inverseFactor = nil
	sum, matrices, err := d.factorizer.RunResident64([]compute.Buffer{d.gram}, []float64{damping})
	if err != nil {
		d.firstErr = cmp.Or(d.firstErr, err)
		return false
	}
	d.inverseFactor = matrices[0]
	return numeric.IsFinite(sum[0])
}

func (d *deviceEquations) solve(b []float64) []float64 {
	return d.apply(d.solver, d.inverseFactor, d.pad(b), len(b))
}

func (d *deviceEquations) multiply(x []float64) []float64 {
	return d.apply(d.multiplier, d.jacobian, d.pad(x), d.system.rows)
}

func (d *deviceEquations) multiplyTransposed(r []float64) []float64 {
	return d.apply(d.transposedMultiplier, d.jacobian, r, d.system.size())
}

func (d *deviceEquations) pad(x []float64) []float64 {
	return slices.Concat(x, make([]float64, d.paddedSize-len(x)))
}

// apply runs a program on a matrix and a vector, and returns the first length values of its output.
func (d *deviceEquations) apply(p *backend.Program, matrix compute.Buffer, vector []float64, length int) []float64 {
	output, _, err := p.RunResident64([]compute.Buffer{matrix}, vector)
	if err != nil {
		d.firstErr = cmp.Or(d.firstErr, err)
		return make([]float64, length)
	}
	return output[:length]
}

func (d *deviceEquations) err() error { return d.firstErr }

func (d *deviceEquations) close() {
	backend.Free(d.jacobian, d.gram, d.inverseFactor)
	for _, program := range []*backend.Program{d.linearizer, d.factorizer, d.solver, d.multiplier, d.transposedMultiplier} {
		if program != nil {
			program.Close()
		}
	}
}
