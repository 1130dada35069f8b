package motion

import (
	"context"
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/spring"
)

// describe gives the physical parameters. With several masses they are those of each one's own equation.
func (m *Model) describe(values []float64, drive int, outputs []string) (all []spring.Parameter) {
	c, n := m.coefficients(values), len(m.Masses)
	for i, o := range m.Masses {
		length := m.Scales[o].Unit
		// The sign of the gain tells a force from a ground acceleration, for which the mass comes out as one.
		force := m.InputUnits[drive] / math.Abs(c.gain[i*len(m.InputUnits)+drive])
		own := append([]spring.Parameter{
			{Name: "mass", Value: force / (length * m.Frequency * m.Frequency)},
			{Name: "damping", Value: c.damping[i*n+i] * force / (length * m.Frequency)},
		}, spring.Describe(c.elements[i], c.stiffness[i*n+i], force, length)...)
		all = append(all, spring.AppendOutputName(own, outputs, o)...)
	}
	return all
}

// BoucWenFit is a motion with the Bouc-Wen law.
type BoucWenFit struct {
	*Fit
	Estimates []spring.Parameter
}

// FitBoucWen returns a fit that starts from f, with the Bouc-Wen law.
func (f *Fit) FitBoucWen(ctx context.Context) (*BoucWenFit, error) {
	next, err := f.fitLaw(ctx, 0, 0)
	return &BoucWenFit{Fit: next}, err
}

func (f *BoucWenFit) estimate(ctx context.Context) {
	f.Estimates = spring.EstimateParameters(ctx, f.problem, func(values []float64) []spring.Parameter {
		return f.Model.describe(values, f.Drive, f.data.All.Outputs)
	})
	spring.MarkUnidentifiable(f.Estimates, len(f.Model.Masses))
}

// Refit also rounds each exponent if the data allows: beta's unit depends on it, so a small error there is a
// large one in beta.
func (f *BoucWenFit) Refit(ctx context.Context) error {
	err := f.Fit.Refit(ctx)
	if err != nil {
		return err
	}
	m := f.Model
	f.estimate(ctx)
	var rounded []*float64
	for e, element := range m.coefficients(m.Values).elements {
		n := &element.Law[spring.Exponent]
		found := spring.SplitByOutput(f.Estimates, len(m.Masses))[e][spring.ExponentEstimate]
		if found.Identifiable && found.Error < 0.1 && math.Abs(*n-math.Round(*n)) < max(3*found.Error, 0.01) {
			*n, rounded = math.Round(*n), append(rounded, n)
		}
	}
	if rounded == nil {
		return ctx.Err()
	}
	err = f.converge(ctx, f.data.All, finishingIterations, rounded...)
	f.estimate(ctx)
	return err
}
