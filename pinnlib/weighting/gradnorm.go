package weighting

import (
	"cmp"
	"math"
	"slices"
)

const (
	defaultAlpha       = 0.12
	defaultBalanceRate = 0.005
	// minWeight keeps a term alive: a negative weight would make training raise its loss.
	minWeight = 1e-4
)

// GradNorm moves the weights by gradient descent until each weighted term pulls on the shared layer as hard as the
// others, with a little extra for the terms that have fallen least (Chen et al., 2018).
type GradNorm struct {
	// Alpha is how strongly slow terms are favoured. It defaults to 0.12.
	Alpha float64
	// Rate is the step size, in units of the mean gradient norm. It defaults to 0.005.
	Rate float64
}

// Name returns "gn".
func (GradNorm) Name() string { return "gn" }

// Start implements [Scheme].
func (GradNorm) Start(terms int) (State, error) { return startAt(nil, terms) }

// UsesGradients implements [Scheme].
func (GradNorm) UsesGradients() bool { return true }

// Update implements [Scheme].
func (g GradNorm) Update(state *State, signal Signal) {
	rate := cmp.Or(g.Rate, defaultBalanceRate)
	balance(state, signal, cmp.Or(g.Alpha, defaultAlpha), func(weight, slope float64) float64 {
		return weight - rate*slope
	})
}

// balance takes one step on the sum over terms of |G - target|, where G is a term's weighted gradient norm and the
// target is held constant. move gets a weight and the sum's slope in it, and returns the new weight.
// The slope is divided by the mean G, so that one rate suits losses of any size.
func balance(state *State, signal Signal, alpha float64, move func(weight, slope float64) float64) {
	if state.Reference == nil {
		state.Reference = slices.Clone(signal.Losses)
	}
	remaining := func(i int) float64 {
		const tiny = 1e-30 // a term that starts at zero has made no progress
		return (signal.Losses[i] + tiny) / (state.Reference[i] + tiny)
	}
	var meanNorm, meanRemaining float64
	terms := float64(len(state.Weights))
	for i, weight := range state.Weights {
		meanNorm += weight * signal.GradientNorms[i] / terms
		meanRemaining += remaining(i) / terms
	}
	if meanNorm == 0 {
		return
	}
	for i, weight := range state.Weights {
		target := meanNorm * math.Pow(remaining(i)/meanRemaining, alpha)
		sign := float64(cmp.Compare(weight*signal.GradientNorms[i], target))
		state.Weights[i] = max(move(weight, sign*signal.GradientNorms[i]/meanNorm), minWeight)
	}
	normalise(state.Weights)
}
