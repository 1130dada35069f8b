package figure

import (
	"cmp"
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

// Units name what a flow's numbers are in, for the labels of its figures. The zero value leaves labels bare.
type Units struct {
	Time, Length, Velocity, Density, Pressure string
	// Force and Moment are per unit span.
	Force, Moment string
}

// Dimensionless are the units of a flow whose scales are 1.
var Dimensionless = Units{"D/U", "D", "U", "ρ", "ρU²", "ρU²D", "ρU²D²"}

// Unstated stands for a unit that the data does not name.
const Unstated = "data's\u00a0unit"

// UnitsOf returns SI where a model's files state a unit. If they state none and the scales are 1, the units are those
// scales: the reference length D, the stream's speed U and the density ρ.
func UnitsOf(m *flow.Model) Units {
	nominalDiameter := m.Diameter * math.Exp(-m.Correction.LogSize)
	units := InferUnits(m.Units, flow.Scales{Diameter: nominalDiameter, Speed: m.Speed, Density: m.Density})
	if m.LacksDensity {
		const perDensity = " per kg/m³"
		units.Pressure, units.Force, units.Moment = units.Pressure+perDensity, units.Force+perDensity, units.Moment+perDensity
	}
	return units
}

// InferUnits is [UnitsOf] for observations. A scale of zero stands for 1.
func InferUnits(stated flow.Units, scales flow.Scales) Units {
	si := stated.Converted()
	isOne := func(scale float64) bool { return scale == 0 || math.Abs(scale-1) < 1e-9 }
	switch {
	case si.Length != "" && (si.Time != "" || si.Velocity != ""):
		return Units{"s", "m", "m/s", "kg/m³", "Pa", "N/m", "N m/m"}
	case si == flow.Units{} && isOne(scales.Diameter) && isOne(scales.Speed) && isOne(scales.Density):
		return Dimensionless
	}
	return Units{
		cmp.Or(si.Time, Unstated), cmp.Or(si.Length, Unstated), cmp.Or(si.Velocity, Unstated),
		Unstated, Unstated, Unstated, Unstated,
	}
}

// Label puts any unit after a name.
func Label(name, unit string) string {
	if unit == "" {
		return name
	}
	return name + " (" + unit + ")"
}
