package table

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
)

func readExport(t *testing.T, name string) *Table {
	t.Helper()
	table, err := Read("testdata/exports/"+name, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// expectColumn checks a column's unit, and each of its rowCount values against a function of the row.
func expectColumn(t *testing.T, table *Table, name, unit string, rowCount int, compute func(row float64) float64) {
	t.Helper()
	values := numbers(t, table, name)
	c, _ := table.Column(name)
	if len(values) != rowCount || c.Unit != unit {
		t.Fatalf("%s: %q has %d rows in %q, expected %d in %q", table.Name, name, len(values), c.Unit, rowCount, unit)
	}
	for row, actual := range values {
		expected := compute(float64(row))
		if !(math.Abs(actual-expected) <= 1e-6) {
			t.Fatalf("%s: %q is %v in row %d, expected %v", table.Name, name, actual, row, expected)
		}
	}
}

func TestWorkbookTimesFollowTheNumberFormat(t *testing.T) {
	for _, name := range []string{"dates-dmmm.xlsx", "dates-monthname.xlsx"} {
		expectColumn(t, readExport(t, name), "time", "s", 6, func(row float64) float64 { return noon + row*day/2 })
	}
	expectColumn(t, readExport(t, "ss.xlsx"), "time", "s", 6, func(row float64) float64 { return row / 10 })
}

func TestWorkbookSideNotesAreIgnored(t *testing.T) {
	for name, rowCount := range map[string]int{"side-note.xlsx": 8, "side-note2.xlsx": 8, "late-note.xlsx": 800} {
		table := readExport(t, name)
		expectColumn(t, table, "t", "", rowCount, func(row float64) float64 { return row })
		expectColumn(t, table, "F", "", rowCount, func(row float64) float64 {
			if row == 600 { // the row with the late note
				return 6
			}
			return 3 * row
		})
		if table.Names() != `"t", "x", "F"` || !strings.Contains(table.Notes[0], "beside the table") {
			t.Errorf("%s has the columns %s and the notes %q", name, table.Names(), table.Notes)
		}
	}
}

func TestMTSBlocksAreOneTable(t *testing.T) {
	table := readExport(t, "mts-blocks.dat")
	expectColumn(t, table, "Time", "Sec", 150, func(row float64) float64 { return row / 50 })
	expectColumn(t, table, "Axial Force", "kN", 150, func(row float64) float64 { return 0.3 * math.Mod(row, 50) })
}

func TestMicroMagHeaderIsAlignedWithSpaces(t *testing.T) {
	table := readExport(t, "micromag.hys")
	expectColumn(t, table, "Field", "T", 41, func(row float64) float64 { return 1 - row/20 })
	if numbers(t, table, "Moment")[0] != 9.999666e-7 || table.Columns[1].Unit != "Am2" {
		t.Errorf("the moment is read as %+v", table.Columns[1])
	}
	table = parse(t, "0000001,1,2,3,4,5,6\n\n                 Adjusted  Adjusted\n"+
		" Field   Moment   Field     Moment\n  (T)    (Am\xb2)    (T)      (Am\xb2)\n1,2,3,4\n5,6,7,8\n")
	expectNumbers(t, table, "Moment", 2, 6)
	expectColumn(t, table, "Adjusted Moment", "Am²", 2, func(row float64) float64 { return 4 + 4*row })
}

func TestMalformedFirstRowIsNotAHeader(t *testing.T) {
	table := readExport(t, "outline-bad-first-row.csv")
	x, err := table.Column("x")
	if err == nil {
		_, err = table.Finite(x)
	}
	expectError(t, err, `line 2: column "x" holds "0.35-"`)
	expectError(t, findFirstError("x,run\nbad,A\n1,A\n2,B\n"), `line 2: column "x" holds "bad"`)
}

func TestPIVlabUnitsAreKept(t *testing.T) {
	vtk := parse(t, "# vtk DataFile Version 3.0\nVTK from PIVlab [px/frame]\nASCII\nDATASET STRUCTURED_GRID\n"+
		"DIMENSIONS 2 1 1\nPOINTS 2 float\n1 0 0 3 0 0\nPOINT_DATA 2\nVECTORS velocity_vectors float\n5 0 0 6 0 0\n")
	for table, expected := range map[*Table][2]string{
		readExport(t, "pivlab-space-px.txt"):       {"px", "px/frame"},
		readExport(t, "pivlab-tecplot-mframe.dat"): {"m", "m/frame"},
		readExport(t, "pivlab-px.mat"):             {"m", "m/frame"},
		vtk:                                        {"px", "px/frame"},
	} {
		y, _ := table.Find("y", "Points:1")
		v, _ := table.Find("v", "v_filtered", "velocity_vectors:1")
		if y == nil || v == nil || [2]string{y.Unit, v.Unit} != expected {
			t.Errorf("%s has y as %+v and v as %+v, expected the units %q", table.Name, y, v, expected)
		}
	}
}

func TestShortAxesOfComponentsAreNotSplit(t *testing.T) {
	for name, frameCount := range map[string]int{"two-frames.mat": 2, "three-frames.npz": 3} {
		table := readExport(t, name)
		frames := table.Frames(numbers(t, table, "x"), numbers(t, table, "y"))
		if table.Names() != `"x", "y", "u", "v"` || table.Len() != 240*frameCount ||
			slices.Max(frames) != float64(frameCount-1) {
			t.Errorf("%s has %d rows of %s", name, table.Len(), table.Names())
		}
	}
}

func TestParquetTypes(t *testing.T) {
	table := parse(t, string(fixture(t, "magnet.parquet")))
	expectColumn(t, table, "time", "s", 4, func(row float64) float64 { return noon + row/8 })
	expectNumbers(t, table, "I", 1.5, math.NaN(), -3, 4000)
	expectNumbers(t, table, "B", 0.5, 0.25, 1, 2)
	expectNumbers(t, table, "count", -1, 0, 1, 2)
	expectNumbers(t, table, "unsigned", 0, 1, 2, 4e9)
	expectNumbers(t, table, "on", 1, 0, 1, 1)
	cycle, _ := table.Column("cycle")
	labels := []string{cycle.Label(0), cycle.Label(1), cycle.Label(2), cycle.Label(3)}
	if !slices.Equal(labels, []string{"SFT", "SFT", "LHC", ""}) {
		t.Errorf("the labels are %q", labels)
	}
	_, err := table.Column("trace")
	expectError(t, err, "lists or structs")
}

func compress(data []byte) string {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, _ = w.Write(data)
	_ = w.Close()
	return compressed.String()
}

func TestGzippedFilesReadAlike(t *testing.T) {
	for name := range fixtureRows {
		plain, gzipped := parse(t, string(fixture(t, name))), parse(t, compress(fixture(t, name)))
		for i, c := range plain.Columns {
			if !slices.Equal(c.Values, gzipped.Columns[i].Values) {
				t.Errorf("%s: %q differs when gzipped", name, c.Name)
			}
		}
	}
	text := compress([]byte("a,b\n" + strings.Repeat("1,2\n", 1000)))
	expectColumn(t, parse(t, text), "b", "", 1000, func(float64) float64 { return 2 })
	expectError(t, findFirstError(text[:len(text)-9]), "truncated")
}

func TestUnreadFormatsPrintTheirConversion(t *testing.T) {
	const hdf5 = "\x89HDF\r\n\x1a\n\x00\x00"
	matlab := "MATLAB 7.3 MAT-file" + strings.Repeat(" ", 105) + "\x00\x02IM"
	for _, c := range [][3]string{
		{"run.h5", hdf5, `'shape')})" run.h5`},
		{"run.nc", hdf5, "xarray"},
		{"run.cdf", "CDF\x01\x00", "xarray"},
		{"run.mat", matlab, "load('run.mat')"},
		{"$(run).h5", hdf5, `" FILE`},
	} {
		_, err := Parse(strings.NewReader(c[1]), c[0], Options{})
		expectError(t, err, c[2])
	}
}

func TestCancellationEndsABlockedRead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r, w := io.Pipe()
	defer func() { _ = w.Close() }()
	go func() {
		_, _ = w.Write([]byte("a,b\n1,2\n"))
		cancel()
	}()
	_, err := Parse(r, "f", Options{Context: ctx})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}
