package law

import (
	"embed"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/ctext"
)

//go:embed *.inc
var sources embed.FS

// GenerateC returns the model as C99.
func (l *Model) GenerateC() string {
	run := l.newSimulation(l.Values)
	var laws []float64
	for o, r := range run.rules {
		laws = append(append(laws, run.offsets[o], run.dampings[o]), r.constants()...)
	}
	var s ctext.Source
	s.Count("DRIVE", l.Drive)
	s.Count("LAW_SIZE", len(laws)/len(run.rules))
	s.Flag("PINCHED", l.Law == BWBN)
	s.Flag("DAMPED", l.damped())
	s.Number("SPEED_LAG", l.RateFilter.Lag)
	s.Number("BAND", l.Band)
	s.Scales("input_scale", l.Input)
	s.Scales("output_scales", l.Scales...)
	s.Array("laws", laws...)
	name := l.Law
	if name == BWBN {
		name = BoucWen
	}
	own, _ := sources.ReadFile(string(name) + ".inc") // each law's file is embedded
	shared, _ := sources.ReadFile("step.inc")
	return s.With(string(own) + "\n" + string(shared))
}
