package input_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

// formatExport writes a grid of 4 by 3 points, whose last column is invalid. The formats take x and y.
func formatExport(header, valid, invalid string) string {
	for k := range 12 {
		format := valid
		if k%4 == 3 {
			format = invalid
		}
		header += "\r\n" + fmt.Sprintf(format, k%4, k/4)
	}
	return header
}

func TestVendorsExports(t *testing.T) {
	const pivlabTitle = "PIVlab, ASCII chart output - 01-Mar-2026\r\nFRAME: 1, filenames: A: a.tif & B: b.tif, " +
		"conversion factor xy (px -> m): 1, conversion factor uv (px/frame -> m/s): 1"
	for _, text := range []string{
		formatExport(`VARIABLES = "x", "y", "u", "v", "isNaN"`+"\nZONE I=4, J=3, F=POINT", "%d %d 0.25 0.01 0", "%d %d 0 0 1"),
		formatExport("", "%d,%d,0.25,0.01,1", "%d,%d,NaN,NaN,0"),
		formatExport(pivlabTitle, "%d,%d,0.25,0.01,1,7,7,7", "%d,%d,0.3,0.1,2,7,7,7"),
		formatExport("x [m],y [m],u [m/s],v [m/s],Vector type [-]", "%d,%d,0.25,0.01,3", "%d,%d,0.3,0.1,2"),
		formatExport(`#DaVis 10.x 2C vector field 4 4 3 "x [mm]";"y [mm]";"Vx [m/s]";"Vy [m/s]"`,
			"%d;%d;0,25;0,01", "%d;%d;0;-0"),
		formatExport(`"#DaVis 10.x 2C vector field 4 4 3 ""x [mm]""",y [mm],Vx [m/s],Vy [m/s]`, "%d,%d,0.25,0.01", "%d,%d,0,0"),
	} {
		f, reading, err := flow.ReadSamples(writeFiles(t, text), flow.ReadOptions{Snapshot: true})
		if err != nil || reading.Dropped != 3 || !slices.Equal(f.U, slices.Repeat([]float64{0.25}, 9)) {
			t.Errorf("%.60q gave u = %v: %v", text, f.U, err)
		}
		if strings.Contains(text, "DaVis") && reading.Units.Length != "mm" {
			t.Errorf("%.60q is in %+v", text, reading.Units)
		}
	}
}

// Of its three frames, the second was never validated. In each, one vector of six is masked and one is wild.
func TestPIVlabsMATFile(t *testing.T) {
	paths := []string{"../../../table/testdata/pivlab.mat"}
	f, _, err := flow.ReadSamples(paths, flow.ReadOptions{DT: 0.5})
	if err != nil {
		t.Fatal(err)
	}
	expectColumns(t, "u", []float64{1, 1, 1, 1, 9, 2, 2, 2, 2, 3, 3, 3, 3}, f.U)
	expectColumns(t, "t", []float64{0, 0.5, 1}, slices.Compact(f.T))
	_, _, err = flow.ReadSamples(paths, flow.ReadOptions{})
	expectError(t, err, "several frames")
}

// The file has t[4], x[5], y[5], and u[5, 4] and v[5, 4] in which u is x + 10 t.
func TestArraysWithAFrameAxis(t *testing.T) {
	const path = "../../../table/testdata/probes.npz"
	f, _, err := flow.ReadSamples([]string{path}, flow.ReadOptions{DT: 1, Columns: map[string]string{"t": "none"}})
	if err != nil {
		t.Fatal(err)
	}
	expectColumns(t, "times from the axis", f.U, floats.AddScaledTo(make([]float64, 20), f.X, 10, f.T))
	points, _, _, err := flow.ReadPoints(path, flow.ReadOptions{}, flow.Units{})
	if err != nil {
		t.Fatal(err)
	}
	expectColumns(t, "points", slices.Concat(f.T, f.X), points.T, points.X)
}

// The files hold frames of 20 by 12 points, with x = x0 + i*dx and y = x0 + j*dx.
func TestExportedFilesGiveTheirValues(t *testing.T) {
	computeLinear := func(frame, i, j float64) (u, v float64) { return 1 + i/10 + 50*frame, -j / 10 }
	computeWave := func(frame, i, j float64) (u, v float64) {
		return 1 + 0.1*math.Sin(0.1*i+0.33*j) + frame/100, 0.1*math.Cos(0.11*i+0.1*j) + frame/100
	}
	pixels := flow.Units{Length: "0.5", Velocity: "2"}
	for name, c := range map[string]struct {
		rowCount      int
		x0, dx, speed float64
		compute       func(frame, i, j float64) (u, v float64)
		units         flow.Units
	}{
		"dantec-indices.txt":        {213, 7e-4, 2e-4, 1, computeWave, flow.Units{}},
		"davis10.csv":               {240, 0, 1e-4, 1, computeWave, flow.Units{}},
		"davis10-tecplot.dat":       {216, 0, 1e-4, 1, computeLinear, flow.Units{}},
		"latin1-um.csv":             {240, 0, 1e-7, 1e-6, computeLinear, flow.Units{}},
		"float16.npz":               {1200, 0, 0.1, 1, computeLinear, flow.Units{}},
		"three-frames.npz":          {720, 0, 0.1, 1, computeLinear, flow.Units{}},
		"two-frames.mat":            {480, 0, 0.1, 1, computeWave, flow.Units{}},
		"pivlab-space-px.txt":       {216, 0, 0.05, 2, computeLinear, pixels},
		"pivlab-tecplot-mframe.dat": {240, 0, 0.1, 2, computeLinear, pixels},
		"pivlab-px.mat":             {960, 0, 0.1, 2, computeLinear, pixels},
	} {
		paths := []string{"../../../table/testdata/exports/" + name}
		options := flow.ReadOptions{DT: 1, Columns: map[string]string{"t": "none"}}
		if c.units == pixels {
			_, _, err := flow.ReadSamples(paths, options)
			expectError(t, err, "which is not a known")
		}
		options.Units = c.units
		f, _ := readSamples(t, paths, options)
		if f.Len() != c.rowCount {
			t.Errorf("%s has %d rows, expected %d", name, f.Len(), c.rowCount)
		}
		for row := range f.Len() {
			u, v := c.compute(f.T[row], (f.X[row]-c.x0)/c.dx, (f.Y[row]-c.x0)/c.dx)
			if !(math.Hypot(f.U[row]/c.speed-u, f.V[row]/c.speed-v) < 1e-3*u) {
				t.Fatalf("%s has %g, %g in row %d, expected %g, %g", name, f.U[row], f.V[row], row, u*c.speed, v*c.speed)
			}
		}
	}
}

func TestVendorColumnNames(t *testing.T) {
	const tsi = `VARIABLES="X pixel", "Y pixel", "U pixel", "V pixel", "CHC", ` +
		`DATASETAUXDATA MicrosecondsPerDeltaT="2000.0" ZONE I=1, J=1, F=POINT` + "\n10, 20, 0.06, 0.08, 1"
	for text, expected := range map[string][]float64{
		tsi: {1, 2, 3, 4},
		"x/c,y/c,u/Uinf,v/Uinf,uu/Uinf^2,uv/Uinf^2,vv/Uinf^2\n1,2,3,4,5,6,7": {1, 2, 3, 4, 5, 6, 7},
		"x,y,x (pix)[pix],y (pix)[pix],x (mm)[mm],y (mm)[mm],U pix[pix],V pix[pix],U[m/s],V[m/s],Status[-]\n" +
			"0,0,8,8,1000,2000,9,9,3,4,Valid\n1,0,8,8,0,0,9,9,9,9,Substituted": {1, 2, 3, 4},
		"x,y,u,v,status\n1,2,3,4,running": {1, 2, 3, 4},
		"x [m];y [m];Velocity |V| [m/s];Velocity u [m/s];Velocity v [m/s];Reynolds stress Rxx [(mm/s)^2];" +
			"Reynolds stress Rxy [(m/s)^2];Reynolds stress Ryy [(m/s)^2];Uncertainty V [m/s];Uncertainty Vx [m/s];" +
			"Uncertainty Vy [m/s]\n1;2;5;3;4;5e6;6;7;99;8;8": {1, 2, 3, 4, 5, 6, 7, 8},
	} {
		options := flow.ReadOptions{Snapshot: true}
		if text == tsi {
			options.Units.Length = "0.1"
		}
		f, _ := readSamples(t, writeFiles(t, text), options)
		expectColumns(t, text, expected, f.X, f.Y, f.U, f.V, f.UU, f.UV, f.VV, f.Sigma)
	}
}
