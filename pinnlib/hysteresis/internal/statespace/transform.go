package statespace

import (
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// LogTransform replaces a drive x by asinh(x / Scale), which is logarithmic above Scale. The zero value is the
// identity.
type LogTransform struct {
	Input int     `json:"input"`
	Scale float64 `json:"scale"`
}

// Apply transforms a value of the drive.
func (t LogTransform) Apply(x float64) float64 {
	if t.Scale == 0 {
		return x
	}
	return math.Asinh(x / t.Scale)
}

// ApplyToRecord transforms a record's drive.
func (t LogTransform) ApplyToRecord(r series.Record) series.Record {
	if t.Scale != 0 {
		r.Inputs = slices.Clone(r.Inputs)
		r.Inputs[t.Input] = numeric.Map(r.Inputs[t.Input], t.Apply)
	}
	return r
}

// transformedSimulation takes untransformed inputs in Advance.
type transformedSimulation struct {
	Simulation
	transform LogTransform
	inputs    []float64
}

func (s *transformedSimulation) Advance(dt float64, inputs []float64) {
	s.inputs = append(s.inputs[:0], inputs...)
	s.inputs[s.transform.Input] = s.transform.Apply(inputs[s.transform.Input])
	s.Simulation.Advance(dt, s.inputs)
}
