package fit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"golang.org/x/sync/errgroup"

	"github.com/pinnlab/pinnlab/pinnlib/backend"
	"github.com/pinnlab/pinnlab/pinnlib/network"
	"github.com/pinnlab/pinnlab/pinnlib/optim"
	"github.com/pinnlab/pinnlab/pinnlib/weighting"
)

// Stepper is the training step, compiled as one graph, with its arrays on the device.
// [Run] drives one; use it directly to time a step or to write another loop.
type Stepper struct {
	problem  Problem
	settings Settings
	program  *backend.Program
	batches  *batchLoader
	terms    []string

	// arrays mirrors on the host the parameters and then the optimiser's arrays, of which parameter i has
	// those from owned[i] up to owned[i+1].
	arrays network.Parameters
	owned  []int
	// buffers are the program's inputs: the arrays, the batches, and the controls.
	buffers []compute.Buffer
	donate  []bool
	// controls are the step's number, the learning rate and the loss weights.
	controls []float32
	// measured are the losses and then any gradient norms.
	measured []float32

	signal    weighting.Signal
	weights   weighting.State
	rateScale float64
}

const (
	controlStep = iota
	controlRate
	controlWeights
)

// NewStepper compiles a problem's training step.
func NewStepper(problem Problem, settings Settings) (*Stepper, error) {
	settings, err := settings.withDefaults()
	err = errors.Join(err, problem.check())
	if err != nil {
		return nil, err
	}
	s := &Stepper{problem: problem, settings: settings, arrays: problem.Parameters.Clone(), rateScale: 1}
	s.owned = []int{len(s.arrays)}
	for _, p := range problem.Parameters {
		s.arrays = append(s.arrays, settings.Optimizer.Init(p)...)
		s.owned = append(s.owned, len(s.arrays))
	}
	s.program, err = backend.CompileForSteps(settings.Backend, "step", settings.Steps, s.build)
	if err != nil {
		return nil, fmt.Errorf("building the training step: %w", err)
	}
	s.batches, err = newBatchLoader(problem.Inputs, settings.Seed, s.program.Backend())
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("building the batch loader: %w", err)
	}
	s.weights, err = settings.Weighting.Start(len(s.terms))
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("%w: the terms are %q", err, s.terms)
	}
	s.controls = make([]float32, controlWeights+len(s.terms))
	s.buffers = make([]compute.Buffer, len(s.arrays)+len(problem.Inputs)+1)
	s.donate = slices.Repeat([]bool{true}, len(s.buffers))
	s.measured = make([]float32, s.program.Executable.Outputs()[len(s.arrays)].Size())
	s.signal.Losses = make([]float64, len(s.terms))
	s.signal.GradientNorms = make([]float64, len(s.measured)-len(s.terms))
	return s, s.upload(0, len(s.arrays))
}

// Step draws a batch and updates the parameters and the loss weights. It returns the unweighted losses from
// before the update, in a slice that the next step overwrites.
func (s *Stepper) Step() ([]float64, error) {
	s.signal.Step++
	err := s.execute()
	if err != nil {
		return nil, err
	}
	for i, v := range s.measured {
		if notFinite(v) {
			diverged := &DivergedError{Term: s.terms[i%len(s.terms)], Step: s.signal.Step}
			return nil, cmp.Or(checkBatches(s.problem.Inputs, s.batches.draw(s.signal.Step)), error(diverged))
		}
		if i < len(s.terms) {
			s.signal.Losses[i] = float64(v)
		} else {
			s.signal.GradientNorms[i-len(s.terms)] = float64(v)
		}
	}
	s.settings.Weighting.Update(&s.weights, s.signal)
	if refresher, ok := s.settings.Optimizer.(optim.Refresher); ok && refresher.Due(s.signal.Step) {
		err = s.refresh(refresher)
	}
	return s.signal.Losses, err
}

// execute runs the compiled step, and downloads s.measured.
func (s *Stepper) execute() error {
	step, controlsInput := s.signal.Step, len(s.buffers)-1
	err := s.batches.load(step, s.program, len(s.arrays), s.buffers)
	if err != nil {
		return err
	}
	s.controls[controlStep] = float32(step)
	s.controls[controlRate] = float32(s.rateScale * s.settings.Rate.At(step, s.settings.Steps))
	for i, weight := range s.weights.Weights {
		s.controls[controlWeights+i] = float32(weight)
	}
	s.buffers[controlsInput], err = s.program.Upload(controlsInput, s.controls)
	if err != nil {
		return err
	}
	outputs, err := s.program.Executable.Execute(s.buffers, s.donate, 0)
	clear(s.buffers) // they were donated
	if err != nil {
		return err
	}
	copy(s.buffers, outputs[:len(s.arrays)])
	measured := outputs[len(s.arrays)]
	return errors.Join(measured.ToFlatData(s.measured), measured.Finalize())
}

func (s *Stepper) refresh(refresher optim.Refresher) error {
	first := s.owned[0]
	err := s.download(first, len(s.arrays))
	if err != nil {
		return err
	}
	if !allFinite(s.arrays[first:]) {
		return s.newDivergedError()
	}
	var group errgroup.Group
	for i := range s.problem.Parameters {
		group.Go(func() error { return refresher.Refresh(s.arrays[s.owned[i]:s.owned[i+1]]) })
	}
	err = group.Wait()
	if err != nil {
		return err
	}
	return s.upload(first, len(s.arrays))
}

func (s *Stepper) download(from, to int) (err error) {
	for i := from; i < to && err == nil; i++ {
		err = s.buffers[i].ToFlatData(s.arrays[i].Values)
	}
	return err
}

func (s *Stepper) upload(from, to int) (err error) {
	for i := from; i < to && err == nil; i++ {
		backend.Free(s.buffers[i])
		s.buffers[i], err = s.program.Upload(i, s.arrays[i].Values)
	}
	return err
}

// Program returns the compiled step.
func (s *Stepper) Program() *backend.Program { return s.program }

// Close frees the compiled step and its device memory.
func (s *Stepper) Close() {
	backend.Free(s.buffers...)
	clear(s.buffers)
	s.batches.close()
	s.program.Close()
}
