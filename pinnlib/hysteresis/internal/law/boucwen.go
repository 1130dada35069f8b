package law

import (
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/spring"
)

// boucWen is a linear spring beside a Bouc-Wen element.
type boucWen struct {
	stiffness, maxSlope float64
	element             spring.Element
}

// exponentIndex is the index of the exponent among the values.
const exponentIndex = 4

func guessBoucWen(lengthScale float64) []float64 {
	return []float64{0.3, 0.5 / lengthScale, 1, -0.5, 1.5}
}

func newBoucWen(values []float64, lengthScale float64) rule {
	b := &boucWen{stiffness: series.Cut(&values, 1)[0], element: spring.NewElement(&values, 0, 0, lengthScale, 1)}
	b.maxSlope = b.element.Prepare()
	return b
}

func (b *boucWen) steepness() float64 { return b.maxSlope }

// move integrates by Kutta's third-order method.
func (b *boucWen) move(m *memory, from, to float64) {
	_, h, count := substeps(from, to, b.maxSlope)
	for range count {
		first := b.element.Tangent(m[0], h)
		second := b.element.Tangent(m[0]+h/2*first, h)
		m[0] += h / 6 * (first + 4*second + b.element.Tangent(m[0]+h*(2*second-first), h))
	}
}

func (b *boucWen) output(m *memory, x float64) float64 {
	return b.stiffness*x + b.element.Strength[0]*m[0]
}

func (b *boucWen) describe(force, length float64) []spring.Parameter {
	return spring.Describe(b.element, b.stiffness, force, length)
}

func (b *boucWen) constants() []float64 {
	e := &b.element
	return []float64{b.maxSlope, b.stiffness, e.Strength[0], e.LengthScale, e.Law[spring.Loading],
		e.Law[spring.Unloading],
		e.Order()}
}

// bwbn is the law of Bouc, Wen, Baber and Noori. The second entry of its memory is the work done on the hidden
// variable, which weakens and softens the element and deepens a pinch where that variable is near zero.
type bwbn struct {
	*boucWen
	weakening, softening float64
	depth, growth        float64
	// The pinch lies at a hidden variable of offset, in the direction of travel.
	width, offset float64
}

func guessBWBN(lengthScale float64) []float64 {
	return append(guessBoucWen(lengthScale), 0.01, 0.01, 0, 1, math.Log(0.3), 0)
}

func newBWBN(values []float64, lengthScale float64) rule {
	b := newBoucWen(series.Cut(&values, len(guessBoucWen(1))), lengthScale).(*boucWen)
	p := &bwbn{boucWen: b, weakening: math.Abs(values[0]) / lengthScale / 10,
		softening: math.Abs(values[1]) / lengthScale / 10,
		depth:     logistic(values[2]), growth: math.Exp(values[3]) / lengthScale, width: math.Exp(values[4]) * lengthScale,
		offset: values[5] * lengthScale}
	b.maxSlope = max(b.maxSlope, 0.5/p.width)
	return p
}

func (p *bwbn) move(m *memory, from, to float64) {
	_, h, count := substeps(from, to, p.maxSlope*min(1+p.weakening*m[1], 10))
	for range count {
		weakness, softness := 1+p.weakening*m[1], 1+p.softening*m[1]
		depth := -p.depth * math.Expm1(-p.growth*m[1])
		tangent := func(r float64) float64 {
			u := (r*series.Sign(h) - p.offset) / p.width
			return (1 - depth*math.Exp(-u*u)) * (1 - weakness*(1-p.element.Tangent(r, h))) / softness
		}
		first := tangent(m[0])
		second := tangent(m[0] + h/2*first)
		change := h / 6 * (first + 4*second + tangent(m[0]+h*(2*second-first)))
		m[1] = max(0, m[1]+h*(m[0]+change/2))
		m[0] += change
	}
}

func (p *bwbn) describe(force, length float64) []spring.Parameter {
	work := length * length
	// A degradation is known well enough once it is known to be slight over a hundred yields.
	slight := 0.01 / (p.element.LengthScale * work)
	return append([]spring.Parameter{
		{Name: "strength_degradation", Value: p.weakening / work, Size: slight},
		{Name: "stiffness_degradation", Value: p.softening / work, Size: slight},
		{Name: "pinch_depth", Value: p.depth, Size: 0.2},
		{Name: "pinch_growth", Value: p.growth / work},
		{Name: "pinch_width", Value: p.width * length},
		{Name: "pinch_place", Value: p.offset * length, Size: p.width * length},
	}, p.boucWen.describe(force, length)...)
}

func (p *bwbn) constants() []float64 {
	return append(p.boucWen.constants(), p.weakening, p.softening, p.depth, p.growth, p.width, p.offset)
}
