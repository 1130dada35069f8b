package weighting

import (
	"cmp"
	"math"
)

// AW is the adaptive weighting of AW-PINN (Buildings 15(9):1533, 2025, Algorithm 1). It is [GradNorm] with two changes:
// it starts after an interval of equal weights, whose last losses are its reference, and it moves the weights'
// logarithms, so that they stay positive.
type AW struct {
	// Alpha is how strongly slow terms are favoured. It defaults to 0.12.
	Alpha float64
	// Rate is the step size, in units of the mean gradient norm. It defaults to 0.005.
	Rate float64
	// Pretraining is the number of steps with equal weights. It defaults to 500.
	Pretraining int
}

// Name returns "aw".
func (AW) Name() string { return "aw" }

// Start implements [Scheme].
func (AW) Start(terms int) (State, error) { return startAt(nil, terms) }

// UsesGradients implements [Scheme].
func (AW) UsesGradients() bool { return true }

// Update implements [Scheme].
func (a AW) Update(state *State, signal Signal) {
	if signal.Step < cmp.Or(a.Pretraining, 500) {
		return
	}
	rate := cmp.Or(a.Rate, defaultBalanceRate)
	balance(state, signal, cmp.Or(a.Alpha, defaultAlpha), func(weight, slope float64) float64 {
		return weight * math.Exp(-rate*weight*slope)
	})
}
