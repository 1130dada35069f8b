package inverse

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// InvertCurve returns the drive under which a single-valued curve gives the target, at the record's first conditions.
// It is nil unless the curve is strictly monotonic from low to high.
func (p *Problem) InvertCurve(ctx context.Context, curve statespace.Predictor, low, high float64) ([]float64, error) {
	const pointCount = 4096
	var grid series.Record
	for _, input := range p.Record.Inputs {
		grid.Inputs = append(grid.Inputs, slices.Repeat(input[:1], pointCount))
	}
	drives := numeric.Linspace(p.Low, p.High, pointCount)
	grid.Inputs[p.Drive] = drives
	responses, err := curve.Predict(ctx, []series.Record{grid}, statespace.Settled)
	if err != nil {
		return nil, err
	}
	outputs := responses[0].Outputs[p.Output]
	first, _ := slices.BinarySearch(drives, low)
	end, _ := slices.BinarySearch(drives, high)
	sign := series.Sign(outputs[end] - outputs[first])
	floats.Scale(sign, outputs)
	if !slices.IsSorted(outputs[first:end]) {
		return nil, nil
	}
	// Beyond the range, the part that is still monotonic is kept.
	for first > 0 && outputs[first-1] < outputs[first] {
		first--
	}
	for end < pointCount && outputs[end-1] < outputs[end] {
		end++
	}
	return numeric.Map(p.Target, func(y float64) float64 {
		return numeric.Interpolate(outputs[first:end], drives[first:end], sign*y)
	}), nil
}

// SolveBlocks is for a model without inertia. The drive is feedforward, which may be nil, plus a correction that is
// linear over each block of blockLength samples. Each block's slope makes the residual orthogonal to that ramp over
// a horizon of one and a half blocks, with which an error does not carry over to the next block. A blockLength of 1
// gives the exact inverse.
func (p *Problem) SolveBlocks(ctx context.Context, feedforward []float64, blockLength int,
) (drive, residuals []float64, err error) {
	r, err := p.solveFirstSample(ctx)
	if err != nil {
		return nil, nil, err
	}
	r.drive = append(r.drive, make([]float64, len(p.Target)-1)...)
	increments := computeIncrements(feedforward, len(p.Target))
	change := 0.0
	residuals = slices.Repeat([]float64{math.NaN()}, len(p.Target))
	for from := 1; from < len(p.Target) && ctx.Err() == nil; from += blockLength {
		// simulate applies a change of the correction for each block, and returns the weighted mean residual.
		simulate := func(change float64, length int) float64 {
			r.rewind()
			sum, totalWeight, drive := 0.0, numeric.Tiny, r.drive[from-1]
			for i := from; i < min(from+length, len(p.Target)); i++ {
				if !series.IsMeasured(p.Target[i]) {
					r.drive[i] = r.drive[i-1]
					r.advance(i, r.drive[i])
					continue
				}
				drive += increments[i] + change/float64(blockLength)
				r.drive[i] = p.constrain(i, r.drive[i-1], drive)
				weight := float64(i - from + 1)
				residuals[i] = r.advance(i, r.drive[i]) - p.Target[i]
				sum, totalWeight = sum+weight*residuals[i], totalWeight+weight
			}
			return sum / totalWeight
		}
		horizon := blockLength * 3 / 2
		change = p.findRoot(func(c float64) float64 { return simulate(c, horizon) }, math.Abs(change))
		simulate(change, blockLength)
		r.commit()
	}
	return r.drive, residuals, ctx.Err()
}

// computeIncrements returns the change of feedforward at each sample since its last value. It skips NaNs.
func computeIncrements(feedforward []float64, length int) []float64 {
	increments, previous := make([]float64, length), math.NaN()
	for i, v := range feedforward {
		if series.IsMeasured(v - previous) {
			increments[i] = v - previous
		}
		if series.IsMeasured(v) {
			previous = v
		}
	}
	return increments
}

// solveFirstSample starts the model anew for each trial, since no step leads to the first sample.
func (p *Problem) solveFirstSample(ctx context.Context) (*rollout, error) {
	guess := numeric.Clamp(p.Record.Inputs[p.Drive][0], p.Low, p.High)
	toDrive := func(change float64) float64 { return numeric.Clamp(guess+change, p.Low, p.High) }
	return p.newRollout(ctx, toDrive(p.findRoot(func(change float64) float64 {
		r, err := p.newRollout(ctx, toDrive(change))
		if err != nil {
			return math.NaN() // the last call returns the error
		}
		return r.readOutput() - p.Target[0]
	}, 0)))
}

// findRoot returns the change of the drive, nearest to zero, at which residual changes sign. If there is none, it
// returns the change with the smallest residual. typical is the expected size of the change.
func (p *Problem) findRoot(residual func(change float64) float64, typical float64) (best float64) {
	// On a plateau, a large change must lower the residual by minGain.
	tolerance, minGain, width := max(1e-10*p.OutputUnit, 1e-3*p.ModelError), 1e-3*p.OutputUnit, p.High-p.Low
	atZero := residual(0)
	minResidual := math.Abs(atZero)
	if !(minResidual > tolerance) {
		return 0
	}
	inner, atInner := [2]float64{}, [2]float64{atZero, atZero}
	for radius := max(typical/2, 1e-4*width); radius < 2*width; radius *= 2 {
		for side, change := range [2]float64{radius, -radius} {
			value := residual(change)
			if value*atZero <= 0 {
				return findRootIllinois(residual, inner[side], change, atInner[side], value, tolerance)
			}
			if math.Abs(value) < minResidual-minGain {
				best, minResidual = change, math.Abs(value)
			}
			inner[side], atInner[side] = change, value
		}
	}
	return best
}

// findRootIllinois narrows the bracket from a to b by the Illinois variant of false position.
func findRootIllinois(f func(float64) float64, a, b, atA, atB, tolerance float64) float64 {
	for i := 0; i < 40 && math.Abs(atB) > tolerance; i++ {
		x := b - atB*(b-a)/(atB-atA)
		value := f(x)
		if value*atB < 0 {
			a, atA = b, atB
		} else {
			atA /= 2
		}
		b, atB = x, value
	}
	return b
}
