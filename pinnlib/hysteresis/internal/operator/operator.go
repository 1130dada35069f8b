// Package operator is the free-form model of a response without inertia. Its several hundred weights obey no
// physical constraint, so it suits data with many amplitudes and reversals. With no memories it is the plain curve.
package operator

import (
	"context"
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
)

// Model is the state-space model of a response without inertia: a single-valued curve of the inputs, plus
// memories of them with gains that depend on the inputs. It is a generalised Prandtl-Ishlinskii model, and is
// linear in its weights. With no memories it is the curve alone.
type Model struct {
	Banks         []bank `json:"Banks"`
	Drive         int    `json:"Drive"`
	UsesAmplitude bool   `json:"Swings"` // whether the peak amplitude so far matters
	// Scales and Weights are by output.
	Scales  []series.Scale `json:"Scales"`
	Weights [][]float64    `json:"Weights"`

	// In training every path sets out from zero. A free origin would give each record its own offset, and the model
	// would then not learn the offset that it must predict from the inputs alone.
	training bool
}

// Migrate supplies what format 1 did not store.
func (o *Model) Migrate() {
	for c := range o.Banks {
		o.Banks[c].AmplitudeStops, o.Banks[c].FinestCurve = []float64{0.05, 0.15, 0.35, 0.7}, 128
	}
}

// ListStarts lists the starts that are worth trying.
func (*Model) ListStarts() []statespace.Start {
	return []statespace.Start{statespace.Rest, statespace.Settled, statespace.Periodic, statespace.Moving}
}

type simulation struct {
	*Model
	values      []float64
	memories    []memory
	row, summed row
}

// NewSimulation returns a simulation with an empty memory.
func (o *Model) NewSimulation() statespace.Simulation { return o.newSimulation() }

func (o *Model) newSimulation() *simulation {
	size := 0
	for _, b := range o.Banks {
		size += b.stateSize()
	}
	run := &simulation{Model: o, values: make([]float64, size)}
	run.summed = row{sums: make([]float64, len(o.Scales)), curves: make([]float64, len(o.Scales))}
	rest := run.values
	for c := range o.Banks {
		run.memories = append(run.memories, o.Banks[c].memory(&rest))
	}
	return run
}

func (s *simulation) State() []float64 { return s.values }

func (s *simulation) Advance(dt float64, inputs []float64) {
	for c := range s.memories {
		m := &s.memories[c]
		m.move(dt, m.Scale.Apply(inputs[c]))
	}
}

func (s *simulation) features() *row {
	s.row.fill(s.memories, s.Drive, s.UsesAmplitude)
	return &s.row
}

// Read gives as the hidden variable the part of the output that is owed to memory.
func (s *simulation) Read(outputs, hidden []float64) {
	r := &s.summed
	r.weights = s.Weights
	r.fill(s.memories, s.Drive, s.UsesAmplitude)
	for o, scale := range s.Scales {
		outputs[o] = scale.Undo(r.sums[o])
		if hidden != nil {
			hidden[o] = (r.sums[o] - r.curves[o]) * scale.Unit
		}
	}
}

func (s *simulation) newPrehistory() statespace.Prehistory {
	return statespace.Prehistory{Drive: s.Drive, Scale: s.Banks[s.Drive].Scale, StartsAtZero: s.training}
}

func (s *simulation) ClearMemory(x float64) { s.memories[s.Drive].clearMemory(x) }
func (s *simulation) Move(dt, x float64)    { s.memories[s.Drive].move(dt, x) }

func (s *simulation) Reset(r series.Record, start statespace.Start) {
	for c := range s.memories {
		m := &s.memories[c]
		x := m.Scale.Apply(r.Inputs[c][0])
		m.clearMemory(x)
		if start == statespace.Rest {
			m.clearMemory(m.Scale.Apply(0))
			m.move(math.Inf(1), x)
		}
	}
	s.newPrehistory().Begin(s, r, start)
}

func (s *simulation) EstimateState(_ context.Context, r series.Record, scales []series.Scale) {
	if s.Banks[s.Drive].Stops != nil {
		s.newPrehistory().Search(s, r, scales)
	}
}
