package input_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

// writeFiles writes each text to f1.csv, f2.csv and so on.
func writeFiles(t *testing.T, texts ...string) (paths []string) {
	t.Helper()
	dir := t.TempDir()
	for i, text := range texts {
		paths = append(paths, filepath.Join(dir, fmt.Sprintf("f%d.csv", i+1)))
		err := os.WriteFile(paths[i], []byte(text), 0o600)
		if err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

func expectError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("actual error %v, expected one with %q", err, part)
	}
}

func expectColumns(t *testing.T, name string, expected []float64, columns ...[]float64) {
	t.Helper()
	actual := slices.Concat(columns...)
	if !floats.EqualApprox(actual, expected, 1e-14) {
		t.Errorf("%q gave %v, expected %v", name, actual, expected)
	}
}

func TestOneSampleInManySpellings(t *testing.T) {
	type options = flow.ReadOptions
	for text, o := range map[string]options{
		"v,u,y,x,t,note\n5,4,3,2,1,\"a, b\"":                                   {},
		"Time,T,U:0,U:1,U:2,Points:0,Points:1,Points:2\n1,300,4,5,0,2,3,0":     {},
		"flow-time x-coordinate y-coordinate x-velocity y-velocity\n1 2 3 4 5": {},
		"t,x,y,U,Ux,Uy\n1,2,3,6.4,4,5":                                         {},
		"t (ms);X mm;Y [cm];U m/s;V km/h\n1000;2000;300;4,0;18":                {},
		"t,x,y,u,v\ns,mm,mm,mm/s,mm/s\n1,2000,3000,4000,5000":                  {},
		"t,x [px],y [px],u,v\n1,4,6,400,500": {
			Units: flow.Units{Length: "0.5", Velocity: "cm/s"},
		},
		"when,x,y,a,b\n1,2,3,4,5": {
			Columns: map[string]string{"t": "when", "u": "4", "v": "B"},
		},
		"5 4 3 2 1": {
			Columns: map[string]string{"t": "5", "x": "4", "y": "3", "u": "2", "v": "1"},
		},
		"t,x,y,u,v\n1,2,3,4,5\n1,2,4,,":                                     {DropInvalid: true},
		"t,x,y,u,v,CHC\n1,2,3,4,5,1\n1,2,4,9,9,-1\n1,2,5,nan,nan,1":         {},
		"t,x,y,u,v,flags,mask\n1,2,3,4,5,0,0\n1,2,4,9,9,1,0\n1,2,5,0,0,0,1": {},
		"t,x,y,u,v,mask\n1,2,3,4,5,1\n1,2,4,9,9,0": {
			Columns: map[string]string{"valid": "mask"},
		},
		"VARIABLES=\"X\",\"Y\",\"VX\",\"VY\",\"isValid\"\nZONE SOLUTIONTIME=1\n2 3 4 5 1\n2 4 0 0 0": {},
	} {
		f, _, err := flow.ReadSamples(writeFiles(t, text), o)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		}
		expectColumns(t, text, []float64{1, 2, 3, 4, 5}, f.T, f.X, f.Y, f.U, f.V)
	}
}

func TestAmbiguousSamplesAreRejected(t *testing.T) {
	for expected, texts := range map[string][]string{
		"no column for v":      {"t,x,y,u\n1,2,3,4"},
		"line 3: u is empty":   {"t,x,y,u,v\n1,2,3,4,5\n1,2,3,NaN,5"},
		"no velocity unit":     {"t,x mm,y mm,u,v\n1,2,3,4,5"},
		"the other component":  {"t,x mm,y,u m/s,v m/s\n1,2,3,4,5"},
		"not a known length":   {"t,x px,y px,u,v\n1,2,3,4,5"},
		"f2.csv is not stated": {"t,x mm,y mm,u m/s,v m/s\n1,2,3,4,5", "t,x,y,u,v\n2,2,3,4,5"},
		"no velocity unit: ":   {"t ms,x m,y m,u,v\n1,2,3,4,5"},
		"with DT":              {"x,y,u,v\n2,3,4,5", "x,y,u,v\n2,3,4,5"},
		"has no header":        {"0 1 7 4 5\n0 2 8 4 5\n1 1 7 4 5\n1 2 8 4 5"},
		"set for most":         {"t,x,y,u,v,mask\n1,2,3,4,5,1\n1,2,4,4,5,1\n1,2,5,0,0,0"},
		"marked invalid":       {"t,x,y,u,v,CHC\n1,2,3,4,5,-1"},
		"no x-y plane":         {"t,x,y,z,u,v\n1,2,0,0,4,5\n1,2,1,1,4,5\n1,2,2,2,4,5"},
	} {
		_, _, err := flow.ReadSamples(writeFiles(t, texts...), flow.ReadOptions{})
		expectError(t, err, expected)
	}
}

func TestSeriesIsInNaturalOrder(t *testing.T) {
	var texts []string
	for i := range 12 {
		texts = append(texts, fmt.Sprintf("x,y,u,v\n0,0,%d,0\n1,0,nan,nan", i))
	}
	paths := writeFiles(t, texts...)
	slices.Sort(paths)
	f, reading, err := flow.ReadSamples(paths, flow.ReadOptions{DT: 0.5})
	if err != nil || reading.Dropped != 12 {
		t.Fatal(err, reading)
	}
	floats.Scale(0.5, f.U)
	expectColumns(t, "series", f.U, f.T)
}

func TestPointsAndMotionKeepInStepWithTheFlow(t *testing.T) {
	paths := writeFiles(t, "y mm,u,x mm,t\n3,bad,2,1000000000.001\n3,,2,1", "t,x,y\n2,0,5\n1,0,4\n2,0,5")
	millimetres := flow.Units{Length: "mm"}
	points, given, _, err := flow.ReadPoints(paths[0], flow.ReadOptions{}, millimetres)
	if err != nil {
		t.Fatal(err)
	}
	expectColumns(t, "points", []float64{1000000000.001, 1, 0.002, 0.002, 2, 2}, points.T, points.X, given.X)
	_, _, _, err = flow.ReadPoints(paths[0], flow.ReadOptions{}, flow.Units{})
	expectError(t, err, "Units.Length")
	_, _, err = flow.ReadMotion(paths[1], flow.ReadOptions{}, millimetres)
	expectError(t, err, "Units.Length")
	m, _, _ := flow.ReadMotion(paths[1], flow.ReadOptions{Units: millimetres}, millimetres)
	expectColumns(t, "motion", []float64{1, 2, 0.004, 0.005}, m.T, m.Y)
	series := writeFiles(t, "x mm,y mm,u m/s,v m/s\n1,2,3,4", "t ms,x mm,y mm\n1,0,0\n2,0,0")
	_, reading, _ := flow.ReadSamples(series[:1], flow.ReadOptions{DT: 1})
	m, _, _ = flow.ReadMotion(series[1], flow.ReadOptions{}, reading.Units)
	expectColumns(t, "milliseconds beside a series", []float64{0.001, 0.002}, m.T)
	_, _, err = flow.ReadMotion(writeFiles(t, "t,x,y\n1,0,4\n1,0,5")[0], flow.ReadOptions{}, flow.Units{})
	expectError(t, err, "line 3: time 1 comes twice")
}

func TestDeepVIVLayout(t *testing.T) {
	const path = "../../../table/testdata/cells-compressed.mat"
	f, _, err := flow.ReadSamples([]string{path}, flow.ReadOptions{})
	if err != nil || f.Len() != 18 {
		t.Fatal(f.Len(), err)
	}
	expectColumns(t, "last sample", []float64{1.5, -2, 1, 81.5, -81.5}, f.T[17:], f.X[17:], f.Y[17:], f.U[17:], f.V[17:])
	m, _, _ := flow.ReadMotion(path, flow.ReadOptions{}, flow.Units{})
	expectColumns(t, "motion", []float64{0, 0.5, 1, 1.5, 0, 0, 0, 0, 0, 0.125, 0.25, 0.375}, m.T, m.X, m.Y)
}

func TestCaseReadsBackExactly(t *testing.T) {
	a, b := []float64{1e9, 1e9 + 1e-6}, []float64{math.Pi, -1e-30}
	samples := flow.Field{Points: flow.Points{T: a, X: b, Y: a}, U: b, V: a}
	c := flow.Case{Test: samples, Forces: flow.Forces{T: a, Drag: b, Lift: a, ViscousLift: b},
		Observations: flow.Observations{
			Samples: samples, Motion: samples.Points, Frame: flow.Body, Re: 80, Scales: flow.Scales{Diameter: 0.02},
		}}
	c.Test.P = b
	dir := filepath.Join(t.TempDir(), "case")
	err := flow.WriteCase(dir, c)
	if err != nil {
		t.Fatal(err)
	}
	expectError(t, flow.WriteCase(dir, flow.Case{}), "already holds")
	actual, err := flow.ReadCase(os.DirFS(dir))
	if err != nil || !reflect.DeepEqual(actual, c) {
		t.Errorf("read back %+v, %v", actual, err)
	}
}

// The expected counts and sums of u are from NumPy and VTK.
func TestRealExports(t *testing.T) {
	const dir = "../../../../../shared/data/flow/"
	_, err := os.Stat(dir)
	if err != nil {
		t.Skip("no third-party data")
	}
	for name, expected := range map[string][2]float64{
		"cfd-exports/example_Ub_planeZ_0.01.raw":                                          {10000, 268.5736219},
		"cfd-exports/example_dim_vel_000010.dat":                                          {61846, 22283841.498},
		"piv-exports/Insight/Run000003.T000.D000.P000.H001.L.vec":                         {3570, 12.581193},
		"piv-exports/PIV_Challenge/B00002.txt":                                            {1566, -1856.0839918},
		"piv-exports/openpiv_txt/Gamma1_Gamma2_tutorial_notebook/OpenPIVtxtFilePair0.txt": {2511, 2198.9416482},
		"piv-exports/openpiv_txt/interTest.txt":                                           {565, 2002.7752707},
		"piv-exports/openpiv_vec/exp1_001_b.vec":                                          {660, -61.3005},
		"cfd-exports/cylinder-snapshot.vtu":                                               {13988, 12126.176192},
	} {
		f, reading, err := flow.ReadSamples([]string{dir + name}, flow.ReadOptions{Snapshot: true})
		tolerance := 1e-8
		if strings.Contains(strings.Join(reading.Notes, " "), "spurious") && !strings.Contains(name, "cylinder") {
			tolerance = 0.01 // measured files lose a few vectors
		}
		actual := [2]float64{float64(f.Len()), floats.Sum(f.U)}
		if err != nil || !floats.EqualApprox(actual[:], expected[:], tolerance) {
			t.Errorf("%s gave %v, %v, expected %v", name, actual, err, expected)
		}
	}
	wake, _, err := flow.ReadSamples([]string{dir + "nektar-wake/NSexternel_sample.csv"}, flow.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	err = (flow.Observations{Samples: wake, Re: 100}).Check()
	if err != nil {
		t.Errorf("a window on the wake alone: %v", err)
	}
}

func BenchmarkReadSamples(b *testing.B) {
	const rows = 4_000_000
	var block strings.Builder
	for i := range 1000 {
		k := float64(i)
		fmt.Fprintf(&block, "%.6g,%.6g,%.6g,%.6g,%.6g\n", k/10, math.Sin(k), math.Cos(k), math.Sqrt(k), -1/(k+3))
	}
	path := filepath.Join(b.TempDir(), "flow.csv")
	err := os.WriteFile(path, []byte("t,x,y,u,v\n"+strings.Repeat(block.String(), rows/1000)), 0o600)
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		f, _, err := flow.ReadSamples([]string{path}, flow.ReadOptions{})
		if err != nil || f.Len() != rows {
			b.Fatal(f.Len(), err)
		}
	}
}
