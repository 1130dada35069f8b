package fit

import (
	"github.com/gomlx/compute"

	"github.com/pinnlab/pinnlab/pinnlib/backend"
)

// normalEquations are (JᵀJ + damping I) x = b, where J is the Jacobian of a system's weighted residuals.
// The matrices stay with the implementation: only vectors cross this interface.
type normalEquations interface {
	// linearize computes J and JᵀJ at the parameter values x.
	linearize(x []float64, batches [][]float64) error
	// maxDiagonal returns the largest diagonal entry of JᵀJ.
	maxDiagonal() float64
	// factor computes the Cholesky factorization, and reports whether the matrix is positive definite.
	factor(damping float64) bool
	// solve returns x, for the damping of the last call to factor.
	solve(b []float64) []float64
	// multiply returns J x.
	multiply(x []float64) []float64
	// multiplyTransposed returns Jᵀ r.
	multiplyTransposed(r []float64) []float64
	// err returns the first backend error of the methods that return none. Their results are then invalid.
	err() error
	close()
}

// newNormalEquations returns the implementation for be or, if that is nil, for the backend that is expected to finish
// stepCount steps first.
func newNormalEquations(s *system, be compute.Backend, stepCount int) (normalEquations, error) {
	if be == nil {
		rows, columns := float64(s.rows), float64(s.size())
		workload := backend.Workload{StepCount: stepCount, StepFLOPs: columns * columns * (rows + columns/3), Float64: true}
		normal, ok := backend.BuildOnGPU(workload, func(gpu compute.Backend) (*deviceEquations, error) {
			return newDeviceEquations(s, gpu)
		})
		if ok {
			return normal, nil
		}
		be = s.residuals.Backend()
	}
	if backend.IsXLA(be) {
		return newDeviceEquations(s, be)
	}
	return newHostEquations(s, be)
}

// minDamping returns the damping below which rounding errors in JᵀJ would determine the step.
func minDamping(normal normalEquations) float64 { return 1e-15 * normal.maxDiagonal() }
