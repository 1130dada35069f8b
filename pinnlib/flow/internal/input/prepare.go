package input

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/validate"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// Prepared holds validated observations without their invalid vectors.
type Prepared struct {
	Observations
	// Reference is the nominal one, with the inner x axis roughly along the stream.
	Reference geometry.Reference
	// Report says what was dropped or assumed.
	diagnostics.Report
}

// Prepare cleans and validates observations.
func Prepare(o Observations) (p Prepared, err error) {
	if o.Steady {
		o = o.clearTimes()
	}
	err = errors.Join(o.checkSamples(), o.checkScalars(), o.checkSettings())
	if err != nil {
		return p, err
	}
	p.Observations, p.Notes = o.clean()
	err = p.checkTimes()
	if line := cmp.Or(o.Symmetry, o.Axis); err == nil && line != nil {
		p.Observations, err = p.mirror(*line)
	}
	if err == nil && o.StillFluid {
		p.Speed, err = p.measurePeakSpeed()
	}
	if err == nil {
		p.Reference, err = p.newReference()
	}
	if err != nil {
		return p, err
	}
	p.Reference = p.orient(p.Reference)
	if count := p.Taps.Len() - p.countTapsBetween(numeric.Range(p.GetPrimary().T)); count > 0 {
		p.Notef("%d of %d tap readings lie outside the record's times, and were not used.", count, p.Taps.Len())
	}
	if p.Samples.Len() < geometry.MinSampleCount && p.Dye.Len() > 0 {
		return p, nil // validation needs velocities
	}
	setup := p.getSetup(p.Reference)
	if o.Axis == nil {
		p.Append(setup.CheckPlanarity())
	}
	return p, setup.Check()
}

func (o Observations) getSetup(r geometry.Reference) validate.Setup {
	setup := validate.Setup{Reference: r, Samples: o.Samples, Re: o.Re, HasAngle: o.Angle != nil}
	if !o.NoBody {
		setup.Track = o.Obstacles()[0].Motion
	}
	return setup
}

// clean drops the vectors that are not measurements, and merges identical snapshots into a steady field.
func (o Observations) clean() (_ Observations, notes []string) {
	var cleaning field.Cleaning
	o.Samples, cleaning = field.Clean(o.Samples)
	notes = cleaning.Notes()
	if copies := markCopiesOfFirstFrame(o.Samples); copies != nil {
		o.Samples, o.Steady = o.Samples.Without(copies), true
		o = o.clearTimes()
		notes = append(notes, "All the snapshots are the same, so they were fitted as one steady field.")
	}
	return o, notes
}

// clearTimes gives all the measurements the time zero.
func (o Observations) clearTimes() Observations {
	for _, f := range []*Field{&o.Samples, &o.Dye, &o.Taps} {
		f.T = make([]float64, len(f.X))
	}
	return o
}

// markCopiesOfFirstFrame marks the later frames if there are any and all repeat the first. Otherwise it returns nil.
func markCopiesOfFirstFrame(f Field) []bool {
	size := slices.IndexFunc(f.T, func(t float64) bool { return t != f.T[0] })
	if size < geometry.MinSampleCount || f.Len()%size != 0 {
		return nil
	}
	for _, column := range [][]float64{f.X, f.Y, f.U, f.V} {
		if !slices.Equal(column[size:], column[:f.Len()-size]) {
			return nil
		}
	}
	copies := slices.Repeat([]bool{true}, f.Len())
	clear(copies[:size])
	return copies
}

// measurePeakSpeed returns that of the first body's pivot over the record, from its smoothed motion.
func (o Observations) measurePeakSpeed() (float64, error) {
	body := o.Obstacles()[0]
	r, err := o.newReference()
	if err != nil {
		return 0, err
	}
	// The derivative is least accurate at the ends, so the outermost times are left out.
	const marginFraction, timeCount = 0.05, 4096
	first, last := numeric.Range(o.GetPrimary().T)
	margin := marginFraction * (last - first)
	k, peak := r.Motion(numeric.Linspace(first+margin, last-margin, max(timeCount, 4*body.Motion.Len()))), 0.0
	for i := range k.VX {
		peak = max(peak, math.Hypot(k.VX[i], k.VY[i]))
	}
	if !(peak*(last-first) > geometry.WallTolerance*r.Diameter) {
		return 0, setting.Errorf("in still fluid the first body must move: check %s and %s", validate.MotionSetting, setting.Name("Diameter"))
	}
	return peak, nil
}

func (o Observations) newReference() (geometry.Reference, error) {
	r, err := geometry.NewReference(o.GetPrimary(), o.Scales, o.Frame, o.Obstacles())
	r.Symmetry, r.StillFluid = cmp.Or(o.Symmetry, o.Axis), o.StillFluid
	if err != nil || o.Dye.Len() == 0 {
		return r, err
	}
	values := numeric.Map(geometry.SelectRows(o.Dye.Len(), 50_000), func(i int) float64 { return o.Dye.C[i] })
	low, high := numeric.Quantile(0.002, values), numeric.Quantile(0.998, values)
	switch {
	case low == high:
		return r, errors.New("the dye has the same concentration everywhere, and so shows no flow")
	case numeric.Quantile(0.5, values) > (low+high)/2: // dark dye on a bright background
		r.DyeLevels = [2]float64{numeric.Quantile(0.75, values), low}
	default:
		r.DyeLevels = [2]float64{numeric.Quantile(0.25, values), high}
	}
	return r, nil
}

// orient returns the reference with the sign of v set, and the inner x axis along the stream.
func (o Observations) orient(r geometry.Reference) geometry.Reference {
	angle, maxTilt := 0.0, validate.MinAngleError
	if o.Samples.Len() >= geometry.MinSampleCount {
		r.FlipV, angle, maxTilt = o.getSetup(r).InferOrientation()
	} else if !o.NoBody {
		angle = findDyeDirection(o.Dye, r)
	}
	if o.StillFluid {
		angle = 0
	}
	if o.Angle != nil {
		angle = *o.Angle * numeric.Degree
	}
	// Near an axis, the region's grid stays aligned with the camera's. The rest of the angle only rotates the forces.
	axis := math.Round(angle/(math.Pi/2)) * math.Pi / 2
	r.Heading = shape.Point{math.Cos(angle), math.Sin(angle)}
	if math.Abs(angle-axis) < maxTilt {
		r.Heading = shape.Point{math.Round(math.Cos(axis)) + 0, math.Round(math.Sin(axis)) + 0}
	}
	if o.Angle != nil {
		r.Correction.Tilt = math.Remainder(angle-r.StreamAngle()*numeric.Degree, 2*math.Pi)
	}
	return r
}

// findDyeDirection returns the direction in which the dye lies from the first body.
func findDyeDirection(dye Field, r geometry.Reference) float64 {
	var moment shape.Point
	stateAt := r.NewStateCache()
	for _, i := range geometry.SelectRows(dye.Len(), 50_000) {
		position := r.ToInnerPosition(stateAt(r.ToInnerTime(dye.T[i])), dye.X[i], dye.Y[i])
		moment = geometry.Translate(moment, r.ToInnerDye(dye.C[i]), position)
	}
	return math.Atan2(moment[1], moment[0])
}
