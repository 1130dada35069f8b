package vtk

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/xml"
	"io"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

type unstructuredGrid struct {
	XMLName    xml.Name  `xml:"VTKFile"`
	Type       string    `xml:"type,attr"`
	Version    string    `xml:"version,attr"`
	ByteOrder  string    `xml:"byte_order,attr"`
	HeaderType string    `xml:"header_type,attr"`
	Time       dataArray `xml:"UnstructuredGrid>FieldData>DataArray"`
	Piece      piece     `xml:"UnstructuredGrid>Piece"`
}

type piece struct {
	PointCount int         `xml:"NumberOfPoints,attr"`
	CellCount  int         `xml:"NumberOfCells,attr"`
	Points     dataArray   `xml:"Points>DataArray"`
	Cells      []dataArray `xml:"Cells>DataArray"`
	Values     []dataArray `xml:"PointData>DataArray"`
}

type dataArray struct {
	Name       string `xml:"Name,attr"`
	Type       string `xml:"type,attr"`
	Components int    `xml:"NumberOfComponents,attr"`
	Tuples     int    `xml:"NumberOfTuples,attr"`
	Format     string `xml:"format,attr"`
	Data       []byte `xml:",innerxml"`
}

func newArray[T float64 | int64 | uint8](name, kind string, components int, values []T) dataArray {
	data := binary.LittleEndian.AppendUint64(nil, uint64(binary.Size(values)))
	data, _ = binary.Append(data, binary.LittleEndian, values) // fails only for types of no fixed size
	text := base64.StdEncoding.AppendEncode(nil, data)
	return dataArray{name, kind, components, len(values) / components, "binary", text}
}

// orZero reads a column that a plane lacks.
func orZero(column []float64, row int) float64 {
	if len(column) == 0 {
		return 0
	}
	return column[row]
}

func writeSnapshot(w io.Writer, f field.Field, scalars field.Columns, rows []int) error {
	var points, velocity []float64
	for _, i := range rows {
		points = append(points, f.X[i], f.Y[i], orZero(f.Z, i))
		velocity = append(velocity, f.U[i], f.V[i], orZero(f.W, i))
	}
	arrays := []dataArray{newArray("U", "Float64", 3, velocity)}
	return writeGrid(w, f.T[rows[0]], points, append(arrays, newScalarArrays(scalars, rows)...))
}

func newScalarArrays(columns field.Columns, rows []int) []dataArray {
	return numeric.Map(columns, func(c field.Column) dataArray {
		return newArray(c.Name, "Float64", 1, numeric.Map(rows, func(row int) float64 { return c.Values[row] }))
	})
}

// writeGrid writes values at points, which holds x, y and z in turn.
func writeGrid(w io.Writer, t float64, points []float64, values []dataArray) error {
	m := newMesh(points)
	p := piece{
		PointCount: len(points) / 3,
		CellCount:  len(m.types),
		Points:     newArray("Points", "Float64", 3, points),
		Cells: []dataArray{
			newArray("connectivity", "Int64", 1, m.corners),
			newArray("offsets", "Int64", 1, m.ends),
			newArray("types", "UInt8", 1, m.types),
		},
		Values: values,
	}
	return writeXML(w, unstructuredGrid{
		Type: "UnstructuredGrid", Version: "1.0", ByteOrder: "LittleEndian", HeaderType: "UInt64",
		Time: newArray("TimeValue", "Float64", 1, []float64{t}), Piece: p,
	})
}
