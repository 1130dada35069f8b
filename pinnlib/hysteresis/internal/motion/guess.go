package motion

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// kinematics is a sample of the training data in the scaled units of a motion, joined end to end with NaNs between.
type kinematics struct {
	inputs, position, velocity, acceleration [][]float64
}

func (m *Model) kinematics(records []series.Record) kinematics {
	k := kinematics{series.NewColumns(len(m.InputUnits), 0, 0), series.NewColumns(len(m.Scales), 0, 0),
		series.NewColumns(len(m.Scales), 0, 0), series.NewColumns(len(m.Scales), 0, 0)}
	extend := func(column *[]float64, values []float64, s series.Scale) {
		for _, v := range values {
			*column = append(*column, s.Apply(v))
		}
		*column = append(*column, math.NaN())
	}
	for _, r := range records {
		for c, unit := range m.InputUnits {
			extend(&k.inputs[c], r.Inputs[c], series.Scale{Unit: unit})
		}
		for o, s := range m.Scales {
			velocity, acceleration := r.Differences(r.Outputs[o])
			extend(&k.position[o], r.Outputs[o], s)
			extend(&k.velocity[o], velocity, series.Scale{Unit: s.Unit * m.Frequency})
			extend(&k.acceleration[o], acceleration, series.Scale{Unit: s.Unit * m.Frequency * m.Frequency})
		}
	}
	return k
}

// Smoothed filters every column alike, which removes noise and leaves any linear relation among them as it is.
func (k kinematics) smoothed(halfWidth int) kinematics {
	each := func(columns [][]float64) (result [][]float64) {
		for _, column := range columns {
			result = append(result, series.Smooth(column, halfWidth))
		}
		return result
	}
	return kinematics{each(k.inputs), each(k.position), each(k.velocity), each(k.acceleration)}
}

// findDisplacements returns the outputs that are not the velocity, the acceleration or the force of another.
func (k kinematics) findDisplacements() []int {
	var masses []int
	constant := slices.Repeat([]float64{1}, len(k.position[0]))
	// left is the fraction of output o that the given columns of another leave unexplained.
	left := func(o int, columns ...[]float64) float64 {
		_, fraction := leastsq.Regress(slices.Concat(columns, k.inputs, [][]float64{constant}), k.position[o])
		return fraction
	}
	derived := func(o, from int) float64 { return min(left(o, k.velocity[from]), left(o, k.acceleration[from])) }
	for o := range k.position {
		isMass := true
		for from := range k.position {
			isMass = isMass && (from == o || derived(o, from) > min(0.02, 0.1*left(o, k.position[from]),
				derived(from, o)))
		}
		if isMass {
			masses = append(masses, o)
		}
	}
	return masses
}

// guess fits a plain motion to the smoothed data by linear regression, with no integration. Each element is a Dahl
// spring of the given length scale, between neighbouring masses if they are chained and otherwise to the ground.
func (m *Model) guess(raw, smooth kinematics, halfWidth int, lengthScale float64, chained, nonlinear bool) *Model {
	n, g := len(m.Masses), *m
	g.Knots, g.LengthScales, g.Strokes = 3, make([]float64, n), make([]float64, n)
	if nonlinear {
		g.Amplitudes = make([]float64, n)
	}
	g.Values = make([]float64, g.valueCount())
	c := g.coefficients(g.Values)
	copy(c.taps, smoothInputTaps[:])
	columns := slices.Concat(smooth.inputs, series.Pick(smooth.position, m.Masses), series.Pick(smooth.velocity,
		m.Masses))
	// nonlinearColumns has the cubic term, the friction and the saturating term of each mass.
	var nonlinearColumns [][]float64
	for e, o := range m.Masses {
		deformation := slices.Clone(raw.position[o])
		c.deformation[e*n+e], c.distribution[e*n+e] = 1, 1
		if chained && e > 0 {
			below := m.Masses[e-1]
			c.deformation[e*n+e-1] = -m.Scales[below].Unit / m.Scales[o].Unit
			floats.AddScaled(deformation, c.deformation[e*n+e-1], raw.position[below])
		}
		g.LengthScales[e], g.Strokes[e] = lengthScale*series.MeasuredRMS(deformation)+1e-9, 1
		if nonlinear {
			g.Amplitudes[e] = series.AbsQuantile(deformation, 1) + 1e-9
			cubes := numeric.Map(deformation, func(d float64) float64 { return cube(d / g.Amplitudes[e]) })
			saturated := numeric.Map(deformation, func(d float64) float64 {
				return saturate(d/g.Amplitudes[e],
					initialWidth)
			})
			signs := numeric.Map(series.Smooth(raw.velocity[o], halfWidth/2), series.Sign)
			nonlinearColumns = append(nonlinearColumns, series.Smooth(cubes, halfWidth), series.Smooth(signs, halfWidth),
				series.Smooth(saturated, halfWidth))
		}
		copy(c.elements[e].Law, []float64{2, 1, 0})
		columns = append(columns, series.Smooth(dahlResponse(series.Smooth(deformation, halfWidth/2),
			g.LengthScales[e]), halfWidth))
	}
	columns = append(columns, slices.Repeat([]float64{1}, len(columns[0])))
	springs := make([][]float64, n)
	for i, o := range m.Masses {
		weights, _ := leastsq.Regress(slices.Concat(columns, nonlinearColumns), smooth.acceleration[o])
		copy(c.gain[i*len(m.InputUnits):], series.Cut(&weights, len(m.InputUnits)))
		floats.ScaleTo(c.stiffness[i*n:(i+1)*n], -1, series.Cut(&weights, n))
		floats.ScaleTo(c.damping[i*n:(i+1)*n], -1, series.Cut(&weights, n))
		springs[i] = weights
		// A spring of no strength could never learn its shape.
		c.elements[i].Strength[0] = max(-weights[i], 0.01)
		if !nonlinear {
			c.offsets[i] = weights[n] / (math.Abs(c.stiffness[i*n+i]) + c.elements[i].Strength[0])
			continue
		}
		// The linear stiffness may vanish, so the constant starts as a force. At zero, friction could not grow.
		terms, own := c.nonlinear[i], weights[n+1+3*i:]
		terms[bias], terms[cubic], terms[frictionRoot] = weights[n], -own[0], math.Sqrt(max(-own[1], 1e-3))
		terms[saturation], terms[logWidth] = -own[2], math.Log(initialWidth)
	}
	for i := range n * n {
		if i/n != i%n {
			c.distribution[i] = series.ClampAbs(-springs[i/n][i%n]/c.elements[i%n].Strength[0], 3)
		}
	}
	return &g
}

// dahlResponse is the hidden variable of a Dahl spring along a deformation. It restarts after a NaN.
func dahlResponse(deformation []float64, lengthScale float64) []float64 {
	response := make([]float64, len(deformation))
	for i := 1; i < len(response); i++ {
		change := deformation[i] - deformation[i-1]
		if !math.IsNaN(change) {
			limit := math.Copysign(lengthScale, change)
			response[i] = limit + (response[i-1]-limit)*math.Exp(-math.Abs(change)/lengthScale)
		}
	}
	return response
}

// fastestFrequency bounds the scaled frequencies of small vibrations.
func (m *Model) fastestFrequency() float64 {
	c, n, square := m.coefficients(m.Values), len(m.Masses), 0.0
	for i, element := range c.elements {
		stiffness := c.stiffness[i*n+i] + element.Strength[0] + floats.Sum(element.StopGains) +
			m.computeNonlinearStiffness(c, i)
		// Heavy damping is a fast decay, which needs short steps too, though less so than a vibration.
		decay := c.damping[i*n+i] / 8
		square = max(square, math.Abs(stiffness), decay*decay)
	}
	return max(math.Sqrt(square*float64(min(n, 2))), 0.1)
}

func cube(x float64) float64 { return x * x * x }
