package hysteresis

import (
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
)

// Record is one unbroken run of an experiment. Its signals are stored by column:
//
//	Name    string
//	Time    []float64   // increases, in any unit; nil for quasi-static data, of which only the order counts
//	Inputs  [][]float64
//	Outputs [][]float64 // NaN where they were not measured, or nil if none was
//
// Its method Len counts the samples, Slice(from, to) takes some of them, and InputsOnly leaves out the outputs.
type Record = series.Record

// Data is a set of records with the same columns.
type Data struct {
	Inputs, Outputs []string
	Records         []Record
	// Drive names the input that the loops are drawn against. If it is empty, the fit tries each.
	Drive string
	// Source says how the data was read, if it came from files. A model reads later files in the same way.
	Source Source
}

func (d Data) series() series.Data {
	return series.Data{Inputs: d.Inputs, Outputs: d.Outputs, Records: d.Records}
}

// Hash identifies the numbers.
func (d Data) Hash() string { return d.series().Hash() }

// Times returns the times of the given number of samples, taken at a rate.
func Times(samples int, rate float64) []float64 {
	times := make([]float64, samples)
	for i := range times {
		times[i] = float64(i) / rate
	}
	return times
}

// Start says what went before a record's first sample.
type Start = statespace.Start

// The starts. Without one a model takes that which explained its training records, unless the record evidently
// starts otherwise.
const (
	Rest      = statespace.Rest      // at rest, with no memory, and the inputs at zero
	Settled   = statespace.Settled   // at rest, with no memory, and the inputs at their first values
	Moving    = statespace.Moving    // the drive was already on its way
	Periodic  = statespace.Periodic  // the record itself, so the response is steady
	Continued = statespace.Continued // the last training record
)
