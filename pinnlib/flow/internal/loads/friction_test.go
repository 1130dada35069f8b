package loads

import (
	"math"
	"testing"

	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// Under the potential flow round a circle, Blasius's series gives tau sqrt(Re) = 4 (1.2326 x - 0.4830 x³ + 0.0516 x⁵)
// at the angle x, and separation near 105 degrees.
func TestFrictionMatchesTheSeriesForACylinder(t *testing.T) {
	const count, viscosity = 360, 1e-4
	distances := numeric.Linspace(0, math.Pi*(count-1)/count, count)
	pressures := numeric.Map(distances, func(s float64) float64 { return 0.5 - 2*math.Pow(math.Sin(2*s), 2) - 1e-9*s })
	friction := EstimateFriction(distances, pressures, math.Pi, viscosity)
	for _, degrees := range []int{15, 30, 50} {
		x := float64(degrees) * numeric.Degree
		expected := 4 * math.Sqrt(viscosity) * (1.2326*x - 0.4830*x*x*x + 0.0516*math.Pow(x, 5))
		if !(math.Abs(friction[degrees]/expected-1) < 0.05 && math.Abs(friction[count-degrees]/expected+1) < 0.05) {
			t.Errorf("at %d degrees the friction is %g and %g, expected %g", degrees, friction[degrees], friction[count-degrees], expected)
		}
	}
	if !(friction[98] > 0) || friction[110] != 0 {
		t.Errorf("at 98 and 110 degrees the friction is %g and %g", friction[98], friction[110])
	}
}
