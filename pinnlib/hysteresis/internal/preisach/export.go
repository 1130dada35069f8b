package preisach

import (
	"cmp"
	_ "embed"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/ctext"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

//go:embed step.inc
var stepSource string

// GenerateC returns the model as C99.
func (m *Model) GenerateC() string {
	var s ctext.Source
	s.Count("DRIVE", m.Drive)
	s.Count("STOPS", len(m.Stops))
	s.Count("LAGS", len(m.Lags))
	s.Count("CONDITIONS", len(m.Conditions))
	s.Number("SPEED_LAG", m.RateFilter.Lag)
	s.Scales("input_scale", m.Input)
	s.Scales("output_scales", m.Scales...)
	s.Array("stops", m.Stops...)
	s.Array("lags", m.Lags...)
	ratcheting, square := cmp.Or(m.Ratcheting, &Ratcheting{}), cmp.Or(m.Square, &Square{})
	s.Count("RATCHETS", len(ratcheting.Stops))
	s.Array("ratchet_stops", numeric.Map(ratcheting.Stops, func(j int) float64 { return float64(j) })...)
	s.Array("square", square.Offset, square.Sign)
	var conditions, terms []float64
	for _, c := range m.Conditions {
		conditions = append(conditions, float64(c.Input), c.Scale.Centre, c.Scale.Unit, c.Lag, float64(c.Knots))
	}
	for o, own := range m.Terms {
		for _, t := range own {
			terms = append(terms, float64(o), float64(t.Shape), float64(t.Memory), t.At, t.Gain, float64(t.Gate),
				t.Weight)
		}
	}
	s.Array("conditions", conditions...)
	s.Count("TERMS", len(slices.Concat(m.Terms...)))
	s.Array("terms", terms...)
	return s.With(stepSource)
}
