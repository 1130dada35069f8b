package viv_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/datasets"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/structure"
	"github.com/pinnlab/pinnlab/pinnlib/viv"
)

func TestIntervalsCarryTheBands(t *testing.T) {
	settings := flow.Settings{Steps: 200, Width: 8, Layers: 2, Batch: 64, Ensemble: 2}
	model, err := flow.Fit(t.Context(), datasets.VIV1DOF().Observations, settings)
	if err != nil {
		t.Fatal(err)
	}
	mount, err := viv.Identify(model, structure.Body{Mass: 2})
	if err != nil {
		t.Fatal(err)
	}
	bands, err := model.ForceBands()
	if err != nil {
		t.Fatal(err)
	}
	// A force as large as the band, in phase with the displacement, would move the stiffness this far.
	shift := math.Sqrt2 * floats.Min(bands.Lift) / mount.Amplitude
	half := mount.StiffnessInterval[1] - mount.Stiffness
	if !(half >= shift) || mount.Streamwise != nil {
		t.Errorf("the stiffness is within %g, and the band alone gives %g; streamwise is %v", half, shift, mount.Streamwise)
	}
}
