package statespace

import (
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/tuning"
)

// extrapolateTurningPoints returns a drive's first two turning points, as the likeliest values of the two before it.
// The second is moved, if need be, to lie behind the drive's start.
func extrapolateTurningPoints(x []float64) (first, second float64) {
	tolerance := (slices.Max(x) - slices.Min(x)) / 50
	begun := slices.IndexFunc(x, func(v float64) bool { return math.Abs(v-x[0]) > tolerance })
	if begun < 0 {
		return x[0], x[0]
	}
	direction, at := math.Copysign(1, x[begun]-x[0]), begun
	extreme := func(direction float64) float64 {
		farthest := x[min(at, len(x)-1)]
		for ; at < len(x) && direction*(farthest-x[at]) < tolerance; at++ {
			farthest = direction * max(direction*farthest, direction*x[at])
		}
		return farthest
	}
	first = extreme(direction)
	second = extreme(-direction)
	return first, x[0] - direction*max(direction*(x[0]-second), math.Abs(first-second)/4)
}

// QuasiStatic is a simulation without inertia. Its drive's last few turning points are nearly all that its state holds.
type QuasiStatic interface {
	Simulation
	// ClearMemory empties the memory at a scaled drive.
	ClearMemory(x float64)
	// Move takes the scaled drive to x along a straight line, in a time that may be infinite.
	Move(dt, x float64)
}

// Prehistory is the way in which a drive came to a record's first sample.
type Prehistory struct {
	Drive int
	Scale series.Scale
	// StartsAtZero keeps the path's origin at zero.
	StartsAtZero bool
}

// GuessPath returns scaled turning points that could have led up to a record: zero, its extremes, and then a cycle
// like its first.
func (a Prehistory) GuessPath(r series.Record) []float64 {
	x := r.Inputs[a.Drive]
	first, second := extrapolateTurningPoints(x)
	near, far := slices.Min(x), slices.Max(x)
	if far-x[0] < x[0]-near {
		near, far = far, near
	}
	path := []float64{0, far, near, first, second}
	for i, v := range path {
		path[i] = a.Scale.Apply(v)
	}
	return path
}

// Replay brings the memory from rest at a path's first point to the first sample, at the record's first speed.
func (a Prehistory) Replay(s QuasiStatic, r series.Record, path []float64) {
	drive, second := r.Inputs[a.Drive], min(r.Len()-1, 1)
	speed := math.Abs(drive[second]-drive[0]) / a.Scale.Unit / r.Step(0)
	now := path[0]
	s.ClearMemory(now)
	for _, x := range append(slices.Clip(path), a.Scale.Apply(drive[0])) {
		if x != now {
			s.Move(math.Abs(x-now)/speed, x)
		}
		now = x
	}
}

// Begin sets the drive's memory for a record that starts as Rest, Settled or Moving.
func (a Prehistory) Begin(s QuasiStatic, r series.Record, start Start) {
	x := a.Scale.Apply(r.Inputs[a.Drive][0])
	switch start {
	case Moving:
		a.Replay(s, r, a.GuessPath(r))
	case Rest:
		s.ClearMemory(a.Scale.Apply(0))
		s.Move(math.Inf(1), x)
	default:
		s.ClearMemory(x)
	}
}

// Search looks for the path that best explains a record's outputs, one turning point at a time.
func (a Prehistory) Search(s QuasiStatic, r series.Record, scales []series.Scale) {
	assumed, x := slices.Clone(s.State()), a.Scale.Apply(r.Inputs[a.Drive][0])
	// A path must explain clearly more than the assumed start, which keeps noise from choosing one.
	threshold := tuning.PrehistoryErrorRatio * SquaredError(s, r, scales, math.Inf(1))
	path, minimum := a.GuessPath(r), math.Inf(1)
	try := func(which int, point float64) {
		trial := slices.Clone(path)
		trial[which] = series.ClampAbs(point, max(1, math.Abs(x)))
		copy(s.State(), assumed)
		a.Replay(s, r, trial)
		residual := SquaredError(s, r, scales, minimum)
		if residual < minimum {
			path, minimum = trial, residual
		}
	}
	try(0, path[0])
	for _, which := range []int{2, 0, 4, 1, 3, 0} {
		if which == 0 && a.StartsAtZero {
			continue
		}
		// The earlier a point, the farther off it must be to matter.
		centre := path[which]
		for _, distance := range series.Geomspace(0.1/float64(1+2*which), 1, 7) {
			try(which, centre-distance)
			try(which, centre+distance)
		}
	}
	copy(s.State(), assumed)
	if minimum < threshold {
		a.Replay(s, r, path)
	}
}
