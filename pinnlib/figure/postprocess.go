package figure

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/postprocess"
)

// Spectrum draws the densities of the drag and lift coefficients, up to a Strouhal number of maxStrouhal.
func Spectrum(s postprocess.Spectrum) Plot {
	const maxStrouhal = 1.2
	strouhal := s.Columns.Values("strouhal")
	count, _ := slices.BinarySearch(strouhal, maxStrouhal)
	return Plot{X: "fD/U", Y: "power spectral density", LogY: true, Width: 6, Series: []Series{
		{Name: "Cd", X: strouhal[1:count], Y: s.Columns.Values("cd_psd")[1:count]},
		{Name: "Cl", X: strouhal[1:count], Y: s.Columns.Values("cl_psd")[1:count]},
	}}
}

// VortexForce draws the parts of the lift that [postprocess.ComputeVortexForce] returns.
func VortexForce(columns field.Columns, units Units) Plot {
	t := columns.Values("t")
	return Plot{X: Label("t", cmp.Or(columns[0].Unit, units.Time)), Y: "Cl", Width: 6, Series: []Series{
		{Name: "vortex", X: t, Y: columns.Values("cl_vortex")},
		{Name: "potential", X: t, Y: columns.Values("cl_potential"), Style: Dashed},
	}}
}

// PhaseAverages draws the vorticity at each phase, on one colour scale.
func PhaseAverages(averages *postprocess.PhaseAverages, units Units) Figure {
	scale, maps := ColourRange(true, averages.Bins[0].Vorticity), []Figure{}
	for _, bin := range averages.Bins {
		panel := newGridMap(bin.GridField, units, fmt.Sprintf("vorticity at %.4g°", bin.Phase), bin.Vorticity)
		panel.Range = scale
		maps = append(maps, panel)
	}
	return Tile(2, maps...)
}

// POD draws u and v of each mode.
func POD(pod *postprocess.POD, units Units) Figure {
	var maps []Figure
	for k, mode := range pod.Modes {
		title := fmt.Sprintf("mode %d, %.3g%% of the energy: ", k+1, 100*pod.EnergyFractions[k])
		maps = append(maps, newGridMap(mode, units, title+"u", mode.U), newGridMap(mode, units, title+"v", mode.V))
	}
	return Tile(2, maps...)
}

func newGridMap(f postprocess.GridField, units Units, title string, values []float64) Map {
	return Map{
		Title: title, X: Label("x", units.Length), Y: Label("y", units.Length), Width: 4.4,
		Grid:   Grid{X: Span(f.X), Y: Span(f.Y), NX: f.ColumnCount, NY: f.RowCount},
		Values: values, Signed: true, Outlines: f.Outlines,
	}
}
