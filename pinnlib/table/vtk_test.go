package table

import (
	"encoding/binary"
	"strings"
	"testing"
)

const legacyStart = "# vtk DataFile Version 3.0\na title\n"

func bigEndian(values ...float32) string {
	data, _ := binary.Append(nil, binary.BigEndian, values)
	return string(data)
}

// legacyFiles each hold a velocity of 5 at x = 1, and of 6 at x = 3.
var legacyFiles = []string{
	"BINARY\n\nDATASET STRUCTURED_GRID\nDIMENSIONS 2 1 1\nPOINTS 2 float\n" + bigEndian(1, 0, 0, 3, 0, 0) +
		"\nPOINT_DATA 2\nVECTORS U float\n" + bigEndian(5, 0, 0, 6, 0, 0) +
		"\nSCALARS c float 1\nLOOKUP_TABLE default\n" + bigEndian(0, 0),
	"ASCII\r\nDATASET STRUCTURED_POINTS\r\nDIMENSIONS 2 1 1\r\nORIGIN 1 0 0\r\nSPACING 2 1 1\r\n" +
		"POINT_DATA 2\r\nVECTORS U double\r\n5 0 0 6 0 0",
	"ASCII\nDATASET RECTILINEAR_GRID\nDIMENSIONS 3 2 1\nX_COORDINATES 3 float\n0 2 4\nY_COORDINATES 2 float\n0 1\n" +
		"Z_COORDINATES 1 float\n0\nCELL_DATA 2\nFIELD f 1\nU 3 2 float\n5 0 0\n6 0 0\n",
	"ASCII\nDATASET POLYDATA\nFIELD f 1\nTimeValue 1 1 float\n7\nPOINTS 3 float\n0 0 0 2 0 0 4 0 0\n" +
		"LINES 2 6\n2 0 1\n2 1 2\n" +
		"CELL_DATA 2\nVECTORS U float\n5 0 0 6 0 0\nPOINT_DATA 3\nSCALARS p float\nLOOKUP_TABLE default\n1 2 3\n",
	"ASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 3 float\n0 0 0 2 0 0 4 0 0\nMETADATA\nINFORMATION 0\n\nCELLS 3 4\n" +
		"OFFSETS vtktypeint64\n0 2 4\nCONNECTIVITY vtktypeint64\n0 1 1 2\nCELL_TYPES 2\n3 3\n" +
		"CELL_DATA 2\nVECTORS U float\n5 0 0 6 0 0\n",
}

func TestLegacyVTK(t *testing.T) {
	for _, text := range legacyFiles {
		read := parse(t, legacyStart+text)
		expectNumbers(t, read, "Points:0", 1, 3)
		expectNumbers(t, read, "U:0", 5, 6)
		for n := range text {
			checkAnyInput(t, []byte(legacyStart+text[:n]))
			checkAnyInput(t, []byte(legacyStart+text[:n]+"9"+text[n:]))
		}
	}
}

func TestCellArraysDoNotHideThoseOfPoints(t *testing.T) {
	const text = `<VTKFile><UnstructuredGrid><Piece NumberOfPoints="2" NumberOfCells="1">
<Points><DataArray format="ascii">1 0 0 3 0 0</DataArray></Points>
<Cells><DataArray Name="connectivity" format="ascii">0 1</DataArray>
<DataArray Name="offsets" format="ascii">2</DataArray></Cells>
<PointData><DataArray Name="U" NumberOfComponents="3" format="ascii">5 0 0 6 0 0</DataArray></PointData>
<CellData><DataArray Name="Normals" NumberOfComponents="3" format="ascii">0 0 1</DataArray></CellData>
</Piece></UnstructuredGrid></VTKFile>`
	expectNumbers(t, parse(t, text), "U:0", 5, 6)
	for name, expected := range map[string][]float64{"U:0": {5, 6}, "Normals:2": {1}} {
		read, err := Parse(strings.NewReader(text), "f", Options{Only: []string{name}})
		if err != nil {
			t.Fatal(err)
		}
		expectNumbers(t, read, name, expected...)
	}
}

func TestCompressedVTUIsRejectedFromItsDeclaredSize(t *testing.T) {
	text := `<VTKFile compressor="vtkZLibDataCompressor"><UnstructuredGrid><Piece NumberOfPoints="40000000">
<Points><DataArray type="Float64" format="binary">` + strings.Repeat("A", 1_300_000) + `</DataArray></Points>
<PointData><DataArray Name="p" type="Float64" format="binary"/></PointData></Piece></UnstructuredGrid></VTKFile>`
	expectError(t, findFirstError(text), "declares 1.6e+08 values, past the limit")
}
