package notebook

import (
	"fmt"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/figure"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/structure"
	"github.com/pinnlab/pinnlab/pinnlib/viv"
)

// Identify is viv.Identify, with its notes displayed.
func Identify(model *flow.Model, body structure.Body) viv.Identification {
	found, err := viv.Identify(model, body)
	showNotes(found.Notes)
	return Must(found, err)
}

// ShowStructure displays the damping and stiffness of each axis that was identified from a model. It returns them as
// one row for [SaveCSV], each with the ends of its interval.
func ShowStructure(model *flow.Model, found viv.Identification) (row field.Columns) {
	units := [2][2]string{} // of damping and stiffness, in translation and in rotation
	switch modelUnits := figure.UnitsOf(model); {
	case modelUnits == figure.Dimensionless:
		units = [2][2]string{{"ρUD", "ρU²"}, {"ρUD³", "ρU²D²"}}
	case modelUnits.Force != figure.Unstated:
		units = [2][2]string{{"N s/m²", "N/m²"}, {"N s/rad", "N/rad"}}
	}
	table := Table{{"per unit span", "value", fmt.Sprintf("%g%% interval", 100*found.Confidence)}}
	add := func(name, unit string, value float64, interval [2]float64) {
		table.Add(figure.Label(name, unit), value, fmt.Sprintf("%.4g to %.4g", interval[0], interval[1]))
		row = append(row, field.Column{Name: name, Unit: unit, Values: []float64{value}},
			field.Column{Name: name + "_low", Unit: unit, Values: interval[:1]},
			field.Column{Name: name + "_high", Unit: unit, Values: interval[1:]})
	}
	for _, axis := range []struct {
		*structure.Axis
		prefix string
		units  [2]string
	}{{found.Axis, "", units[0]}, {found.Streamwise, "streamwise_", units[0]}, {found.Torsional, "torsional_", units[1]}} {
		if axis.Axis != nil {
			add(axis.prefix+"damping", axis.units[0], axis.Damping, axis.DampingInterval)
			add(axis.prefix+"stiffness", axis.units[1], axis.Stiffness, axis.StiffnessInterval)
		}
	}
	table.Show()
	return row
}
