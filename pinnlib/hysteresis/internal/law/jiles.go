package law

import (
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/spring"
)

// jilesAtherton is the law of Jiles and Atherton, beside a linear term for the air or a paramagnetic part. Its memory
// holds the magnetisation as a fraction of saturation.
type jilesAtherton struct {
	slope, saturation, shape, pinning, reversible float64
	// coupling is the field that a saturated specimen adds to its own.
	coupling float64
}

func guessJilesAtherton(lengthScale float64) []float64 {
	return []float64{0.05, 1.5, math.Log(0.3), math.Log(lengthScale / 2), -1.5, 0.1}
}

func newJilesAtherton(v []float64, _ float64) rule {
	shape := math.Exp(v[2])
	return &jilesAtherton{slope: v[0], saturation: v[1], shape: shape, pinning: math.Exp(v[3]),
		reversible: logistic(v[4]),
		coupling:   3 * shape * v[5]}
}

func (j *jilesAtherton) steepness() float64 { return 2 / min(j.shape, j.pinning) }

// langevin returns the anhysteretic curve and its slope.
func langevin(u float64) (value, slope float64) {
	if math.Abs(u) < 0.01 {
		return u/3 - u*u*u/45, 1.0/3 - u*u/15
	}
	coth := 1 / math.Tanh(u)
	return coth - 1/u, 1 - coth*coth + 1/(u*u)
}

// susceptibility is dM/dH. The pinned part never moves against the field.
func (j *jilesAtherton) susceptibility(field, m, direction float64) float64 {
	anhysteretic, slope := langevin((field + j.coupling*m) / j.shape)
	inner := max(0, direction*(anhysteretic-m))/j.pinning + j.reversible*slope/j.shape
	return inner / max(1-j.coupling*inner, 0.05)
}

func (j *jilesAtherton) move(m *memory, from, to float64) {
	x, h, count := substeps(from, to, j.steepness())
	direction := series.Sign(h)
	for range count {
		first := j.susceptibility(x, m[0], direction)
		second := j.susceptibility(x+h/2, m[0]+h/2*first, direction)
		m[0] += h / 6 * (first + 4*second + j.susceptibility(x+h, m[0]+h*(2*second-first), direction))
		x += h
	}
}

func (j *jilesAtherton) output(m *memory, x float64) float64 { return j.slope*x + j.saturation*m[0] }

func (j *jilesAtherton) describe(force, length float64) []spring.Parameter {
	saturation := j.saturation * force
	return []spring.Parameter{
		{Name: "Ms", Value: saturation},
		{Name: "a", Value: j.shape * length},
		{Name: "k", Value: j.pinning * length},
		{Name: "c", Value: j.reversible, Size: 0.2},
		{Name: "alpha", Value: j.coupling * length / saturation, Size: math.Abs(j.shape * length / saturation)},
		{Name: "slope", Value: j.slope * force / length, Size: math.Abs(saturation / length / 10)},
	}
}

func (j *jilesAtherton) constants() []float64 {
	return []float64{j.steepness(), j.slope, j.saturation, j.shape, j.pinning, j.reversible, j.coupling}
}
