package field

import (
	"cmp"
	"math"
	"slices"
)

// findMaskedScattered returns all the zeros of frames that lie on no grid, if they fill an area: then zero is how the data says
// that nothing was measured. A point of an area has zeros on every side, which one on a wall has not.
func (c *cleaner) findMaskedScattered(frames []rows) (zeros rows) {
	type sampleIndex struct{ frame, index int32 }
	var indices []sampleIndex
	for i, frame := range frames {
		for j, row := range frame {
			if c.isZero(row) {
				zeros = append(zeros, row)
				indices = append(indices, sampleIndex{int32(i), int32(j)})
			}
		}
	}
	const maxProbes, minFraction = 200, 0.05
	tried, inside := 0, 0
	for i := 0; i < len(zeros); i += len(zeros)/maxProbes + 1 {
		frame := int(indices[i].frame)
		tried++
		if c.isSurroundedByZeros(zeros[i], c.selectNearbyFrames(frames, frame, int(indices[i].index))) {
			inside++
		}
	}
	if inside < 2 || float64(inside) < minFraction*float64(tried) {
		return nil
	}
	return zeros
}

// selectNearbyFrames returns a sample's frame and, if that is too sparse to show an area, some frames on either side.
func (c *cleaner) selectNearbyFrames(frames []rows, frame, index int) []rows {
	const sufficient = 1000
	own := frames[frame]
	if !c.isSnapshot(own) && len(own) > sufficient {
		return []rows{own[max(0, index-sufficient/2):min(len(own), index+sufficient/2)]}
	}
	radius := sufficient / 2 / len(own)
	return frames[max(0, frame-radius):min(len(frames), frame+radius+1)]
}

type neighbour struct {
	row      int32
	offset   vector
	distance float64
}

// findNearest returns the samples that are closest to a row. A point that is sampled again counts once.
func (c *cleaner) findNearest(row int32, frames []rows, count int) (found []neighbour) {
	for _, frame := range frames {
		for _, other := range frame {
			n := neighbour{row: other}
			for k, axis := range c.position {
				n.offset[k] = axis[other] - axis[row]
			}
			n.distance = n.offset.length()
			if !(n.distance > 0) || len(found) == count && n.distance >= found[count-1].distance {
				continue
			}
			if slices.ContainsFunc(found, func(m neighbour) bool { return m.offset == n.offset }) {
				continue
			}
			at, _ := slices.BinarySearchFunc(found, n,
				func(a, b neighbour) int { return cmp.Compare(a.distance, b.distance) })
			found = slices.Insert(found, at, n)
			found = found[:min(count, len(found))]
		}
	}
	return found
}

// isSurroundedByZeros reports whether, whichever way one looks from a row, one of its nearest neighbours is a zero.
func (c *cleaner) isSurroundedByZeros(row int32, frames []rows) bool {
	const minCosine = 0.3
	count, directions := 8, circleDirections
	if len(c.position) == 3 {
		count, directions = 20, sphereDirections
	}
	zeros := slices.DeleteFunc(c.findNearest(row, frames, count), func(n neighbour) bool { return !c.isZero(n.row) })
	for _, direction := range directions {
		ahead := func(n neighbour) bool { return n.offset.dot(direction) > minCosine*n.distance }
		if !slices.ContainsFunc(zeros, ahead) {
			return false
		}
	}
	return true
}

var circleDirections, sphereDirections = generateDirections(64, 0), generateDirections(400, 1)

// generateDirections spreads unit vectors evenly between two heights, by the golden angle.
func generateDirections(count int, height float64) []vector {
	directions := make([]vector, count)
	for i := range directions {
		z := height * (1 - (2*float64(i)+1)/float64(count))
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / math.Phi)
		radius := math.Sqrt(1 - z*z)
		directions[i] = vector{radius * cos, radius * sin, z}
	}
	return directions
}
