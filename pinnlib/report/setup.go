package report

import (
	"github.com/pinnlab/pinnlab/pinnlib/figure"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

// Setup returns the table of a reconstruction's calibration, with the unit of each parameter after its name.
func Setup(m *flow.Model) [][]string {
	units := figure.UnitsOf(m)
	unitOf := map[flow.Quantity]string{
		flow.Centre: units.Length, flow.Diameter: units.Length, flow.Clock: units.Time, flow.Speed: units.Velocity,
	}
	rows := m.Setup.Table()
	for i, estimate := range m.Setup {
		rows[i+1][0] = figure.Label(rows[i+1][0], unitOf[estimate.Quantity])
	}
	return rows
}
