package weighting

import (
	"cmp"
	"math"
)

// Uncertainty is LB-PINN's weighting (Xiang et al., 2022). Each term is a Gaussian likelihood with a learned variance
// exp(s), so s descends on exp(-s) L + s, and each weight exp(-s) tends to one over its loss.
type Uncertainty struct {
	// Rate is the step size in s. It defaults to 0.002.
	Rate float64
}

// Name returns "lb".
func (Uncertainty) Name() string { return "lb" }

// Start implements [Scheme].
func (Uncertainty) Start(terms int) (State, error) { return startAt(nil, terms) }

// UsesGradients implements [Scheme].
func (Uncertainty) UsesGradients() bool { return false }

// Update implements [Scheme].
func (u Uncertainty) Update(state *State, signal Signal) {
	const (
		maxStep   = 0.5 // one spike of a loss must not wipe out its weight
		maxWeight = 1e9 // a loss of zero must not overflow it
	)
	for i, weight := range state.Weights {
		step := max(cmp.Or(u.Rate, 0.002)*(1-weight*signal.Losses[i]), -maxStep)
		state.Weights[i] = min(weight*math.Exp(step), maxWeight)
	}
}
