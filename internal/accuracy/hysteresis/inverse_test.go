package hysteresis_test

import (
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/internal/accuracy"
	"github.com/pinnlab/pinnlab/internal/accuracy/hysteresis/plant"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
)

// compensate fits p under trainingDrive, inverts target, and plays the result into p. It returns the error, as a
// fraction of that under the best straight-line drive.
func compensate(t *testing.T, p plant.Plant, trainingDrive, target []float64, rate float64) float64 {
	train := p.Measure(trainingDrive, rate, 3e-4)
	model := plant.MustFit(t, plant.NewData(train), hysteresis.Settings{})
	inverse, err := model.Invert(t.Context(), plant.NewRecord(rate, make([]float64, len(target)), target))
	plant.Must(t, err)
	offset, gain := stat.LinearRegression(train.Outputs[0], train.Inputs[0], nil, false)
	linear := floats.ScaleTo(make([]float64, len(target)), gain, target)
	floats.AddConst(offset, linear)
	return floats.Distance(p(inverse.Drive, rate), target, 2) / floats.Distance(p(linear, rate), target, 2)
}

func TestInverse(t *testing.T) {
	const varied, oneLoop = "varied loops", "one loop"
	table := accuracy.Table{Page: page, Name: "inverse", Columns: []accuracy.Column{
		{Metric: varied, Heading: "After varied loops", Format: accuracy.FormatPercent},
		{Metric: oneLoop, Heading: "After one loop", Format: accuracy.FormatPercent},
	}}
	for i, c := range []struct {
		name                                   string
		plant                                  plant.Plant
		low, high, rate, maxVaried, maxOneLoop float64
	}{
		{"Piezo", plant.Piezo, 0, 100, 1000, 0.015, 0.045},
		{"Hard magnet", plant.HardMagnet, -1, 1, 0, 0.02, 0.13},
		{"Creeping piezo", plant.CreepingPiezo, -80, 80, 200, 0.035, 0.08},
		{"Dipole", plant.SimulateDipole, 0, 4000, 0, 0.06, 0.16},
		{"Springs", plant.Springs, -1, 1, 0, 0.007, 0.004},
	} {
		run := func(t *testing.T) accuracy.Metrics {
			target := c.plant(plant.MakeMinorLoops(5, 0.9*c.low, 0.9*c.high), c.rate)
			centre, amplitude := (c.low+c.high)/2, (c.high-c.low)/2
			drive := append(plant.MakeSine(centre, amplitude, 2), plant.MakeMinorLoops(4, c.low, c.high)...)
			return accuracy.Metrics{varied: compensate(t, c.plant, drive, target, c.rate),
				oneLoop: compensate(t, c.plant, plant.MakeSine(centre, amplitude, 3), target, c.rate)}
		}
		table.Cases = append(table.Cases, accuracy.Case{Name: c.name, Short: i < 2, Run: run,
			Limits: map[string]accuracy.Limit{varied: accuracy.AtMost(c.maxVaried), oneLoop: accuracy.AtMost(c.maxOneLoop)}})
	}
	table.Run(t)
}
