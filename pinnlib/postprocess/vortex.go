package postprocess

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
)

// VortexForceSettings are those of [ComputeVortexForce].
type VortexForceSettings struct {
	// Body is counted from zero.
	Body int
	// AddedMass is the body's in potential flow, relative to ρ π D² / 4. It defaults to 1 for a circle, and a moving
	// outline needs it.
	AddedMass float64
}

// ComputeVortexForce splits a body's force into the potential-flow force, which is minus the added mass times the
// acceleration, and the remainder, which is the vortex force.
func ComputeVortexForce(model *flow.Model, settings VortexForceSettings) (field.Columns, error) {
	loads, motion, err := loadForcesAndMotion(model, settings.Body)
	if err != nil {
		return nil, err
	}
	const addedMassSetting = setting.Name("AddedMass")
	if settings.AddedMass < 0 || !numeric.IsFinite(settings.AddedMass) {
		return nil, setting.Errorf("%s must be a positive number, not %g", addedMassSetting, settings.AddedMass)
	}
	if settings.AddedMass == 0 && model.Solids[settings.Body].Corners != nil && isMoving(motion) {
		return nil, setting.Errorf("the body is not a circle: set %s to its added mass in potential flow, "+
			"over density × π diameter² / 4", addedMassSetting)
	}
	addedMass := cmp.Or(settings.AddedMass, 1) * model.Density * math.Pi * model.Diameter * model.Diameter / 4
	computePotentialForce := func(acceleration float64) float64 { return 0 - addedMass*acceleration }
	potentialDrag := numeric.Map(motion.AX, computePotentialForce)
	potentialLift := numeric.Map(motion.AY, computePotentialForce)
	drag, lift := numeric.Subtract(loads.Best.Drag, potentialDrag), numeric.Subtract(loads.Best.Lift, potentialLift)

	columns := flow.Field{Points: flow.Points{T: loads.Best.T}}.ColumnsInUnits(model.Units)
	columns.Add("cd_vortex", drag, model.ForceUnit())
	columns.Add("cl_vortex", lift, model.ForceUnit())
	columns.Add("cd_potential", potentialDrag, model.ForceUnit())
	columns.Add("cl_potential", potentialLift, model.ForceUnit())
	for _, force := range []field.Column{
		{Name: "drag_vortex", Values: drag}, {Name: "lift_vortex", Values: lift},
		{Name: "drag_potential", Values: potentialDrag}, {Name: "lift_potential", Values: potentialLift},
		{Name: "drag_band", Values: loads.Bands.Drag}, {Name: "lift_band", Values: loads.Bands.Lift},
	} {
		if force.Values != nil {
			columns.Add(force.Name, force.Values, getForceScale(model))
			columns[len(columns)-1].Unit = model.Units.NameIfSI("N/m")
		}
	}
	return columns, nil
}

// loadForcesAndMotion returns a body's loads, and its motion at their times on the stream's axes.
func loadForcesAndMotion(model *flow.Model, body int) (*flow.Loads, flow.Kinematics, error) {
	if model.Steady {
		return nil, flow.Kinematics{}, errSteady
	}
	loads, err := model.LoadsOn(body)
	if err != nil {
		return nil, flow.Kinematics{}, err
	}
	following, err := model.Following(body)
	if err != nil {
		return nil, flow.Kinematics{}, err
	}
	return loads, following.StreamMotion(loads.Best.T), nil
}

// getForceScale returns the divisor of a dimensional force's column: NaN if the density is unknown, and otherwise 1.
func getForceScale(model *flow.Model) float64 {
	if model.LacksDensity {
		return math.NaN()
	}
	return 1
}

func isMoving(motion flow.Kinematics) bool {
	return floats.Max(motion.X) > floats.Min(motion.X) || floats.Max(motion.Y) > floats.Min(motion.Y)
}
