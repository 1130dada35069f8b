package input

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"sort"
	"strconv"

	"github.com/fvbommel/sortorder"
	"gonum.org/v1/gonum/floats"
)

// series is a set of files in order of time.
type series struct {
	paths []string
	// indices count frames from zero, and skip one for each file that is missing.
	indices []int
	// numbered is false if the names' numbers tell nothing, so that the files are taken to be evenly spaced.
	numbered bool
	// step is the difference between indices that is no gap, if that is over 1.
	step int
}

var (
	integerPattern = regexp.MustCompile(`\d+`)
	decimalPattern = regexp.MustCompile(`\d+(\.\d+)?([eE][-+]\d+)?`)
)

// numberings are the ways to read the numbers in a name: as counts, as decimals such as a solver's times, and as a
// clock's hhmmss with or without milliseconds.
var numberings = []struct {
	pattern *regexp.Regexp
	value   func(float64) float64
}{
	{integerPattern, func(n float64) float64 { return n }},
	{decimalPattern, func(n float64) float64 { return n }},
	{regexp.MustCompile(`\d{6,}`), clockSeconds},
	{regexp.MustCompile(`\d{9,}`), func(n float64) float64 { return clockSeconds(n / 1000) }},
}

// clockSeconds reads a number that ends in hhmmss. It is NaN if that is no time of day.
func clockSeconds(n float64) float64 {
	hours, minutes, seconds := math.Floor(math.Mod(n, 1e6)/1e4), math.Floor(math.Mod(n, 1e4)/100), math.Mod(n, 100)
	if hours >= 24 || minutes >= 60 || seconds >= 60 {
		return math.NaN()
	}
	return ((math.Floor(n/1e6)*24+hours)*60+minutes)*60 + seconds
}

// newSeries orders files by the reading of their numbers that leaves the fewest gaps.
func newSeries(paths []string) (series, error) {
	best := series{paths: slices.Clone(paths)}
	sort.Sort(sortorder.Natural(best.paths))
	for i, path := range best.paths {
		if i > 0 && path == best.paths[i-1] {
			return series{}, fmt.Errorf("%s is given twice: name each file once", path)
		}
		best.indices = append(best.indices, i)
	}
	natural := best.paths
	for _, numbering := range numberings {
		candidate := newNumberedSeries(natural, findVaryingNumbers(natural, numbering.pattern, numbering.value))
		if candidate.numbered && (!best.numbered || candidate.countMissing() < best.countMissing()) {
			best = candidate
		}
	}
	return best, nil
}

// findVaryingNumbers returns, for each number that differs between some names, its value in each name.
// It returns none if anything else differs.
func findVaryingNumbers(paths []string, pattern *regexp.Regexp, value func(float64) float64) [][]float64 {
	words := pattern.Split(paths[0], -1)
	numbers := make([][]float64, len(pattern.FindAllString(paths[0], -1)))
	for _, path := range paths {
		found := pattern.FindAllString(path, -1)
		if len(found) != len(numbers) || !slices.Equal(pattern.Split(path, -1), words) {
			return nil
		}
		for i, text := range found {
			n, _ := strconv.ParseFloat(text, 64) // too large a number is infinite, and is rejected below
			numbers[i] = append(numbers[i], n)
		}
	}
	numbers = slices.DeleteFunc(numbers,
		func(values []float64) bool { return floats.Min(values) == floats.Max(values) })
	for _, values := range numbers {
		for i := range values {
			values[i] = value(values[i])
		}
	}
	return numbers
}

// newNumberedSeries indexes files by their numbers. Several numbers, as for a pair of images, must give the same indices.
func newNumberedSeries(paths []string, numbers [][]float64) (s series) {
	var firstOrder []int
	for i, values := range numbers {
		order := make([]int, len(values))
		floats.Argsort(values, order)
		indices := computeIndices(values)
		agrees := i == 0 || slices.Equal(order, firstOrder) && slices.Equal(indices, s.indices)
		if indices == nil || !agrees {
			return series{}
		}
		firstOrder, s.indices, s.numbered = order, indices, true
	}
	for _, index := range firstOrder {
		s.paths = append(s.paths, paths[index])
	}
	return s
}

// computeIndices counts rising numbers in strides, which may be rounded. It is nil if they keep to no stride.
func computeIndices(numbers []float64) []int {
	steps := floats.SubTo(make([]float64, len(numbers)-1), numbers[1:], numbers[:len(numbers)-1])
	shortest := floats.Min(steps)
	const rounding, maxGap = 0.2, 1e6
	var total, count float64
	for _, step := range steps {
		if step < (1+2*rounding)*shortest {
			total, count = total+step, count+1
		}
	}
	indices := []int{0}
	for i, step := range steps {
		strides := step * count / total
		if !(math.Abs(strides-math.Round(strides)) < rounding && strides > 0.5 && strides < maxGap) {
			return nil
		}
		indices = append(indices, indices[i]+int(math.Round(strides)))
	}
	return indices
}

// selectFrames returns the files whose indices a range contains.
func (s series) selectFrames(frames FrameRange) series {
	selected := series{numbered: s.numbered, step: frames.Step}
	for i, index := range s.indices {
		if frames.contains(index) {
			selected.paths, selected.indices = append(selected.paths, s.paths[i]), append(selected.indices, index)
		}
	}
	return selected
}

func (s series) countMissing() int {
	return (s.indices[len(s.indices)-1]-s.indices[0])/max(1, s.step) + 1 - len(s.indices)
}

func (s series) String() string {
	if len(s.paths) == 1 {
		return s.paths[0]
	}
	return fmt.Sprintf("%d files from %s to %s", len(s.paths), s.paths[0], s.paths[len(s.paths)-1])
}

// describe says what times the files were given.
func (s series) describe(dt float64) []string {
	notes := []string{fmt.Sprintf("%d files with frames %g apart, from %s at t = %g to %s",
		len(s.paths), dt*float64(max(1, s.step)), s.paths[0], dt*float64(s.indices[0]), s.paths[len(s.paths)-1])}
	if !s.numbered {
		return append(notes, "the files' names hold no one running number, "+
			"so they are taken in natural order with no gaps")
	}
	for i, index := range s.indices {
		if i > 0 && index-s.indices[i-1] > max(1, s.step) {
			return append(notes, fmt.Sprintf("the files' numbers skip %d, first after %s, and the times skip with them",
				s.countMissing(), s.paths[i-1]))
		}
	}
	return notes
}
