package table

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"testing"
)

var fixtureRows = map[string]int{
	"grid.npz": 120, "columns.npz": 18,
	"wake.mat": 120, "cells.mat": 18, "cells-compressed.mat": 18,
	"ascii.vtu": 4, "inline.vtu": 9, "appended.vtu": 4, "raw.vtu": 9,
}

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestOtherProgramsFiles(t *testing.T) {
	for name, rows := range fixtureRows {
		t.Run(name, func(t *testing.T) {
			table, err := ReadFS(os.DirFS("testdata"), name, Options{})
			if err != nil {
				t.Fatal(err)
			}
			time := numbers(t, table, "t", "t_star", "TimeValue")
			x := numbers(t, table, "x", "X_star:0", "X_star", "Points:0")
			y := numbers(t, table, "y", "X_star:1", "Y_star", "Points:1")
			u := numbers(t, table, "u", "U_star:0", "U_star", "U:0")
			v := numbers(t, table, "v", "U_star:1", "V_star", "U:1")
			distinct := map[[3]float64]bool{}
			for i := range table.Len() {
				distinct[[3]float64{time[i], x[i], y[i]}] = true
				if u[i] != time[i]+10*x[i]+100*y[i] || v[i] != -u[i] {
					t.Fatalf("row %d is %v", i, []float64{time[i], x[i], y[i], u[i], v[i]})
				}
			}
			if table.Len() != rows || len(distinct) != rows {
				t.Errorf("%d rows at %d points, expected %d", table.Len(), len(distinct), rows)
			}
		})
	}
}

func TestOnlySetsTheShape(t *testing.T) {
	table, err := Read("testdata/cells.mat", Options{Only: []string{"t_star", "eta_star"}})
	if err != nil {
		t.Fatal(err)
	}
	expectNumbers(t, table, "eta_star", 0, 0.125, 0.25, 0.375)
}

func TestTruncatedFilesAreRejected(t *testing.T) {
	for name := range fixtureRows {
		data := fixture(t, name)
		_, err := Parse(bytes.NewReader(data[:len(data)*9/10]), name, Options{})
		if err == nil {
			t.Errorf("%s was read without its end", name)
		}
	}
}

// npyFile returns an array of bytes whose header may lie.
func npyFile(shape string, values ...byte) []byte {
	header := fmt.Sprintf("{'descr': '|u1', 'fortran_order': False, 'shape': (%s), }\n", shape)
	return slices.Concat([]byte("\x93NUMPY\x01\x00"), []byte{byte(len(header)), 0}, []byte(header), values)
}

// npzFile names its arrays a, b and so on.
func npzFile(arrays ...[]byte) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for i, a := range arrays {
		w, _ := archive.CreateHeader(&zip.FileHeader{Name: fmt.Sprintf("%c.npy", 'a'+i)})
		_, _ = w.Write(a)
	}
	_ = archive.Close()
	return data.Bytes()
}

// matClaiming returns a compressed variable that has only a header.
func matClaiming(t *testing.T, class, size, rows uint32) []byte {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_ = binary.Write(w, binary.LittleEndian, []uint32{matMatrix, size, 6, 8, class, 0, 5, 8, rows, 1, 1<<16 | 1, 'u'})
	_ = w.Close()
	tag, _ := binary.Append(nil, binary.LittleEndian, []uint32{matCompressed, uint32(packed.Len())})
	return slices.Concat(fixture(t, "cells.mat")[:matHeaderSize], tag, packed.Bytes())
}

func TestSizesAreValidatedFromHeaders(t *testing.T) {
	for _, c := range []struct {
		data     []byte
		expected string
	}{
		{npzFile(npyFile("50000001,")), "past the limit"},
		{npzFile(npyFile("9999999999, 9999999999")), "past the limit"},
		{npzFile(slices.Repeat([][]byte{npyFile("45000000,")}, 9)...), "past the limit"},
		{npzFile(npyFile("4, -2")), "no arrays"},
		{npzFile(npyFile("40000000,")), "truncated"},
		{npzFile(npyFile("", 1), npyFile("40000000,")), "truncated"},
		{npzFile(npyFile("3,", 1, 2)), "truncated"},
		{npzFile([]byte("\x93NUMPY\x02\x00\xff\xff\xff\xff")), "corrupt"},
		{npzFile([]byte("\x93NUMPY\x01\x00\x02\x00{}")), "corrupt"},
		{matClaiming(t, 6, 1<<31, MaxRows+1), "past the limit"},
		{matClaiming(t, matCellClass, 1<<31, 10), "past the limit"},
		{matClaiming(t, 6, 1<<31, MaxRows), "truncated"},
	} {
		var err error
		used := measureAllocation(func() { _, err = Parse(bytes.NewReader(c.data), "f", Options{}) })
		if used > 4<<20 {
			t.Errorf("%d bytes were allocated before %v", used, err)
		}
		expectError(t, err, c.expected)
	}
}

func TestAxesOfEqualLengthAreNotGuessed(t *testing.T) {
	table := parse(t, string(npzFile(npyFile("4, 4", make([]byte, 16)...), npyFile("4,", 1, 2, 3, 4))))
	_, err := table.Column("b")
	expectError(t, err, "more than one way")
}
