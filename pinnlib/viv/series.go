package viv

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
	"github.com/pinnlab/pinnlab/pinnlib/structure"
)

// SeriesOptions say how to read a table of time, displacement and force.
// The keys of Columns are t, x, y, force_t, drag, lift, cd, cl, angle and moment.
type SeriesOptions struct {
	field.Options
	// Forces is the file of the force, if it has one of its own, on the same clock.
	Forces string
	// Body is for a run instead: it picks one of its bodies, counted from zero.
	Body int
	// needsDrag reads the drag even if the table has no streamwise displacement.
	needsDrag bool
}

const forcesOption = setting.Name("Forces")

var (
	motionTime = field.NewQuantity("t", field.Time, "t_eta time t t_star timestamp datetime")
	forceTime  = field.NewQuantity("force_t", field.Time, "t_f t_force time t t_star timestamp datetime")

	displacements = [3]field.Quantity{
		field.NewQuantity("x", field.Length, "eta_x x_cyl xc x x-displacement displacement-x disp-x dx position-x x/D"),
		field.NewQuantity("y", field.Length, "eta_y y_cyl yc y y-displacement displacement-y disp-y dy position-y y/D "+
			"eta eta_star displacement disp position"),
		field.Turn,
	}
	forceColumns = [3]field.Quantity{
		field.NewQuantity("drag", field.Force, "drag f_x force-x x-force total_x drag-force drag_star f_d"),
		field.NewQuantity("lift", field.Force, "lift f_y force-y y-force total_y lift-force lift_star f_l f force"),
		field.Moment,
	}
	coefficients = [2]field.Quantity{
		field.NewQuantity("cd", nil, "c_d c_x drag-coefficient"),
		field.NewQuantity("cl", nil, "c_l c_y lift-coefficient"),
	}
	seriesColumns = slices.Concat([]field.Quantity{motionTime, forceTime}, displacements[:], forceColumns[:],
		coefficients[:])
)

// series is the tables of a displacement and a force, which may be one.
type series struct {
	measured
	motion, forces *field.ColumnReader
}

func readSeries(path string, body structure.Body, options SeriesOptions) (*measured, error) {
	s := series{measured: measured{body: body}}
	err := s.open(path, options)
	if err != nil {
		return &s.measured, err
	}
	err = s.read(options.needsDrag)
	s.notes = append(s.notes, s.motion.Remarks()...)
	if s.forces != s.motion {
		s.notes = append(s.notes, s.forces.Remarks()...)
	}
	if err == nil {
		s.applyDefaultScales()
	}
	return &s.measured, err
}

func (s *series) open(path string, options SeriesOptions) (err error) {
	s.motion, err = field.Open(path, options.Options, seriesColumns...)
	s.forces = s.motion
	if err == nil && options.Forces != "" {
		s.forces, err = field.Open(options.Forces, options.Options, seriesColumns...)
	}
	return err
}

func (s *series) read(needsDrag bool) error {
	t, err := s.motion.Finite(motionTime)
	if err != nil {
		return err
	}
	forceT := t
	if s.forces != s.motion || s.forces.Maps(forceTime) || !s.motion.Maps(motionTime) && s.forces.Has(forceTime) {
		forceT, err = s.forces.Finite(forceTime)
	}
	if err != nil {
		return err
	}
	for _, axis := range []int{crossFlow, streamwise, torsional} {
		if !s.motion.Has(displacements[axis]) || !s.hasForce(axis) || axis == torsional && s.body.Inertia == 0 {
			continue
		}
		read := structure.Series{T: t, ForceT: forceT}
		read.Displacement, err = s.motion.Finite(displacements[axis])
		if err != nil {
			return err
		}
		read.Force, err = s.readForce(axis)
		if err != nil {
			return err
		}
		if axis == torsional {
			floats.Scale(numeric.Degree, read.Displacement)
		}
		s.axes[axis] = read
	}
	if !slices.ContainsFunc(s.axes[:], func(read structure.Series) bool { return read.T != nil }) {
		return s.describeMissingColumn()
	}
	s.streamAxes = s.axes
	if needsDrag && s.axes[streamwise].T == nil && s.hasForce(streamwise) {
		s.streamAxes[streamwise].Force, err = s.readForce(streamwise)
		if err != nil {
			return err
		}
	}
	onOneClock := func(sheet *field.ColumnReader) flow.Units { return flow.Units{Time: sheet.Units().Time} }
	return onOneClock(s.motion).Agree(s.motion.Name, onOneClock(s.forces), s.forces.Name)
}

func (s *series) hasForce(axis int) bool {
	return s.forces.Has(forceColumns[axis]) || axis != torsional && s.forces.Has(coefficients[axis])
}

func (s *series) describeMissingColumn() error {
	axis := crossFlow
	if s.body.Mass == 0 && s.body.Inertia != 0 {
		axis = torsional
	}
	_, err := s.motion.Require(displacements[axis])
	if err != nil {
		return err
	}
	_, err = s.forces.Require(forceColumns[axis])
	return setting.Errorf("%w, or name the file that has it with %s", err, forcesOption)
}

// readForce falls back on the coefficient.
func (s *series) readForce(axis int) ([]float64, error) {
	if s.forces.Has(forceColumns[axis]) {
		return s.forces.Finite(forceColumns[axis])
	}
	coefficient, err := s.forces.Finite(coefficients[axis])
	if err != nil {
		return nil, err
	}
	if s.lacksScales() {
		return nil, setting.Errorf("the series has units but gives its force as a coefficient: give %s, %s and %s",
			setting.Name("Diameter"), setting.Name("Speed"), setting.Name("Density"))
	}
	s.notef("the %s is taken as its coefficient times density speed² diameter / 2", forceColumns[axis].Key)
	b := withScales(s.body, flow.Scales{})
	floats.Scale(b.Density*b.Speed*b.Speed*b.Diameter/2, coefficient)
	return coefficient, nil
}

func (s *series) hasScales() bool {
	return s.body.Diameter != 0 && s.body.Speed != 0 && s.body.Density != 0
}

// lacksScales is true if the series has units, so that 1 is no default for a scale that is not given.
func (s *series) lacksScales() bool {
	return !s.hasScales() && (s.motion.Dimensional() || s.forces.Dimensional())
}

func (s *series) applyDefaultScales() {
	switch {
	case s.lacksScales():
		s.unscaled = true
		s.notef("the mass ratio, reduced velocity and Strouhal number need the diameter, speed and density")
	case !s.hasScales():
		s.body = withScales(s.body, flow.Scales{})
		s.notef("the dimensionless results take diameter %g, speed %g and density %g",
			s.body.Diameter, s.body.Speed, s.body.Density)
	}
}
