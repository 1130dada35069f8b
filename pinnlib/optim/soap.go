package optim

import (
	"cmp"
	"fmt"

	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/internal/dense"
	"github.com/pinnlab/pinnlab/pinnlib/network"
)

// SOAP is Adam in the eigenbases of each weight matrix's gradient covariances (Vyas et al., 2024). On physics-informed
// losses it needs far fewer steps than Adam. Biases and scalars get plain Adam.
type SOAP struct {
	// Beta1 and Beta2 default to 0.95 and 0.99. Beta2 also averages the covariances.
	Beta1, Beta2 float64
	// Every is the number of steps between new eigenbases, after a start in which they come more often.
	// It defaults to 40.
	Every int
}

// The arrays of a matrix. The two moments are held in the eigenbases.
const (
	soapMean = iota
	soapSquare
	soapLeft
	soapRight
	soapLeftBasis
	soapRightBasis
	soapArrays
)

func (s SOAP) adam() Adam {
	return Adam{Beta1: cmp.Or(s.Beta1, 0.95), Beta2: cmp.Or(s.Beta2, 0.99), Epsilon: 1e-12}
}

// Init implements [Optimizer].
func (s SOAP) Init(p network.Parameter) network.Parameters {
	state := s.adam().Init(p)
	if len(p.Dims) != 2 || p.Dims[0] == 1 {
		return state
	}
	rows, columns := p.Dims[0], p.Dims[1]
	return append(state,
		network.Zeros(p.Name+"/left", rows, rows), network.Zeros(p.Name+"/right", columns, columns),
		identity(p.Name+"/left-basis", rows), identity(p.Name+"/right-basis", columns))
}

// Direction implements [Optimizer].
func (s SOAP) Direction(gradient, step *graph.Node, state []*graph.Node) (*graph.Node, []*graph.Node) {
	adam := s.adam()
	if len(state) < soapArrays {
		return adam.Direction(gradient, step, state)
	}
	left, right := state[soapLeftBasis], state[soapRightBasis]
	rotated := graph.MatMul(graph.Einsum("ki,kj->ij", left, gradient), right)
	direction, next := adam.Direction(rotated, step, state)
	return graph.Einsum("ik,jk->ij", graph.MatMul(left, direction), right), append(next,
		blend(state[soapLeft], graph.Einsum("ik,jk->ij", gradient, gradient), adam.Beta2),
		blend(state[soapRight], graph.Einsum("ki,kj->ij", gradient, gradient), adam.Beta2),
		left, right)
}

// Due implements [Refresher].
func (s SOAP) Due(step int) bool {
	every := cmp.Or(s.Every, 40)
	return step%every == 0 || step == 1 || step < 5*every && step%10 == 0
}

// Refresh implements [Refresher]: it finds the new eigenbases and carries the moments over to them.
func (SOAP) Refresh(state network.Parameters) error {
	if len(state) < soapArrays {
		return nil
	}
	left, err := updateBasis(state[soapLeft], state[soapLeftBasis])
	if err != nil {
		return err
	}
	right, err := updateBasis(state[soapRight], state[soapRightBasis])
	if err != nil {
		return err
	}
	right = right.Transposed()
	carry := func(moment network.Parameter) {
		store(moment, dense.Product(dense.Product(left, matrix(moment)), right))
	}
	carry(state[soapMean])
	// Variances of uncorrelated components mix by the squares of the rotation.
	floats.Mul(left.Data, left.Data)
	floats.Mul(right.Data, right.Data)
	carry(state[soapSquare])
	return nil
}

// updateBasis replaces basis by the covariance's eigenvectors. It returns what takes old coordinates to new ones.
func updateBasis(covariance, basis network.Parameter) (dense.Matrix, error) {
	vectors, ok := dense.Eigenvectors(matrix(covariance))
	if !ok {
		return dense.Matrix{}, fmt.Errorf("SOAP found no eigenvectors of %s", covariance.Name)
	}
	rotation := dense.Product(vectors, matrix(basis))
	store(basis, vectors.Transposed())
	return rotation, nil
}

func identity(name string, size int) network.Parameter {
	p := network.Zeros(name, size, size)
	for i := range size {
		p.Values[i*size+i] = 1
	}
	return p
}

func matrix(p network.Parameter) dense.Matrix {
	m := dense.New(p.Dims[0], p.Dims[1])
	for i, v := range p.Values {
		m.Data[i] = float64(v)
	}
	return m
}

func store(p network.Parameter, m dense.Matrix) {
	for i, v := range m.Data {
		p.Values[i] = float32(v)
	}
}
