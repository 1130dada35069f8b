package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	initialDamping = 1e-3
	// maxDampingTrials is how often a step may raise its damping before it gives up.
	maxDampingTrials = 8
	// The damping falls by one factor after a step that gains, and rises by the other after one that fails.
	dampingFall, dampingRise = 3, 4
)

// marquardt takes damped Gauss-Newton steps on a system.
type marquardt struct {
	*system
	normal normalEquations
}

// step returns better parameters for these batches, or else x itself, and the damping for the next step.
func (m *marquardt) step(x []float64, damping float64, batches [][]float64) ([]float64, float64, error) {
	residuals, _, err := m.evaluate(x, batches)
	if err != nil {
		return nil, 0, err
	}
	err = m.normal.linearize(x, batches)
	if err != nil {
		return nil, 0, err
	}
	loss, gradient := floats.Dot(residuals, residuals), m.normal.multiplyTransposed(residuals)
	damping = max(damping, minDamping(m.normal))
	for range maxDampingTrials {
		if m.normal.factor(damping) {
			trial, trialLoss, err := m.iterateChord(x, gradient, damping, batches)
			if err != nil {
				return nil, 0, err
			}
			if trialLoss < loss {
				return trial, damping / dampingFall, m.normal.err()
			}
		}
		damping *= dampingRise
	}
	return x, min(damping, 1), m.normal.err()
}

// iterateChord solves the damped problem with the Jacobian held fixed, for as long as the loss falls. The first pass is the
// plain step. The second bends it along the valley, as geodesic acceleration does (Transtrum and Sethna, 2012), and
// later ones add higher orders, each for a small part of the cost of a new Jacobian.
func (m *marquardt) iterateChord(x, gradient []float64, damping float64, batches [][]float64) ([]float64, float64, error) {
	const passes = 4
	var best []float64
	minLoss, move := math.Inf(1), make([]float64, len(x))
	for pass := range passes {
		rightSide := slices.Clone(gradient)
		floats.AddScaled(rightSide, damping, move)
		floats.Sub(move, m.normal.solve(rightSide))
		trial := floats.AddTo(make([]float64, len(x)), x, move)
		residuals, _, err := m.evaluate(trial, batches)
		if err != nil {
			return nil, 0, err
		}
		loss := floats.Dot(residuals, residuals)
		if !(loss < minLoss) {
			break
		}
		slow := loss > 0.98*minLoss
		best, minLoss = trial, loss
		if slow || pass == passes-1 {
			break
		}
		gradient = m.normal.multiplyTransposed(residuals)
	}
	return best, minLoss, nil
}

var errMixedRows = errors.New("the residuals' rows depend on each other, as through a mean over the batch, " +
	"and Gauss-Newton needs each to depend on one row alone")

// checkJacobian compares the Jacobian with a difference along a random direction.
func (m *marquardt) checkJacobian(x []float64, batches [][]float64, rng *rand.Rand) error {
	const h = 1e-7
	direction := make([]float64, len(x))
	for i := range direction {
		direction[i] = h * rng.NormFloat64()
	}
	ahead, _, err := m.evaluate(floats.AddTo(make([]float64, len(x)), x, direction), batches)
	if err != nil {
		return err
	}
	behind, _, err := m.evaluate(floats.SubTo(make([]float64, len(x)), x, direction), batches)
	if err != nil {
		return err
	}
	err = m.normal.linearize(x, batches)
	if err != nil {
		return err
	}
	// A kink invalidates the finite difference in a few rows, and coupled rows invalidate a whole block.
	predicted := m.normal.multiply(direction)
	for _, b := range m.blocks {
		wrong := 0
		for row := b.first; row < b.first+b.rows; row++ {
			change := (ahead[row] - behind[row]) / 2
			if math.Abs(change-predicted[row]) > 0.01*math.Abs(change)+1e-3*h*m.scale(b)+1e-12*math.Abs(ahead[row]) {
				wrong++
			}
		}
		if wrong > 1+b.rows/2 {
			return cmp.Or(m.normal.err(), fmt.Errorf("term %q: %w", m.terms[b.term], errMixedRows))
		}
	}
	return nil
}
