package fit

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/network"
)

// DivergedError reports a fit that diverged, and did so again at lower learning rates.
type DivergedError struct {
	// Term is the loss term that was not finite or, failing that, the largest.
	Term string
	Step int
}

func (e *DivergedError) Error() string {
	return fmt.Sprintf("the fit diverged at step %d, in the loss term %q: check that term's equation, data and scales, "+
		"or lower the learning rate", e.Step, e.Term)
}

func (s *Stepper) newDivergedError() error {
	return &DivergedError{Term: s.terms[floats.MaxIdx(s.signal.Losses)], Step: s.signal.Step}
}

func notFinite[F float32 | float64](v F) bool { return !numeric.IsFinite(v) }

func allFinite(arrays network.Parameters) bool {
	return !slices.ContainsFunc(arrays, func(p network.Parameter) bool { return !numeric.AllFinite(p.Values...) })
}
