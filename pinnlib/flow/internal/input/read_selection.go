package input

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
)

// FrameRange selects frames as a Python slice does: from the index Start, counted from zero, up to but excluding Stop,
// every Step. A zero Stop is the end, and a zero Step is 1. Its text form is START:STOP[:STEP].
type FrameRange struct{ Start, Stop, Step int }

// UnmarshalText parses START:STOP[:STEP]. Each number may be left out.
func (r *FrameRange) UnmarshalText(text []byte) error {
	parts := strings.Split(string(text), ":")
	invalid := fmt.Errorf("%.40q is not a range of frames such as 0:100, 100: or 0:100:2", text)
	if len(parts) < 2 || len(parts) > 3 {
		return invalid
	}
	var numbers [3]int
	for i, part := range parts {
		if part == "" {
			continue
		}
		number, err := strconv.Atoi(part)
		if err != nil || i > 0 && number == 0 {
			return invalid
		}
		numbers[i] = number
	}
	*r = FrameRange{numbers[0], numbers[1], numbers[2]}
	return nil
}

// MarshalText returns the result of String.
func (r FrameRange) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

func (r FrameRange) String() string {
	text := fmt.Sprint(r.Start, ":")
	if r.Stop != 0 {
		text += strconv.Itoa(r.Stop)
	}
	if r.Step != 0 {
		text += ":" + strconv.Itoa(r.Step)
	}
	return text
}

func (r FrameRange) check() error {
	if r.Start < 0 || r.Step < 0 || r.Stop != 0 && r.Stop <= r.Start {
		return setting.Errorf("%s is %v: give START:STOP[:STEP] with 0 <= START < STOP and STEP > 0", framesOption, r)
	}
	return nil
}

func (r FrameRange) contains(index int) bool {
	return index >= r.Start && (r.Stop == 0 || index < r.Stop) && (index-r.Start)%max(1, r.Step) == 0
}

func (r FrameRange) newEmptyError(name string, frameCount int) error {
	return setting.Errorf("%s %v selects none of the %d frames of %s, which are counted from 0",
		framesOption, r, frameCount, name)
}

// markUnselected marks the rows of one file that the range leaves out. A row's frame index is the rank of its time,
// unless times holds indices already.
func (r FrameRange) markUnselected(marked []bool, times []float64, areIndices bool, name string) error {
	if r == (FrameRange{}) {
		return nil
	}
	distinct, anySelected := listDistinct(slices.Compact(slices.Clone(times))), false
	for row, t := range times {
		index := int(t)
		if !areIndices {
			index, _ = slices.BinarySearch(distinct, t)
		}
		isSelected := r.contains(index)
		marked[row], anySelected = marked[row] || !isSelected, anySelected || isSelected
	}
	if !anySelected {
		return r.newEmptyError(name, len(distinct))
	}
	return nil
}

// box is X0, X1, Y0 and Y1.
type box [4]float64

func computeBounds(p Points) (b box) {
	b[0], b[1] = numeric.Range(p.X)
	b[2], b[3] = numeric.Range(p.Y)
	return b
}

// markOutside marks the points outside the box, unless it is zero.
func (b box) markOutside(marked []bool, p Points) {
	if b == (box{}) {
		return
	}
	for row := range marked {
		marked[row] = marked[row] || p.X[row] < b[0] || p.X[row] > b[1] || p.Y[row] < b[2] || p.Y[row] > b[3]
	}
}

// isSameView reports whether each edge of two boxes agrees to a tenth of their size.
func (b box) isSameView(other box) bool {
	for edge := range b {
		size := b[edge|1] - b[edge&^1]
		if math.Abs(b[edge]-other[edge]) > size/10 {
			return false
		}
	}
	return true
}

func (b box) newEmptyError(name string, bounds box) error {
	return setting.Errorf("%s %v holds no sample of %s, where x is from %g to %g and y from %g to %g",
		cropOption, b, name, bounds[0], bounds[1], bounds[2], bounds[3])
}
