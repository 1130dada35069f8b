package vtk

import "slices"

// VTK's numbers for kinds of cell.
const vertex, quad, hexahedron = 1, 9, 12

type mesh struct {
	corners, ends []int64
	types         []uint8
}

func (m *mesh) add(kind uint8, corners ...int64) {
	m.corners = append(m.corners, corners...)
	m.ends = append(m.ends, int64(len(m.corners)))
	m.types = append(m.types, kind)
}

// newMesh joins neighbours on a grid into cells, and makes a vertex of each point that is in no cell.
// points holds x, y and z in turn.
func newMesh(points []float64) (m mesh) {
	nodes, sizes := findGrid(points)
	m.addCells(nodes, sizes)
	joined := make([]bool, len(points)/3)
	for _, point := range m.corners {
		joined[point] = true
	}
	for point := range joined {
		if !joined[point] {
			m.add(vertex, int64(point))
		}
	}
	return m
}

// findGrid returns the point at each node of a grid, or -1, with the first axis running fastest. sizes has the axes along
// which the points differ. Both are nil for scattered points.
func findGrid(points []float64) (nodes []int64, sizes []int) {
	const maxNodesPerPoint = 4
	indices, count := make([]int, len(points)/3), 1
	for axis := range 3 {
		lines := make([]float64, len(indices))
		for point := range indices {
			lines[point] = points[3*point+axis]
		}
		slices.Sort(lines)
		lines = slices.Compact(lines)
		if len(lines) > maxNodesPerPoint*len(indices)/count {
			return nil, nil
		}
		for point := range indices {
			line, _ := slices.BinarySearch(lines, points[3*point+axis])
			indices[point] += count * line
		}
		count *= len(lines)
		if len(lines) > 1 {
			sizes = append(sizes, len(lines))
		}
	}
	nodes = slices.Repeat([]int64{-1}, count)
	for point, index := range indices {
		nodes[index] = int64(point)
	}
	return nodes, sizes
}

// addCells makes a quad of each four neighbours in a plane, or a hexahedron of each eight in a volume.
func (m *mesh) addCells(nodes []int64, sizes []int) {
	if len(sizes) < 2 {
		return
	}
	row, plane := sizes[0], sizes[0]*sizes[1]
	kind, offsets := uint8(quad), []int{0, 1, row + 1, row}
	if len(sizes) == 3 {
		kind, offsets = hexahedron, append(offsets, plane, plane+1, plane+row+1, plane+row)
	}
	corners := make([]int64, len(offsets))
	for first := range len(nodes) - slices.Max(offsets) {
		if first%row == row-1 || first%plane >= plane-row {
			continue
		}
		for i, offset := range offsets {
			corners[i] = nodes[first+offset]
		}
		if slices.Min(corners) >= 0 {
			m.add(kind, corners...)
		}
	}
}
