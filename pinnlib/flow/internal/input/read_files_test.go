package input_test

import (
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

const (
	twoSnapshots = "t,x,y,u,v\n0,1,1,1,0\n2,1,1,1,0.5\n"
	squareText   = "x,y\n-1,-1\n1,-1\n1,1\n-1,1\n"
)

func mustRead(t *testing.T, files flow.Files, stated flow.Observations) flow.Observations {
	t.Helper()
	o, _, err := files.Read(stated)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestEachBodyGetsItsOwnPlace(t *testing.T) {
	paths := writeFiles(t, twoSnapshots, squareText, "t,x,y,angle (rad)\n2,5,1,0.5\n0,5,0,0\n", "t,x,y\n0,7,7\n")
	o := mustRead(t, flow.Files{
		Velocity: paths[:1],
		Bodies:   []string{"Circle", paths[1], paths[1], "circle", "circle"},
		Motions:  []string{"none", "none", paths[2], "none", paths[3]},
		Centres:  [][2]float64{{1, 2}, {3, 4}}, Pivots: [][2]float64{{-0.5, 0}},
	}, flow.Observations{Re: 80})
	b := o.Bodies
	expectColumns(t, "centres", []float64{1, 2, 0, 0, 3, 4}, b[0].Centre[:], b[1].Centre[:], b[3].Centre[:])
	expectColumns(t, "corners", []float64{-1, -1, -0.5, -1}, b[1].Outline[0][:], b[2].Outline[0][:])
	expectColumns(t, "motion", []float64{0, 2, 0, 1, 0, 90 / math.Pi}, b[2].Motion.T, b[2].Motion.Y, b[2].Turn)
	expectColumns(t, "a still motion", []float64{0, 2, 7, 7}, b[4].Motion.T, b[4].Motion.X)
	if o.Re != 80 || b[0].Outline != nil || b[1].Motion.Len() > 0 {
		t.Errorf("actual %+v", o)
	}
}

func TestBodiesThatDoNotAddUpAreRefused(t *testing.T) {
	paths := writeFiles(t, twoSnapshots, squareText, "x,y\n0,0\n1,1\n1,0\n0,1\n", "time,a,b\n0,0,0\n")
	for part, files := range map[string]flow.Files{
		"none for a body that is fixed": {Bodies: []string{"circle", paths[1]}, Motions: []string{"m.csv"}},
		"the fixed circles number 2":    {Bodies: []string{"circle", "circle"}},
		"the fixed circles number 0":    {Motions: []string{"m.csv"}, Centres: [][2]float64{{1, 1}}},
		"the moving outlines number 0":  {Pivots: [][2]float64{{1, 1}}},
		"no other body":                 {Bodies: []string{"none", "circle"}},
		"f3.csv: the polygon's sides":   {Bodies: paths[2:3]},
		"MotionColumns x=NAME":          {Motions: paths[3:]},
		"DyeColumns c=NAME":             {Dye: paths[0]},
		"are for a directory":           {Scale: 1},
		"pixel with Scale":              {Dye: t.TempDir()},
	} {
		files.Velocity = paths[:1]
		_, _, err := files.Read(flow.Observations{})
		expectError(t, err, part)
	}
}

func TestAerofoilsReadAsTheyAre(t *testing.T) {
	upper := []string{"0.0 0.0", "0.25 0.06", "0.5 0.05", "0.75 0.03", "1.0 0.0"}
	lower := []string{"0.0 0.0", "0.25 -0.04", "0.5 -0.03", "0.75 -0.01", "1.0 0.0"}
	selig := " " + strings.Join(append([]string{upper[4], upper[3], upper[2], upper[1]}, lower...), "\n ")
	lednicer := "  5.   5.\n\n" + strings.Join(upper, "\n") + "\n\n" + strings.Join(lower, "\n")
	for _, name := range []string{
		"", "E387", "NACA 0012", "NACA 2412 AIRFOIL", "CLARK Y", "20-32C AIRFOIL", "S1223, 12%",
	} {
		for _, body := range []string{selig, lednicer} {
			paths := writeFiles(t, twoSnapshots, name+"\n"+body+"\n")
			files := flow.Files{Velocity: paths[:1], Bodies: paths[1:]}
			o, _, err := files.Read(flow.Observations{Scales: flow.Scales{Diameter: 2}})
			if err != nil {
				t.Errorf("%q: %v", name, err)
				continue
			}
			polygon, _ := shape.NewPolygon(o.Bodies[0].Outline)
			expectColumns(t, name, []float64{4 * 0.25 * (0.1 + 0.08 + 0.04)}, []float64{polygon.Area()})
		}
	}
}

func TestAnOutlineUnderATitleKeepsItsSize(t *testing.T) {
	path := writeFiles(t, "NACA 0012\n750 0\n0 60\n-250 0\n0 -60\n")[0]
	millimetres := flow.Units{Length: "mm"}
	corners, _, err := flow.ReadOutline(path, flow.ReadOptions{Units: millimetres}, millimetres)
	if err != nil || len(corners) != 4 {
		t.Fatal(corners, err)
	}
	expectColumns(t, "corners", []float64{0.75, 0, 0, 0.06}, corners[0][:], corners[1][:])
}

func TestAStillMotionPlacesABodyInASteadyFlow(t *testing.T) {
	paths := writeFiles(t, "x,y,u,v\n1,1,1,0\n", "0 0\n2 0\n0 1\n", "t,x,y,angle\n0,5,6,90\n")
	files := flow.Files{Velocity: paths[:1], Bodies: paths[1:2], Motions: paths[2:]}
	body := mustRead(t, files, flow.Observations{Steady: true}).Bodies[0]
	expectColumns(t, "the body", []float64{5, 6, 0, 2}, body.Centre[:], body.Outline[1][:], body.Motion.T)
}

func TestTapsAndDyeComeInSI(t *testing.T) {
	paths := writeFiles(t, "t (ms),x (mm),y (mm),u (m/s),v (m/s)\n0,1,1,1,0\n",
		"t (s);x (cm);y (cm);Pressure (mbar)\n1;2;3;4\n2;2;3;\n", "t [ms],x [mm],y [mm],c\n5,6,7,8\n",
		"t (s),x (m),y (m),p (counts)\n1,2,3,4\n", "t,x,y,p\n1,2,3,4\n")
	o := mustRead(t, flow.Files{Velocity: paths[:1], Taps: paths[1], Dye: paths[2]}, flow.Observations{})
	expectColumns(t, "taps", []float64{1, 0.02, 0.03, 400}, o.Taps.T, o.Taps.X, o.Taps.Y, o.Taps.P)
	expectColumns(t, "dye", []float64{0.005, 0.006, 0.007, 8}, o.Dye.T, o.Dye.X, o.Dye.Y, o.Dye.C)
	for i, part := range []string{"not a known pressure unit", "is not stated"} {
		_, _, err := flow.Files{Velocity: paths[:1], Taps: paths[3+i]}.Read(flow.Observations{})
		expectError(t, err, part)
	}
}

func TestPicturesAreReadWithYUp(t *testing.T) {
	dir := t.TempDir()
	for _, number := range []int{8, 9, 11} {
		img := image.NewNRGBA(image.Rect(0, 0, 3, 2)) // transparent
		img.Set(2, 0, color.Gray{Y: uint8(number)})
		var file strings.Builder
		err := png.Encode(&file, img)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, fmt.Sprintf("frame%d.PNG", number)), []byte(file.String()), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	files := flow.Files{Velocity: writeFiles(t, twoSnapshots), Dye: dir, Scale: 0.1, Origin: [2]float64{-1, 2}}
	files.DT = 0.5
	o := mustRead(t, files, flow.Observations{})
	expectColumns(t, "times", []float64{0, 0.5, 1.5, 0, 2}, o.Dye.T, o.Samples.T)
	expectColumns(t, "the top right pixel", []float64{-0.75, 2.15, 11.0 / 255}, o.Dye.X[2:], o.Dye.Y[2:], o.Dye.C[2:])
}

func TestACaseKeepsItsBodies(t *testing.T) {
	one, two, angle := []float64{1}, []float64{0, 1}, 30.0
	at := flow.Points{T: one, X: one, Y: one}
	expected := flow.Case{
		Observations: flow.Observations{
			Dye: flow.Field{Points: at, C: one}, Pe: 50, Taps: flow.Field{Points: at, P: one},
			Re: 100, Frame: flow.Lab, Angle: &angle, Window: 0.1,
			Bodies: []flow.Obstacle{
				{Centre: [2]float64{1, 2}},
				{Outline: []shape.Point{{0, 0}, {0, 1}, {1, 0}}, Motion: flow.Points{T: two, X: two, Y: two}, Turn: two},
			},
		},
		Forces: flow.Forces{T: one, Drag: one, Lift: one, Moment: one},
	}
	dir := t.TempDir()
	err := flow.WriteCase(dir, expected)
	if err != nil {
		t.Fatal(err)
	}
	actual, err := flow.ReadCase(os.DirFS(dir))
	if err != nil || !reflect.DeepEqual(actual, expected) {
		t.Errorf("actual %+v, %v\nwant %+v", actual, err, expected)
	}
}
