package field

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

const (
	// outlierGap is the ratio between consecutive speeds that separates outliers from the flow. A jet or a vortex may
	// be far faster than its surroundings, but has samples at the speeds between.
	outlierGap = 10
	// maxOutlierFraction is the largest fraction of the vectors that may be outliers.
	maxOutlierFraction = 0.01
)

// findOutliers returns the remaining rows whose speed lies above a gap in the distribution of speeds. It needs no grid.
func (c *cleaner) findOutliers() rows {
	getSpeed := func(row int32) (speed float64) {
		for _, component := range c.velocity {
			speed = max(speed, math.Abs(component[row]))
		}
		return speed
	}
	const sampleCount = 10_000
	var sample []float64
	for row := 0; row < c.Len(); row += c.Len()/sampleCount | 1 {
		if !c.rejected[row] {
			sample = append(sample, getSpeed(int32(row)))
		}
	}
	const minSampleCount = 50
	if len(sample) < minSampleCount {
		return nil
	}
	previous := numeric.Quantile(1-max(maxOutlierFraction, 1.5/float64(len(sample))), sample)
	if !(previous > 0) {
		return nil
	}
	var fastest rows
	for row := range int32(c.Len()) {
		if !c.rejected[row] && getSpeed(row) > previous {
			fastest = append(fastest, row)
		}
	}
	slices.SortFunc(fastest, func(a, b int32) int { return cmp.Compare(getSpeed(a), getSpeed(b)) })
	for i, row := range fastest {
		if getSpeed(row) > outlierGap*previous {
			c.counts.FirstOutlier = fmt.Sprintf("u = %g, v = %g at t = %g, x = %g, y = %g",
				c.U[row], c.V[row], c.T[row], c.X[row], c.Y[row])
			return fastest[i:]
		}
		previous = getSpeed(row)
	}
	return nil
}
