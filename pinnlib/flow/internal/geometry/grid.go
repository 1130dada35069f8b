package geometry

import (
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// Grid divides a rectangle into cells, which are indexed row by row.
type Grid struct {
	// Min and Max are the corners.
	Min, Max      [2]float64
	Columns, Rows int
}

// NewGrid returns the bounding rectangle of some points, not yet divided.
func NewGrid(points ...shape.Point) Grid {
	g := Grid{Min: [2]float64{math.Inf(1), math.Inf(1)}, Max: [2]float64{math.Inf(-1), math.Inf(-1)}}
	for _, p := range points {
		g.Include(p)
	}
	return g
}

// Include extends the rectangle to p.
func (g *Grid) Include(p shape.Point) {
	for axis, v := range p {
		g.Min[axis], g.Max[axis] = min(g.Min[axis], v), max(g.Max[axis], v)
	}
}

// Divide makes cells of about the given side, or larger ones where there would be too many.
func (g *Grid) Divide(side float64) {
	const maxCellsPerSide = 100
	side = max(side, max(g.Size(0), g.Size(1))/maxCellsPerSide)
	g.Columns = max(1, int(math.Round(g.Size(0)/side)))
	g.Rows = max(1, int(math.Round(g.Size(1)/side)))
}

// Size returns the rectangle's extent along an axis.
func (g *Grid) Size(axis int) float64 { return g.Max[axis] - g.Min[axis] }

// Area returns the rectangle's area.
func (g *Grid) Area() float64 { return g.Size(0) * g.Size(1) }

// CellCount returns the number of cells.
func (g *Grid) CellCount() int { return g.Columns * g.Rows }

// Margin returns how far p is inside the rectangle.
func (g *Grid) Margin(p shape.Point) float64 {
	return min(p[0]-g.Min[0], g.Max[0]-p[0], p[1]-g.Min[1], g.Max[1]-p[1])
}

// FindCell returns the cell that holds p, or the nearest one.
func (g *Grid) FindCell(p shape.Point) int {
	index := func(axis, count int) int {
		return max(0, min(count-1, int((p[axis]-g.Min[axis])/g.Size(axis)*float64(count))))
	}
	return index(1, g.Rows)*g.Columns + index(0, g.Columns)
}

// PointInCell returns the point at the given fractions of a cell's width and height.
func (g *Grid) PointInCell(cell int, fractionX, fractionY float64) shape.Point {
	return shape.Point{
		g.Min[0] + g.Size(0)*(float64(cell%g.Columns)+fractionX)/float64(g.Columns),
		g.Min[1] + g.Size(1)*(float64(cell/g.Columns)+fractionY)/float64(g.Rows),
	}
}

// Neighbourhood returns a cell and its neighbours.
func (g *Grid) Neighbourhood(cell int) (cells []int) {
	column, row := cell%g.Columns, cell/g.Columns
	for y := max(0, row-1); y <= min(g.Rows-1, row+1); y++ {
		for x := max(0, column-1); x <= min(g.Columns-1, column+1); x++ {
			cells = append(cells, y*g.Columns+x)
		}
	}
	return cells
}
