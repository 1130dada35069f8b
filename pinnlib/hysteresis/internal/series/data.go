// Package series holds the records that hysteresis models are fitted to, and what is read off them without a model.
package series

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/runs"
	"github.com/pinnlab/pinnlab/pinnlib/table"
)

// Record is one unbroken run of an experiment. Its signals are stored by column.
type Record struct {
	Name string
	// Time increases, in any unit. It is nil for quasi-static data, of which only the order counts.
	Time   []float64
	Inputs [][]float64
	// Outputs are NaN where they were not measured, or nil if none was.
	Outputs [][]float64
}

// Data is a set of records with the same columns.
type Data struct {
	Inputs, Outputs []string
	Records         []Record
}

// Len returns the number of samples.
func (r Record) Len() int {
	if len(r.Inputs) == 0 {
		return 0
	}
	return len(r.Inputs[0])
}

// Slice returns the samples from one index up to another. They share memory with r.
func (r Record) Slice(from, to int) Record {
	part := Record{Name: r.Name}
	if r.Time != nil {
		part.Time = r.Time[from:to]
	}
	for _, column := range r.Inputs {
		part.Inputs = append(part.Inputs, column[from:to])
	}
	for _, column := range r.Outputs {
		part.Outputs = append(part.Outputs, column[from:to])
	}
	return part
}

// InputsOnly returns the record without its outputs.
func (r Record) InputsOnly() Record {
	r.Outputs = nil
	return r
}

// Step returns the time from sample i-1 to sample i. The first sample has the step of the second.
func (r Record) Step(i int) float64 {
	if len(r.Time) < 2 {
		return 1
	}
	i = max(i, 1)
	return r.Time[i] - r.Time[i-1]
}

// Sample copies the inputs at index i.
func (r Record) Sample(i int, into []float64) []float64 {
	for c, column := range r.Inputs {
		into[c] = column[i]
	}
	return into
}

// Measured reports whether sample i has an output.
func (r Record) Measured(i int) bool {
	return slices.ContainsFunc(r.Outputs, func(column []float64) bool { return !math.IsNaN(column[i]) })
}

// MeasuredEnd returns the index after the last measured sample.
func (r Record) MeasuredEnd() int {
	end := r.Len()
	for end > 0 && !r.Measured(end-1) {
		end--
	}
	return end
}

// Check returns an error unless the record is usable and has these columns.
func (r Record) Check(inputs, outputs int, timed bool) error {
	if len(r.Inputs) != inputs || r.Outputs != nil && len(r.Outputs) != outputs {
		return fmt.Errorf("it has %d inputs and %d outputs, not %d and %d", len(r.Inputs), len(r.Outputs), inputs,
			outputs)
	}
	uneven := func(column []float64) bool { return len(column) != r.Len() }
	switch {
	case r.Len() == 0:
		return errors.New("it has no samples")
	case timed != (r.Time != nil):
		return errors.New("give times for all records, in fitting and predicting, or for none")
	case slices.ContainsFunc(slices.Concat(r.Inputs, r.Outputs), uneven) || timed && uneven(r.Time):
		return errors.New("its columns differ in length")
	}
	for _, column := range slices.Concat(r.Inputs, [][]float64{r.Time}) {
		i := FindNonFinite(column)
		if i >= 0 {
			return fmt.Errorf("an input or the time is %v at sample %d: fill it in, or split the record there",
				column[i], i+1)
		}
	}
	for _, column := range r.Outputs {
		i := slices.IndexFunc(column, func(v float64) bool { return math.IsInf(v, 0) })
		if i >= 0 {
			return fmt.Errorf("an output is infinite at sample %d: mark it as not measured", i+1)
		}
	}
	for _, column := range slices.Concat(r.Inputs, r.Outputs, [][]float64{r.Time}) {
		i := slices.IndexFunc(column, func(v float64) bool { return math.Abs(v) > table.MaxMagnitude })
		if i >= 0 {
			return fmt.Errorf("sample %d has the value %g, and the limit is %g: if that marks a missing value, "+
				"leave the cell empty", i+1, column[i], table.MaxMagnitude)
		}
	}
	for i := 1; i < len(r.Time); i++ {
		if r.Step(i) < 1/table.MaxMagnitude {
			return fmt.Errorf("time goes from %v to %v at sample %d: it must increase, so split the record there",
				r.Time[i-1], r.Time[i], i+1)
		}
	}
	return nil
}

const (
	// MinMeasured is the fewest values of an output that can be fitted.
	MinMeasured = 12
	// MaxSamples bounds the work on very many records: those that hold about this many samples are used.
	MaxSamples = 250_000
	maxColumns = 8
)

// Check returns an error for data that nothing can be fitted to.
func (d Data) Check() error {
	if len(d.Inputs) == 0 || len(d.Outputs) == 0 || len(d.Records) == 0 {
		return errors.New("the data needs at least one input, one output and one record")
	}
	if max(len(d.Inputs), len(d.Outputs)) > maxColumns {
		return fmt.Errorf("there are %d inputs and %d outputs, and the limit is %d of each", len(d.Inputs),
			len(d.Outputs), maxColumns)
	}
	for i, r := range d.Records {
		err := r.Check(len(d.Inputs), len(d.Outputs), d.Timed())
		if err != nil {
			return fmt.Errorf("record %d %s: %w", i+1, r.Name, err)
		}
	}
	for o, name := range d.Outputs {
		values := d.Output(o)
		if len(values) < MinMeasured {
			return fmt.Errorf("the output %q has %d values, and a fit needs at least %d", name, len(values),
				MinMeasured)
		}
		if !Varies(values) {
			return fmt.Errorf("the output %q never changes: check that it is the right column", name)
		}
	}
	for c := range d.Inputs {
		if Varies(d.Input(c)) {
			return nil
		}
	}
	return fmt.Errorf("the inputs %q never change: check that they are the right columns", d.Inputs)
}

// Timed reports whether the records have times.
func (d Data) Timed() bool { return d.Records[0].Time != nil }

// Labelled returns the records that have measurements, each up to its last one.
func (d Data) Labelled() (records []Record) {
	for _, r := range d.Records {
		end := r.MeasuredEnd()
		if end > 0 {
			records = append(records, r.Slice(0, end))
		}
	}
	return records
}

// LabelledIndices lists the records that have measurements.
func (d Data) LabelledIndices() (indices []int) {
	for n, r := range d.Records {
		if r.MeasuredEnd() > 0 {
			indices = append(indices, n)
		}
	}
	return indices
}

// Input joins an input's values over the labelled records.
func (d Data) Input(c int) (values []float64) {
	for _, r := range d.Labelled() {
		values = append(values, r.Inputs[c]...)
	}
	return values
}

// Output joins the measured values of an output.
func (d Data) Output(o int) (values []float64) {
	for _, r := range d.Labelled() {
		values = append(values, r.Outputs[o]...)
	}
	return slices.DeleteFunc(values, math.IsNaN)
}

// TypicalStep returns the median time between samples.
func (d Data) TypicalStep() float64 {
	var steps []float64
	for _, r := range d.Records {
		for i := 0; i < r.Len(); i += 1 + r.Len()/1000 {
			steps = append(steps, r.Step(i))
		}
	}
	return numeric.Median(steps)
}

// OutputScales returns the mean and deviation of each output.
func (d Data) OutputScales() (scales []Scale) {
	for o := range d.Outputs {
		scales = append(scales, StandardScale(d.Output(o)))
	}
	return scales
}

// Excerpt returns the starts of evenly spread labelled records, with about the given number of samples in all.
func (d Data) Excerpt(samples int) Data {
	d.Records = Subsample(d.Labelled(), func(r Record) int { return min(r.Len(), samples/4) }, samples)
	longest := samples
	for total := math.MaxInt; total > samples; longest -= longest / 8 {
		total = 0
		for n, r := range d.Records {
			first := 0
			for !r.Measured(first) {
				first++
			}
			d.Records[n] = r.Slice(0, min(r.Len(), first+longest))
			total += d.Records[n].Len() - first
		}
		if longest < 8 {
			break
		}
	}
	return d
}

// Range returns the minimum and maximum of an input where something was measured. It is that of all samples if
// the measured ones are alike.
func (d Data) Range(c int) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, r := range d.Records {
		for i, v := range r.Inputs[c] {
			if (v < low || v > high) && r.Measured(i) {
				low, high = min(low, v), max(high, v)
			}
		}
	}
	if low < high {
		return low, high
	}
	values := d.Input(c)
	return slices.Min(values), slices.Max(values)
}

// TimeScale returns the time in which an input, at its RMS rate, moves by its standard deviation: one radian of a sine.
func (d Data) TimeScale(c int) float64 {
	var rates []float64
	for _, r := range d.Labelled() {
		for i := 1; i < r.Len(); i++ {
			rates = append(rates, (r.Inputs[c][i]-r.Inputs[c][i-1])/r.Step(i))
		}
	}
	rate := MeasuredRMS(rates)
	if rate == 0 {
		return d.TypicalStep()
	}
	return StandardScale(d.Input(c)).Unit / rate
}

// ElapsedFraction returns the fraction of the record that has passed at sample i.
func (r Record) ElapsedFraction(i int) float64 {
	last := r.Len() - 1
	if r.Time == nil || last == 0 {
		return float64(i) / float64(max(last, 1))
	}
	return (r.Time[i] - r.Time[0]) / (r.Time[last] - r.Time[0])
}

// InputsOnly returns the records without their outputs.
func InputsOnly(records []Record) (inputsOnly []Record) {
	for _, r := range records {
		inputsOnly = append(inputsOnly, r.InputsOnly())
	}
	return inputsOnly
}

// CountLevels counts the distinct values of an input where something was measured, to a four-hundredth of their range.
func (d Data) CountLevels(c int) int {
	scale, distinct := RangeScale(d.Range(c)), map[float64]bool{}
	for _, r := range d.Records {
		for i, v := range r.Inputs[c] {
			if r.Measured(i) {
				distinct[math.Round(200*scale.Apply(v))] = true
			}
		}
	}
	return len(distinct)
}

// Hash identifies the numbers.
func (d Data) Hash() string {
	var columns [][]float64
	for _, r := range d.Records {
		columns = append(columns, slices.Concat([][]float64{r.Time}, r.Inputs, r.Outputs)...)
	}
	return runs.Hash(columns...)
}
