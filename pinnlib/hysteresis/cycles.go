package hysteresis

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
)

// Cycle is one loop of an output against the drive, in their units.
type Cycle struct {
	// From and To are its first and last sample.
	From, To int
	// Amplitude is half the drive's range, and Stiffness the slope of the line between the loop's tips.
	Amplitude, Stiffness float64
	// Energy is the loop's area. Damping is the equivalent viscous ratio: that area over 4π times the elastic energy.
	Energy, Damping float64
	// Coercivity is half the loop's width in the field where the flux is zero, and Remanence half its height in the
	// flux where the field is. The flux is whichever of the two lags. Each is NaN if the loop does not pass there.
	Coercivity, Remanence float64
}

// extractMeasuredPath returns the samples that have an output, and the indices among them at which the drive turns.
func extractMeasuredPath(drive, output []float64) (samples []int, x, y []float64, turns []int) {
	for i := range min(len(drive), len(output)) {
		if series.IsMeasured(drive[i] + output[i]) {
			samples, x, y = append(samples, i), append(x, drive[i]), append(y, output[i])
		}
	}
	if len(x) < 2 {
		return nil, nil, nil, nil
	}
	return samples, x, y, series.FindTurningPoints(x, series.NoiseFraction*(slices.Max(x)-slices.Min(x)))
}

// Cycles cuts a history into loops, each from a turning point to the next of the same kind. Where the next loop is
// larger, one ends as the drive passes its start. NaN marks an output that was not measured.
func Cycles(drive, output []float64) (all []Cycle) {
	samples, x, y, turns := extractMeasuredPath(drive, output)
	add := func(from, far, to int) bool {
		size := math.Abs(x[far] - x[from])
		for to > far+1 && (x[to-1]-x[from])*(x[from]-x[far]) >= 0 {
			to--
		}
		if math.Abs(x[to]-x[from]) > size/3 {
			return false
		}
		c := newCycle(x[from:to+1], y[from:to+1])
		c.From, c.To = samples[from], samples[to]
		all = append(all, c)
		return true
	}
	for k := 0; k+2 < len(turns); k++ {
		// A record that sets out from the middle of its first loop has no tip there.
		fromMiddle := k == 0 && math.Abs(x[turns[2]]-x[turns[1]]) > 1.5*math.Abs(x[turns[1]]-x[0])
		if !fromMiddle && add(turns[k], turns[k+1], turns[k+2]) {
			k++
		}
	}
	if all == nil && len(turns) == 4 {
		add(0, turns[2], turns[3])
	}
	return all
}

func newCycle(x, y []float64) Cycle {
	area := 0.0
	for i := range x {
		next := (i + 1) % len(x)
		area += (y[i] + y[next]) / 2 * (x[next] - x[i])
	}
	low, high := floats.MinIdx(x), floats.MaxIdx(x)
	c := Cycle{Amplitude: (x[high] - x[low]) / 2, Stiffness: (y[high] - y[low]) / (x[high] - x[low]),
		Energy: math.Abs(area)}
	c.Damping = c.Energy / (2 * math.Pi * math.Abs(c.Stiffness) * c.Amplitude * c.Amplitude)
	c.Coercivity, c.Remanence = computeHalfWidth(x, y), computeHalfWidth(y, x)
	if area*c.Stiffness > 0 {
		c.Coercivity, c.Remanence = c.Remanence, c.Coercivity
	}
	return c
}

// computeHalfWidth returns half the distance in a between the points at which b passes zero, going up and going down.
func computeHalfWidth(a, b []float64) float64 {
	var passes [2][]float64
	for i := range a {
		next := (i + 1) % len(a)
		if b[i] < 0 != (b[next] < 0) {
			way := int(1+series.Sign(b[i])) / 2
			passes[way] = append(passes[way], a[i]+(a[next]-a[i])*b[i]/(b[i]-b[next]))
		}
	}
	return math.Abs(stat.Mean(passes[0], nil)-stat.Mean(passes[1], nil)) / 2
}

// Backbone returns the tips at which the drive went farther than ever before, and the first sample, in order of the
// drive.
func Backbone(drive, output []float64) (tips, outputs []float64) {
	_, x, y, turns := extractMeasuredPath(drive, output)
	if turns == nil {
		return nil, nil
	}
	kept, tolerance := []int{0}, series.NoiseFraction*(slices.Max(x)-slices.Min(x))/2
	for _, i := range turns[1:] {
		if x[i] > x[kept[len(kept)-1]]+tolerance {
			kept = append(kept, i)
		} else if x[i] < x[kept[0]]-tolerance {
			kept = slices.Insert(kept, 0, i)
		}
	}
	return series.Pick(x, kept), series.Pick(y, kept)
}

// Loops returns two tables for some records: their [Cycles] and their [Backbone]. They are those of the measurements,
// and of the prediction for an output that has none. Records, outputs and samples count from 1.
func (m *Model) Loops(ctx context.Context, records []Record) (cycles, backbone field.Columns, err error) {
	cycles = newColumns("record", "output", "from", "to", "amplitude", "stiffness", "energy", "damping",
		"coercivity", "remanence")
	backbone = newColumns("record", "output", "drive", "response")
	m.setLoopUnits(cycles, backbone)
	err = m.check(records...)
	if err != nil {
		return nil, nil, err
	}
	for n, r := range records {
		outputs, err := m.fillOutputs(ctx, r)
		if err != nil {
			return nil, nil, err
		}
		for o, y := range outputs {
			record, output := float64(n+1), float64(o+1)
			for _, c := range Cycles(r.Inputs[m.Drive], y) {
				addRow(cycles, record, output, float64(c.From+1), float64(c.To+1), c.Amplitude, c.Stiffness, c.Energy,
					c.Damping, c.Coercivity, c.Remanence)
			}
			tips, responses := Backbone(r.Inputs[m.Drive], y)
			for k, tip := range tips {
				addRow(backbone, record, output, tip, responses[k])
			}
		}
	}
	return cycles, backbone, nil
}

// setLoopUnits sets the units that every row shares.
func (m *Model) setLoopUnits(cycles, backbone field.Columns) {
	drive := m.Unit(m.Inputs[m.Drive])
	units := map[string]string{"amplitude": drive, "drive": drive}
	if output := m.Unit(m.Outputs[0]); len(m.Outputs) == 1 && drive != "" && output != "" {
		units["response"], units["stiffness"], units["energy"] = output, output+"/("+drive+")", output+" "+drive
	}
	for _, columns := range []field.Columns{cycles, backbone} {
		for c := range columns {
			columns[c].Unit = units[columns[c].Name]
		}
	}
}

func (m *Model) fillOutputs(ctx context.Context, r Record) ([][]float64, error) {
	outputs := make([][]float64, len(m.Outputs))
	copy(outputs, r.Outputs)
	var p Prediction
	for o, y := range outputs {
		if slices.ContainsFunc(y, series.IsMeasured) {
			continue
		}
		if p.Outputs == nil {
			var err error
			p, err = m.Predict(ctx, r)
			if err != nil {
				return nil, err
			}
		}
		outputs[o] = p.Outputs[o]
	}
	return outputs, nil
}

func newColumns(names ...string) (columns field.Columns) {
	for _, name := range names {
		columns = append(columns, field.Column{Name: name})
	}
	return columns
}

func addRow(columns field.Columns, values ...float64) {
	for c, v := range values {
		columns[c].Values = append(columns[c].Values, v)
	}
}
