package hysteresis

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/tuning"
)

// Extras are the columns to add to a table of predictions.
type Extras struct {
	// Hidden adds "hidden of NAME", and Bands NAME_band, for each output.
	Hidden, Bands bool
}

// newOutputColumns returns the empty columns of a prediction.
func (m *Model) newOutputColumns(extras Extras) (columns field.Columns) {
	for _, name := range m.Outputs {
		columns = append(columns, m.newColumn(name, ""))
	}
	for _, name := range m.Outputs {
		if extras.Hidden {
			columns = append(columns, field.Column{Name: "hidden of " + name})
		}
	}
	for _, name := range m.Outputs {
		if extras.Bands {
			columns = append(columns, m.newColumn(name, "_band"))
		}
	}
	return columns
}

// newColumn returns an empty column in the unit of a column of the data, unless its name states that already.
func (m *Model) newColumn(name, suffix string) field.Column {
	column := field.Column{Name: name + suffix, Unit: m.Unit(name)}
	if strings.Contains(name, "("+column.Unit+")") || strings.Contains(name, "["+column.Unit+"]") {
		column.Unit = ""
	}
	return column
}

// newTimeColumn returns an empty column of times. A rate is in hertz.
func (m *Model) newTimeColumn() field.Column {
	if m.Source.Time == "" || m.Source.namesFrequency() {
		return field.Column{Name: "time", Unit: "s"}
	}
	return m.newColumn(m.Source.Time, "")
}

// PredictFile returns a row for each row of a file, with its time and drive last. The notes say how the records
// start, which rows lie outside the training domain, and the score if the file holds measurements.
func (m *Model) PredictFile(ctx context.Context, file File, extras Extras) (field.Columns, []string, error) {
	predictions, err := m.PredictAll(ctx, file.Records)
	if err != nil {
		return nil, nil, err
	}
	result := m.newOutputColumns(extras)
	if m.Rate > 0 {
		result = append(result, m.newTimeColumn())
	}
	result, collector := file.allocateRows(append(result, m.newColumn(m.Inputs[m.Drive], ""))), newNoteCollector()
	for n, p := range predictions {
		columns := slices.Clone(p.Outputs)
		if extras.Hidden {
			columns = append(columns, p.Hidden...)
		}
		if extras.Bands {
			bands, err := m.Bands(ctx, file.Records[n], p)
			if err != nil {
				return nil, nil, err
			}
			columns = append(columns, bands...)
		}
		if m.Rate > 0 {
			columns = append(columns, file.Records[n].Time)
		}
		file.fillRows(result, n, append(columns, file.Records[n].Inputs[m.Drive]))
		collector.add(p.Start, p.Unseen, file.Rows[n])
	}
	notes := collector.formatNotes()
	measured := Data{Inputs: m.Inputs, Outputs: m.Outputs, Records: file.Records}
	if !hasScorableOutputs(measured.series()) {
		return result, notes, nil
	}
	scores, err := m.Score(ctx, measured)
	for _, score := range scores {
		if score.Samples > 0 {
			notes = append(notes, score.String())
		}
	}
	return result, notes, err
}

// hasScorableOutputs reports whether there are measurements to score, beyond a few that only set an initial state.
func hasScorableOutputs(data series.Data) bool {
	return slices.ContainsFunc(data.Records, func(r Record) bool {
		return r.MeasuredEnd() > min(statespace.CountLeadingOutputs(r, tuning.MaxKnownOutputs), r.Len()/2)
	})
}

// InvertFile returns the drive for each row of a file of target outputs, and notes for its user.
func (m *Model) InvertFile(ctx context.Context, file File, options InverseOptions) (field.Columns, []string, error) {
	result, collector := field.Columns{m.newColumn(m.Inputs[m.Drive], "")}, newNoteCollector()
	var worst Inverse
	rateLimitedCount := 0
	for n, r := range file.Records {
		inverse, err := m.InvertWith(ctx, r, options)
		if err != nil {
			return nil, nil, err
		}
		if n == 0 {
			if options.Bands {
				result = append(result, m.newColumn(m.Outputs[inverse.Output], "_band"))
			}
			result = file.allocateRows(result)
		}
		file.fillRows(result, n, [][]float64{inverse.Drive, inverse.Band}[:len(result)])
		collector.add(inverse.Start, inverse.Unseen, file.Rows[n])
		rateLimitedCount += inverse.RateLimitedCount
		if inverse.ExpectedError >= worst.ExpectedError {
			worst = inverse
		}
	}
	notes := collector.formatNotes()
	if rateLimitedCount > 0 {
		notes = append(notes, fmt.Sprintf("The drive is at its maximum rate in %d rows, where the output lags the target.",
			rateLimitedCount))
	}
	return result, append(notes, fmt.Sprintf("On the real plant, expect an RMS error in %s of about %.2g. "+
		"The model's own largest residual is %.2g.", m.Outputs[worst.Output], worst.ExpectedError, worst.MaxResidual)), nil
}

func (f File) allocateRows(columns field.Columns) field.Columns {
	rows := len(slices.Concat(f.Rows...))
	for c := range columns {
		columns[c].Values = make([]float64, rows)
	}
	return columns
}

// fillRows puts a record's columns in the rows that the file had it in.
func (f File) fillRows(result field.Columns, record int, columns [][]float64) {
	for c, column := range columns {
		for sample, row := range f.Rows[record] {
			result[c].Values[row] = column[sample]
		}
	}
}

// noteCollector gathers how a file's records start, and its rows that are unlike training, by the reason.
type noteCollector struct {
	starts  map[string]int
	unseen  map[string][]int
	records int
}

func newNoteCollector() *noteCollector {
	return &noteCollector{starts: map[string]int{}, unseen: map[string][]int{}}
}

func (a *noteCollector) add(start string, unseen []Interval, rows []int) {
	a.starts[start]++
	a.records++
	for _, s := range unseen {
		a.unseen[s.Why] = append(a.unseen[s.Why], rows[s.From:s.To]...)
	}
}

func (a *noteCollector) formatNotes() (notes []string) {
	for _, description := range slices.Sorted(maps.Keys(a.starts)) {
		subject := "The record starts"
		if a.records > 1 {
			subject = fmt.Sprintf("%d of %d records start", a.starts[description], a.records)
		}
		notes = append(notes, fmt.Sprintf("%s %s.", subject, description))
	}
	for _, why := range slices.Sorted(maps.Keys(a.unseen)) {
		rows := a.unseen[why]
		notes = append(notes, fmt.Sprintf("%d rows have %s, so they are extrapolated: rows %s.", len(rows), why,
			formatRowRanges(rows)))
	}
	return notes
}

// formatRowRanges writes rows as ranges, counted from 1.
func formatRowRanges(rows []int) string {
	const maxRanges = 12
	slices.Sort(rows)
	var ranges []string
	for first := 0; first < len(rows); {
		last := first
		for last+1 < len(rows) && rows[last+1] == rows[last]+1 {
			last++
		}
		text := strconv.Itoa(rows[first] + 1)
		if last > first {
			text += fmt.Sprint("-", rows[last]+1)
		}
		ranges, first = append(ranges, text), last+1
	}
	if len(ranges) > maxRanges {
		return fmt.Sprintf("%s, and %d more intervals up to row %d", strings.Join(ranges[:maxRanges], ", "),
			len(ranges)-maxRanges, rows[len(rows)-1]+1)
	}
	return strings.Join(ranges, ", ")
}
