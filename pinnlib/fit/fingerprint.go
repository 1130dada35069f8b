package fit

import (
	"cmp"
	"encoding/binary"
	"hash"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/backend"
	"github.com/pinnlab/pinnlab/pinnlib/optim"
	"github.com/pinnlab/pinnlab/pinnlib/weighting"
)

// fingerprint is the hash that names a checkpoint. It reads numbers and graphs, and no Go type or field name.
// A sampler, schedule, optimiser or weighting scheme is code, so it is identified by its outputs.
type fingerprint struct {
	hash.Hash
	err error
}

// fingerprintDraws is the number of batches that identify a sampler.
const fingerprintDraws = 8

// writeValues takes fixed-size values, or slices of them.
func (f *fingerprint) writeValues(values ...any) {
	for _, value := range values {
		f.err = cmp.Or(f.err, binary.Write(f, binary.LittleEndian, value))
	}
}

// writeArray writes in chunks, since [binary.Write] copies its argument.
func (f *fingerprint) writeArray(values []float32) {
	for chunk := range slices.Chunk(values, 1<<14) {
		f.writeValues(chunk)
	}
}

func (f *fingerprint) writeProgram(program *backend.Program) {
	f.err = cmp.Or(f.err, program.Describe(f))
}

// writeWeighting writes the weights that a scheme gives at every step, for seeded losses and gradient norms that
// span many orders of magnitude.
func (f *fingerprint) writeWeighting(scheme weighting.Scheme, termCount, stepCount int) {
	state, err := scheme.Start(termCount)
	if err != nil {
		f.err = cmp.Or(f.err, err)
		return
	}
	f.writeValues([]byte(scheme.Name()), state.Weights)
	rng := rand.New(rand.NewPCG(1, 1))
	signal := weighting.Signal{Losses: make([]float64, termCount), GradientNorms: make([]float64, termCount)}
	rounded := make([]float32, termCount) // the last bits of a float64 differ between architectures
	for signal.Step = 1; signal.Step <= stepCount; signal.Step++ {
		lossExponent := -rng.IntN(30)
		for i := range termCount {
			signal.Losses[i] = math.Ldexp(1+rng.Float64(), lossExponent+rng.IntN(8))
			signal.GradientNorms[i] = 1 + rng.Float64()
		}
		scheme.Update(&state, signal)
		for i, weight := range state.Weights {
			rounded[i] = float32(weight)
		}
		f.writeArray(rounded)
	}
}

func (s *Stepper) writeFingerprint(f *fingerprint) {
	settings := s.settings
	f.writeValues(int64(settings.Steps), settings.Seed, int64(settings.Patience), settings.Slack,
		s.problem.Validate != nil, settings.RoughGradients)
	f.writeProgram(s.program) // which holds the optimiser's coefficients
	refresher, refreshes := settings.Optimizer.(optim.Refresher)
	for step := 1; step <= settings.Steps; step++ {
		f.writeValues(float32(settings.Rate.At(step, settings.Steps)), refreshes && refresher.Due(step))
	}
	f.writeWeighting(settings.Weighting, len(s.terms), settings.Steps)
	for _, p := range s.problem.Parameters {
		f.writeArray(p.Values)
	}
	for step := range fingerprintDraws {
		for _, batch := range s.batches.draw(step) {
			f.writeArray(batch)
		}
	}
	for _, input := range s.problem.Inputs {
		f.writeArray(input.Source)
	}
}

func (n *newton) writeFingerprint(f *fingerprint) {
	f.writeValues(int64(n.Steps), n.Goal, n.Weights, n.settings.Seed, int64(n.from.History.Steps()), n.now.Damping,
		n.problem.Validate != nil, n.now.X)
	f.writeProgram(n.residuals)
	for i, batch := range n.draw(n.newRNG(0)) {
		f.writeValues(batch, n.problem.Inputs[i].Focus)
		f.writeArray(n.problem.Inputs[i].Source)
	}
}
