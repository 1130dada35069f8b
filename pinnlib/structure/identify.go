// Package structure identifies the spring and damper that hold a body, from its displacement and the force on it.
//
//	axis, err := structure.Identify(structure.Series{T: t, Displacement: y, Force: lift}, structure.Body{Mass: 2})
//	fmt.Println(axis.Stiffness, axis.StiffnessInterval)
//
// The model is m a + c v + k (y - rest) = f along one axis, with m known. No sign is forced on c or k.
package structure

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// Confidence is the level of the intervals.
const Confidence = 0.95

// ErrStill reports an axis along which the body does not move, so that nothing can be identified.
var ErrStill = errors.New("the displacement is constant or only noise, and damping and stiffness need motion")

// Body is what is known beforehand, in the units of the series.
type Body struct {
	// Mass is per unit span if the force is.
	Mass float64 `json:"mass,omitzero"`
	// Inertia is the moment of inertia about the pivot, likewise. Only [IdentifyTorsion] reads it.
	Inertia float64 `json:"inertia,omitzero"`
	// Diameter, Speed and Density enter the FlowRatios alone. Zero means 1.
	Diameter float64 `json:"diameter,omitzero"`
	Speed    float64 `json:"speed,omitzero"`
	Density  float64 `json:"density,omitzero"`
}

// Axis is the structure and its response along one axis, in the units of the series.
type Axis struct {
	Damping           float64    `json:"damping"`
	DampingInterval   [2]float64 `json:"damping_interval"`
	Stiffness         float64    `json:"stiffness"`
	StiffnessInterval [2]float64 `json:"stiffness_interval"`
	// Rest is the position at which the spring is unloaded.
	Rest         float64    `json:"rest_position"`
	RestInterval [2]float64 `json:"rest_position_interval"`
	// Misfit is the rms of the equation's residual over the rms of the force's fluctuation.
	Misfit float64 `json:"misfit"`

	// NaturalFrequency is the one in a vacuum, in cycles per unit time. It and the ratios that rest on it are zero,
	// and absent from JSON, unless the stiffness is positive.
	NaturalFrequency float64 `json:"natural_frequency,omitzero"`
	DampingRatio     float64 `json:"damping_ratio,omitzero"`
	// Amplitude is half the displacement's range, and Frequency is its dominant one, in cycles per unit time.
	Amplitude float64 `json:"amplitude"`
	Frequency float64 `json:"frequency"`
	// AddedMass is the force that opposes the acceleration at Frequency, per unit of acceleration.
	AddedMass float64 `json:"added_mass"`
	// ForcePhase is the angle by which the force leads the displacement at Frequency, from -180 to 180 degrees.
	ForcePhase float64 `json:"force_phase_degrees"`
	FlowRatios
}

// FlowRatios are the results that depend on the diameter, speed and density.
type FlowRatios struct {
	// MassRatio and AddedMassCoefficient are relative to the mass of the displaced fluid.
	MassRatio            float64 `json:"mass_ratio,omitzero"`
	AddedMassCoefficient float64 `json:"added_mass_coefficient,omitzero"`
	ReducedVelocity      float64 `json:"reduced_velocity,omitzero"`
	// AmplitudeRatio is the amplitude in diameters.
	AmplitudeRatio float64 `json:"amplitude_ratio,omitzero"`
	// Strouhal is the frequency of the motion times diameter over speed.
	Strouhal float64 `json:"strouhal,omitzero"`
}

// Identify fits the equation of motion to a series. It returns ErrStill if the body does not move.
func Identify(series Series, body Body) (Axis, error) {
	body, err := body.withDefaults()
	if err != nil {
		return Axis{}, err
	}
	r, err := newRecord(series)
	if err != nil {
		return Axis{}, err
	}
	e, err := fitEquation(r, body.Mass)
	if err != nil {
		return Axis{}, err
	}
	axis := Axis{Damping: e.damping, Stiffness: e.stiffness, Rest: r.mean - e.preload/e.stiffness}
	axis.DampingInterval = e.computeInterval(axis.Damping, [3]float64{1, 0, 0})
	axis.StiffnessInterval = e.computeInterval(axis.Stiffness, [3]float64{0, 1, 0})
	restGradient := [3]float64{0, e.preload / (e.stiffness * e.stiffness), -1 / e.stiffness}
	axis.RestInterval = e.computeInterval(axis.Rest, restGradient)
	axis.Misfit = e.misfit
	axis.describeResponse(r, body)
	return axis, nil
}

// IdentifyTorsion is [Identify] for a body that turns: the displacement is its angle in radians, and the force is the
// moment about the pivot. AddedMass is then an added moment of inertia.
func IdentifyTorsion(series Series, body Body) (Axis, error) {
	if !(body.Inertia > 0) || math.IsInf(body.Inertia, 0) {
		return Axis{}, fmt.Errorf("the moment of inertia must be a positive number, not %g", body.Inertia)
	}
	body.Mass = body.Inertia
	axis, err := Identify(series, body)
	axis.FlowRatios = FlowRatios{ReducedVelocity: axis.ReducedVelocity, Strouhal: axis.Strouhal}
	return axis, err
}

func (b Body) withDefaults() (Body, error) {
	b.Diameter, b.Speed, b.Density = cmp.Or(b.Diameter, 1), cmp.Or(b.Speed, 1), cmp.Or(b.Density, 1)
	for i, value := range []float64{b.Mass, b.Diameter, b.Speed, b.Density} {
		if !(value > 0) || math.IsInf(value, 0) {
			return b, fmt.Errorf("the %s must be a positive number, not %g",
				[]string{"mass", "diameter", "speed", "density"}[i], value)
		}
	}
	return b, nil
}

func (a *Axis) describeResponse(r *record, b Body) {
	displaced := b.Density * math.Pi * b.Diameter * b.Diameter / 4
	a.MassRatio = b.Mass / displaced
	if a.Stiffness > 0 {
		a.NaturalFrequency = math.Sqrt(a.Stiffness/b.Mass) / (2 * math.Pi)
		a.DampingRatio = a.Damping / (2 * math.Sqrt(a.Stiffness*b.Mass))
		a.ReducedVelocity = b.Speed / (a.NaturalFrequency * b.Diameter)
	}
	a.Amplitude = r.measureHalfRange()
	a.AmplitudeRatio = a.Amplitude / b.Diameter
	a.Frequency = r.frequency / (2 * math.Pi)
	a.Strouhal = a.Frequency * b.Diameter / b.Speed
	motion := r.fitPhasor(r.position, r.frequency)
	if motion != 0 {
		impedance := r.fitPhasor(r.force, r.frequency) / motion
		a.AddedMass = real(impedance) / (r.frequency * r.frequency)
		a.AddedMassCoefficient = a.AddedMass / displaced
		a.ForcePhase = cmplx.Phase(impedance) / numeric.Degree
	}
}

// measureHalfRange oversamples the curve, since its peaks lie between the samples.
func (r *record) measureHalfRange() float64 {
	positions := numeric.Linspace(0, r.span, 8*len(r.t))
	for i, t := range positions {
		positions[i], _, _ = r.curve.At(t)
	}
	return (floats.Max(positions) - floats.Min(positions)) / 2
}
