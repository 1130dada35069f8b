// Package spring is the hysteretic spring that the models with and without inertia share, and the estimates of
// physical parameters.
package spring

import (
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
)

// Element is a hysteretic spring. Its hidden variable r changes with the deformation d as dr/dd = f(w), where w is r
// times the sign of d's rate, over a length scale. f is a learned table on [-1, 1], or the law of Bouc and Wen.
// Its fields are views of a model's values.
type Element struct {
	Strength []float64 // one value: the force for each unit of r
	// Law is the table or, for Bouc-Wen, the slopes of loading and unloading and the exponent.
	Law []float64
	// The learned element also has quadratic and cubic stiffness, quadratic damping and stop operators.
	Elastic, StopGains, StopLogs []float64

	Tabled              bool
	LengthScale, Stroke float64
	Thresholds          []float64
	// powers tabulates w to the Bouc-Wen exponent, which would otherwise take most of a fit's time.
	powers []float64
}

// The powers are tabulated at this spacing, up to 2.
const powerSpacing = 1.0 / 128

// The entries of the Bouc-Wen law.
const (
	Loading = iota
	Unloading
	Exponent
	boucWenSize
)

func elementSizes(knots, stops int) (law, elastic int) {
	if knots == 0 {
		return boucWenSize, 0
	}
	return knots, 3 * min(stops, 1)
}

// ElementSize returns the number of values of an element. With no knots it has the Bouc-Wen law.
func ElementSize(knots, stops int) int {
	law, elastic := elementSizes(knots, stops)
	return 1 + law + elastic + 2*stops
}

// NewElement cuts an element from a model's values.
func NewElement(rest *[]float64, knots, stops int, lengthScale, stroke float64) Element {
	law, elastic := elementSizes(knots, stops)
	return Element{Strength: series.Cut(rest, 1), Law: series.Cut(rest, law), Elastic: series.Cut(rest, elastic),
		StopGains: series.Cut(rest, stops),
		StopLogs:  series.Cut(rest, stops), Tabled: knots > 0, LengthScale: lengthScale, Stroke: stroke}
}

// Prepare readies the element for a run, and returns how fast at most its tangent changes with r.
func (e *Element) Prepare() (steepness float64) {
	e.Thresholds = slices.Clone(e.StopLogs)
	for j, logarithm := range e.StopLogs {
		e.Thresholds[j] = math.Exp(logarithm)
	}
	if !e.Tabled {
		e.powers = make([]float64, 2/powerSpacing+1)
		for k := range e.powers {
			e.powers[k] = math.Pow(float64(k)*powerSpacing, e.Order())
		}
		return max(math.Abs(e.Law[Loading]), math.Abs(e.Law[Unloading])) * e.Order() / e.LengthScale
	}
	for k := 1; k < len(e.Law); k++ {
		steepness = max(steepness, math.Abs(e.Law[k]-e.Law[k-1])*float64(len(e.Law)-1)/2/e.LengthScale)
	}
	return steepness
}

// Tangent returns dr/dd for a deformation that moves in the direction of speed.
func (e *Element) Tangent(r, speed float64) float64 {
	w := r / e.LengthScale
	if speed < 0 {
		w = -w
	}
	switch {
	case e.Tabled:
		last := len(e.Law) - 1
		position := (w + 1) / 2 * float64(last)
		k := max(0, min(int(position), last-1))
		return e.Law[k] + (position-float64(k))*(e.Law[k+1]-e.Law[k])
	case w > 0:
		return 1 - e.Law[Loading]*e.power(w)
	}
	return 1 - e.Law[Unloading]*e.power(-w)
}

// Order returns the Bouc-Wen exponent.
func (e *Element) Order() float64 { return min(max(e.Law[Exponent], 0.2), 20) }

func (e *Element) power(w float64) float64 {
	if !(w < 2) {
		// The limit keeps a law that does not saturate from overflowing.
		return math.Pow(min(w, 100), e.Order())
	}
	k := int(w / powerSpacing)
	return e.powers[k] + (w/powerSpacing-float64(k))*(e.powers[k+1]-e.powers[k])
}

// Force returns the element's force, when it has moved by the given distance since its stops were last slipped.
func (e *Element) Force(r, d, speed float64, stops []float64, moved float64) float64 {
	force := e.Strength[0] * r
	if len(stops) == 0 {
		return force
	}
	for j, stop := range stops {
		force += e.StopGains[j] * series.ClampAbs(stop+moved, e.Thresholds[j])
	}
	// Past the stroke that training saw, the powers go on along their tangents.
	x, held := d/e.Stroke, series.ClampAbs(d/e.Stroke, 1)
	return force + e.Elastic[0]*held*(2*x-held) + e.Elastic[1]*held*held*(3*x-2*held) +
		e.Elastic[2]*speed*math.Abs(speed)/e.Stroke
}

// Slip moves the stop operators.
func (e *Element) Slip(stops []float64, distance float64) {
	for j := range stops {
		stops[j] = series.ClampAbs(stops[j]+distance, e.Thresholds[j])
	}
}
