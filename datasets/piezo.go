package datasets

import (
	"math/rand/v2"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/simulate"
	"github.com/pinnlab/pinnlab/pinnlib/table"
)

const (
	piezoRate               = 1000
	piezoInput, piezoOutput = "voltage (V)", "stroke (um)"
)

// ramps goes from zero through some levels, and takes the same time for each.
func ramps(seconds float64, levels ...float64) []float64 {
	var corners []simulate.Corner
	for _, level := range levels {
		corners = append(corners, simulate.Corner{Seconds: seconds, Current: level})
	}
	return simulate.Programme(0, corners, piezoRate)
}

// PiezoTables simulates a piezo actuator, with noise of 5 nm. It returns "loops" to fit on, a "test" with other
// reversals and speeds, and a "wanted" stroke. piezo.md is its card.
func PiezoTables() map[string]field.Columns {
	rng := rand.New(rand.NewPCG(2025, 1))
	times := func(x []float64) field.Column {
		return field.Column{Name: "t (s)", Values: hysteresis.Times(len(x), piezoRate)}
	}
	measure := func(voltage []float64) field.Columns {
		stroke := simulate.StackActuator().Stroke(voltage, piezoRate)
		for i := range stroke {
			stroke[i] += 0.005 * rng.NormFloat64()
		}
		return field.Columns{times(voltage), {Name: piezoInput, Values: voltage}, {Name: piezoOutput, Values: stroke}}
	}
	wanted := ramps(0.3, 10, 10, 20, 20, 30, 30, 20, 20, 10, 10)
	return map[string]field.Columns{
		"loops":  measure(ramps(0.25, 100, 0, 100, 0, 80, 10, 60, 25, 45, 45, 100, 100, 60, 85, 0, 0)),
		"test":   measure(ramps(0.1, 35, 15, 70, 70, 50, 90, 30, 30, 55, 40, 75, 5)),
		"wanted": {times(wanted), {Name: piezoOutput, Values: wanted}},
	}
}

// PlayPiezo returns the stroke, free of noise, that the actuator of [PiezoTables] makes under a file's voltage.
func PlayPiezo(path string) (field.Columns, error) {
	t, err := table.Read(path, table.Options{})
	if err != nil {
		return nil, err
	}
	voltage, err := field.NewColumnReader(t, field.Options{}).Finite(field.Named("voltage", ""))
	if err != nil {
		return nil, err
	}
	return field.Columns{{Name: piezoOutput, Values: simulate.StackActuator().Stroke(voltage, piezoRate)}}, nil
}
