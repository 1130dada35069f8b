package input

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/validate"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
)

// Check returns an error, with the cause and the remedy, for observations that would give a plausible wrong answer:
// a frame, centre, diameter or speed that the flow contradicts, a flow inside a body, motion that does not cover
// the times, or a single snapshot. It lets noise, masks and unmasked bodies pass.
func (o Observations) Check() error {
	_, err := Prepare(o)
	return err
}

// checkColumns rejects those that are not as long as the first, or not finite.
func checkColumns(what string, f Field) error {
	for _, c := range f.Columns() {
		if len(c.Values) != f.Len() {
			return fmt.Errorf("the %s: t has %d values and %s has %d, but the columns must be equally long",
				what, f.Len(), c.Name, len(c.Values))
		}
		i := slices.IndexFunc(c.Values, func(v float64) bool { return !numeric.IsFinite(v) })
		if i >= 0 {
			return fmt.Errorf("the %s: %s is %v in row %d: remove that row", what, c.Name, c.Values[i], i+1)
		}
	}
	return nil
}

func (o Observations) checkSamples() error {
	f := o.Samples
	f.P = nil
	switch {
	case f.Len() == 0 && o.Dye.Len() > 0:
	case f.Len() == 0 || f.X == nil || f.Y == nil || f.U == nil || f.V == nil:
		return errors.New("there are no velocity samples: they need t, x, y, u and v")
	case f.Z != nil && f.W == nil:
		return errors.New("the samples fill a volume but have no w: give all three components, or one plane")
	case f.Z != nil && slices.Min(f.Z) == slices.Max(f.Z):
		return errors.New("all the samples have the same z: leave z and w out to fit that plane")
	case (f.UU == nil) != (f.UV == nil) || (f.UU == nil) != (f.VV == nil):
		return errors.New("the Reynolds stresses need all of uu, uv and vv")
	}
	return checkColumns("samples", f)
}

func (o Observations) checkScalars() error {
	dye, taps := o.Dye, o.Taps
	switch {
	case dye.Len() > 0 && (dye.X == nil || dye.Y == nil || dye.C == nil):
		return errors.New("the samples of the dye need t, x, y and c")
	case dye.Len() > 0 && (dye.Z != nil || o.Samples.Z != nil):
		return errors.New("a dye is fitted in a plane only: leave out z")
	case dye.Len() > 0 && (!(o.Pe > 0) || !numeric.IsFinite(o.Pe)):
		return setting.Errorf("a dye needs its Péclet number, speed times diameter over diffusivity: give %s",
			setting.Name("Pe"))
	case taps.Len() > 0 && o.Density == 0 && o.GetPrimary().Units.NameIfSI("Pa") != "":
		return setting.Errorf("the files state units, so pressure taps need the fluid's %s in kg/m³", setting.Name("Density"))
	case taps.Len() > 0 && (taps.X == nil || taps.Y == nil || taps.P == nil):
		return errors.New("the pressure taps need t, x, y and p")
	}
	return errors.Join(checkColumns("dye", dye), checkColumns("taps", taps))
}

func (o Observations) checkSettings() error {
	const minScale, maxScale = 1e-12, 1e12
	names := []setting.Name{"Re", "Diameter", "Speed", "Density", "Window", "Pe"}
	for i, v := range []float64{o.Re, o.Diameter, o.Speed, o.Density, o.Window, o.Pe} {
		if v != 0 && !(v >= minScale && v <= maxScale) {
			return setting.Errorf("%s is %v: give a value above zero, from %g to %g", names[i], v, minScale, maxScale)
		}
	}
	cylinder := o.Motion.Len() > 0 || o.Centre != [2]float64{}
	switch {
	case o.Angle != nil && !numeric.IsFinite(*o.Angle):
		return fmt.Errorf("the stream's angle is %v: give it in degrees", *o.Angle)
	case o.Frame != "" && o.Frame != geometry.Lab && o.Frame != geometry.Body:
		return fmt.Errorf("the frame is %q: give lab or body", o.Frame)
	case o.Symmetry != nil && o.Axis != nil:
		return setting.Errorf("give %s or %s, not both", symmetrySetting, axisSetting)
	case !numeric.IsFinite(*cmp.Or(o.Symmetry, o.Axis, new(0.0))):
		return setting.Errorf("the line of %s or %s must have a finite y", symmetrySetting, axisSetting)
	case o.Axis != nil && (o.Samples.Z != nil || o.Samples.UU != nil || o.Dye.Len() > 0):
		return setting.Errorf("%s is for a plane of velocities, with no Reynolds stresses and no dye", axisSetting)
	case o.StillFluid && (o.NoBody || o.Obstacles()[0].Motion.Len() == 0):
		return setting.Errorf("a %s of 0 means still fluid round a moving body: give its %s", setting.Name("Speed"), validate.MotionSetting)
	case o.NoBody && (cylinder || o.Bodies != nil):
		return setting.Errorf("with no body there is no %s or %s to give", validate.MotionSetting, validate.CentreSetting)
	case o.Bodies != nil && cylinder:
		return errors.New("each of the Bodies has its own motion and centre: leave out those of the observations")
	}
	for _, body := range o.Obstacles() {
		err := o.checkObstacle(body)
		if err != nil {
			return err
		}
	}
	return nil
}

func (o Observations) checkObstacle(body Obstacle) error {
	m, moves := body.Motion, body.Motion.Len() > 0
	switch {
	case !numeric.AllFinite(body.Centre[:]...):
		return fmt.Errorf("the body's centre is %v: give finite coordinates", body.Centre)
	case moves && o.Steady:
		return setting.Errorf("a steady flow has no %s", validate.MotionSetting)
	case moves && o.Frame == "":
		return setting.Errorf("a moving body needs a frame: give %s lab for absolute positions and velocities, "+
			"or %s body if both are relative to the body", validate.FrameSetting, validate.FrameSetting)
	case len(m.X) != m.Len() || len(m.Y) != m.Len() || body.Turn != nil && len(body.Turn) != m.Len():
		return errors.New("the motion's columns must be equally long")
	case !numeric.AllFinite(body.Turn...):
		return errors.New("the motion's angle is not a number in every row")
	}
	return checkColumns("motion", Field{Points: m})
}

func (o Observations) checkTimes() error {
	first, last := numeric.Range(o.GetPrimary().T)
	switch {
	case o.GetPrimary().Len() == 0:
		return errors.New("every vector is zero: check the export")
	case first == last && !o.Steady:
		return setting.Errorf("the samples are a single snapshot, and pressure needs the flow's change in time: give a "+
			"series, with %s if its files hold no times, or %s for a steady or mean flow", dtOption, steadyOption)
	}
	if tapFirst, tapLast := numeric.Range(o.Taps.T); o.Taps.Len() > 0 && o.countTapsBetween(first, last) == 0 {
		return setting.Errorf("no tap lies in the record's times: %s runs from t = %.12g to %.12g, and the samples from "+
			"%.12g to %.12g. Put both on the same clock and in the same unit", setting.Name("Taps"), tapFirst, tapLast, first, last)
	}
	for _, body := range o.Obstacles() {
		err := o.checkMotionTimes(body.Motion.T, first, last)
		if err != nil {
			return err
		}
	}
	return nil
}

func (o Observations) checkMotionTimes(t []float64, first, last float64) error {
	if len(t) == 0 {
		return nil
	}
	for i := 1; i < len(t); i++ {
		if t[i] <= t[i-1] {
			return fmt.Errorf("the motion's time %v in row %d does not come after %v: "+
				"sort the rows by time and remove repeats", t[i], i+1, t[i-1])
		}
	}
	// Files round their times differently, and calibration finds a clock that is a little off.
	slack := min(1.5*(t[len(t)-1]-t[0])/float64(max(1, len(t)-1)), 0.02*(last-first))
	if first < t[0]-slack || last > t[len(t)-1]+slack {
		return fmt.Errorf("the motion covers t = %.12g to %.12g, but the samples run from %.12g to %.12g: put both on "+
			"the same clock and in the same unit, or leave out the samples beyond the motion", t[0], t[len(t)-1], first, last)
	}
	return nil
}

func (o Observations) countTapsBetween(first, last float64) int {
	return floats.Count(func(t float64) bool { return t >= first && t <= last }, o.Taps.T)
}
