package operator

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// bank is the fixed set of memories that one input feeds. The input is scaled to [-1, 1] over the training data.
type bank struct {
	Scale series.Scale `json:"Scale"`
	// Bipolar is set if the input reaches about as far either side of zero. Its scale is then centred there.
	Bipolar bool `json:"Bipolar"`
	// Levels is the number of distinct values that training saw, up to a few hundred.
	Levels int `json:"Levels"`
	// Stops are the thresholds of stop operators. One follows the input's changes and slips at its threshold, so
	// together they remember the turning points and forget those that a larger amplitude wipes out.
	Stops []float64 `json:"Stops"`
	// Dahls are the lengths over which smooth elements saturate. They forget gradually, as Bouc-Wen and
	// Jiles-Atherton materials do.
	Dahls []float64 `json:"Dahls"`
	// Lags are the time constants of first-order lags, such as eddy currents. Speed is the input's RMS rate.
	Lags  []float64 `json:"Lags"`
	Speed float64   `json:"Speed"`
	// RateLag smooths the rate, and Band is that of the smooth elements' [statespace.Anchor]. Both keep noise out.
	RateLag float64 `json:"RateLag"`
	Band    float64 `json:"Band"`
	// AmplitudeStops are thresholds as fractions of the peak amplitude so far, for loops that keep their shape as they
	// grow.
	AmplitudeStops []float64 `json:"SwingStops"`
	// FinestCurve is the maximum of intervals in a spline of this input, if it is the drive.
	FinestCurve int `json:"FinestCurve"`
}

// memory is the state of a bank, as views of one slice.
type memory struct {
	*bank
	level                                      *[4]float64
	stops, dahls, amplitudeStops, lags, anchor []float64
	// decays are those of the lags over a time of decayStep.
	decays               []float64
	decayStep, rateDecay float64
}

// The entries of a memory's level.
const (
	levelNow = iota
	levelHigh
	levelLow
	levelRate
)

func newBank(data series.Data, input int, form Form) bank {
	remembers := form != Curve
	values := data.Input(input)
	low, high := slices.Min(values), slices.Max(values)
	b := bank{Scale: series.RangeScale(low, high), Levels: 1, FinestCurve: 128}
	b.AmplitudeStops = []float64{0.05, 0.15, 0.35, 0.7}
	if low == high {
		// A constant input teaches nothing, so any other value of it is given no effect.
		b.Scale.Unit = math.MaxFloat64
		return b
	}
	b.Bipolar = remembers && high > -low/2 && -low > high/2
	if b.Bipolar {
		b.Scale = series.Scale{Unit: max(high, -low)}
	}
	distinct := map[int]bool{}
	for _, v := range values {
		distinct[int(200*(b.Scale.Apply(v)+1))] = true
	}
	b.Levels = len(distinct)
	var changes, rates []float64
	longest := 0.0
	for _, r := range data.Labelled() {
		for i := 1; i < r.Len(); i++ {
			change := (r.Inputs[input][i] - r.Inputs[input][i-1]) / b.Scale.Unit
			rates = append(rates, change/r.Step(i))
			if change != 0 {
				changes = append(changes, math.Abs(change))
			}
		}
		longest = max(longest, float64(r.Len()))
	}
	if !remembers || len(changes) == 0 {
		return b
	}
	finest := min(max(numeric.Median(changes)/4, 1.0/200), 0.1)
	// Thresholds above 1 slip only on the way out from rest, and leave a permanent set.
	for threshold := finest; threshold < 1.6; threshold += min(0.7*threshold, 0.11*max(1, 2*threshold*threshold)) {
		b.Stops = append(b.Stops, threshold)
	}
	b.Dahls = series.Geomspace(finest, 0.7, 6)
	b.Band = 2 * statespace.ReversalFraction
	if form == WithRate {
		b.RateLag = data.TimeScale(input) / 50
		step := data.TypicalStep()
		b.Lags, b.Speed = series.Geomspace(step, step*min(max(longest/10, 2), 1000), 6), series.MeasuredRMS(rates)
	}
	return b
}

func (b *bank) stateSize() int {
	return 4 + len(b.Stops) + len(b.Dahls) + len(b.AmplitudeStops) + len(b.Lags) + b.anchorSize()
}

func (b *bank) anchorSize() int {
	if b.Band == 0 {
		return 0
	}
	return len(statespace.Anchor{})
}

func (b *bank) memory(state *[]float64) memory {
	return memory{
		bank:           b,
		level:          (*[4]float64)(series.Cut(state, 4)),
		stops:          series.Cut(state, len(b.Stops)),
		dahls:          series.Cut(state, len(b.Dahls)),
		amplitudeStops: series.Cut(state, len(b.AmplitudeStops)),
		lags:           series.Cut(state, len(b.Lags)),
		anchor:         series.Cut(state, b.anchorSize()),
		decays:         make([]float64, len(b.Lags)),
	}
}

// clearMemory empties the memory at a scaled input.
func (m *memory) clearMemory(x float64) {
	*m.level = [4]float64{x, x, x, 0}
	for _, part := range [][]float64{m.stops, m.dahls, m.amplitudeStops, m.lags} {
		clear(part)
	}
	copy(m.anchor, []float64{x, 0})
}

// mirror changes the memory to what it would be if the scaled input had always had the other sign.
func (m *memory) mirror() {
	m.level[levelHigh], m.level[levelLow] = m.level[levelLow], m.level[levelHigh]
	for _, part := range [][]float64{m.level[:], m.stops, m.dahls, m.amplitudeStops, m.lags, m.anchor} {
		floats.Scale(-1, part)
	}
}

// peakAmplitude returns half the range that the input has covered.
func (m *memory) peakAmplitude() float64 { return max((m.level[levelHigh]-m.level[levelLow])/2, 1e-3) }

// move takes the scaled input to x along a straight line, in a time dt that may be infinite. Each update is exact,
// so the sample rate does not matter.
func (m *memory) move(dt, x float64) {
	change := x - m.level[levelNow]
	rate := change / dt
	if dt != m.decayStep {
		for j, lag := range m.Lags {
			m.decays[j] = math.Exp(-dt / lag)
		}
		m.decayStep, m.rateDecay = dt, math.Exp(-dt/m.RateLag)
	}
	smoothRate := rate + (m.level[levelRate]-rate)*m.rateDecay
	*m.level = [4]float64{x, max(m.level[levelHigh], x), min(m.level[levelLow], x), smoothRate}
	for j, lag := range m.Lags {
		trail := rate * lag
		m.lags[j] = trail + (m.lags[j]-trail)*m.decays[j]
	}
	if change == 0 || m.Stops == nil {
		return
	}
	for j, threshold := range m.Stops {
		m.stops[j] = series.ClampAbs(m.stops[j]+change, threshold)
	}
	for j, fraction := range m.AmplitudeStops {
		m.amplitudeStops[j] = series.ClampAbs(m.amplitudeStops[j]+change, fraction*m.peakAmplitude())
	}
	if m.Band > 0 {
		change = x - m.anchor[0]
		if !(*statespace.Anchor)(m.anchor).Advance(x, m.Band) {
			return
		}
	}
	for j, length := range m.Dahls {
		m.dahls[j] = dahl(m.dahls[j], change, length)
	}
}

// dahl returns a smooth element's value after a change of the input.
func dahl(value, change, length float64) float64 {
	if change == 0 {
		return value
	}
	limit := math.Copysign(length, change)
	return limit + (value-limit)*math.Exp(-math.Abs(change)/length)
}

// signals appends the memories, each scaled to order one: the stops, the smooth elements and the rate terms.
func (m *memory) signals(into []float64) []float64 {
	for j, threshold := range m.Stops {
		into = append(into, m.stops[j]/threshold)
	}
	pending := 0.0
	if m.Band > 0 {
		pending = m.level[levelNow] - m.anchor[0]
	}
	for j, length := range m.Dahls {
		into = append(into, dahl(m.dahls[j], pending, length)/length)
	}
	if m.Lags == nil {
		return into
	}
	for j, lag := range m.Lags {
		into = append(into, m.lags[j]/min(lag*m.Speed, 0.5))
	}
	// Classical eddy currents go with the rate, and excess losses with its root (Bertotti, 1988).
	rate := m.level[levelRate] / m.Speed
	return append(into, rate, math.Copysign(math.Sqrt(math.Abs(rate)), rate))
}
