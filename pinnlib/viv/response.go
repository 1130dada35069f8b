package viv

import (
	"cmp"
	"errors"
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/runs"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
	"github.com/pinnlab/pinnlab/pinnlib/structure"
)

// Response is one point of a response curve: the dimensionless cross-flow response over the whole cycles of a record.
// An Error times [structure.BandFactor] is the half-width of a 90% band. A quantity that the record lacks is NaN.
type Response struct {
	CycleCount int
	// ReducedVelocity is U / (fn D), FrequencyRatio is f / fn, and Strouhal is f D / U, for the motion's frequency f.
	ReducedVelocity, FrequencyRatio, Strouhal diagnostics.Estimate
	// Amplitude is in diameters.
	Amplitude diagnostics.Estimate
	// These are coefficients: forces over ρ U² D / 2.
	MeanDrag, RMSLift, LiftInPhaseWithVelocity diagnostics.Estimate
	// Phase is the angle by which the lift leads the displacement, from -90 to 270 degrees.
	Phase diagnostics.Estimate
	// AddedMass is relative to ρ π D² / 4.
	AddedMass diagnostics.Estimate
	// The vortex lift is the lift less the potential-flow force on a circle.
	RMSVortexLift, VortexPhase diagnostics.Estimate
	// Report holds the warnings of a fit, and the notes on reading.
	Report diagnostics.Report
}

// Mount is what is known of the body and its springs. The first of ReducedVelocity, NaturalFrequency and Mass that is
// set gives the natural frequency: Mass gives the one in a vacuum, by [Identify].
type Mount struct {
	// NaturalFrequency is in cycles per unit time.
	ReducedVelocity, NaturalFrequency float64
	structure.Body
}

// Check returns an error unless the mount gives a natural frequency.
func (m Mount) Check() error {
	values := []float64{m.ReducedVelocity, m.NaturalFrequency, m.Mass, m.Diameter, m.Speed, m.Density}
	for i, name := range []setting.Name{"ReducedVelocity", "NaturalFrequency", "Mass", "Diameter", "Speed", "Density"} {
		if values[i] < 0 || !numeric.IsFinite(values[i]) {
			return setting.Errorf("%s must be a positive number, not %g", name, values[i])
		}
	}
	const velocity, frequency = setting.Name("ReducedVelocity"), setting.Name("NaturalFrequency")
	if m.ReducedVelocity > 0 && m.NaturalFrequency > 0 {
		return setting.Errorf("%s and %s each give the natural frequency: set only one", velocity, frequency)
	}
	if m.ReducedVelocity+m.NaturalFrequency+m.Mass == 0 {
		return setting.Errorf("the natural frequency is unknown: set %s, %s or %s", velocity, frequency, massSetting)
	}
	return nil
}

// MeasureResponse returns the response of a run, a case or a table, which it reads as [IdentifyFrom] does.
func MeasureResponse(path string, mount Mount, options SeriesOptions) (Response, error) {
	err := mount.Check()
	if err != nil {
		return Response{}, err
	}
	options.needsDrag = true
	if _, err := runs.ModelFormat(path); err == nil {
		mount.Body = structure.Body{Mass: mount.Mass} // a run has its own scales, with their corrections
	}
	m, err := readSource(path, mount.Body, options)
	if err != nil {
		return Response{}, err
	}
	response, err := m.measureResponse(mount)
	response.Report.Warnings, response.Report.Notes = m.warnings, m.notes
	return response, prefixPath(path, err)
}

var unknown = diagnostics.Estimate{Value: math.NaN(), Error: math.NaN()}

func (m *measured) measureResponse(mount Mount) (r Response, err error) {
	lift, drag := m.streamAxes[crossFlow], m.streamAxes[streamwise]
	switch {
	case m.unscaled:
		return r, setting.Errorf("the series has units, so its coefficients need %s, %s and %s",
			setting.Name("Diameter"), setting.Name("Speed"), setting.Name("Density"))
	case lift.T == nil:
		return r, errors.New("a response needs the cross-flow displacement y and the lift")
	}
	cycles, err := structure.SplitCycles(lift)
	isStill := errors.Is(err, structure.ErrStill)
	if isStill {
		m.notef("the body does not move across the stream, so the averages are over the cycles of the lift")
		cycles, err = structure.SplitCycles(structure.Series{T: lift.ForceT, Displacement: lift.Force, Force: lift.Force})
	}
	if err != nil {
		return r, err
	}
	b, e := m.body, m.scaleErrors
	displacedMass := b.Density * math.Pi * b.Diameter * b.Diameter / 4
	toCoefficient := func(force diagnostics.Estimate) diagnostics.Estimate {
		return scaleEstimate(force, 2/(b.Density*b.Speed*b.Speed*b.Diameter), 2*e.speed, e.diameter)
	}
	total, err := cycles.MeasureForce(lift.Force, lift.ForceError, 0)
	if err != nil {
		return r, err
	}
	r = Response{
		CycleCount: cycles.Count(), RMSLift: toCoefficient(total.RMS), MeanDrag: unknown, FrequencyRatio: unknown,
		Strouhal: unknown, LiftInPhaseWithVelocity: unknown, Phase: unknown, AddedMass: unknown,
		RMSVortexLift: unknown, VortexPhase: unknown,
	}
	if drag.Force != nil {
		streamwiseForce, err := cycles.MeasureForce(drag.Force, drag.ForceError, 0)
		if err != nil {
			return r, err
		}
		r.MeanDrag = toCoefficient(streamwiseForce.Mean)
	}
	r.ReducedVelocity, err = m.computeReducedVelocity(mount)
	if err != nil || isStill {
		// The displacement's noise bounds the amplitude of a motion that it hides.
		r.Amplitude.Error = math.Sqrt2 * stat.StdDev(lift.Displacement, nil) / (b.Diameter * structure.BandFactor)
		return r, err
	}

	r.Amplitude = scaleEstimate(cycles.MeasureAmplitude(), 1/b.Diameter, e.diameter)
	r.Strouhal = scaleEstimate(cycles.MeasureFrequency(), b.Diameter/b.Speed, e.diameter, e.speed, e.time)
	r.FrequencyRatio = scaleEstimate(r.Strouhal, r.ReducedVelocity.Value, r.ReducedVelocity.Error/r.ReducedVelocity.Value)
	r.Phase, r.LiftInPhaseWithVelocity = total.Phase, toCoefficient(total.InPhaseWithVelocity)
	r.AddedMass = scaleEstimate(total.AddedMass, 1/displacedMass, 2*e.diameter, 2*e.time)
	if m.hasOutline {
		return r, nil
	}
	vortex, err := cycles.MeasureForce(lift.Force, lift.ForceError, displacedMass)
	r.RMSVortexLift, r.VortexPhase = toCoefficient(vortex.RMS), vortex.Phase
	return r, err
}

// scaleEstimate multiplies by a factor that has independent relative errors of its own.
func scaleEstimate(e diagnostics.Estimate, factor float64, relativeErrors ...float64) diagnostics.Estimate {
	totalError := math.Hypot(e.Error, e.Value*numeric.Norm(relativeErrors...))
	return diagnostics.Estimate{Value: factor * e.Value, Error: factor * totalError}
}

func (m *measured) computeReducedVelocity(mount Mount) (diagnostics.Estimate, error) {
	if mount.ReducedVelocity > 0 {
		return diagnostics.Estimate{Value: mount.ReducedVelocity}, nil
	}
	period := diagnostics.Estimate{Value: 1 / mount.NaturalFrequency}
	if mount.NaturalFrequency == 0 {
		axis, err := m.identifyAxis(crossFlow)
		if axis == nil || !(axis.Stiffness > 0) {
			return unknown, cmp.Or(err, setting.Errorf("the record shows no positive cross-flow stiffness: set %s or %s",
				setting.Name("ReducedVelocity"), setting.Name("NaturalFrequency")))
		}
		intervalFactor := distuv.UnitNormal.Quantile((1 + structure.Confidence) / 2)
		stiffnessError := (axis.StiffnessInterval[1] - axis.Stiffness) / intervalFactor
		period.Value = 1 / axis.NaturalFrequency
		period.Error = period.Value * stiffnessError / (2 * axis.Stiffness)
	}
	return scaleEstimate(period, m.body.Speed/m.body.Diameter, m.scaleErrors.speed, m.scaleErrors.diameter), nil
}
