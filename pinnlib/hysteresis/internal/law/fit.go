package law

import (
	"context"
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/spring"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
)

// budget bounds the work of a fit: its rows, and the distance that the drive covers in its standard deviations.
type budget struct {
	rows   int
	travel float64
}

// The efforts of the search among guesses, of the fit, and of its completion.
var searchBudget, fitBudget, refitBudget = budget{300, 40}, budget{1500, 150}, budget{10_000, 400}

// Fit is a law with its estimates, once it is complete.
type Fit struct {
	*statespace.Runner
	Model     *Model
	Estimates []spring.Parameter

	data series.Split
	// StartRunner infers how each record starts.
	StartRunner *statespace.Runner
	// Fixed lists the values that keep their guesses, among those of each output.
	Fixed []int
}

// NewFit starts from laws that bend over several lengths, and refines the best, unless that has an error above
// maxError standard deviations of the output. startRunner infers how records start.
func NewFit(ctx context.Context, data series.Split, name Name, startRunner *statespace.Runner, maxError float64,
) (*Fit, error) {
	f := &Fit{data: data, StartRunner: startRunner,
		Fixed: slices.Concat(name.definition().fixed, name.definition().fixedInSearch)}
	minimum, rows := math.Inf(1), 0
	for _, lengthScale := range []float64{0.03, 0.2, 1} {
		l := newModel(data, name, lengthScale)
		problem := f.newProblem(l, data.Train, searchBudget)
		cost, err := problem.Minimize(ctx, 12)
		if err != nil {
			return nil, err
		}
		if cost <= minimum {
			f.Model, minimum, rows = l, cost, 0
			for _, block := range problem.Blocks {
				rows += block.Size
			}
		}
	}
	f.Fixed = name.definition().fixed
	if math.Sqrt(minimum/float64(rows)) <= maxError {
		err := f.refine(ctx)
		if err != nil {
			return nil, err
		}
	}
	f.Runner = statespace.NewRunner(f.Model, data)
	return f, f.LearnStarts(ctx, data.Train)
}

func newModel(data series.Split, name Name, lengthScale float64) *Model {
	low, high := data.All.Range(data.Drive)
	l := &Model{Law: name, Drive: data.Drive, Input: series.StandardScale(data.All.Input(data.Drive)),
		LengthScale: lengthScale}
	l.Scales = slices.Clone(data.Scales)
	l.Band = statespace.ReversalFraction * (high - low) / l.Input.Unit
	switch name {
	case JilesAtherton:
		l.Input.Centre = 0
	case Chaboche:
		// Its small reversals are elastic already.
		l.Band = 0
	}
	for o := range l.Scales {
		l.Values = append(append(l.Values, 0), name.definition().guesses(lengthScale)...)
		l.Scales[o].Unit *= findSlopeSign(data.Train, data.Drive, o)
	}
	if data.All.Timed() && (name == BoucWen || name == BWBN) {
		l.TimeScale = data.All.TimeScale(data.Drive)
		l.RateFilter = statespace.NewRateFilter(l.TimeScale)
		l.Values = append(l.Values, make([]float64, len(l.Scales))...)
	}
	return l
}

// findSlopeSign tells whether an output rises or falls as the drive rises.
func findSlopeSign(data series.Data, drive, o int) float64 {
	sum := 0.0
	for _, r := range data.Labelled() {
		last := -1
		for i, y := range r.Outputs[o] {
			if math.IsNaN(y) {
				continue
			}
			if last >= 0 {
				sum += series.Sign(r.Inputs[drive][i]-r.Inputs[drive][last]) * (y - r.Outputs[o][last])
			}
			last = i
		}
	}
	return series.Sign(sum)
}

func (f *Fit) newProblem(l *Model, data series.Data, limit budget) *leastsq.Problem {
	problem := &leastsq.Problem{Shared: l.Values}
	for i := range l.Values {
		if !slices.Contains(f.Fixed, i%l.size()-1) {
			problem.Free = append(problem.Free, i)
		}
	}
	for _, t := range l.buildTracks(data, f.StartRunner, limit) {
		problem.Blocks = append(problem.Blocks, l.newBlock(t))
	}
	return problem
}

// refine converges, and then lets the data overrule each assumption: no dependence on rate, the held values, and
// small reversals that leave no trace.
func (f *Fit) refine(ctx context.Context) error {
	const iterations = 30
	misfit := func(l *Model) float64 {
		cost, _ := f.newProblem(l, f.data.Train, fitBudget).Minimize(ctx, iterations) // the context's error is returned
		return math.Sqrt(cost)
	}
	variant := func() *Model {
		l := *f.Model
		l.Values = slices.Clone(l.Values)
		return &l
	}
	minimum := misfit(f.Model)
	// try adopts a variant if its error is below a multiple of the minimum so far.
	try := func(l *Model, multiple float64) bool {
		own := misfit(l)
		if !(own < multiple*minimum) {
			return false
		}
		f.Model, minimum = l, own
		return true
	}
	if f.Model.damped() {
		l, allowance := variant(), 1.3
		l.RateFilter, l.Values = statespace.RateFilter{}, l.Values[:l.size()*len(l.Scales)]
		if f.data.Excitation.HasVariedSpeeds {
			allowance = 1.05
		}
		try(l, allowance)
	}
	if f.Fixed != nil {
		l, held := variant(), f.Fixed
		for own := range slices.Chunk(l.Values, l.size()) {
			l.Law.definition().release(own[1:])
		}
		f.Fixed = nil
		if !try(l, 0.95) {
			f.Fixed = held
		}
	}
	if f.Model.Band > 0 && f.data.Excitation.IsRich() {
		l := variant()
		l.Band = 0
		try(l, 0.7)
	}
	return ctx.Err()
}

// Refit fits again with the held-out measurements too, and estimates the parameters.
func (f *Fit) Refit(ctx context.Context) error {
	problem := f.newProblem(f.Model, f.data.All, refitBudget)
	_, err := problem.Minimize(ctx, 20)
	if err != nil {
		return err
	}
	f.Estimates = spring.EstimateParameters(ctx, problem, f.describe)
	if f.Model.Law == BoucWen || f.Model.Law == BWBN {
		spring.MarkUnidentifiable(f.Estimates, len(f.Scales))
	}
	return f.LearnStarts(ctx, f.data.All)
}

func (f *Fit) describe(values []float64) (all []spring.Parameter) {
	l := f.Model
	s := l.newSimulation(values)
	for o, r := range s.rules {
		force, length := l.Scales[o].Unit, l.Input.Unit
		own := r.describe(force, length)
		if l.damped() {
			damping := spring.Parameter{Name: "damping", Value: s.dampings[o] * force / length}
			own = append([]spring.Parameter{damping}, own...)
		}
		all = append(all, spring.AppendOutputName(own, f.data.All.Outputs, o)...)
	}
	return all
}

// Restore attaches the data to a fit that was read from a checkpoint.
func (f *Fit) Restore(data series.Split) {
	f.data, f.Runner.Model = data, f.Model
}
