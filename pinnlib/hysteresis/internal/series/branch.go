package series

import (
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/tuning"
)

// Branch is a part of a record in which the drive moves one way.
type Branch struct {
	// From and To are the samples at its ends, and Start and End the drive there.
	From, To   int
	Start, End float64
	// Speed is the drive's mean rate, or 1 if there are no times.
	Speed float64
}

// Size returns the distance that the drive covers.
func (b Branch) Size() float64 { return math.Abs(b.End - b.Start) }

// NoiseFraction is the part of a drive's range below which a reversal is taken for noise.
const NoiseFraction = 0.02

// FindTurningPoints returns the first sample, each at which x turns back by more than the slack, and the last.
func FindTurningPoints(x []float64, tolerance float64) []int {
	turns, extreme, direction := []int{0}, 0, 0.0
	for i, v := range x {
		change := v - x[extreme]
		if change*direction > 0 {
			extreme = i
		} else if math.Abs(change) > tolerance {
			if direction != 0 {
				turns = append(turns, extreme)
			}
			extreme, direction = i, Sign(change)
		}
	}
	return append(turns, len(x)-1)
}

// FindBranches returns those of each record. A record with no measurements has none.
func (d Data) FindBranches(drive int) [][]Branch {
	low, high := d.Range(drive)
	all := make([][]Branch, len(d.Records))
	for _, n := range d.LabelledIndices() {
		r := d.Records[n]
		x := r.Inputs[drive][:r.MeasuredEnd()]
		turns := FindTurningPoints(x, NoiseFraction*(high-low))
		for k, to := range turns[1:] {
			from := turns[k]
			b := Branch{From: from, To: to, Start: x[from], End: x[to], Speed: 1}
			if r.Time != nil && to > from {
				b.Speed = b.Size() / (r.Time[to] - r.Time[from])
			}
			all[n] = append(all[n], b)
		}
	}
	return all
}

// Excitation is how much of a specimen's behaviour the data can show.
type Excitation struct {
	// ReversalCount counts the distinct points at which the drive turns, going up and going down. One loop has two.
	ReversalCount int
	// HasVariedSpeeds is set if the drive's speed differs much from branch to branch.
	HasVariedSpeeds bool
	// HasVariedDurations is set if the time that a branch takes does too. At one frequency, speed goes with amplitude
	// alone.
	HasVariedDurations bool
}

// IsRich reports whether there are enough reversals to overrule what materials usually obey.
func (v Excitation) IsRich() bool { return v.ReversalCount >= tuning.RichReversals }

func (d Data) measureExcitation(drive int, branches [][]Branch) Excitation {
	const binCount = 16
	low, high := d.Range(drive)
	reversals := map[[2]float64]bool{}
	var speeds, durations []float64
	for _, own := range branches {
		for i, b := range own {
			if i > 0 {
				reversals[[2]float64{math.Round(binCount * (b.Start - low) / (high - low)), Sign(b.End - b.Start)}] = true
			}
			// A record's first and last branches are often cut short, or hold a pause.
			if i > 0 && i < len(own)-1 || len(own) < 3 {
				speeds = append(speeds, b.Speed)
				durations = append(durations, b.Size()/b.Speed)
			}
		}
	}
	return Excitation{
		ReversalCount:      len(reversals),
		HasVariedSpeeds:    AbsQuantile(speeds, 0.95) > 1.8*AbsQuantile(speeds, 0.05),
		HasVariedDurations: d.Timed() && AbsQuantile(durations, 0.9) > 1.8*AbsQuantile(durations, 0.1),
	}
}
