package law

import (
	"fmt"
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/spring"
)

// chaboche is plasticity with the isotropic hardening of Voce and two back stresses of Chaboche. A second, falling Voce
// term gives mild steel its yield plateau. The memory holds the elastic strain, the accumulated plastic strain and
// the back stresses.
type chaboche struct {
	modulus, yield float64
	// Each of these tends to its limit, at its rate in the plastic strain.
	hardening, plateau saturating
	backs              [2]saturating
}

type saturating struct{ limit, rate float64 }

// The indices of the plateau among the values.
const plateauDrop, plateauRate = 8, 9

func guessChaboche(lengthScale float64) []float64 {
	log := math.Log
	return []float64{log(1 / lengthScale), log(0.6), 0.1, log(0.1), log(0.3), log(1 / lengthScale), log(0.3), log(0.5), 0,
		log(1 / lengthScale)}
}

// addPlateau raises the first yield, by a drop that fades about as fast as the back stresses grow.
func addPlateau(v []float64) {
	const drop = 0.4
	v[1] = math.Log(math.Exp(v[1]) + drop)
	v[plateauDrop], v[plateauRate] = drop, (v[5]+v[7])/2
}

func newChaboche(v []float64, _ float64) rule {
	exp := math.Exp
	return &chaboche{modulus: exp(v[0]), yield: exp(v[1]), hardening: saturating{v[2], exp(v[3])},
		backs:   [2]saturating{{exp(v[4]), exp(v[5])}, {exp(v[6]), exp(v[7])}},
		plateau: saturating{-v[plateauDrop], exp(v[plateauRate])}}
}

// steepness is zero because each move is exact, however sharp the yield.
func (*chaboche) steepness() float64 { return 0 }

// radius returns the size of the elastic range after some plastic strain, and its slope.
func (s *chaboche) radius(plastic float64) (size, slope float64) {
	size = s.yield
	for _, term := range [2]saturating{s.hardening, s.plateau} {
		left := term.limit * math.Exp(-term.rate*plastic)
		size += term.limit - left
		slope += term.rate * left
	}
	return max(size, 0), slope
}

// move returns the stress to the yield surface, by Newton's method on the plastic strain.
func (s *chaboche) move(m *memory, from, to float64) {
	m[0] += to - from
	sign, flow := series.Sign(s.modulus*m[0]-m[2]-m[3]), 0.0
	backs := [2]float64{m[2], m[3]}
	for range 30 {
		size, slope := s.radius(m[1] + flow)
		excess := s.modulus*(sign*m[0]-flow) - size
		for k, back := range s.backs {
			left := (back.limit - sign*m[2+k]) * math.Exp(-back.rate*flow)
			backs[k] = sign * (back.limit - left)
			excess -= back.limit - left
			slope += back.rate * left
		}
		if math.Abs(excess) < 1e-11 || flow == 0 && excess < 0 {
			break
		}
		flow = max(flow+excess/(s.modulus+max(slope, -s.modulus/2)), flow/2)
	}
	*m = memory{m[0] - sign*flow, m[1] + flow, backs[0], backs[1]}
}

func (s *chaboche) output(m *memory, _ float64) float64 { return s.modulus * m[0] }

func (s *chaboche) describe(force, length float64) []spring.Parameter {
	size := math.Abs(s.yield * force / 5)
	all := []spring.Parameter{
		{Name: "modulus", Value: s.modulus * force / length},
		{Name: "yield_stress", Value: s.yield * force},
		{Name: "Q", Value: s.hardening.limit * force, Size: size},
		{Name: "b", Value: s.hardening.rate / length},
	}
	if s.plateau.limit != 0 {
		all = append(all, spring.Parameter{Name: "D", Value: -s.plateau.limit * force, Size: size},
			spring.Parameter{Name: "a", Value: s.plateau.rate / length})
	}
	for k, back := range s.backs {
		all = append(all, spring.Parameter{Name: fmt.Sprint("C", k+1), Value: back.limit * back.rate * force / length},
			spring.Parameter{Name: fmt.Sprint("gamma", k+1), Value: back.rate / length})
	}
	return all
}

func (s *chaboche) constants() []float64 {
	all := []float64{s.modulus, s.yield}
	for _, term := range []saturating{s.hardening, s.plateau, s.backs[0], s.backs[1]} {
		all = append(all, term.limit, term.rate)
	}
	return all
}
