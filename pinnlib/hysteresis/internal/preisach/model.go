// Package preisach is the model of a response without inertia that obeys what hysteretic materials do, whatever its
// weights: closed minor loops, wiping out, and no energy made in a cycle. It is a sum of terms that each dissipate,
// with weights that are never negative. Its simplest form is that of Prandtl and Ishlinskii, and so follows Masing's
// rule. Further terms are taken only where the data asks for them.
package preisach

import (
	"context"
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
)

// Model holds the memories that all outputs share, and each output's terms.
type Model struct {
	Drive int `json:"Drive"`
	// Input scales the drive to [-1, 1] over the training data.
	Input  series.Scale   `json:"Input"`
	Scales []series.Scale `json:"Scales"`
	// Stops are the thresholds of the stop operators, and Lags the time constants of the first-order lags.
	Stops []float64 `json:"Stops"`
	Lags  []float64 `json:"Lags"`
	// TimeScale is the drive's time scale. RateFilter is unused if there are no lags.
	TimeScale  float64               `json:"Pace"`
	RateFilter statespace.RateFilter `json:"Speedometer"`
	Conditions []Condition           `json:"Conditions"`
	Terms      [][]Term              `json:"Terms"`
	// Ratcheting and Square may be nil.
	Ratcheting *Ratcheting `json:"Ratcheting,omitempty"`
	Square     *Square     `json:"Square,omitempty"`

	// In training every path sets out from zero. A free origin would give each record its own offset.
	training bool
}

// Condition is an input that changes the weights, such as a temperature or a damper's voltage.
type Condition struct {
	Input int          `json:"Input"`
	Scale series.Scale `json:"Scale"`
	// Lag is the time that its effect takes, and Knots the number of levels between which that is interpolated.
	Lag   float64 `json:"Lag"`
	Knots int     `json:"Knots"`
}

// Term is a function of the scaled drive x and of one memory m, times a weight and a gate.
type Term struct {
	Shape Shape `json:"Shape"`
	// Memory is the index of m in the state.
	Memory int `json:"Memory,omitempty"`
	// At and Gain place a local term: it sees (x - At) Gain.
	At   float64 `json:"At,omitempty"`
	Gain float64 `json:"Gain,omitempty"`
	// Gate is zero for a term that no condition changes, and otherwise counts the conditions' knots from 1.
	Gate   int     `json:"Gate,omitempty"`
	Weight float64 `json:"Weight"`
}

// Shape is the function of a term. Saved models and the C source hold these numbers.
type Shape int

// A force that resists a displacement is made of stops, and a field that follows a current of plays.
const (
	constant    Shape = iota
	line              // x
	spline            // a cubic B-spline of x, which stays as it is beyond the training range
	beyond            // how far x lies past one end of that range
	memory            // m: a stop operator, a Maxwell element or the rate
	play              // x - m: a play operator or a lag
	localMemory       // a stop operator that acts over part of the range: a cell of the Preisach plane
	localPlay         // a play operator that does
	backlash          // a stop operator behind a backlash
	root              // about the square root of m, for a damper that thins with speed
	ramp              // a smooth rise of x, which stays as it is beyond the training range
)

// The state holds the scaled drive, the rate filter, the stops, the lags, the conditions and the ratcheting.
const (
	rateIndex = 3
	firstStop = 4
)

func (m *Model) firstLag() int       { return firstStop + len(m.Stops) }
func (m *Model) firstCondition() int { return m.firstLag() + len(m.Lags) }
func (m *Model) firstRatchet() int   { return m.firstCondition() + len(m.Conditions) }
func (m *Model) stateSize() int      { return m.firstRatchet() + m.Ratcheting.stateSize() }

// smoothStep goes smoothly from 0 at -1 to 1 at 1. Its slope is a hat, so neighbours a unit apart sum to a line.
func smoothStep(u float64) float64 {
	u = series.ClampAbs(u, 1)
	return 0.5 + u - u*math.Abs(u)/2
}

func cubicBSpline(u float64) float64 {
	u = math.Abs(u)
	switch {
	case u >= 2:
		return 0
	case u >= 1:
		return (2 - u) * (2 - u) * (2 - u) / 6
	}
	return 2.0/3 - u*u*(1-u/2)
}

func (t *Term) value(x, m float64) float64 {
	switch t.Shape {
	case constant:
		return 1
	case line:
		return x
	case spline:
		return cubicBSpline((series.ClampAbs(x, 1) - t.At) * t.Gain)
	case ramp:
		return smoothStep((series.ClampAbs(x, 1) - t.At) * t.Gain)
	case beyond:
		return positivePart((x - t.At) * t.Gain)
	case memory:
		return m
	case play:
		return x - m
	case localMemory:
		return smoothStep((x-t.At)*t.Gain) - smoothStep((x-m-t.At)*t.Gain)
	case localPlay:
		return smoothStep((x-m-t.At)*t.Gain) - 0.5
	case backlash:
		return t.Gain * positivePart((m-t.At)*t.Gain)
	}
	return m / math.Sqrt(math.Abs(m)*t.Gain+0.1)
}

func positivePart(v float64) float64 { return (v + math.Abs(v)) / 2 }

// ListStarts lists the starts that are worth trying.
func (*Model) ListStarts() []statespace.Start {
	return []statespace.Start{statespace.Rest, statespace.Settled, statespace.Periodic, statespace.Moving}
}

type simulation struct {
	*Model
	values, gates []float64
	rateFilter    statespace.RateFilter
	// decays are those of the lags and then the conditions, over a time of decayStep.
	decays    []float64
	decayStep float64
}

// NewSimulation returns a simulation with an empty memory.
func (m *Model) NewSimulation() statespace.Simulation { return m.newSimulation() }

func (m *Model) newSimulation() *simulation {
	decays := make([]float64, len(m.Lags)+len(m.Conditions))
	return &simulation{Model: m, values: make([]float64, m.stateSize()), rateFilter: m.RateFilter, decays: decays}
}

func (s *simulation) State() []float64 { return s.values }

func (s *simulation) ClearMemory(x float64) {
	clear(s.values[:s.firstCondition()])
	s.ClearAccumulators()
	s.values[0] = x
}

func (s *simulation) setDecays(dt float64) {
	s.decayStep = dt
	for j, lag := range s.Lags {
		s.decays[j] = math.Exp(-dt / lag)
	}
	for c, condition := range s.Conditions {
		s.decays[len(s.Lags)+c] = math.Exp(-dt / condition.Lag)
	}
}

// Move is exact for a drive that is straight between samples, so the sample rate does not matter.
func (s *simulation) Move(dt, x float64) {
	change := x - s.values[0]
	s.values[0] = x
	stops := s.values[firstStop:]
	for j, threshold := range s.Stops {
		stops[j] = series.ClampAbs(stops[j]+change, threshold)
	}
	if dt != s.decayStep {
		s.setDecays(dt)
	}
	if s.Lags == nil {
		return
	}
	s.rateFilter.Update((*[3]float64)(s.values[1:]), dt, change)
	lags, rate := s.values[s.firstLag():], change/dt
	for j, lag := range s.Lags {
		lags[j] = rate*lag + (lags[j]-rate*lag)*s.decays[j]
	}
}

func (s *simulation) Advance(dt float64, inputs []float64) {
	x := s.Input.Apply(inputs[s.Drive])
	if s.Ratcheting != nil {
		s.accumulateRatchets(x)
	}
	s.Move(dt, x)
	levels := s.values[s.firstCondition():]
	for c, condition := range s.Conditions {
		level := condition.Scale.Apply(inputs[condition.Input])
		levels[c] = level + (levels[c]-level)*s.decays[len(s.Lags)+c]
	}
}

// computeGates returns 1, and then the fraction of each condition's knots. Beyond its range the fractions go on along
// their lines, for half that range.
func (m *Model) computeGates(state, gates []float64) []float64 {
	gates = append(gates[:0], 1)
	for c, condition := range m.Conditions {
		position := (series.ClampAbs(state[m.firstCondition()+c], 2) + 1) / 2 * float64(condition.Knots-1)
		below, first := max(0, min(int(position), condition.Knots-2)), len(gates)
		gates = append(gates, make([]float64, condition.Knots)...)
		gates[first+below+1] = position - float64(below)
		gates[first+below] = 1 - gates[first+below+1]
	}
	return gates
}

// Read gives as the hidden variable the part of the output that is owed to memory.
func (s *simulation) Read(outputs, hidden []float64) {
	s.gates = s.computeGates(s.values, s.gates)
	x := s.values[0]
	for o, terms := range s.Terms {
		sum, memoryless := 0.0, 0.0
		for i := range terms {
			t := &terms[i]
			weight := t.Weight * s.gates[t.Gate]
			sum += weight * t.value(x, s.values[t.Memory])
			if hidden != nil {
				memoryless += weight * t.value(x, 0)
			}
		}
		outputs[o] = s.Scales[o].Undo(sum)
		if s.Square != nil {
			outputs[o] = s.Square.apply(outputs[o])
		}
		if hidden != nil {
			hidden[o] = (sum - memoryless) * s.Scales[o].Unit
		}
	}
}

func (s *simulation) newPrehistory() statespace.Prehistory {
	return statespace.Prehistory{Drive: s.Drive, Scale: s.Input, StartsAtZero: s.training}
}

func (s *simulation) Reset(r series.Record, start statespace.Start) {
	s.newPrehistory().Begin(s, r, start)
	for c, condition := range s.Conditions {
		s.values[s.firstCondition()+c] = condition.Scale.Apply(r.Inputs[condition.Input][0])
	}
}

func (s *simulation) EstimateState(_ context.Context, r series.Record, scales []series.Scale) {
	s.newPrehistory().Search(s, r, scales)
}
