package field

import (
	"maps"
	"math"
	"slices"
)

// grid is a frame whose points lie where lines along the axes cross. It may have holes, and uneven spacing.
type grid struct {
	// nodes has the row at each node, or noRow. A border of empty nodes gives every point all its neighbours.
	nodes rows
	// around are the offsets of a node's neighbours, with opposite ones at opposite ends.
	// cell are those of the corners of the cell that starts at a node.
	around, cell []int
	// frame is the rows that were assigned to the grid, and nodeIndices has the node of each.
	frame       rows
	nodeIndices []int
}

const noRow = -1

// newGrid returns nil for scattered points.
func newGrid(position [][]float64, frame rows) *grid {
	const maxNodesPerRow, minLines = 4, 3
	var nodeIndices []int
	g, nodes, stride := &grid{around: []int{0}, cell: []int{0}}, 1, 1
	for _, axis := range position {
		lines := indexLines(axis, frame, maxNodesPerRow*len(frame)/nodes)
		if len(lines) < minLines {
			return nil
		}
		if nodeIndices == nil {
			nodeIndices = make([]int, len(frame))
		}
		for i, row := range frame {
			nodeIndices[i] += stride * (lines[axis[row]] + 1)
		}
		g.around = slices.Concat(shiftOffsets(g.around, -stride), g.around, shiftOffsets(g.around, stride))
		g.cell = slices.Concat(g.cell, shiftOffsets(g.cell, stride))
		nodes, stride = nodes*len(lines), stride*(len(lines)+2)
	}
	g.around = slices.Delete(g.around, len(g.around)/2, len(g.around)/2+1)
	g.nodes, g.nodeIndices = make(rows, stride), nodeIndices
	return g.assignRows(frame)
}

// assignRows puts a frame's rows on the nodes. It returns nil if two share one.
func (g *grid) assignRows(frame rows) *grid {
	g.frame = frame
	for node := range g.nodes {
		g.nodes[node] = noRow
	}
	for i, node := range g.nodeIndices {
		if g.nodes[node] != noRow {
			return nil
		}
		g.nodes[node] = frame[i]
	}
	return g
}

// indexLines numbers the distinct values of an axis in order. It is nil if they are too many, or are not numbers.
func indexLines(axis []float64, frame rows, maxCount int) map[float64]int {
	if !hasRepeatedValue(axis, frame) {
		return nil
	}
	lines := map[float64]int{}
	for _, row := range frame {
		lines[axis[row]] = 0
		if len(lines) > min(maxCount, len(frame)/2) || math.IsNaN(axis[row]) {
			return nil
		}
	}
	for i, value := range slices.Sorted(maps.Keys(lines)) {
		lines[value] = i
	}
	return lines
}

// hasRepeatedValue tries a few points for another on the same line, which tells most scattered frames at little cost.
func hasRepeatedValue(axis []float64, frame rows) bool {
	for quarter := 1; quarter < 4; quarter++ {
		tried := frame[quarter*len(frame)/4]
		if slices.ContainsFunc(frame, func(row int32) bool { return axis[row] == axis[tried] && row != tried }) {
			return true
		}
	}
	return false
}

func shiftOffsets(offsets []int, by int) []int {
	moved := make([]int, len(offsets))
	for i, offset := range offsets {
		moved[i] = offset + by
	}
	return moved
}

// findMaskedOnGrid takes out of a grid the cells whose corners are all zero, and the zeros that touch them. A wall has no such
// cell, since it is one node thick.
func (c *cleaner) findMaskedOnGrid(g *grid) (masked rows) {
	isZero := func(node int) bool { return g.nodes[node] != noRow && c.isZero(g.nodes[node]) }
	var inside []int
	for node := range g.nodes {
		if isZero(node) && !slices.ContainsFunc(g.cell, func(corner int) bool { return !isZero(node + corner) }) {
			inside = append(inside, node)
		}
	}
	for _, first := range inside {
		for _, corner := range g.cell {
			for _, offset := range g.around {
				node := first + corner + offset
				if isZero(node) {
					masked = append(masked, g.nodes[node])
					g.nodes[node] = noRow
				}
			}
		}
	}
	return masked
}
