package preisach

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

// Fit is a model with what its fit found out.
type Fit struct {
	*statespace.Runner
	Model *Model
	// Form names the terms that were taken.
	Form string
	// UsesRate is set if an output depends on the drive's speed, and LagsDrive if the first one trails the drive.
	UsesRate, LagsDrive bool
	// IsLocal is set if the loops differ across the range, and so break Masing's rule.
	IsLocal bool
	// TrainingError is the mean training error, in standard deviations of the outputs.
	TrainingError float64
	// Drifts holds, by output and record, how far the output crept over the record. It is nil if none did.
	Drifts [][]float64
	// Members are the fits under other priors, which may agree in training and part elsewhere.
	Members []statespace.Member
	// HasOpenTrend is set if the model has ratcheting, and drift explains the data about as well.
	HasOpenTrend bool
	Options

	data   series.Split
	Traits []outputTraits
}

// Options change the terms that a fit may take.
type Options struct {
	Trend Trend
	// HasSharpSwitching adds narrow cells of the Preisach plane round SwitchingCentre, a value of the drive.
	HasSharpSwitching bool
	SwitchingCentre   float64
}

// FitRough fits the simplest form to a sample of the training data. That is enough to select the drive.
func FitRough(ctx context.Context, data series.Split) (*Fit, error) {
	m := newModel(data)
	f := &Fit{Runner: statespace.NewRunner(m, data), Model: m, data: data}
	sample := data.Train.Excerpt(tuning.RoughSamples)
	rows, err := sampleRows(ctx, f.Runner, sample, tuning.RoughRows)
	if err != nil {
		return nil, err
	}
	for o := range data.Scales {
		n := m.inferTraits(rows, o)
		n.Noise, n.HasVariedSpeeds = sample.EstimateNoise(o)/data.Scales[o].Unit, data.Excitation.HasVariedSpeeds
		n.LevelCount = float64(data.All.CountLevels(data.Drive))
		f.Traits = append(f.Traits, n)
	}
	f.LagsDrive = f.Traits[0].LagsDrive
	f.TrainingError, _ = f.fitForm(rows, withRate)
	return f, nil
}

// NewFit fits the training measurements.
func NewFit(ctx context.Context, data series.Split, options Options) (*Fit, error) {
	f, err := FitRough(ctx, data)
	if err != nil {
		return nil, err
	}
	sample := data.Train.Excerpt(tuning.RoughSamples)
	err = errors.Join(f.chooseLags(ctx, sample), f.chooseStart(ctx, sample))
	if err != nil {
		return nil, err
	}
	if f.Options = options; f.Trend == Ratchet || f.Trend == "" && f.LagsDrive {
		f.Model.Ratcheting = newRatcheting(f.Model.Stops)
	}
	return f, f.fit(ctx, data.Train)
}

// Refit fits again with the held-out measurements too.
func (f *Fit) Refit(ctx context.Context) error {
	err := f.fit(ctx, f.data.All)
	f.Model.training = false
	return err
}

// inferTraits regresses an output on a curve and on the stops together, whose sign tells the way round the loop.
func (m *Model) inferTraits(rows []row, o int) outputTraits {
	const degree = 5
	columns, target := series.NewColumns(degree+2, len(rows), 0), make([]float64, len(rows))
	for n, r := range rows {
		for power := range degree + 1 {
			columns[power][n] = math.Pow(r.state[0], float64(power))
		}
		for j, threshold := range m.Stops[:len(m.Stops)/2] {
			columns[degree+1][n] += r.state[firstStop+j] / threshold
		}
		target[n] = r.targets[o]
	}
	// A trend that outweighs the loops would hide their orientation.
	elapsed := numeric.Map(rows, func(r row) float64 { return r.elapsed })
	_, withoutTrend := leastsq.Regress(columns, target)
	weights, withTrend := leastsq.Regress(append(columns, elapsed), target)
	hasTrend := withoutTrend-withTrend > tuning.DominantTrendFraction && withTrend < withoutTrend/2
	if hasTrend {
		floats.AddScaled(target, -weights[len(columns)], elapsed)
		floats.AddConst(weights[len(columns)]/2, target)
	}
	straight, _ := leastsq.Regress(columns[:2], target)
	_, left := leastsq.Regress(columns[:degree+1], target)
	looped, _ := leastsq.Regress(columns, target)
	n := outputTraits{Sign: series.Sign(straight[1]), LoopWidth: math.Sqrt(left), HasTrend: hasTrend}
	n.LagsDrive = n.Sign*looped[degree+1] < 0
	if !(n.LoopWidth > 1e-6) {
		n.LoopWidth = 1e-6
	}
	// A loop that is nearly all width, as a damper's is, has too little slope to go by.
	if n.LoopWidth > 0.8 {
		n.Sign, n.LagsDrive = series.Sign(looped[degree+1]), false
	}
	return n
}

// fitForm returns the mean error of a form, and its terms.
func (f *Fit) fitForm(rows []row, with form) (misfit float64, terms [][]Term) {
	for o, n := range f.Traits {
		entries := f.Model.listEntries(n, with)
		if n.HasTrend {
			entries = append(entries, f.listTrendEntries(n)...)
		}
		e := f.Model.newEquations(rows, o, entries, nil)
		s := e.solveWithNoise(with|withDrift, n.LoopWidth/10)
		misfit += s.rms / float64(len(f.Traits))
		terms = append(terms, e.terms(s))
	}
	return misfit, terms
}

// chooseLags finds the lag of each condition that changes within a record, and a second one if that fits clearly
// better.
func (f *Fit) chooseLags(ctx context.Context, sample series.Data) error {
	m := f.Model
	for c, condition := range slices.Clone(m.Conditions) {
		changes := func(r series.Record) bool { return series.Varies(r.Inputs[condition.Input]) }
		if !sample.Timed() || f.TrainingError > tuning.MaxPreisachError || !slices.ContainsFunc(sample.Records, changes) {
			continue
		}
		grid := series.Geomspace(sample.TypicalStep(), 1024*sample.TypicalStep(), 6)
		f.searchLag(ctx, sample, c, grid)
		if f.TrainingError < tuning.GoodError {
			continue
		}
		oneLagError, second := f.TrainingError, len(m.Conditions)
		m.Conditions = append(m.Conditions, m.Conditions[c])
		f.searchLag(ctx, sample, second, grid)
		if f.TrainingError > tuning.SecondLagErrorRatio*oneLagError {
			m.Conditions, f.TrainingError = m.Conditions[:second], oneLagError
			continue
		}
		for _, k := range []int{c, second} {
			f.searchLag(ctx, sample, k, []float64{m.Conditions[k].Lag / 2, m.Conditions[k].Lag * 2})
		}
	}
	return ctx.Err()
}

// searchLag tries lags for condition c, and refines the best if it lowers the training error.
func (f *Fit) searchLag(ctx context.Context, sample series.Data, c int, lags []float64) {
	condition := &f.Model.Conditions[c]
	best := condition.Lag
	for _, ratio := range []float64{2, 1.4, 1.2, 0} {
		for _, condition.Lag = range lags {
			rows, err := sampleRows(ctx, f.Runner, sample, tuning.RoughRows)
			if err != nil {
				return // the caller checks ctx
			}
			if rms, _ := f.fitForm(rows, withRate); rms < 0.99*f.TrainingError {
				best, f.TrainingError = condition.Lag, rms
			}
		}
		if best == 0 {
			break
		}
		lags = []float64{best / ratio, best * ratio}
	}
	condition.Lag = best
}

// chooseStart fits under each start in turn, since a model that was fitted under one would favour it.
func (f *Fit) chooseStart(ctx context.Context, sample series.Data) error {
	best, minimum := statespace.Rest, math.Inf(1)
	var terms [][]Term
	for _, start := range f.ListPossibleStarts(sample.Records) {
		f.SetDefaultStart(start, sample.Records)
		rows, err := sampleRows(ctx, f.Runner, sample, tuning.RoughRows)
		if err != nil {
			return err
		}
		misfit, rough := f.fitForm(rows, withCurve|withRate)
		if misfit < 0.9*minimum || terms == nil {
			best, minimum, terms = start, misfit, rough
		}
	}
	f.SetDefaultStart(best, sample.Records)
	f.Model.Terms, f.TrainingError = terms, minimum
	return nil
}

func (f *Fit) fit(ctx context.Context, data series.Data) error {
	if f.TrainingError > tuning.MaxPreisachError {
		f.Form = basicForm.String()
		return nil
	}
	rows, err := sampleRows(ctx, f.Runner, data, tuning.PreisachRows)
	if err != nil {
		return err
	}
	var all form
	members := make([][][]Term, len(priorVariants))
	var alternatives, fasterRatchets [][]Term
	f.TrainingError, f.Drifts, f.HasOpenTrend = 0, nil, false
	for o, n := range f.Traits {
		entries := append(f.Model.listEntries(n, withCurve|withLocal|withBacklash|withRate), f.listTrendEntries(n)...)
		if f.HasSharpSwitching {
			entries = append(entries, f.Model.listSharpEntries(n, f.Model.Input.Apply(f.SwitchingCentre))...)
		}
		e := f.Model.newEquations(rows, o, entries, f.Model.Terms[o])
		best, alternative := f.chooseForm(e, n)
		alternatives = append(alternatives, e.terms(alternative))
		f.HasOpenTrend = f.HasOpenTrend || alternative.form != best.form
		f.Model.Terms[o] = e.terms(best)
		f.TrainingError += best.rms / float64(len(f.Traits))
		f.storeDrifts(e, best, o)
		fasterRatchets = append(fasterRatchets, e.terms(e.perturbRatchet(best, n)))
		all |= best.form
		for k, r := range priorVariants {
			members[k] = append(members[k], f.Model.solveVariant(e, best, r))
		}
	}
	f.Form, f.UsesRate, f.IsLocal = all.String(), all.has(withRate), all.has(withLocal)
	err = f.LearnFinalState(ctx, data)
	f.storeMembers(members, all)
	if f.HasOpenTrend {
		f.addAlternative(alternatives)
	} else if all.has(withRatchet) {
		f.addAlternative(fasterRatchets)
	}
	return err
}

// computePenalty is the factor by which a form must lower the error to be preferred to the simplest.
func (f *Fit) computePenalty(with form) float64 {
	penalty := 1.0
	for part, factor := range [...]float64{withCurve: tuning.TermPenalty, withLocal: tuning.TermPenalty,
		withRate: tuning.TermPenalty, withBacklash: tuning.BacklashPenalty,
		withRatchet: tuning.TrendPenalty, withDrift: tuning.TrendPenalty} {
		if factor > 0 && with.has(form(part)) {
			penalty *= factor
		}
	}
	if !f.LagsDrive && !f.data.Excitation.IsRich() && with.has(withLocal) {
		// A force seldom depends on where its loop lies, and one loop cannot show that it does.
		penalty *= tuning.OneLoopLocalPenalty
	}
	if with.has(withRate) && !f.data.Excitation.HasVariedSpeeds {
		// At one speed, viscosity and hysteresis draw much the same loop.
		penalty *= tuning.OneSpeedRatePenalty
	}
	return penalty
}

// removeNoise returns a solution's error without most of the noise, beside which a real gain would look slight.
// minimum is the smallest error that is known.
func (n outputTraits) removeNoise(s solution, minimum float64, rows int) float64 {
	if n.Noise > 1.5*minimum {
		// The samples are too far apart to show the noise.
		return s.rms
	}
	// Some of it stays, the more for fewer rows, so that chance cannot choose.
	removed := max(0, 0.9-60/float64(rows))
	return math.Sqrt(s.rms*s.rms - removed*math.Pow(min(n.Noise, minimum), 2))
}

// chooseForm returns the best solution. If that has ratcheting, and drift explains the data about as well, alternative
// has the drift. Otherwise it is best.
func (f *Fit) chooseForm(e equations, n outputTraits) (best, alternative solution) {
	var present form
	for _, entry := range e.entries {
		present |= entry.group
	}
	solutions, noise := map[form]solution{}, n.LoopWidth/10
	solve := func(with form) solution {
		with &= present
		_, known := solutions[with]
		if !known {
			solutions[with] = e.solveWithNoise(with, noise)
			noise = min(noise, solutions[with].rms)
		}
		return solutions[with]
	}
	// computeRatio compares the penalised errors of two solutions.
	computeRatio := func(a, b solution) float64 {
		minRMS := min(a.rms, b.rms)
		return n.removeNoise(a, minRMS, e.Rows) * f.computePenalty(a.form) /
			(n.removeNoise(b, minRMS, e.Rows) * f.computePenalty(b.form))
	}
	improve := func(current solution, added form, forms ...form) solution {
		for _, with := range forms {
			if s := solve(with | added); computeRatio(s, current) < 1 {
				current = s
			}
		}
		return current
	}
	best = solve(basicForm)
	noise = best.rms
	const shaped = withCurve | withLocal
	for _, static := range []form{basicForm, withCurve, withLocal, shaped, withBacklash, shaped | withBacklash} {
		best = improve(best, basicForm, static, static|withRate)
	}
	drift := improve(best, withDrift, best.form, basicForm, shaped)
	ratchet := improve(best, withRatchet, best.form, basicForm, withCurve, shaped)
	switch ratio := computeRatio(drift, ratchet); {
	case !ratchet.form.has(withRatchet) || ratio < 1/tuning.TrendErrorRatio:
		return drift, drift
	case !drift.form.has(withDrift) || ratio > tuning.TrendErrorRatio:
		return ratchet, ratchet
	}
	return ratchet, drift
}

// Restore attaches the data to a fit that was read from a checkpoint.
func (f *Fit) Restore(data series.Split) {
	f.data, f.Runner.Model = data, f.Model
	f.Model.training = true
}
