// Package law is the named laws without inertia: Bouc-Wen, with or without pinching and degradation, Voce-Chaboche
// and Jiles-Atherton. Each has a few parameters with a physical meaning.
package law

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/spring"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
)

// Name is that of a law.
type Name string

// The laws.
const (
	BoucWen       Name = "boucwen"
	BWBN          Name = "bwbn"
	Chaboche      Name = "chaboche"
	JilesAtherton Name = "jiles-atherton"
)

// memory is what a law remembers for one output. Its first entry is the hidden variable.
type memory = [4]float64

// rule is a law with its parameters, in scaled units.
type rule interface {
	// move takes the drive along a straight line.
	move(m *memory, from, to float64)
	output(m *memory, x float64) float64
	// steepness is one over the shortest distance in which the response bends.
	steepness() float64
	// describe gives the parameters in the units of the data.
	describe(force, length float64) []spring.Parameter
	// constants are what the C source needs.
	constants() []float64
}

// definition is how to make a law's rule from its values, and where to start their search.
type definition struct {
	build   func(values []float64, lengthScale float64) rule
	guesses func(lengthScale float64) []float64
	// fixed lists the values that stay at their guesses at first, and are freed only if that helps much.
	fixed []int
	// release, if set, moves some values to where the search with the held ones sets out.
	release func(values []float64)
	// fixedInSearch lists the values that stay at their guesses while those are compared.
	fixedInSearch []int
	// hardens is set for a law whose parameters show mostly in the first cycles.
	hardens bool
}

func (n Name) definition() definition {
	switch n {
	case BWBN:
		return definition{build: newBWBN, guesses: guessBWBN, fixedInSearch: []int{exponentIndex}}
	case Chaboche:
		return definition{build: newChaboche, guesses: guessChaboche, fixed: []int{plateauDrop, plateauRate},
			release: addPlateau,
			hardens: true}
	case JilesAtherton:
		return definition{build: newJilesAtherton, guesses: guessJilesAtherton}
	}
	return definition{build: newBoucWen, guesses: guessBoucWen, fixedInSearch: []int{exponentIndex}}
}

// Model is one law for each output, all under the same drive.
type Model struct {
	Law    Name           `json:"Law"`
	Drive  int            `json:"Drive"`
	Input  series.Scale   `json:"Input"`
	Scales []series.Scale `json:"Scales"`
	// LengthScale is the length by which the Bouc-Wen laws scale their hidden variable.
	LengthScale float64 `json:"Reach"`
	// Values has for each output an offset and the law's values, and then the dampings if there is a RateFilter.
	Values []float64 `json:"Values"`
	// TimeScale is the drive's time scale, which scales the dampings.
	TimeScale  float64               `json:"Pace"`
	RateFilter statespace.RateFilter `json:"Speedometer"`
	// Band is that of the [statespace.Anchor].
	Band float64 `json:"Band"`
}

// The state holds the scaled drive, the anchor, the rate filter and then each output's memory.
const (
	anchorIndex = 1
	rateIndex   = 3
	firstMemory = 6
)

// Migrate supplies what format 1 did not store, and returns a state of that format in today's layout.
func (l *Model) Migrate(old []float64) []float64 {
	l.Law = BoucWen
	if old == nil {
		return nil
	}
	s := l.newSimulation(l.Values)
	s.ClearMemory(old[0])
	for o, hidden := range old[1:] {
		s.memory(o)[0] = hidden
	}
	return s.values
}

// ListStarts lists the starts that are worth trying.
func (*Model) ListStarts() []statespace.Start {
	return []statespace.Start{statespace.Rest, statespace.Settled, statespace.Periodic, statespace.Moving}
}

func (l *Model) damped() bool { return l.RateFilter.Lag > 0 }

// size is the number of each output's values, without its damping.
func (l *Model) size() int { return 1 + len(l.Law.definition().guesses(1)) }

type simulation struct {
	*Model
	offsets, dampings []float64
	rules             []rule
	values            []float64
	rateFilter        statespace.RateFilter
	pending           memory
}

// NewSimulation returns a simulation with an empty memory.
func (l *Model) NewSimulation() statespace.Simulation { return l.newSimulation(l.Values) }

func (l *Model) newSimulation(values []float64) *simulation {
	n := len(l.Scales)
	s := &simulation{Model: l, values: make([]float64, firstMemory+n*len(memory{})), rateFilter: l.RateFilter}
	for range n {
		own := series.Cut(&values, l.size())
		s.offsets, s.rules = append(s.offsets, own[0]), append(s.rules, l.Law.definition().build(own[1:], l.LengthScale))
	}
	s.dampings = make([]float64, n)
	floats.ScaleTo(s.dampings[:len(values)], l.TimeScale, values)
	return s
}

func (s *simulation) State() []float64 { return s.values }

func (s *simulation) memory(o int) *memory { return (*memory)(s.values[firstMemory+o*len(memory{}):]) }

func (s *simulation) ClearMemory(x float64) {
	clear(s.values)
	s.values[0], s.values[anchorIndex] = x, x
}

func (s *simulation) Move(dt, x float64) {
	if s.damped() {
		s.rateFilter.Update((*[3]float64)(s.values[rateIndex:]), dt, x-s.values[0])
	}
	s.shift(x)
}

// shift moves the drive, and leaves the rate filter alone.
func (s *simulation) shift(x float64) {
	from := s.values[anchorIndex]
	s.values[0] = x
	if (*statespace.Anchor)(s.values[anchorIndex:]).Advance(x, s.Band) {
		for o, r := range s.rules {
			r.move(s.memory(o), from, x)
		}
	}
}

func (s *simulation) Advance(dt float64, inputs []float64) {
	s.Move(dt, s.Input.Apply(inputs[s.Drive]))
}

// scaledOutput also leaves the output's present memory in s.pending.
func (s *simulation) scaledOutput(o int, rate float64) float64 {
	x, anchor := s.values[0], s.values[anchorIndex]
	s.pending = *s.memory(o)
	if x != anchor {
		s.rules[o].move(&s.pending, anchor, x)
	}
	return s.offsets[o] + s.rules[o].output(&s.pending, x) + s.dampings[o]*rate
}

func (s *simulation) rate() float64 { return s.values[rateIndex+2] }

func (s *simulation) Read(outputs, hidden []float64) {
	for o, scale := range s.Scales {
		outputs[o] = scale.Undo(s.scaledOutput(o, s.rate()))
		if hidden == nil {
			continue
		}
		hidden[o] = s.pending[0] * s.Input.Unit
		if s.Law == JilesAtherton {
			hidden[o] = s.pending[0]
		}
	}
}

func (s *simulation) newPrehistory() statespace.Prehistory {
	return statespace.Prehistory{Drive: s.Drive, Scale: s.Input}
}

func (s *simulation) Reset(r series.Record, start statespace.Start) {
	s.newPrehistory().Begin(s, r, start)
}

// EstimateState fits the hidden variables. The other entries of the memory stay as the start left them.
func (s *simulation) EstimateState(ctx context.Context, r series.Record, _ []series.Scale) {
	assumed, hidden := slices.Clone(s.values), make([]float64, len(s.rules))
	for o := range hidden {
		hidden[o] = s.memory(o)[0]
	}
	start := func(sim *simulation, hidden []float64) {
		copy(sim.values, assumed)
		for o, v := range hidden {
			sim.memory(o)[0] = v
		}
	}
	block := leastsq.Block{Local: hidden, Size: r.Len() * len(hidden), Residuals: func(_, hidden, out []float64) {
		sim := s.newSimulation(s.Values)
		start(sim, hidden)
		statespace.FillResiduals(sim, r, s.Scales, out)
	}}
	problem := leastsq.Problem{Blocks: []leastsq.Block{block}}
	_, _ = problem.Minimize(ctx, 20) // the caller sees the context's error
	start(s, hidden)
}

// substeps cuts a move into steps that are short beside the bends of a law. Of a very long move only the end counts.
func substeps(from, to, steepness float64) (first, step float64, count int) {
	const stepFraction, maxSteps = 0.2, 500
	steepness = max(steepness, 1)
	distance := series.ClampAbs(to-from, maxSteps*stepFraction/steepness)
	steps := math.Ceil(math.Abs(distance) * steepness / stepFraction)
	if !(steps >= 1) {
		return to, 0, 0
	}
	return to - distance, distance / steps, int(steps)
}

func logistic(v float64) float64 { return 1 / (1 + math.Exp(-v)) }
