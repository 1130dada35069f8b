package field

import (
	"fmt"
	"math"
	"regexp"
	"strconv"

	"github.com/pinnlab/pinnlab/pinnlib/table"
)

// sentinelPattern matches the numbers that conventionally stand for a missing value: -99, 999, -9999.99, 9.999e9.
var sentinelPattern = regexp.MustCompile(`^(-99|-?999+0*)(\.9+)?$`)

// sentinelRatio is how many times every other magnitude in its column a sentinel must be.
const sentinelRatio = 2

// findSentinel returns the value of largest magnitude if it is a sentinel, and otherwise zero. Along an axis, and in a
// column without a dimension, only a negative value can be one.
func findSentinel(values []float64, d *Dimension) float64 {
	var extreme float64
	for _, v := range values {
		if math.Abs(v) > math.Abs(extreme) {
			extreme = v
		}
	}
	if extreme > 0 && (d == nil || d == Time || d == Length || d == angle) ||
		!sentinelPattern.MatchString(strconv.FormatFloat(extreme, 'f', -1, 32)) {
		return 0
	}
	hasOthers := false
	for _, v := range values {
		if math.Abs(v) == math.Abs(extreme) || math.IsNaN(v) {
			continue
		}
		if sentinelRatio*math.Abs(v) > math.Abs(extreme) {
			return 0
		}
		hasOthers = true
	}
	if !hasOthers {
		return 0
	}
	return extreme
}

// replaceSentinels replaces a column's sentinel with NaN, with a note. It is an error if a value is required in every
// row.
func (r *ColumnReader) replaceSentinels(c *table.Column, q Quantity, required bool) error {
	sentinel := findSentinel(c.Values, q.Dimension)
	if sentinel == 0 {
		return nil
	}
	first := len(r.sentinelRows)
	for row, v := range c.Values {
		if math.Abs(v) != math.Abs(sentinel) {
			continue
		}
		if required {
			return r.Errorf(row, "column %.60q holds %g, which marks a missing value: fill in the value or remove the row",
				c.Name, v)
		}
		c.Values[row], r.sentinelRows = math.NaN(), append(r.sentinelRows, row)
	}
	r.Notes = append(r.Notes, fmt.Sprintf("%g in column %.60q is taken as a missing value: %d in all, the first in %s",
		sentinel, c.Name, len(r.sentinelRows)-first, r.Locate(r.sentinelRows[first])))
	return nil
}

// SentinelRows returns the rows in which [ColumnReader.Numbers] has replaced a sentinel with NaN.
func (r *ColumnReader) SentinelRows() []int { return r.sentinelRows }
