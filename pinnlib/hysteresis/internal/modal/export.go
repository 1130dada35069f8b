package modal

import (
	_ "embed"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/ctext"
)

//go:embed step.inc
var stepSource string

// GenerateC returns the model as C99.
func (m *Model) GenerateC() string {
	var modes []float64
	for _, k := range m.Modes {
		modes = append(modes, float64(k.Input), float64(k.Output), k.Frequency, k.Damping, k.Softening, k.DampingGrowth,
			k.Onset, k.MaxGrowth, k.Gains[0], k.Gains[1])
	}
	var s ctext.Source
	s.Count("MODES", len(m.Modes))
	s.Array("input_units", m.InputUnits...)
	s.Scales("output_scales", m.Scales...)
	s.Array("direct", slices.Concat(m.Direct...)...)
	s.Array("modes", modes...)
	return s.With(stepSource)
}
