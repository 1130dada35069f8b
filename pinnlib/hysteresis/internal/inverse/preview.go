package inverse

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
)

// PreviewLength is the number of samples that SolvePreview plans together.
const PreviewLength = 16

// SolvePreview is for a model with inertia. It plans the next few drives by Gauss-Newton steps, with a penalty on
// their second differences, and keeps the first. Solving each sample by itself would be unstable.
func (p *Problem) SolvePreview(ctx context.Context) ([]float64, error) {
	const iterations = 3
	r, err := p.newRollout(ctx, p.Record.Inputs[p.Drive][0])
	if err != nil {
		return nil, err
	}
	planner := &planner{rollout: r, plan: make([]float64, PreviewLength)}
	solver, ok := leastsq.NewLinear(planner.computeJacobian(), nil)
	if !ok {
		return nil, fmt.Errorf("the drive does not act on the output within %d samples", PreviewLength)
	}
	for i := 1; i < len(p.Target) && ctx.Err() == nil; i++ {
		for range iterations {
			previous := r.drive[i-1]
			for k, change := range solver.Solve(planner.computeResiduals(i)) {
				planner.plan[k] = p.constrain(i+k, previous, planner.plan[k]-change)
				previous = planner.plan[k]
			}
		}
		r.drive = append(r.drive, planner.plan[0])
		r.rewind()
		r.advance(i, r.drive[i])
		r.commit()
		copy(planner.plan, planner.plan[1:])
	}
	return r.drive, ctx.Err()
}

// planner holds the planned drives, from the committed state on.
type planner struct {
	*rollout
	plan []float64
	// smoothing is the weight of the plan's second differences.
	smoothing float64
}

// simulatePlan returns the outputs under the plan, from sample i on.
func (p *planner) simulatePlan(i int) []float64 {
	p.rewind()
	outputs := make([]float64, PreviewLength)
	for k, drive := range p.plan {
		outputs[k] = p.advance(i+k, drive)
	}
	return outputs
}

// computePenalties returns the weighted second differences of drives, which follow beforeLast and last.
func (p *planner) computePenalties(beforeLast, last float64, drives []float64) []float64 {
	penalties := make([]float64, len(drives))
	for k, drive := range drives {
		penalties[k] = p.smoothing * (drive - 2*last + beforeLast)
		beforeLast, last = last, drive
	}
	return penalties
}

func (p *planner) computeResiduals(i int) []float64 {
	residuals := p.simulatePlan(i)
	for k := range residuals {
		if i+k < len(p.Target) && series.IsMeasured(p.Target[i+k]) {
			residuals[k] -= p.Target[i+k]
		} else {
			residuals[k] = 0
		}
	}
	return append(residuals, p.computePenalties(p.drive[max(i-2, 0)], p.drive[i-1], p.plan)...)
}

// computeJacobian returns the residuals' derivatives in each planned drive, and sets smoothing. Over a few samples
// the mass governs them, so those at rest serve throughout.
func (p *planner) computeJacobian() [][]float64 {
	delta, base := 1e-3*(p.High-p.Low), p.simulatePlan(1)
	columns := make([][]float64, PreviewLength)
	for k := range columns {
		p.plan[k] = delta
		columns[k] = series.Difference(p.simulatePlan(1), base)
		floats.Scale(1/delta, columns[k])
		p.plan[k] = 0
	}
	p.smoothing = 0.01 * floats.Norm(columns[0], 2)
	for k := range columns {
		unit := make([]float64, PreviewLength)
		unit[k] = 1
		columns[k] = append(columns[k], p.computePenalties(0, 0, unit)...)
	}
	return columns
}
