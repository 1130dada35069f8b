package motion

import (
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
)

// The values of the nonlinear terms of one element and its mass. With x the deformation over its amplitude in
// training, and p the largest |x| so far, the element's force h gains
//
//	quadratic x² + cubic x³ + saturation x / √(x² + exp(2 logWidth))
//	+ drag d'|d'| + asymmetry |r| - D (stiffnessLoss x + strengthLoss r)
//
// where the damage is D = p / (p + exp(logOnset)). The mass gets a constant force and Coulomb friction.
const (
	quadratic = iota
	cubic
	saturation
	logWidth
	drag
	asymmetry
	stiffnessLoss
	strengthLoss
	logOnset
	bias
	frictionRoot
	nonlinearCount
)

// polynomialLimit is the |x| beyond which the polynomial continues along its tangent.
const polynomialLimit = 1.25

// priorWidths are the standard deviations of the values' priors. A sprung mass has its offset in place of a bias.
var priorWidths = nonlinearTerms{quadratic: 1, cubic: 10, saturation: 5, logWidth: 5, drag: 0.3, asymmetry: 0.3,
	stiffnessLoss: 1, strengthLoss: 1, logOnset: 1, bias: 0.1, frictionRoot: 5}

// initialWidth is where the search for the width of the saturating term starts.
const initialWidth = 0.25

func saturate(x, width float64) float64 { return x / math.Sqrt(x*x+width*width) }

type nonlinearTerms = [nonlinearCount]float64

// computeNonlinearForce returns the addition to the force of element e.
func (s *simulation) computeNonlinearForce(e int, r, d, speed float64) float64 {
	t, x := s.nonlinear[e], d/s.Amplitudes[e]
	u := series.ClampAbs(x, polynomialLimit)
	value := u*u*(t[quadratic]+u*t[cubic]) + t[saturation]*saturate(x, s.widths[e])
	slope := u * (2*t[quadratic] + 3*u*t[cubic])
	peak := max(s.peaks[e], math.Abs(x))
	damage := peak / (peak + s.onsets[e])
	return value + slope*(x-u) + t[drag]*speed*math.Abs(speed) + t[asymmetry]*math.Abs(r) -
		damage*(t[stiffnessLoss]*x+t[strengthLoss]*r)
}

// applyFriction returns the acceleration of mass i. Friction takes the force that would stop the mass within half a
// step, up to its limit, so the mass sticks without making the equation stiff.
func (s *simulation) applyFriction(i int, acceleration, velocity float64) float64 {
	acceleration += s.nonlinear[i][bias]
	root := s.nonlinear[i][frictionRoot]
	return acceleration - series.ClampAbs(acceleration+2*velocity/s.Step, root*root)
}

// updatePeaks takes the displacements q into each element's largest |x|.
func (s *simulation) updatePeaks(q []float64) {
	for e, amplitude := range s.Amplitudes {
		if x := math.Abs(rowDot(s.deformation, e, q)) / amplitude; x > s.peaks[e] {
			s.peaks[e] = x
		}
	}
}

// measurePeaks returns each element's largest |x| in the measurements of r before index end.
func (m *Model) measurePeaks(r series.Record, end, stride int) []float64 {
	if m.Amplitudes == nil {
		return nil
	}
	s, q := m.newSimulation(m.Values), make([]float64, len(m.Masses))
	for at := 0; at < end; at += stride {
		for i, o := range m.Masses {
			q[i] = m.Scales[o].Apply(r.Outputs[o][at]) - s.offsets[i]
		}
		s.updatePeaks(q)
	}
	return s.peaks
}

// computeNonlinearStiffness bounds the addition to the stiffness of element e, within its amplitude.
func (m *Model) computeNonlinearStiffness(c coefficients, e int) float64 {
	if m.Amplitudes == nil {
		return 0
	}
	t := c.nonlinear[e]
	return max(0, 1.5*t[cubic], t[saturation]/math.Exp(t[logWidth])) / m.Amplitudes[e]
}

// listSpringValues returns the values that are zero or idle for a single free mass.
func (c coefficients) listSpringValues() []*float64 {
	values := []*float64{&c.stiffness[0], &c.elements[0].Strength[0]}
	for k := range c.elements[0].Law {
		values = append(values, &c.elements[0].Law[k])
	}
	for k := range nonlinearCount {
		if k != drag && k != bias && k != frictionRoot {
			values = append(values, &c.nonlinear[0][k])
		}
	}
	return values
}

// removeSpring returns a single mass without its spring, at rest at the first measurement of r.
func (m *Model) removeSpring(r series.Record) *Model {
	free := *m
	free.Values, free.IsFree = slices.Clone(m.Values), true
	c, o := free.coefficients(free.Values), m.Masses[0]
	for _, value := range c.listSpringValues() {
		*value = 0
	}
	c.offsets[0], c.nonlinear[0][bias] = m.Scales[o].Apply(r.Outputs[o][0]), 0
	return &free
}

// listDamageValues returns the values that stay fixed in the coarse fit. Freed at once, the loss of strength
// can cancel a hysteretic force that has not yet found its shape.
func (m *Model) listDamageValues() (values []*float64) {
	for _, terms := range m.coefficients(m.Values).nonlinear {
		values = append(values, &terms[strengthLoss], &terms[logOnset])
	}
	return values
}
