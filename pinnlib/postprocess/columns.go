package postprocess

import (
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/field"
)

// repeatValue returns a column with one value in every row.
func repeatValue(name, unit string, value float64, rowCount int) field.Column {
	return field.Column{Name: name, Unit: unit, Values: slices.Repeat([]float64{value}, rowCount)}
}

// appendRows appends the rows of a table to another with the same columns, or to an empty one.
func appendRows(table, rows field.Columns) field.Columns {
	for i, column := range rows {
		if i == len(table) {
			table = append(table, field.Column{Name: column.Name, Unit: column.Unit})
		}
		table[i].Values = append(table[i].Values, column.Values...)
	}
	return table
}
