// Package validate rejects a set-up that the measured flow contradicts, before any training.
//
// Each check needs enough samples in its own part of the flow, and passes without them. The limits allow for noise,
// blockage and masks, so they catch gross errors only: calibration finds the small ones.
package validate

import (
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
)

// The settings that errors name.
const (
	FrameSetting    = setting.Name("Frame")
	MotionSetting   = setting.Name("Motion")
	CentreSetting   = setting.Name("Centre")
	diameterSetting = setting.Name("Diameter")
	speedSetting    = setting.Name("Speed")
	BodiesSetting   = setting.Name("Bodies")
)

// Setup is a velocity field with its nominal set-up.
type Setup struct {
	geometry.Reference
	Samples field.Field
	// Track is the first body's motion, as it was measured.
	Track field.Points
	// Re is zero if it is unknown.
	Re float64
	// HasAngle says that the user gave the stream's direction.
	HasAngle bool
}

// Check returns an error that names the cause and the remedy if the samples contradict the set-up.
func (s Setup) Check() error {
	checks := []func() error{s.checkInteriors, s.checkMaxSpeed, s.checkOutlines}
	switch {
	case len(s.Solids) == 0:
		return nil
	case s.IsSingleCircle():
		checks = newCylinder(s).listChecks()
	}
	for _, check := range checks {
		err := check()
		if err != nil {
			return err
		}
	}
	return nil
}

// listRows returns the rows of the samples that a check reads.
func (s Setup) listRows() []int { return geometry.SelectRows(s.Samples.Len(), 50_000) }

// checkMaxSpeed compares the order of magnitude of the samples with the nominal speed.
func (s Setup) checkMaxSpeed() error {
	const minRatio, maxRatio = 0.2, 5
	speed := numeric.Quantile(0.98, numeric.Map(s.listRows(), func(i int) float64 {
		return math.Hypot(s.Samples.U[i], s.Samples.V[i])
	}))
	if !s.StillFluid && (speed < minRatio*s.Speed || speed > maxRatio*s.Speed) {
		return setting.Errorf("the fastest samples move at %.3g, which does not suit a free stream of %g: "+
			"give %s in the unit of u and v", speed, s.Speed, speedSetting)
	}
	return nil
}

// errorfMisplaced returns an error that ends with the settings that position the body.
func (s Setup) errorfMisplaced(format string, args ...any) error {
	switch {
	case !s.IsSingleCircle():
		return setting.Errorf(format+" %s, that it has the origin and the unit of the samples, and its %s",
			append(args, BodiesSetting, MotionSetting)...)
	case s.Track.Len() == 0:
		args = append(args, diameterSetting, CentreSetting, MotionSetting)
		return setting.Errorf(format+" %s and %s, that no axis is mirrored, and give %s if the cylinder moves", args...)
	}
	return setting.Errorf(format+" %s and %s, and that the motion has the origin, units and clock of the samples, "+
		"with no axis mirrored", append(args, FrameSetting, diameterSetting)...)
}
