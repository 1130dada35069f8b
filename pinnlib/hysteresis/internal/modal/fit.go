package modal

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/tuning"
	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

const (
	maxModes = 6
	// A further mode, or a mode's dependence on amplitude, must take this fraction off the squared error.
	minGain = 0.02
)

// Fit adds modes one at a time, each fitted to what the others leave.
type Fit struct {
	*statespace.Runner
	Model *Model
	data  series.Split
}

// NewFit fits the training measurements.
func NewFit(ctx context.Context, data series.Split) (*Fit, error) {
	m := &Model{Scales: data.Scales, Direct: make([][]float64, len(data.Scales))}
	for c := range data.All.Inputs {
		m.InputUnits = append(m.InputUnits, series.MeasuredRMS(data.All.Input(c))+numeric.Tiny)
	}
	f := &Fit{Runner: statespace.NewRunner(m, data), Model: m, data: data}
	for o := range data.Scales {
		s := m.newSearch(data.Train, o)
		s.addModes(ctx)
		s.fitAmplitudeDependence(ctx)
		s.store()
	}
	return f, errors.Join(ctx.Err(), f.LearnStarts(ctx, data.Train))
}

// Refit fits again with the held-out measurements too.
func (f *Fit) Refit(ctx context.Context) error {
	f.Model.TrainingRMS = 0
	for o := range f.Scales {
		s := f.Model.newSearch(f.data.All, o)
		s.refineModes(ctx)
		s.store()
	}
	return errors.Join(ctx.Err(), f.LearnStarts(ctx, f.data.All))
}

// search is the fit of one output, on records that are joined end to end.
type search struct {
	model  *Model
	output int
	// steps has the time before each sample, or zero at a record's first.
	steps  []float64
	inputs [][]float64
	// weights scale each row, so that one strong record does not decide the fit. They are zero where unmeasured.
	weights, target []float64

	modes []Mode
	// columns are the weighted constant and inputs, and then each mode's two parts.
	columns      [][]float64
	coefficients []float64
	residual     []float64
}

// newSearch takes over the output's modes from the model.
func (m *Model) newSearch(data series.Data, o int) *search {
	s := &search{model: m, output: o, inputs: make([][]float64, len(m.InputUnits))}
	for _, r := range data.Excerpt(tuning.ModalSamples).Records {
		scaled := make([]float64, r.Len())
		for i, y := range r.Outputs[o] {
			scaled[i] = m.Scales[o].Apply(y)
		}
		weight := 1 / max(series.MeasuredRMS(scaled), 0.3)
		for i, y := range scaled {
			s.steps, s.weights = append(s.steps, r.Step(i)*float64(min(i, 1))), append(s.weights, weight)
			if math.IsNaN(y) {
				y, s.weights[len(s.weights)-1] = 0, 0
			}
			s.target = append(s.target, weight*y)
			for c, unit := range m.InputUnits {
				s.inputs[c] = append(s.inputs[c], r.Inputs[c][i]/unit)
			}
		}
	}
	s.columns = [][]float64{s.weights}
	for _, input := range s.inputs {
		s.columns = append(s.columns, floats.MulTo(make([]float64, len(input)), input, s.weights))
	}
	for _, mode := range m.Modes {
		if mode.Output == o {
			s.modes, s.columns = append(s.modes, mode), append(s.columns, s.simulateMode(mode)...)
		}
	}
	m.Modes = slices.DeleteFunc(m.Modes, func(mode Mode) bool { return mode.Output == o })
	s.regress()
	return s
}

// simulateMode returns the weighted parts of a mode's response, from rest in each record.
func (s *search) simulateMode(mode Mode) [][]float64 {
	parts, u, step := series.NewColumns(2, len(s.steps), 0), s.inputs[mode.Input], stepper{Mode: &mode}
	var z complex128
	for i, dt := range s.steps {
		if dt == 0 {
			z = 0
			continue
		}
		z = step.advance(z, dt, u[i-1], u[i])
		parts[0][i], parts[1][i] = s.weights[i]*real(z), s.weights[i]*imag(z)
	}
	return parts
}

// computeRegressionResidual returns what the columns leave of a target, and their coefficients.
func computeRegressionResidual(columns [][]float64, target []float64) (residual, coefficients []float64) {
	normal := leastsq.NormalOf(columns, target)
	coefficients, _ = normal.Solve(leastsq.Ridge{Groups: make([]int, len(columns)), Strengths: []float64{1e-6}})
	residual = slices.Clone(target)
	for j, column := range columns {
		floats.AddScaled(residual, -coefficients[j], column)
	}
	return residual, coefficients
}

func (s *search) regress() {
	s.residual, s.coefficients = computeRegressionResidual(s.columns, s.target)
}
func (s *search) cost() float64 { return floats.Dot(s.residual, s.residual) }

// columnIndex returns the index of a mode's first column.
func (s *search) columnIndex(k int) int { return 1 + len(s.inputs) + 2*k }

// addModes adds the mode that explains most, from a grid of frequencies, for as long as that helps.
func (s *search) addModes(ctx context.Context) {
	nyquist := math.Pi / series.AbsQuantile(s.steps, 0.5)
	for len(s.modes) < maxModes && ctx.Err() == nil {
		var best Mode
		before, minimum := s.cost(), math.Inf(1)
		for c := range s.inputs {
			for _, frequency := range series.Geomspace(nyquist/500, 0.9*nyquist, 70) {
				mode := Mode{Input: c, Output: s.output, Frequency: frequency, Damping: 0.06, Onset: 1}
				left, _ := computeRegressionResidual(s.simulateMode(mode), s.residual)
				cost := floats.Dot(left, left)
				if cost < minimum {
					best, minimum = mode, cost
				}
			}
		}
		if !(minimum < (1-minGain/2)*before) {
			return
		}
		s.modes, s.columns = append(s.modes, best), append(s.columns, s.simulateMode(best)...)
		s.regress()
		s.refineModes(ctx)
	}
}

// fitAmplitudeDependence lets each mode depend on its amplitude, where that helps.
func (s *search) fitAmplitudeDependence(ctx context.Context) {
	for k, mode := range s.modes {
		before, amplitudes := s.cost(), make([]float64, len(s.weights))
		for i, weight := range s.weights {
			amplitudes[i] = math.Hypot(s.columns[s.columnIndex(k)][i], s.columns[s.columnIndex(k)+1][i]) / weight
		}
		s.modes[k].Onset = series.AbsQuantile(amplitudes, 0.7) + 1e-9
		// Beyond the largest amplitude of training, the mode stays as it was there.
		s.modes[k].MaxGrowth = math.Log1p(series.AbsQuantile(amplitudes, 1) / s.modes[k].Onset)
		s.refine(ctx, k)
		if !(s.cost() < (1-minGain/2)*before) {
			s.set(k, mode)
		}
	}
	s.refineModes(ctx)
}

func (s *search) set(k int, mode Mode) {
	s.modes[k] = mode
	copy(s.columns[s.columnIndex(k):], s.simulateMode(mode))
	s.regress()
}

func (s *search) refineModes(ctx context.Context) {
	for k := range s.modes {
		s.refine(ctx, k)
	}
}

// refine fits one mode to what the others leave. Its gains are solved for at each trial.
func (s *search) refine(ctx context.Context, k int) {
	target, was := slices.Clone(s.residual), s.modes[k]
	for j := s.columnIndex(k); j < s.columnIndex(k+1); j++ {
		floats.AddScaled(target, s.coefficients[j], s.columns[j])
	}
	changed := func(change []float64) Mode {
		mode := was
		mode.Frequency *= math.Exp(series.ClampAbs(change[0]/10, 1))
		mode.Damping = min(max(was.Damping*math.Exp(change[1]), 1e-3), 3)
		mode.Softening = series.ClampAbs(was.Softening+change[2]/10, 0.5)
		mode.DampingGrowth = series.ClampAbs(was.DampingGrowth+change[3], 1)
		return mode
	}
	problem := leastsq.Problem{Shared: make([]float64, 4), Free: []int{0, 1, 2, 3}}
	if was.MaxGrowth == 0 {
		problem.Free = problem.Free[:2]
	}
	problem.Blocks = []leastsq.Block{{Size: len(target), Residuals: func(change, _, out []float64) {
		left, _ := computeRegressionResidual(s.simulateMode(changed(change)), target)
		copy(out, left)
	}}}
	_, _ = problem.Minimize(ctx, 6) // the caller sees the context's error
	s.set(k, changed(problem.Shared))
}

func (s *search) store() {
	s.model.Direct[s.output] = s.coefficients[:s.columnIndex(0)]
	for k, mode := range s.modes {
		copy(mode.Gains[:], s.coefficients[s.columnIndex(k):])
		s.model.Modes = append(s.model.Modes, mode)
	}
	s.model.TrainingRMS = max(s.model.TrainingRMS, math.Sqrt(s.cost()/(floats.Dot(s.weights, s.weights)+numeric.Tiny)))
}

// Restore attaches the data to a fit that was read from a checkpoint.
func (f *Fit) Restore(data series.Split) {
	f.data, f.Runner.Model = data, f.Model
}
