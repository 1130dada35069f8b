package law

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
)

// track is a record reduced to what a law needs: its turning points and some of its measurements, in scaled units.
type track struct {
	// path leads up to the first sample, from rest at its own first point.
	path, x, rates []float64
	targets        [][]float64
	// passes counts, for each row, the branches so far that came by its drive. It is nil unless the law hardens.
	passes []float64
}

// buildTracks reduces the data to about the limit. startRunner infers how the records start.
func (l *Model) buildTracks(data series.Data, startRunner *statespace.Runner, limit budget) (all []track) {
	maxRecords := min(limit.rows/100, 12)
	records := series.Subsample(data.Labelled(), func(series.Record) int { return 1 }, maxRecords)
	for _, r := range records {
		t := l.newTrack(r, limit.travel/float64(len(records)), limit.rows/len(records))
		t.path = l.buildPrehistory(r, startRunner.InferStart(r), t)
		if l.Law.definition().hardens {
			t.passes = countPasses(t.x)
		}
		all = append(all, t)
	}
	return all
}

func (l *Model) newTrack(r series.Record, travel float64, rows int) track {
	const minTurningPoints = 4
	drive := r.Inputs[l.Drive]
	turns := series.FindTurningPoints(drive, l.Input.Unit/200)
	for k := 1; k < len(turns); k++ {
		travel -= math.Abs(drive[turns[k]]-drive[turns[k-1]]) / l.Input.Unit
		if travel < 0 && k > minTurningPoints && r.Slice(0, turns[k]).MeasuredEnd() > 0 {
			turns = turns[:k+1]
		}
	}
	end := turns[len(turns)-1] + 1
	every := 1 + end/rows
	var t track
	var speed [3]float64
	rateFilter, settled := l.RateFilter, l.RateFilter.FindSettledIndex(r)
	for i := range end {
		x := l.Input.Apply(drive[i])
		if l.damped() && i > 0 {
			rateFilter.Update(&speed, r.Step(i), x-l.Input.Apply(drive[i-1]))
		}
		_, turning := slices.BinarySearch(turns, i)
		measured := r.Measured(i) && (i%every == 0 || !r.Measured(max(i-1, 0)))
		if !turning && !measured {
			continue
		}
		targets := slices.Repeat([]float64{math.NaN()}, len(l.Scales))
		if measured && i >= settled {
			for o, scale := range l.Scales {
				targets[o] = scale.Apply(r.Outputs[o][i])
			}
		}
		t.x, t.rates, t.targets = append(t.x, x), append(t.rates, speed[2]), append(t.targets, targets)
	}
	return t
}

func countPasses(x []float64) []float64 {
	turns := series.FindTurningPoints(x, 0.1)
	passes := slices.Repeat([]float64{1}, len(x))
	for k := 1; k < len(turns); k++ {
		low, high := min(x[turns[k-1]], x[turns[k]]), max(x[turns[k-1]], x[turns[k]])
		for i := turns[k] + 1; i < len(x); i++ {
			if low-0.1 <= x[i] && x[i] <= high+0.1 {
				passes[i]++
			}
		}
	}
	return passes
}

// weightResidual returns a row's residual. For a law that hardens, each repeat of a cycle counts for less. So does a
// large residual: on an elastic branch, the least delay between a test's two channels makes one.
func (t track) weightResidual(i int, residual float64) float64 {
	const large = 0.01
	if t.passes == nil {
		return residual
	}
	residual /= math.Sqrt(t.passes[i])
	return residual * math.Sqrt(2/(1+math.Hypot(1, residual/large)))
}

func (l *Model) buildPrehistory(r series.Record, start statespace.Start, t track) []float64 {
	switch start {
	case statespace.Settled:
		return t.x[:1]
	case statespace.Moving:
		return statespace.Prehistory{Drive: l.Drive, Scale: l.Input}.GuessPath(r)
	case statespace.Periodic:
		const lastTurns = 8
		drive := r.Inputs[l.Drive]
		turns, path := series.FindTurningPoints(drive, l.Input.Unit/20), []float64{l.Input.Apply(0)}
		for _, i := range turns[max(0, len(turns)-lastTurns):] {
			path = append(path, l.Input.Apply(drive[i]))
		}
		return append(path, path[1:]...)
	}
	return []float64{l.Input.Apply(0)}
}

// maxSteepness refuses a law that bends within less than its inverse, in standard deviations of the drive.
// Data that a law does not suit draws the search that way, where integration takes ever more steps.
const maxSteepness = 200

// newBlock is the error along a track. Its local values shift the initial hidden variables, against a weak prior.
func (l *Model) newBlock(t track) leastsq.Block {
	const priorWeight = 0.1
	n := len(l.Scales)
	residuals := func(values, shifts, out []float64) {
		s := l.newSimulation(values)
		if slices.ContainsFunc(s.rules, func(r rule) bool { return !(r.steepness() <= maxSteepness) }) {
			out[0] = math.NaN()
			return
		}
		s.ClearMemory(t.path[0])
		for _, x := range t.path {
			s.shift(x)
		}
		s.shift(t.x[0])
		for o, shift := range shifts {
			s.memory(o)[0] += shift * l.LengthScale
		}
		floats.ScaleTo(series.Cut(&out, n), priorWeight, shifts)
		for i, x := range t.x {
			s.shift(x)
			for o, target := range t.targets[i] {
				out[i*n+o] = 0
				if !math.IsNaN(target) {
					out[i*n+o] = t.weightResidual(i, s.scaledOutput(o, t.rates[i])-target)
				}
			}
		}
	}
	return leastsq.Block{Local: make([]float64, n), Size: n * (1 + len(t.x)), Residuals: residuals}
}
