// Package network holds trainable models as GoMLX graphs.
//
// A model is a plain description. Its Init method draws [Parameters] on the host, so that a seed means the
// same on every backend, and its Apply method builds the graph from the matching [Nodes].
package network

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
)

// Parameter is one named trainable array, in row-major order. It has no Dims if it is a scalar.
type Parameter struct {
	Name   string
	Dims   []int
	Values []float32
}

// Parameters lists all that a model learns. Names are unique.
type Parameters []Parameter

// Nodes holds the graph node of each parameter or input, by name.
type Nodes map[string]*graph.Node

// Scalar returns a parameter that is one number, such as an unknown physical constant.
func Scalar(name string, value float64) Parameter {
	return Parameter{Name: name, Values: []float32{float32(value)}}
}

// Zeros returns a parameter filled with zeros.
func Zeros(name string, dims ...int) Parameter {
	size := 1
	for _, dim := range dims {
		size *= dim
	}
	return Parameter{Name: name, Dims: dims, Values: make([]float32, size)}
}

// Xavier returns a matrix of normal draws with variance 2/(inputs+outputs) (Glorot and Bengio, 2010).
func Xavier(rng *rand.Rand, name string, inputs, outputs int) Parameter {
	p := Zeros(name, inputs, outputs)
	deviation := math.Sqrt(2 / float64(inputs+outputs))
	for i := range p.Values {
		p.Values[i] = float32(deviation * rng.NormFloat64())
	}
	return p
}

// Values returns the values of the named parameter, or nil if there is none.
func (ps Parameters) Values(name string) []float32 {
	for _, p := range ps {
		if p.Name == name {
			return p.Values
		}
	}
	return nil
}

// Clone returns a copy that shares no values with ps.
func (ps Parameters) Clone() Parameters {
	clone := slices.Clone(ps)
	for i := range clone {
		clone[i].Values = slices.Clone(clone[i].Values)
	}
	return clone
}
