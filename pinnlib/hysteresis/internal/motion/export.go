package motion

import (
	_ "embed"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/ctext"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/spring"
)

//go:embed step.inc
var stepSource string

// GenerateC returns the model as C99.
func (m *Model) GenerateC() string {
	run := m.newSimulation(m.Values)
	var elements, masses, readouts []float64
	for _, e := range run.elements {
		law, elastic := e.Law, append(slices.Clone(e.Elastic), 0, 0, 0)[:3]
		if !e.Tabled {
			law = []float64{law[spring.Loading], law[spring.Unloading], e.Order()}
		}
		elements = slices.Concat(elements, []float64{e.Strength[0], e.LengthScale, e.Stroke}, elastic, e.StopGains,
			e.Thresholds, law)
	}
	for _, o := range m.Masses {
		masses = append(masses, float64(o))
	}
	for o := range m.Scales {
		own := make([]float64, len(run.signals()))
		if m.Readouts != nil {
			copy(own, m.Readouts[o])
		}
		readouts = append(readouts, own...)
	}
	var s ctext.Source
	s.Count("MASSES", len(m.Masses))
	s.Count("KNOTS", m.Knots)
	s.Count("STOPS", m.Stops)
	s.Count("TAPS", tapCount)
	s.Count("ELEMENT_SIZE", len(elements)/len(m.Masses))
	s.Number("FREQUENCY", m.Frequency)
	s.Number("STEP", m.Step)
	s.Number("STEEPNESS", run.steepness)
	s.Scales("output_scales", m.Scales...)
	s.Array("input_units", m.InputUnits...)
	s.Array("masses", masses...)
	s.Array("gain", run.gain...)
	s.Array("stiffness", run.stiffness...)
	s.Array("damping", run.damping...)
	s.Array("deformation", run.deformation...)
	s.Array("share", run.distribution...)
	s.Array("offsets", run.offsets...)
	s.Array("taps", run.taps...)
	var nonlinear []float64
	for e, terms := range run.nonlinear {
		nonlinear = slices.Concat(nonlinear, terms[:], m.Amplitudes[e:e+1])
	}
	s.Count("NONLINEAR", len(m.Amplitudes))
	s.Number("POLYNOMIAL_LIMIT", polynomialLimit)
	s.Array("nonlinear", nonlinear...)
	s.Array("elements", elements...)
	s.Array("readouts", readouts...)
	return s.With(stepSource)
}
