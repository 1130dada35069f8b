package fit

import (
	"cmp"
	"fmt"

	"github.com/gomlx/compute"

	"github.com/pinnlab/pinnlab/pinnlib/network"
	"github.com/pinnlab/pinnlab/pinnlib/optim"
	"github.com/pinnlab/pinnlab/pinnlib/weighting"
)

// Settings says how to train. The zero value is 2000 steps of SOAP with AW.
type Settings struct {
	// Stages run in turn. The default is one, [Descent], which is what the next five settings are for.
	Stages []Stage

	Steps     int
	Optimizer optim.Optimizer
	// Rate defaults to [optim.Linear].
	Rate      optim.Schedule
	Weighting weighting.Scheme
	// RoughGradients lets the reverse pass round the factors of its products to three digits, where that makes it
	// faster. A random batch is far noisier. The losses stay exact, but on a CPU with AMX they and the optimiser use
	// factors of five digits.
	RoughGradients bool

	// Seed fixes the batches.
	Seed uint64
	// Patience, if set, stops the fit after that many validations in a row without a new best.
	// A problem is validated twenty times in a fit.
	Patience int
	// Slack is the fraction by which a validation error may exceed the best and still count as a tie, which the later
	// parameters win. It allows for the chance in a small held-out set.
	Slack float64

	// Backend defaults to that of package backend, or to a GPU for a stage that is large enough.
	Backend compute.Backend
	// Progress, if set, is called for each new [Record].
	Progress func(Status)
	// Checkpoints, if set, is a directory in which the fit keeps its state, under a hash of its graph, data and
	// settings. The same fit then resumes where it was stopped, or returns at once if it had finished.
	Checkpoints string
}

func (s Settings) withDefaults() (Settings, error) {
	if s.Steps < 0 {
		return s, fmt.Errorf("the number of steps must be positive, not %d", s.Steps)
	}
	s.Steps = cmp.Or(s.Steps, 2000)
	if s.Optimizer == nil {
		s.Optimizer = optim.SOAP{}
	}
	if s.Rate == nil {
		s.Rate = optim.Linear{}
	}
	if s.Weighting == nil {
		s.Weighting = weighting.AW{}
	}
	return s, nil
}

// Status is a fit under way. It is valid only during the call that receives it.
type Status struct {
	Step, Steps int
	History     History
	// Parameters are the current values.
	Parameters network.Parameters
}
