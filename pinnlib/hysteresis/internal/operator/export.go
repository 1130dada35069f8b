package operator

import (
	_ "embed"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/ctext"
)

//go:embed step.inc
var stepSource string

// GenerateC returns the model as C99.
func (o *Model) GenerateC() string {
	var banks, lengths []float64
	state := 0
	for _, b := range o.Banks {
		banks = append(banks, b.Scale.Centre, b.Scale.Unit, b.Speed, b.RateLag, b.Band)
		for _, count := range []int{b.Levels, len(b.Stops), len(b.Dahls), len(b.AmplitudeStops), len(b.Lags), len(lengths),
			state} {
			banks = append(banks, float64(count))
		}
		lengths = slices.Concat(lengths, b.Stops, b.Dahls, b.AmplitudeStops, b.Lags)
		state += b.stateSize()
	}
	var s ctext.Source
	s.Count("DRIVE", o.Drive)
	s.Count("FINEST_CURVE", o.Banks[o.Drive].FinestCurve)
	s.Count("MOST_SIGNALS", len(lengths)+2)
	s.Count("WEIGHTS", len(o.Weights[0]))
	s.Flag("SWINGS", o.UsesAmplitude)
	s.Scales("operator_scales", o.Scales...)
	s.Array("banks", banks...)
	s.Array("lengths", lengths...)
	s.Array("weights", slices.Concat(o.Weights...)...)
	return s.With(stepSource)
}
