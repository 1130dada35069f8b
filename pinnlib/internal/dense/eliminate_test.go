package dense

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEliminateLeavesAFactorAndTheSchurComplement(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, c := range [][2]int{{1, 1}, {7, 3}, {48, 24}, {61, 61}, {90, 37}} {
		size, count := c[0], c[1]
		j, a := New(2*size, size), New(size, size)
		for i := range j.Data {
			j.Data[i] = rng.NormFloat64()
		}
		Gram(a, j)
		result := Matrix{size, size, slices.Clone(a.Data)}
		if !Eliminate(t.Context(), result, count) {
			t.Fatalf("%v failed", c)
		}
		for row := range size {
			for column := row; column < size; column++ {
				actual := 0.0
				if row >= count {
					actual = result.Row(row)[column]
				}
				for k := range min(row+1, count) {
					actual += result.Row(k)[row] * result.Row(k)[column]
				}
				if !(math.Abs(actual-a.Row(row)[column]) < 1e-10) {
					t.Fatalf("%v: entry %d, %d is %g, expected %g", c, row, column, actual, a.Row(row)[column])
				}
			}
		}
	}
	if Eliminate(t.Context(), Matrix{2, 2, []float64{1, 2, 2, 1}}, 2) {
		t.Error("an indefinite matrix was factored")
	}
}
