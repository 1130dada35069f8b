package course

import (
	"math"
	"testing"
)

func TestExercise5_1RejectsWrongMethods(t *testing.T) {
	const massError, mass, stiffness, frequency = 1, 2.0, 2.202, 1.015
	a := answers["5.1"]
	for method, c := range map[string]struct {
		value    float64
		expected bool
	}{
		"Δm ω²":                     {massError * frequency * frequency, true},
		"Δm ω":                      {massError * frequency, false},
		"Δm":                        {massError, false},
		"in proportion to the mass": {stiffness * massError / mass, false},
	} {
		if (math.Abs(c.value-a.number) <= a.tolerance) != c.expected {
			t.Errorf("%s gives %g, against %g ± %g", method, c.value, a.number, a.tolerance)
		}
	}
}
