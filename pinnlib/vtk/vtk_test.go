package vtk

import (
	"context"
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

// holedGrid has 5 by 4 points, less one, at two times.
func holedGrid() (f field.Field) {
	for _, t := range []float64{1e9 + 0.001, 1e9} {
		for k := range 20 {
			x, y := float64(k%5), float64(k/5)
			if k != 6 {
				f.T, f.X, f.Y = append(f.T, t), append(f.X, x), append(f.Y, y)
				f.U, f.V, f.P = append(f.U, x+y), append(f.V, t-1e9), append(f.P, x*y)
			}
		}
	}
	return f
}

func TestSeriesReadsBack(t *testing.T) {
	f, dir := holedGrid(), t.TempDir()
	path := filepath.Join(dir, "a&b.pvd")
	err := WriteSeries(path, f)
	if err != nil {
		t.Fatal(err)
	}
	var series collection
	data, _ := os.ReadFile(path)
	err = xml.Unmarshal(data, &series)
	if err != nil || len(series.Sets) != 2 || series.Sets[1].Time != f.T[0] {
		t.Fatalf("the collection is %+v: %v", series, err)
	}
	actual, _, err := flow.ReadSamples([]string{filepath.Join(dir, series.Sets[1].File)}, flow.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	expected := slices.Concat(f.T[:19], f.X[:19], f.Y[:19], f.U[:19], f.V[:19])
	if !slices.Equal(slices.Concat(actual.T, actual.X, actual.Y, actual.U, actual.V), expected) {
		t.Errorf("read back %v", actual)
	}
	if WriteSeries(path, f) == nil {
		t.Error("a series was overwritten")
	}
}

func interleaved(x, y, z []float64) (points []float64) {
	for i := range x {
		points = append(points, x[i], y[i], orZero(z, i))
	}
	return points
}

func TestMeshJoinsOnlyGrids(t *testing.T) {
	f := holedGrid()
	// The hole takes four of the twelve quads, and leaves the corner and its two neighbours in none.
	m := newMesh(interleaved(f.X[:19], f.Y[:19], nil))
	if !slices.Equal(m.types, append(slices.Repeat([]uint8{quad}, 8), vertex, vertex, vertex)) {
		t.Errorf("a grid has cells %v", m.types)
	}
	m = newMesh(interleaved([]float64{0, 1, 2, 3, 4}, []float64{2, 0, 3, 1, 4}, nil))
	if !slices.Equal(m.types, slices.Repeat([]uint8{vertex}, 5)) {
		t.Errorf("scattered points have cells %v", m.types)
	}
}

func TestAVolumeHasHexahedraAndReadsBack(t *testing.T) {
	var f field.Field
	for k := range 2 * 2 * 3 {
		f.X, f.Y, f.Z = append(f.X, float64(k%2)), append(f.Y, float64(k/2%2)), append(f.Z, float64(k/4))
	}
	f.U, f.V, f.W = f.Y, f.Z, f.X
	m := newMesh(interleaved(f.X, f.Y, f.Z))
	if !slices.Equal(m.corners, []int64{0, 1, 3, 2, 4, 5, 7, 6, 4, 5, 7, 6, 8, 9, 11, 10}) || m.types[1] != hexahedron {
		t.Errorf("the cells are %+v", m)
	}
	dir := t.TempDir()
	err := WriteSeries(filepath.Join(dir, "box.pvd"), f)
	if err != nil {
		t.Fatal(err)
	}
	actual, _, err := flow.ReadSamples([]string{filepath.Join(dir, "box", "0000.vtu")}, flow.ReadOptions{Steady: true})
	if err != nil || !slices.Equal(actual.Z, f.Z) || !slices.Equal(actual.W, f.W) {
		t.Errorf("read back %v, %v", actual, err)
	}
}

func TestDerivedColumnsAreWrittenUnlessCancelled(t *testing.T) {
	f, dir := holedGrid(), t.TempDir()
	columns := append(f.Columns(), field.Column{Name: "vorticity", Values: f.P})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := WriteColumns(ctx, filepath.Join(dir, "wake.pvd"), columns)
	entries, _ := os.ReadDir(dir)
	if !errors.Is(err, context.Canceled) || len(entries) > 0 {
		t.Fatalf("a cancelled write gave %v, and left %v", err, entries)
	}
	err = WriteColumns(t.Context(), filepath.Join(dir, "wake.pvd"), columns)
	if err != nil {
		t.Fatal(err)
	}
	vorticity := field.Named("vorticity", "")
	reader, err := field.Open(filepath.Join(dir, "wake", "0001.vtu"), field.Options{}, vorticity)
	if err != nil {
		t.Fatal(err)
	}
	actual, err := reader.Finite(vorticity)
	if err != nil || !slices.Equal(actual, f.P[:19]) {
		t.Errorf("read back %v, %v", actual, err)
	}
}
