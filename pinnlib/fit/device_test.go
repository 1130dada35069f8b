package fit

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapes"
	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/backend"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/optim"
	"github.com/pinnlab/pinnlab/pinnlib/weighting"
)

// openXLAAndFused skips the test unless GOMLX_BACKEND names XLA.
func openXLAAndFused(t *testing.T) (xla, fused compute.Backend) {
	t.Helper()
	xla, err := backend.Default()
	if err != nil {
		t.Fatal(err)
	}
	if !backend.IsXLA(xla) {
		t.Skip("GOMLX_BACKEND does not name XLA")
	}
	fused, err = backend.Open("fused")
	if err != nil {
		t.Fatal(err)
	}
	return xla, fused
}

// countingBackend records the size of every upload.
type countingBackend struct {
	compute.Backend
	uploadSizes []int
}

func (b *countingBackend) BufferFromFlatData(device compute.DeviceNum, flat any, shape shapes.Shape) (compute.Buffer, error) {
	b.uploadSizes = append(b.uploadSizes, shape.Size())
	return b.Backend.BufferFromFlatData(device, flat, shape)
}

func TestDeviceEquationsMatchTheHostOnAnIllConditionedJacobian(t *testing.T) {
	xla, fused := openXLAAndFused(t)
	problem := decayProblemOfWidth(12, 1, 1)
	problem.Inputs[1] = Uniform("times", 200, [2]float64{0, 1})
	s, err := newSystem(problem, fused)
	if err != nil {
		t.Fatal(err)
	}
	defer s.close()
	err = s.setWeights([]float64{2, 3})
	if err != nil || s.size() <= 2*panelWidth || s.size()%panelWidth == 0 {
		t.Fatalf("%d parameters do not test several panels and padding: %v", s.size(), err)
	}
	x, batches := Result{Parameters: problem.Parameters}.Values(), s.draw(rand.New(rand.NewPCG(1, 1)))
	residuals, _, err := s.evaluate(x, batches)
	if err != nil {
		t.Fatal(err)
	}
	// predictChanges returns the linearized change in the residuals, for each damping relative to JᵀJ.
	predictChanges := func(be compute.Backend, dampings ...float64) (changes [][]float64) {
		normal, err := newNormalEquations(s, be, 1)
		if err != nil {
			t.Fatal(err)
		}
		defer normal.close()
		err = normal.linearize(x, batches)
		if err != nil || normal.factor(-1e-3*normal.maxDiagonal()) {
			t.Fatalf("%s factored an indefinite matrix, or failed: %v", be.Name(), err)
		}
		for _, damping := range dampings {
			if !normal.factor(damping * normal.maxDiagonal()) {
				t.Fatalf("%s failed at damping %g: %v", be.Name(), damping, normal.err())
			}
			changes = append(changes, normal.multiply(normal.solve(normal.multiplyTransposed(residuals))))
		}
		return changes
	}
	dampings := []float64{1e-2, 1e-8, 1e-13}
	actual, expected := predictChanges(xla, dampings...), predictChanges(fused, dampings...)
	for i, damping := range dampings {
		// Rounding JᵀJ perturbs the solution by about the unit roundoff times the condition number.
		difference := numeric.RelativeError(actual[i], expected[i])
		if !(difference <= 1e-15/damping) {
			t.Errorf("at damping %g the relative difference is %g", damping, difference)
		}
	}
}

func TestXLAUpdatesWeightsEveryStepAndUploadsBatchesInBlocks(t *testing.T) {
	xla, fused := openXLAAndFused(t)
	const stepCount = 4*maxPrefetchSteps + 1
	counter := &countingBackend{Backend: xla}
	train := func(be compute.Backend) (trace []float64) {
		s, err := NewStepper(decayProblem(1, 1), Settings{
			Backend: be, Optimizer: optim.Adam{}, Weighting: weighting.AW{Pretraining: 5, Rate: 0.05},
		})
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		counter.uploadSizes = nil
		for range stepCount {
			losses, err := s.Step()
			if err != nil {
				t.Fatal(err)
			}
			trace = append(append(trace, losses...), s.weights.Weights...)
		}
		return trace
	}
	expected, actual := train(fused), train(counter)
	if !floats.EqualApprox(actual, expected, 1e-3) {
		t.Errorf("the losses and weights differ by %g", numeric.RelativeError(actual, expected))
	}
	blockCount := len(slices.DeleteFunc(counter.uploadSizes, func(size int) bool { return size == controlWeights+2 }))
	if blockCount != 5 {
		t.Errorf("%d steps uploaded %d arrays besides the controls, expected 5", stepCount, blockCount)
	}
}
