package pde_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pinnlab/pinnlab/pinnlib/pde"
)

// newProblem takes lists whose items are separated by semicolons.
func newProblem(unknowns, equations, conditions string, domain pde.Domain) pde.Problem {
	split := func(list string) []string { return strings.FieldsFunc(list, func(r rune) bool { return r == ';' }) }
	return pde.Problem{Unknowns: split(unknowns), Equations: split(equations), Conditions: split(conditions), Domain: domain}
}

var unitInterval = pde.Domain{"x": {0, 1}}

func solve(t *testing.T, p pde.Problem, s pde.Settings) *pde.Solution {
	t.Helper()
	solution, err := pde.Solve(t.Context(), p, s)
	if err != nil {
		t.Fatal(err)
	}
	return solution
}

func predict(t *testing.T, s *pde.Solution, at pde.Columns, with ...string) pde.Columns {
	t.Helper()
	values, err := s.Predict(t.Context(), at, with...)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

// measureError returns the relative L2 error of the first unknown against an expression, on a grid.
func measureError(t *testing.T, s *pde.Solution, exact string) float64 {
	t.Helper()
	grid, err := s.Grid(41)
	if err != nil {
		t.Fatal(err)
	}
	values := predict(t, s, grid, exact)
	var distance, size float64
	for i, value := range values[s.Unknowns[0]] {
		distance, size = math.Hypot(distance, value-values[exact][i]), math.Hypot(size, values[exact][i])
	}
	return distance / size
}

// sampleWithNoise returns evenly spaced values of y against t.
func sampleWithNoise(count int, end, noise float64, y func(t float64) float64) pde.Columns {
	rng, data := rand.New(rand.NewPCG(uint64(count), 5)), pde.Columns{}
	for i := range count {
		t := end * float64(i) / float64(count-1)
		data["t"], data["y"] = append(data["t"], t), append(data["y"], y(t)+noise*rng.NormFloat64())
	}
	return data
}
