package preisach

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/tuning"
	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// row is a measured sample, with the state that the memories then had.
type row struct {
	state, targets []float64
	record         int
	// elapsed is the fraction of the record that has passed.
	elapsed float64
}

// sampleRows passes through the records and keeps about so many rows, more of them where the drive moves. If the runner
// has terms, the outputs of a few records set their initial states.
func sampleRows(ctx context.Context, p *statespace.Runner, data series.Data, count int) ([]row, error) {
	const maxEstimated = 12
	indices := series.Subsample(data.LabelledIndices(), func(n int) int { return data.Records[n].Len() },
		8*series.MaxSamples)
	measured, travel := 0.0, numeric.Tiny
	for _, r := range series.Pick(data.Records, indices) {
		for i, step := range computeStepSizes(r, p.Drive) {
			if r.Measured(i) {
				measured++
				travel += step
			}
		}
	}
	var rows []row
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range indices {
		r, known := data.Records[n], data.Records[n]
		if p.Model.(*Model).Terms == nil || len(indices) > maxEstimated {
			known = r.InputsOnly()
		}
		sim, _, err := p.Begin(ctx, known, "")
		if err != nil {
			return nil, err
		}
		steps, first := computeStepSizes(r, p.Drive), p.Model.(*Model).RateFilter.FindSettledIndex(r)
		statespace.Walk(sim, r, func(i int) bool {
			chance := float64(count) * (0.5/measured + 0.5*steps[i]/travel)
			if r.Measured(i) && i >= first && (measured <= float64(count) || rng.Float64() < chance) {
				rows = append(rows, newRow(sim, r, n, i, p.Scales))
			}
			return i%4096 != 0 || ctx.Err() == nil
		})
	}
	return rows, ctx.Err()
}

// computeStepSizes returns the distance by which the drive came to each sample.
func computeStepSizes(r series.Record, drive int) []float64 {
	x, steps := r.Inputs[drive], make([]float64, r.Len())
	for i := 1; i < len(x); i++ {
		steps[i] = math.Abs(x[i] - x[i-1])
	}
	return steps
}

func newRow(sim statespace.Simulation, r series.Record, record, i int, scales []series.Scale) row {
	result := row{state: slices.Clone(sim.State()), record: record, elapsed: r.ElapsedFraction(i)}
	for o, scale := range scales {
		result.targets = append(result.targets, scale.Apply(r.Outputs[o][i]))
	}
	return result
}

// equations are the normal equations of one output, with each entry scaled to its prior.
type equations struct {
	*leastsq.Normal
	entries []entry
	// priorScale multiplies the width of each entry's prior. It may be nil.
	priorScale func(entry) float64
}

// newEquations gives less weight, by Huber's rule, to rows with a large residual under the given terms. They may be
// nil.
func (m *Model) newEquations(rows []row, o int, entries []entry, rough []Term) equations {
	e := equations{Normal: leastsq.NewNormal(len(entries)), entries: entries}
	residuals := m.computeResiduals(rows, o, rough)
	tolerance := 1e-9 + 2*series.AbsQuantile(residuals, 0.95)
	var indices []int
	var values, gates []float64
	for n, r := range rows {
		if math.IsNaN(r.targets[o]) {
			continue
		}
		indices, values, gates = indices[:0], values[:0], m.computeGates(r.state, gates)
		for i := range entries {
			v := entries[i].Weight * entries[i].valueAt(r, gates)
			if v != 0 {
				indices, values = append(indices, i), append(values, v)
			}
		}
		e.Add(indices, values, r.targets[o], min(1, tolerance/math.Abs(residuals[n])))
	}
	return e
}

// valueAt returns an entry's value in a row. A drift's Memory is the number of its record.
func (e *entry) valueAt(r row, gates []float64) float64 {
	switch {
	case e.group != withDrift:
		return gates[e.Gate] * e.value(r.state[0], r.state[e.Memory])
	case e.Memory == r.record:
		return r.elapsed
	}
	return 0
}

// computeResiduals returns the residual of each row under terms. They are zero if terms is nil.
func (m *Model) computeResiduals(rows []row, o int, terms []Term) []float64 {
	residuals := make([]float64, len(rows))
	if terms == nil {
		return residuals
	}
	var gates []float64
	for n, r := range rows {
		gates = m.computeGates(r.state, gates)
		residuals[n] = -r.targets[o]
		for _, t := range terms {
			residuals[n] += t.Weight * gates[t.Gate] * t.value(r.state[0], r.state[t.Memory])
		}
	}
	return residuals
}

// solution is one form's fit to one output.
type solution struct {
	form    form
	weights []float64
	// rms is the RMS error in standard deviations of the output, raised for the freedom that the fit took.
	rms float64
}

// solve fits a form. The prior counts for as much as a noise of the given size allows. A model's error makes
// neighbouring residuals alike, so many rows are worth no more than a few hundred independent ones.
func (e equations) solve(f form, noise float64) solution {
	rows := float64(e.Rows)
	penalties, bounded := make([]float64, len(e.entries)), make([]bool, len(e.entries))
	for i, entry := range e.entries {
		penalties[i], bounded[i] = noise*noise*max(1, rows/tuning.IndependentRows), entry.bounded
		if e.priorScale != nil {
			penalties[i] /= math.Pow(e.priorScale(entry), 2)
		}
		if !f.has(entry.group) {
			penalties[i] = math.Inf(1)
		}
	}
	weights := e.SolvePositive(penalties, bounded)
	used := float64(len(weights) - floats.Count(func(w float64) bool { return w == 0 }, weights))
	return solution{f, weights, math.Sqrt(e.SquaredError(weights) / max(rows-used/2, rows/4))}
}

// solveWithNoise fits a form with the noise that it leaves itself, starting from a guess of that.
func (e equations) solveWithNoise(f form, noise float64) solution {
	s := e.solve(f, noise)
	for pass := 0; pass < 3 && s.rms < 0.7*noise; pass++ {
		noise = s.rms
		s = e.solve(f, noise)
	}
	return s
}

// terms returns those of a solution, without its drifts.
func (e equations) terms(s solution) []Term {
	weights := slices.Clone(s.weights)
	for i, entry := range e.entries {
		if entry.group == withDrift {
			weights[i] = 0
		}
	}
	return extractTerms(e.entries, weights)
}
