package input

import (
	"fmt"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/runs"
)

// The order of the hashed columns is that of stored runs and studies, so the rarer ones count only where present.

// Hash identifies the measurements and the bodies.
func (o Observations) Hash() string {
	f, m := o.Samples, o.Motion
	return runs.Hash(append([][]float64{f.T, f.X, f.Y, f.U, f.V, m.T, m.X, m.Y}, o.listOptionalColumns()...)...)
}

// Hash identifies the observations, their set-up and the truth.
func (c Case) Hash() string {
	o, f, test := c.Observations, c.Observations.Samples, c.Test
	var setup [][]float64
	if o.Angle != nil {
		setup = append(setup, []float64{*o.Angle})
	}
	if o.Window > 0 || o.Pe > 0 {
		setup = append(setup, []float64{o.Window, o.Pe})
	}
	hash := runs.Hash(slices.Concat([][]float64{
		{o.Re, o.Diameter, o.Speed, o.Density}, o.Centre[:], o.Motion.T, o.Motion.X, o.Motion.Y,
		c.Forces.T, c.Forces.Drag, c.Forces.Lift, f.T, f.X, f.Y, f.U, f.V, f.P, test.T, test.X, test.Y, test.U, test.V, test.P,
	}, o.listOptionalColumns(), setup)...) + string(o.Frame)
	if o.Steady || o.NoBody {
		hash += fmt.Sprint(o.Steady, o.NoBody)
	}
	return hash
}

func (o Observations) listOptionalColumns() (columns [][]float64) {
	f := o.Samples
	for _, optional := range [][]float64{f.Z, f.W, f.UU, f.UV, f.VV, f.Sigma} {
		if optional != nil {
			columns = append(columns, optional)
		}
	}
	for _, c := range append(o.Dye.Columns(), o.Taps.Columns()...) {
		columns = append(columns, c.Values)
	}
	for _, body := range o.Bodies {
		var corners []float64
		for _, corner := range body.Outline {
			corners = append(corners, corner[:]...)
		}
		columns = append(columns, corners, body.Centre[:], body.Motion.T, body.Motion.X, body.Motion.Y, body.Turn)
	}
	return columns
}
