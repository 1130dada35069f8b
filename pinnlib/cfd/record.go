package cfd

import (
	"cmp"
	"context"
	"math/rand/v2"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

const maxDuration = 2000

// Sampling says what to record of a flow. The defaults are those of the AW-PINN paper.
type Sampling struct {
	// Snapshots is the number of times, Spacing apart from time zero. The defaults are 150 and 0.1.
	Snapshots int     `json:"snapshots"`
	Spacing   float64 `json:"spacing"`
	// Samples is the number of training points over all times, denser near the cylinder. The default is 40,000.
	Samples int `json:"samples"`
	// TestSamples is the number of test points, spread evenly by area. The default is 60,000.
	TestSamples int `json:"test_samples"`
	// Seed chooses the points.
	Seed uint64 `json:"seed"`
	// Each, if set, is given every snapshot in turn, for instance to make a film.
	Each func(*Snapshot) `json:"-"`
}

func (s Sampling) applyDefaults() (Sampling, error) {
	s.Snapshots, s.Spacing = cmp.Or(s.Snapshots, 150), cmp.Or(s.Spacing, 0.1)
	s.Samples, s.TestSamples = cmp.Or(s.Samples, 40_000), cmp.Or(s.TestSamples, 60_000)
	duration := s.Spacing * float64(s.Snapshots-1)
	return s, cmp.Or(
		checkRange("the number of snapshots", float64(s.Snapshots), 2, 100_000, "the default is 150"),
		checkRange("the spacing of snapshots", s.Spacing, 0.001, 10, "a cycle takes about 6"),
		checkRange("the record's duration", duration, 0, maxDuration, "take fewer snapshots, or closer ones"),
		checkRange("the number of samples", float64(s.Samples), float64(s.Snapshots), 5e6, "each snapshot needs one"),
		checkRange("the number of test samples", float64(s.TestSamples), 1, 5e6, "the default is 60000"),
	)
}

// Result is a recorded flow, with its settings and residuals.
type Result struct {
	// Case is in the laboratory frame, over x in [-2, 8] and y in [-4, 4] from the cylinder's centre at each time.
	// Its flow has six decimals, and its motion and forces ten.
	Case      flow.Case `json:"-"`
	Settings  Settings  `json:"settings"`
	Sampling  Sampling  `json:"sampling"`
	Summary   Summary   `json:"summary"`
	Residuals Residuals `json:"residuals"`
}

// Simulate starts a flow and records it.
func Simulate(ctx context.Context, settings Settings, sampling Sampling) (Result, error) {
	sampling, err := sampling.applyDefaults()
	if err != nil {
		return Result{}, err
	}
	flow, err := Start(ctx, settings)
	if err != nil {
		return Result{}, err
	}
	if settings.Transient {
		flow.trace = &trace{}
		flow.trace.add(flow.sampleCylinder())
	}
	result := Result{Settings: flow.Settings, Sampling: sampling, Summary: flow.Summary}
	result.Case, err = flow.record(ctx, sampling)
	if err != nil {
		return Result{}, err
	}
	if settings.Transient {
		result.Summary = flow.trace.summary(Transient)
	}
	result.Residuals, err = flow.Residuals(ctx)
	return result, err
}

func (f *Flow) record(ctx context.Context, s Sampling) (flow.Case, error) {
	c := flow.Case{Observations: flow.Observations{Frame: flow.Lab, Re: f.Settings.Re}}
	// Separate streams keep the test points the same whatever the number of samples.
	training, testing := rand.New(rand.NewPCG(s.Seed, 1)), rand.New(rand.NewPCG(s.Seed, 2))
	for i := range s.Snapshots {
		shot, err := f.At(ctx, round(float64(i)*s.Spacing, 1e10))
		if err != nil {
			return flow.Case{}, err
		}
		countInSnapshot := func(total int) int { return total*(i+1)/s.Snapshots - total*i/s.Snapshots }
		shot.appendSamples(&c.Observations.Samples, countInSnapshot(s.Samples), training, drawNearWall)
		shot.appendSamples(&c.Test, countInSnapshot(s.TestSamples), testing, drawUniform)
		shot.appendCylinder(&c.Observations.Motion, &c.Forces)
		if i == s.Snapshots/2 {
			c.Snapshot = shot.Window(0.08)
		}
		if s.Each != nil {
			s.Each(shot)
		}
	}
	c.Observations.Samples.P = nil
	return c, nil
}

func (s *Snapshot) appendCylinder(motion *field.Points, f *flow.Forces) {
	add := func(x, y *[]float64, z complex128) {
		*x, *y = append(*x, round(real(z), 1e10)), append(*y, round(imag(z), 1e10))
	}
	motion.T, f.T = append(motion.T, s.Time), append(f.T, s.Time)
	add(&motion.X, &motion.Y, s.Position)
	add(&f.Drag, &f.Lift, s.Force())
	add(&f.PressureDrag, &f.PressureLift, s.PressureForce)
	add(&f.ViscousDrag, &f.ViscousLift, s.ViscousForce)
}
