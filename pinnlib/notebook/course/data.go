package course

import (
	"math"
	"math/rand/v2"

	"github.com/pinnlab/pinnlab/datasets"
	"github.com/pinnlab/pinnlab/pinnlib/figure"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/notebook"
	"github.com/pinnlab/pinnlab/pinnlib/pde"
	"github.com/pinnlab/pinnlab/pinnlib/study"
)

// MeasureOscillator returns the columns t and y: four seconds of a damped oscillator, with noise of 0.02 m.
func MeasureOscillator() pde.Columns {
	const damping, stiffness = 0.7, 6.5
	frequency := math.Sqrt(stiffness - damping*damping/4)
	random := rand.New(rand.NewPCG(1, 1))
	data := pde.Columns{"t": figure.Range{Max: 4}.Linspace(25)}
	for _, t := range data["t"] {
		y := math.Exp(-damping*t/2) * (math.Cos(frequency*t) + damping/(2*frequency)*math.Sin(frequency*t))
		data["y"] = append(data["y"], y+0.02*random.NormFloat64())
	}
	return data
}

// MeasurePopulation returns the columns t, x and u: 200 noisy samples of a travelling wave of the Fisher-KPP equation.
func MeasurePopulation() pde.Columns {
	random := rand.New(rand.NewPCG(1, 1))
	data := pde.Columns{}
	for range 200 {
		t, x := random.Float64(), 2*random.Float64()-1
		u := math.Pow(1+math.Exp(5*x-2.5*t), -2) + 0.01*random.NormFloat64()
		data["t"], data["x"], data["u"] = append(data["t"], t), append(data["x"], x), append(data["u"], u)
	}
	return data
}

// MeasureMiscalibratedFlow returns the observations of datasets.PIV with one calibration error.
func MeasureMiscalibratedFlow() flow.Observations {
	return notebook.Must(study.Slips{Tilt: -4}.Misstate(datasets.PIV())).Observations
}
