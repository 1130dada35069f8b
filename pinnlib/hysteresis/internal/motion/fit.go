package motion

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/spring"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/tuning"
	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

const (
	// radiansPerStep makes the integrator's error about 1e-5 of the motion in each period.
	radiansPerStep             = 0.2
	maxMasses                  = 4
	learnedKnots, learnedStops = 17, 5
)

// ErrNoInertia means that the data does not suit this family.
var ErrNoInertia = errors.New("the outputs do not move like masses on springs")

// Fit fits a motion to its integrated response, from coarse to fine. Each segment of data has its own initial
// state (multiple shooting): short segments make a poor guess converge, and long ones make the result exact.
type Fit struct {
	*statespace.Runner
	Model *Model
	data  series.Split
	// Period is about the number of samples in the slowest vibration.
	Period  int
	problem *leastsq.Problem
}

// cutSegments cuts the measured parts of the data into segments, and keeps about the given number of samples.
func cutSegments(data series.Data, length, budget int) (parts []segment) {
	for _, n := range data.LabelledIndices() {
		r := data.Records[n].Slice(0, data.Records[n].MeasuredEnd())
		for from := 0; from < r.Len()-3; from++ {
			if r.Measured(from) {
				to := min(from+length, r.Len())
				parts = append(parts, segment{r, n, from, from + r.Slice(from, to).MeasuredEnd()})
				from = to - 1
			}
		}
	}
	return series.Subsample(parts, func(s segment) int { return s.to - s.from }, budget)
}

type segment struct {
	whole                 series.Record
	recordIndex, from, to int
}

func (s segment) record() series.Record { return s.whole.Slice(s.from, s.to) }

// FitCoarse returns the best of several guesses, refined on short segments. nonlinear adds polynomial stiffness,
// friction, asymmetry and degradation.
func FitCoarse(ctx context.Context, data series.Split, nonlinear bool) (*Fit, error) {
	var sample []series.Record
	for _, part := range cutSegments(data.Train, tuning.LongSegment, 2*tuning.LongSegment) {
		sample = append(sample, part.record())
	}
	if sample == nil {
		return nil, ErrNoInertia
	}
	base, lag := newMotion(data.Train, sample)
	raw := base.kinematics(sample)
	base.Masses = raw.smoothed(lag / 2).findDisplacements()
	if len(base.Masses) == 0 || len(base.Masses) > maxMasses {
		return nil, ErrNoInertia
	}
	f := &Fit{Runner: statespace.NewRunner(nil, data), data: data, Period: 6 * lag}
	best := base
	for _, halfWidth := range []int{1 + lag/3, 2 + lag} {
		smooth := raw.smoothed(halfWidth)
		for _, chained := range []bool{false, true}[:min(len(base.Masses), 2)] {
			for _, lengthScale := range []float64{0.15, 0.6, 2.5} {
				f.Model = base.guess(raw, smooth, halfWidth, lengthScale, chained, nonlinear)
				err := f.refine(ctx, f.data.Train, 2*f.Period, max(1500, 8*f.Period), 3, f.Model.listDamageValues()...)
				if err != nil {
					return nil, err
				}
				if f.Model.TrainingRMS < best.TrainingRMS {
					best = f.Model
				}
			}
		}
	}
	f.Model, f.Runner.Model, f.Scales = best, best, base.Scales
	if best == base {
		return nil, ErrNoInertia
	}
	refine := func() error {
		return f.refine(ctx, f.data.Train, 4*f.Period, max(4000, 16*f.Period), 20, f.Model.listDamageValues()...)
	}
	err := refine()
	if err != nil || !nonlinear || len(best.Masses) > 1 || !(best.TrainingRMS < tuning.PoorError) {
		return f, err
	}
	// The weakest spurious spring would make a free mass's long response wrong.
	f.Model = best.removeSpring(sample[0])
	err = refine()
	if !(f.Model.TrainingRMS < tuning.RefinementRatio*best.TrainingRMS) {
		f.Model = best
	}
	f.Runner.Model = f.Model
	return f, err
}

// newMotion sets the scales, and also returns the samples over which the first output's correlation falls by half.
func newMotion(data series.Data, sample []series.Record) (m *Model, lag int) {
	m = &Model{Scales: data.OutputScales(), TrainingRMS: math.Inf(1)}
	for c := range data.Inputs {
		m.InputUnits = append(m.InputUnits, series.MeasuredRMS(data.Input(c))+math.SmallestNonzeroFloat64)
	}
	var lags []float64
	for _, r := range sample {
		first := r.Outputs[0]
		if slices.ContainsFunc(first, func(v float64) bool { return !math.IsNaN(v) }) {
			lags = append(lags, float64(slices.IndexFunc(series.Autocorrelation(first),
				func(c float64) bool { return c < 0.5 })))
		}
	}
	lag = min(max(1, int(numeric.Median(append(lags, 1)))), tuning.LongSegment/24)
	m.Frequency = math.Pi / 3 / (float64(lag) * data.TypicalStep())
	return m, lag
}

// refine minimises the error of the integrated response over segments of the given length.
func (f *Fit) refine(ctx context.Context, data series.Data, length, budget, iterations int, fixed ...*float64) error {
	m := f.Model
	m.Step = radiansPerStep / m.fastestFrequency()
	if m.Amplitudes != nil {
		// Friction stops a mass within a step, so that must not be longer than the data resolves.
		m.Step = min(m.Step, m.Frequency*data.TypicalStep())
	}
	m.TrainingRMS = min(m.TrainingRMS, 1)
	if !(m.Frequency*data.TypicalStep() < 2*math.Pi/radiansPerStep*m.Step) {
		// It would vibrate more than once between samples.
		m.TrainingRMS = math.Inf(1)
		return ctx.Err()
	}
	f.problem = &leastsq.Problem{Shared: m.Values, Free: m.listFreeIndices(fixed),
		Blocks: []leastsq.Block{m.newPriorBlock()}}
	measured, alone := 0, *m
	alone.Readouts = nil
	for _, part := range cutSegments(data, length, budget) {
		r := f.maskReadouts(part.record())
		peaks := m.measurePeaks(f.data.All.Records[part.recordIndex], part.from, 1+f.Period/32)
		f.problem.Blocks = append(f.problem.Blocks, alone.newSegmentBlock(part, r, f.Period/16, peaks))
		for _, o := range m.Masses {
			measured += len(slices.DeleteFunc(slices.Clone(r.Outputs[o]), math.IsNaN))
		}
	}
	cost, err := f.problem.Minimize(ctx, iterations)
	m.TrainingRMS = math.Sqrt(cost / float64(max(measured, 1)))
	return err
}

// maskReadouts hides the outputs that are not displacements.
func (f *Fit) maskReadouts(r series.Record) series.Record {
	outputs := series.NewColumns(len(r.Outputs), r.Len(), math.NaN())
	for _, o := range f.Model.Masses {
		outputs[o] = r.Outputs[o]
	}
	r.Outputs = outputs
	return r
}

// newSegmentBlock is the error along a segment, with a first initial state read off its outputs.
func (m *Model) newSegmentBlock(part segment, r series.Record, span int, peaks []float64) leastsq.Block {
	local, n, c := make([]float64, m.localCount()), len(m.Masses), m.coefficients(m.Values)
	ahead := min(1+span, r.Len()-1)
	for i, o := range m.Masses {
		y := r.Outputs[o]
		local[i] = m.Scales[o].Apply(y[0]) - c.offsets[i]
		local[n+i] = (y[ahead] - y[0]) / m.Scales[o].Unit / (r.Time[ahead] - r.Time[0]) / m.Frequency
	}
	for i, v := range local {
		if math.IsNaN(v) {
			local[i] = 0
		}
	}
	priorWeight := 1e-3 * m.TrainingRMS
	if part.from == 0 {
		// A record often starts at rest, which settles the offset of a mass that has no spring to centre it.
		priorWeight = 0.3 * m.TrainingRMS
	}
	return m.newBlock(r, func(s *simulation) {
		inputs, first := make([]float64, len(r.Inputs)), max(0, part.from-tapCount)
		copy(s.peaks, peaks)
		s.holdInputs(part.whole.Sample(first, inputs))
		for i := first + 1; i <= part.from; i++ {
			s.pushInputs(part.whole.Sample(i, inputs))
		}
	}, local, priorWeight)
}

// listFreeIndices lists the values that may change: all but those that only set a scale, and the fixed ones.
func (m *Model) listFreeIndices(fixed []*float64) (indices []int) {
	c, n := m.coefficients(m.Values), len(m.Masses)
	for e, element := range c.elements {
		fixed = append(fixed, &c.deformation[e*n+e], &c.distribution[e*n+e])
		if element.Tabled {
			fixed = append(fixed, &element.Law[m.Knots/2])
		}
	}
	if m.IsFree {
		fixed = append(fixed, c.listSpringValues()...)
	}
	for i := range m.Values {
		if !slices.Contains(fixed, &m.Values[i]) {
			indices = append(indices, i)
		}
	}
	return indices
}

// newPriorBlock keeps the table smooth and the refinements small, wherever the data does not say otherwise.
func (m *Model) newPriorBlock() leastsq.Block {
	weight, first := 3*m.TrainingRMS, m.coefficients(slices.Clone(m.Values))
	penalties := func(values []float64) (out []float64) {
		c := m.coefficients(values)
		for j, tap := range c.taps {
			out = append(out, (tap-smoothInputTaps[j])/0.5)
		}
		for _, terms := range c.nonlinear {
			out = append(out, floats.DivTo(make([]float64, nonlinearCount), terms[:], priorWidths[:])...)
		}
		for e, element := range c.elements {
			for k := 1; k < m.Knots-1; k++ {
				out = append(out, (element.Law[k-1]-2*element.Law[k]+element.Law[k+1])*float64(m.Knots)/20)
			}
			for _, v := range slices.Concat(element.Elastic, element.StopGains) {
				out = append(out, v/0.05)
			}
			out = append(out, floats.SubTo(make([]float64, m.Stops), element.StopLogs, first.elements[e].StopLogs)...)
		}
		return out
	}
	return leastsq.Block{Size: len(penalties(m.Values)), Residuals: func(values, _, out []float64) {
		floats.ScaleTo(out, weight, penalties(values))
	}}
}

// FitTabulated returns a fit that starts from f, with a learned law and perhaps with stop operators.
func (f *Fit) FitTabulated(ctx context.Context, turningPoints bool) (*Fit, error) {
	if turningPoints {
		return f.fitLaw(ctx, learnedKnots, learnedStops)
	}
	return f.fitLaw(ctx, learnedKnots, 0)
}

// Converge finishes a coarse fit with its own law.
func (f *Fit) Converge(ctx context.Context) (*Fit, error) {
	return f, f.converge(ctx, f.data.Train, fitIterations)
}

func (f *Fit) fitLaw(ctx context.Context, knots, stops int) (*Fit, error) {
	next, err := f.withLaw(ctx, knots, stops)
	if err != nil {
		return nil, err
	}
	return next, next.converge(ctx, f.data.Train, fitIterations)
}

// withLaw returns a fit that starts from f, with a table of the given size laid over the range that the hidden
// variables cover, or with the Bouc-Wen law if knots is zero.
func (f *Fit) withLaw(ctx context.Context, knots, stops int) (*Fit, error) {
	old, m := f.Model.coefficients(f.Model.Values), *f.Model
	m.Knots, m.Stops = knots, stops
	var err error
	m.LengthScales, m.Strokes, err = f.measureRanges(ctx)
	if err != nil {
		return nil, err
	}
	m.Values = make([]float64, m.valueCount())
	copy(m.Values, f.Model.Values[:len(m.Values)-len(m.Masses)*spring.ElementSize(knots, stops)])
	for e, element := range m.coefficients(m.Values).elements {
		was := old.elements[e]
		element.Strength[0] = was.Strength[0]
		for k := range knots {
			element.Law[k] = was.Tangent(element.LengthScale*(2*float64(k)/float64(knots-1)-1), 1)
		}
		if knots == 0 {
			copy(element.Law, []float64{1 - was.Tangent(element.LengthScale, 1), 1 - was.Tangent(-element.LengthScale, 1), 1})
		}
		for j := range stops {
			element.StopLogs[j] = math.Log(element.Stroke * 0.5 / math.Pow(2.2, float64(j)))
		}
	}
	next := *f
	next.Model, next.Runner = &m, &statespace.Runner{Model: &m, StartPolicy: f.StartPolicy}
	return &next, nil
}

// measureRanges returns the largest hidden variable and deformation of each element, in response to the training data.
func (f *Fit) measureRanges(ctx context.Context) (lengthScales, strokes []float64, err error) {
	n := len(f.Model.Masses)
	lengthScales, strokes = slices.Repeat([]float64{1e-6}, n), slices.Repeat([]float64{1e-6}, n)
	err = f.replay(ctx, f.data.Train, func(s *simulation, _ series.Record, _ int) {
		for e := range n {
			// The limits shut out a response that has run away.
			r, d := math.Abs(s.flow[2*n+e]), math.Abs(rowDot(s.deformation, e, s.flow[:n]))
			if r < 100 && d < 100 {
				lengthScales[e], strokes[e] = max(lengthScales[e], r), max(strokes[e], d)
			}
		}
	})
	return lengthScales, strokes, err
}

// replay integrates a sample of the data, and visits each state.
func (f *Fit) replay(ctx context.Context, data series.Data, visit func(s *simulation, r series.Record, i int)) error {
	for _, part := range cutSegments(data, tuning.LongSegment, tuning.MotionSamples) {
		r := part.record()
		sim, _, err := f.Begin(ctx, f.maskReadouts(r), statespace.Rest)
		if err != nil {
			return err
		}
		statespace.Walk(sim, r, func(i int) bool { visit(sim.(*simulation), r, i); return true })
	}
	return nil
}

// converge fits on segments of middling length and then on long ones, and completes the model.
func (f *Fit) converge(ctx context.Context, data series.Data, iterations int, fixed ...*float64) error {
	budget := tuning.MotionSamples / len(f.Model.Masses)
	if iterations > finishingIterations {
		err := f.refine(ctx, data, 12*f.Period, max(budget/5, 24*f.Period), iterations, fixed...)
		if err != nil {
			return err
		}
	}
	err := f.refine(ctx, data, tuning.LongSegment, budget, finishingIterations, fixed...)
	if err != nil {
		return err
	}
	if math.IsInf(f.Model.TrainingRMS, 0) {
		return ErrNoInertia
	}
	err = f.fitReadouts(ctx, data)
	if err != nil {
		return err
	}
	return f.LearnStarts(ctx, data)
}

const fitIterations, finishingIterations = 30, 5

// Refit fits again with the held-out measurements too.
func (f *Fit) Refit(ctx context.Context) error {
	return f.converge(ctx, f.data.All, finishingIterations)
}

// fitReadouts regresses the outputs that are not displacements on the integrated motion.
func (f *Fit) fitReadouts(ctx context.Context, data series.Data) error {
	m := f.Model
	if len(m.Masses) == len(m.Scales) {
		return nil
	}
	signals, targets := series.NewColumns(len(m.newSimulation(m.Values).signals()), 0, 0),
		series.NewColumns(len(m.Scales), 0, 0)
	err := f.replay(ctx, data, func(s *simulation, r series.Record, i int) {
		for j, v := range s.signals() {
			signals[j] = append(signals[j], v)
		}
		for o, scale := range m.Scales {
			targets[o] = append(targets[o], scale.Apply(r.Outputs[o][i]))
		}
	})
	m.Readouts = make([][]float64, len(m.Scales))
	for o, target := range targets {
		if !slices.Contains(m.Masses, o) {
			m.Readouts[o], _ = leastsq.Regress(signals, target)
		}
	}
	return err
}

// Restore attaches the data to a fit that was read from a checkpoint.
func (f *Fit) Restore(data series.Split) {
	f.data, f.Runner.Model = data, f.Model
}
