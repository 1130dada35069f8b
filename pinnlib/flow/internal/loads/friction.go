package loads

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// EstimateFriction returns the wall shear stress of a steady laminar boundary layer under some dimensionless pressure,
// by Thwaites's method. The layer starts at the highest pressure, and the stress is zero past separation.
// distances increase along the wall, whose length is perimeter, and the stress is positive in that direction.
func EstimateFriction(distances, pressures []float64, perimeter, viscosity float64) []float64 {
	const separation, maxStepRatio = -0.09, 0.1
	n, start, friction := len(distances), floats.MaxIdx(pressures), make([]float64, len(distances))
	head := max(0.5, pressures[start])
	getSpeed := func(i int) float64 { return math.Sqrt(2 * (head - pressures[(i+2*n)%n])) }
	for _, direction := range []int{1, -1} {
		getStep := func(i int) float64 {
			return math.Abs(math.Remainder(distances[(i+direction+2*n)%n]-distances[(i+2*n)%n], perimeter))
		}
		// The speed is linear over each step, and before the first if the stagnation point is out of view.
		integral := math.Pow(getSpeed(start), 6) / 6 * getStep(start) / max(getSpeed(start+direction)-getSpeed(start), 1e-3)
		for i := start; i != start+direction*(n-1) && getStep(i) < maxStepRatio*perimeter; i += direction {
			before, speed, after := getSpeed(i), getSpeed(i+direction), getSpeed(i+2*direction)
			for k := range 6 {
				integral += getStep(i) * math.Pow(before, float64(k)) * math.Pow(speed, float64(5-k)) / 6
			}
			thicknessSquared := 0.45 * viscosity * integral / math.Pow(speed, 6)
			lambda := thicknessSquared / viscosity * (after - before) / (getStep(i) + getStep(i+direction))
			if !(lambda > separation) {
				break
			}
			stress := viscosity * speed / math.Sqrt(thicknessSquared) * math.Pow(min(lambda, 0.25)-separation, 0.62)
			friction[(i+direction+2*n)%n] += float64(direction) * stress
		}
	}
	return friction
}
