package series

import (
	"cmp"
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// Split is the data with its measurements shared out, once, between training and validation.
// All three have the same records and inputs; a measurement that belongs to the other side is NaN.
type Split struct {
	All, Train, Validation Data
	Scales                 []Scale // of the outputs
	Drive                  int
	Excitation             Excitation
	// Description names what was held out.
	Description string
}

const (
	// holdOutStride is the number of records, classes or segments to each one that is held out.
	holdOutStride = 5
	// With fewer classes of record or branch than this, training cannot spare one.
	minClassCount = 4
)

// holdOut tells whether a sample of a record is held out.
type holdOut func(record, at int) bool

// NewSplit holds out about a fifth of the measurements. A segment like its neighbours tests little, so it takes the
// first of these that the data allows: records, every branch of some amplitudes and speeds, and segments.
func NewSplit(data Data, drive int) Split {
	branches := data.FindBranches(drive)
	s := Split{All: data, Scales: data.OutputScales(), Drive: drive, Excitation: data.measureExcitation(drive, branches)}
	if s.applyHoldOut(holdOutRecords(data, branches), "held-out records") {
		return s
	}
	if s.applyHoldOut(holdOutBranches(data, branches), "held-out amplitudes and speeds") {
		return s
	}
	s.applyHoldOut(holdOutSegments(data, drive), "held-out stretches")
	return s
}

// applyHoldOut applies a rule, which may be nil, and reports whether it leaves enough on both sides.
func (s *Split) applyHoldOut(isHeld holdOut, description string) bool {
	if isHeld == nil {
		return false
	}
	s.Train, s.Validation, s.Description = s.All, s.All, description
	s.Train.Records, s.Validation.Records = slices.Clone(s.All.Records), slices.Clone(s.All.Records)
	for n, r := range s.All.Records {
		if r.MeasuredEnd() > 0 {
			s.Train.Records[n].Outputs = maskColumns(r.Outputs, func(at int) bool { return isHeld(n, at) })
			s.Validation.Records[n].Outputs = maskColumns(r.Outputs, func(at int) bool { return !isHeld(n, at) })
		}
	}
	for o := range s.All.Outputs {
		held, kept := len(s.Validation.Output(o)), len(s.Train.Output(o))
		if 30*held < kept || held > kept {
			return false
		}
	}
	return true
}

// branchClass is an amplitude and a speed, each rounded on a logarithmic scale.
type branchClass [2]int

func classifyBranch(amplitude, speed float64) branchClass {
	round := func(v, ratio float64) int { return int(math.Round(math.Log(v+numeric.Tiny) / math.Log(ratio))) }
	return branchClass{round(amplitude, 1.2), round(speed, 2)}
}

// selectHeldOutClasses picks every fifth of the distinct classes, in order of amplitude. It returns nil if they are too
// few.
func selectHeldOutClasses(kinds []branchClass) map[branchClass]bool {
	distinct := slices.Compact(slices.SortedFunc(slices.Values(kinds), func(a, b branchClass) int {
		return slices.Compare(a[:], b[:])
	}))
	if len(distinct) < minClassCount {
		return nil
	}
	held := map[branchClass]bool{}
	// Counting down from the third largest leaves the extremes in training.
	for i := len(distinct) - 3; i >= 0; i -= holdOutStride {
		held[distinct[i]] = true
	}
	return held
}

// holdOutRecords keeps records of one amplitude and speed on one side, unless nearly all are alike in that.
func holdOutRecords(data Data, branches [][]Branch) holdOut {
	indices := data.LabelledIndices()
	if len(indices) < holdOutStride {
		return nil
	}
	kinds := make([]branchClass, len(indices))
	for i, n := range indices {
		if len(branches[n]) > 0 {
			largest := slices.MaxFunc(branches[n], func(a, b Branch) int { return cmp.Compare(a.Size(), b.Size()) })
			kinds[i] = classifyBranch(largest.Size(), largest.Speed)
		}
	}
	held, heldFrom := selectHeldOutClasses(kinds), slices.Repeat([]int{math.MaxInt}, len(data.Records))
	for i, n := range indices {
		if held[kinds[i]] || held == nil && i%holdOutStride == 2 {
			// A held-out record lends its first samples to training, from which its initial state is found.
			heldFrom[n] = min(data.Records[n].MeasuredEnd()/20, 100)
		}
	}
	return func(record, at int) bool { return at >= heldFrom[record] }
}

// holdOutBranches is for cyclic tests. In a random drive, any long segment already holds reversals that are new.
func holdOutBranches(data Data, branches [][]Branch) holdOut {
	const maxBranches = 200
	var kinds []branchClass
	var lengths []float64
	for _, b := range slices.Concat(branches...) {
		kinds, lengths = append(kinds, classifyBranch(b.Size(), b.Speed)), append(lengths, float64(b.To-b.From))
	}
	// Short gaps would leave nothing to estimate an acceleration from.
	shortest := 4.0
	if data.Timed() {
		shortest = 30
	}
	held := selectHeldOutClasses(kinds)
	if held == nil || len(kinds) > maxBranches || numeric.Median(lengths) < shortest {
		return nil
	}
	return func(record, at int) bool {
		own := branches[record]
		i, _ := slices.BinarySearchFunc(own, at, func(b Branch, at int) int { return cmp.Compare(b.To, at) })
		// The first branch is the only sight of a virgin specimen.
		return i > 0 && i < len(own) && held[classifyBranch(own[i].Size(), own[i].Speed)]
	}
}

func holdOutSegments(data Data, drive int) holdOut {
	rules := make([]func(int) bool, len(data.Records))
	for _, n := range data.LabelledIndices() {
		r := data.Records[n]
		rules[n] = markSegments(r.Slice(0, r.MeasuredEnd()), drive)
	}
	return func(record, at int) bool { return rules[record](at) }
}

// markSegments marks four segments of a record, each a twentieth of the drive's travel, so that idle time counts for
// little. If the drive repeats it marks the same part of every period, since otherwise training would have seen them.
func markSegments(r Record, drive int) func(int) bool {
	first := 0
	for !r.Measured(first) {
		first++
	}
	x := r.Inputs[drive][first:]
	period := FindPeriod(x)
	if period >= 1000 {
		x = x[:period]
	}
	// Travel within the slack is taken for noise.
	tolerance, travel, position := (slices.Max(x)-slices.Min(x))/100+numeric.Tiny, make([]float64, len(x)+1), x[0]
	for i, v := range x {
		moved := v - position - ClampAbs(v-position, tolerance)
		position += moved
		travel[i+1] = travel[i] + math.Abs(moved) + 10*tolerance/float64(len(x))
	}
	return func(at int) bool {
		return at >= first && int(travel[(at-first)%len(x)]/travel[len(x)]*4*holdOutStride)%holdOutStride == 3
	}
}

func maskColumns(columns [][]float64, hide func(int) bool) [][]float64 {
	result := make([][]float64, len(columns))
	for c, column := range columns {
		result[c] = slices.Clone(column)
		for i := range column {
			if hide(i) {
				result[c][i] = math.NaN()
			}
		}
	}
	return result
}
