package input_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

func TestFilesNumbersGiveTheTimes(t *testing.T) {
	for names, expected := range map[string][]float64{
		"B00001.txt B00002.txt B00004.txt":                 {0, 1, 3},
		"run7/f10.vec run7/f20.vec run7/f30.vec":           {0, 1, 2},
		"f5 f10 f20 f25":                                   {0, 1, 3, 4},
		"Test_8/A000.txt Test_9/A000.txt Test_11/A000.txt": {0, 1, 3},
		"img1_img2.txt img3_img4.txt img7_img8.txt":        {0, 1, 3},
		"0.05/U.raw 0.1/U.raw 0.15/U.raw 0.25/U.raw":       {0, 1, 2, 4},
		"0.5/U 1/U 1.5/U":                                  {0, 1, 2},
		"a1.9.csv a1.10.csv a1.11.csv":                     {0, 1, 2},
		"ms0 ms33 ms67 ms133":                              {0, 1, 2, 4},
		"20260301_125958 20260301_125959 20260301_130000":  {0, 1, 2},
		"at125959800 at125959900 at130000000":              {0, 1, 2},
		"a.csv b.csv c.csv":                                {0, 1, 2},
		"f0 f10 f25 f32":                                   {0, 1, 2, 3},
		"f999998 f999999 f1000000":                         {0, 1, 2},
	} {
		dir := t.TempDir()
		var paths []string
		var order []float64
		for i, name := range strings.Fields(names) {
			path := filepath.Join(dir, name)
			err := os.MkdirAll(filepath.Dir(path), 0o700)
			if err == nil {
				err = os.WriteFile(path, fmt.Appendf(nil, "x,y,u,v\n0,0,%d,1", i), 0o600)
			}
			if err != nil {
				t.Fatal(err)
			}
			paths, order = append(paths, path), append(order, float64(i))
		}
		slices.Reverse(paths)
		f, _, err := flow.ReadSamples(paths, flow.ReadOptions{DT: 1})
		if err != nil || !slices.Equal(f.T, expected) || !slices.Equal(f.U, order) {
			t.Errorf("%s: files %v at times %v, expected %v: %v", names, f.U, f.T, expected, err)
		}
	}
}

func TestOptionalColumns(t *testing.T) {
	read := func(text string, options flow.ReadOptions) flow.Field {
		t.Helper()
		f, _, err := flow.ReadSamples(writeFiles(t, text), options)
		if err != nil {
			t.Fatal(err)
		}
		return f
	}
	steady := flow.ReadOptions{Steady: true}
	f := read("x mm,y mm,z mm,Vx mm/s,Vy mm/s,Vz mm/s\n0,0,0,1,1,1\n1,1,1,1,1,2\n2,2,2,1,1,3", steady)
	expectColumns(t, "a volume", []float64{0, 0, 0, 0, 0.001, 0.002, 0.001, 0.002, 0.003}, f.T, f.Z, f.W)
	f = read("t,x,y,z,u,v,w\n0,0,0,5,1,1,1\n0,0,1,5,1,1,2", flow.ReadOptions{})
	expectColumns(t, "a stereo plane", []float64{1, 2}, f.Z, f.W)
	f = read("x m,y m,u cm/s,v cm/s,u'u',<uv> [m^2/s^2],vv [(mm/s)²]\n0,0,1,1,2,3,4\n0,1,1,1,,,", steady)
	expectColumns(t, "stresses", []float64{2e-4, 3, 4e-6}, f.UU, f.UV, f.VV)
	f = read("t,x,y,u,v,uu,sigma\n0,0,0,1,1,text,0.1\n0,0,1,1,1,,", flow.ReadOptions{})
	expectColumns(t, "an uncertainty", []float64{0.1, 0.1}, f.UU, f.Sigma)
	f = read("t,x m,y m,u mm/s,v mm/s,Uncertainty Vx,Uncertainty Vy\n0,0,0,1,1,1,7", flow.ReadOptions{})
	expectColumns(t, "two uncertainties", []float64{0.005}, f.Sigma)
	f = read("frame,x,y,u,v\n3,0,0,1,1\n5,0,0,1,1", flow.ReadOptions{DT: 0.5})
	expectColumns(t, "frame numbers", []float64{0, 1}, f.T)

	_, _, err := flow.ReadSamples(writeFiles(t, "x,y,u,v,uu,vv\n0,0,1,1,1,1"), steady)
	expectError(t, err, "no column for uv")
	_, _, err = flow.ReadSamples(writeFiles(t, "t,x,y,u,v\n0,0,0,1,1\n1,0,0,1,1"), steady)
	expectError(t, err, "leave out Steady")
	points, _, _, err := flow.ReadPoints(writeFiles(t, "z,y,x\n1,2,3\n4,5,6")[0], steady, flow.Units{})
	if err != nil {
		t.Fatal(err)
	}
	expectColumns(t, "steady points", []float64{0, 0, 3, 6, 1, 4}, points.T, points.X, points.Z)
}

func TestACaseTakesTheForcesThatWePrint(t *testing.T) {
	c, err := flow.ReadCase(fstest.MapFS{
		"train.csv":  {Data: []byte("t,x,y,u,v\n0,0,0,1,1")},
		"forces.csv": {Data: []byte("t,drag,lift,drag_pressure,drag_viscous,pressure_lift,lift_viscous\n0,3,7,1,2,3,4")},
	})
	if err != nil {
		t.Fatal(err)
	}
	f := c.Forces
	expectColumns(t, "the parts", []float64{1, 2, 3, 4}, f.PressureDrag, f.ViscousDrag, f.PressureLift, f.ViscousLift)
}
