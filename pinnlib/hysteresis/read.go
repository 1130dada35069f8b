package hysteresis

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
	"github.com/pinnlab/pinnlab/pinnlib/table"
)

// Source says where a file keeps each signal. Columns are given by name, or by number from 1.
type Source struct {
	Inputs, Outputs []string
	// Time is the column of times, and Rate the samples per unit of time. With neither the data is quasi-static.
	// Time may instead be a frequency that is constant in each record, which then spans one period.
	Time string  `json:",omitempty"`
	Rate float64 `json:",omitempty"`
	// Record is the column that distinguishes the records of a file.
	Record string `json:",omitempty"`
	// Drive is the input that the loops are drawn against. If it is empty, the fit tries each.
	Drive string `json:",omitempty"`
	// Units holds the unit that the first file stated for a column, and that other files may not contradict.
	Units map[string]string `json:",omitempty"`
}

// File is the records of one file.
type File struct {
	Records []Record
	// Rows has, for each record, the row of the file that holds each sample.
	Rows [][]int
	// Notes say what was skipped or assumed.
	Notes []string
}

// Read reads training data. Each file holds one record, several that source.Record distinguishes, or one in each row
// of a matrix. A directory, or a list of files that are named after the signals, holds one file for each signal.
// It returns the source with its columns named as the files name them, which the data holds too.
func Read(paths []string, source Source, options table.Options) (data Data, _ Source, notes []string, err error) {
	err = source.check()
	if err != nil {
		return data, source, nil, err
	}
	source.Inputs, source.Outputs, source.Units = slices.Clone(source.Inputs), slices.Clone(source.Outputs),
		map[string]string{}
	groups := slices.Collect(slices.Chunk(paths, 1))
	if source.namesFiles(paths) {
		groups = [][]string{paths}
	}
	for i, group := range groups {
		t, err := source.readTable(group, options)
		if err == nil && i == 0 {
			err = source.resolve(t, len(groups) == 1)
		}
		if err != nil {
			return data, source, nil, err
		}
		file, err := source.records(t)
		if err != nil {
			return data, source, nil, err
		}
		if (series.Data{Records: file.Records}).Labelled() == nil {
			const note = "%s has no values of %q, so it serves the networks' physics terms only."
			file.Notes = append(file.Notes, fmt.Sprintf(note, t.Name, source.Outputs))
		}
		data.Records, notes = append(data.Records, file.Records...), append(notes, file.Notes...)
	}
	data.Inputs, data.Outputs, data.Drive, data.Source = source.Inputs, source.Outputs, source.Drive, source
	return data, source, notes, data.series().Check()
}

// ReadTest reads a file of measurements to score a model of this data on, as [Model.Read] will.
func (d Data) ReadTest(path string, options table.Options) (Test, []string, error) {
	m := Model{Inputs: d.Inputs, Outputs: d.Outputs, Source: d.Source}
	if len(d.Records) > 0 && d.series().Timed() {
		m.Rate = 1 / d.series().TypicalStep()
	}
	file, err := m.Read(path, 0, options)
	if err != nil {
		return Test{}, nil, err
	}
	d.Records = file.Records
	if d.series().Labelled() == nil {
		return Test{}, nil, fmt.Errorf("%s has no values of %q to score against", path, d.Outputs)
	}
	return Test{path, d}, file.Notes, nil
}

// Read reads the inputs to predict from, by the columns and rate of the fit, or at another rate if that is positive.
// The outputs, the time and the record column may be missing, and the only column of a file is the only input.
func (m *Model) Read(path string, rate float64, options table.Options) (File, error) {
	return m.read(path, rate, options, m.Inputs, m.Outputs)
}

// ReadWanted is [Model.Read] for [Model.Invert]. The file holds target outputs and the conditions, and needs no drive.
func (m *Model) ReadWanted(path string, rate float64, options table.Options) (File, error) {
	conditions := slices.Delete(slices.Clone(m.Inputs), m.Drive, m.Drive+1)
	file, err := m.read(path, rate, options, conditions, m.Outputs)
	for n, r := range file.Records {
		file.Records[n].Inputs = slices.Insert(slices.Clone(r.Inputs), m.Drive, make([]float64, len(file.Rows[n])))
	}
	return file, err
}

func (m *Model) read(path string, rate float64, options table.Options, inputs, outputs []string) (File, error) {
	source := m.Source
	source.Inputs, source.Outputs = slices.Concat(m.Inputs, timeNames), m.Outputs
	t, err := source.readTable([]string{path}, options)
	if err != nil {
		return File{}, err
	}
	source, err = m.sourceFor(t, rate, inputs, outputs)
	if err != nil {
		return File{}, err
	}
	return source.records(t)
}

// sourceFor adapts the fit's source to the columns that a later table has.
func (m *Model) sourceFor(t *table.Table, rate float64, inputs, outputs []string) (Source, error) {
	source, reader := m.Source, field.NewColumnReader(t, field.Options{})
	source.Inputs, source.Outputs = inputs, outputs
	has := func(name string) bool { return name != "" && reader.Has(m.Source.quantity(name)) }
	unnamed := len(t.Columns) == 1 && (t.Headerless || !slices.ContainsFunc(slices.Concat(m.Inputs, m.Outputs), has))
	if unnamed && len(inputs) == 1 && len(m.Inputs) == 1 {
		source = Source{Inputs: []string{"1"}, Outputs: make([]string, len(outputs)),
			Units: map[string]string{"1": source.Units[inputs[0]]}}
	} else if unnamed && len(inputs) == 0 && len(outputs) == 1 {
		source = Source{Outputs: []string{"1"}, Units: map[string]string{"1": source.Units[outputs[0]]}}
	}
	if !has(source.Record) {
		source.Record = ""
	}
	if rate != 0 && m.Rate == 0 {
		return source, setting.Errorf("the model is quasi-static, so it takes no %s", setting.Name("Rate"))
	}
	if source.Time != "" && !has(source.Time) && !source.namesFrequency() {
		source.adoptTimeColumn(t, slices.Concat(m.Inputs, m.Outputs))
	}
	for _, name := range source.Inputs {
		if name != "1" && !has(name) && !t.Headerless {
			return source, fmt.Errorf("%s has no column %q among %s: rename the column that holds this input",
				t.Name, name, t.Names())
		}
	}
	source.Rate = 0
	if m.Rate > 0 && (rate != 0 || !has(source.Time)) {
		source.Time, source.Rate = "", cmp.Or(rate, m.Source.Rate, m.Rate)
		if rate == 0 && t.Step > 0 {
			source.Rate = 1 / t.Step
		} else if rate == 0 && m.Source.Rate == 0 {
			const note = "%s has no column of times that the fit knows, so it is taken to have the fit's rate, %.6g."
			t.Notes = append(t.Notes, fmt.Sprintf(note, t.Name, m.Rate))
		}
	}
	return source, source.checkRate()
}

var timeNames = []string{"time", "t"}

// adoptTimeColumn replaces Time with the table's column called time or t, unless that is one of the signals or is T,
// which may be a temperature. The column must not state another unit than the fit's.
func (s *Source) adoptTimeColumn(t *table.Table, signals []string) {
	c, _ := t.FindWhere(func(c *table.Column) bool {
		isTemperature := strings.HasPrefix(c.Name, "T") && !strings.HasPrefix(strings.ToLower(c.Name), "time")
		return !isTemperature && !slices.Contains(signals, c.Name)
	}, timeNames...)
	if c != nil {
		units := map[string]string{}
		maps.Copy(units, s.Units)
		units[c.Name] = units[s.Time]
		s.Time, s.Units = c.Name, units
	}
}

func (s Source) quantity(name string) field.Quantity { return field.Named(name, s.Units[name]) }

// column reads the named column, which only an output may lack, wholly or in part.
func (s Source) column(reader *field.ColumnReader, name string, isOutput bool) ([]float64, error) {
	if !isOutput {
		return reader.Finite(s.quantity(name))
	}
	if name == "" || !reader.Has(s.quantity(name)) {
		return slices.Repeat([]float64{math.NaN()}, reader.Len()), nil
	}
	return reader.Numbers(s.quantity(name))
}

func (s Source) check() error {
	if len(s.Inputs) == 0 || len(s.Outputs) == 0 {
		return errors.New("name at least one input and one output column")
	}
	return s.checkRate()
}

func (s Source) checkRate() error {
	switch {
	case s.Rate < 0 || !numeric.IsFinite(s.Rate):
		return setting.Errorf("%s must be a positive number, not %v", setting.Name("Rate"), s.Rate)
	case s.Rate > 0 && s.Time != "":
		return setting.Errorf("give %s or %s, not both", setting.Name("Time"), setting.Name("Rate"))
	}
	return nil
}

// resolve renames the columns as the table names them, and notes their units.
func (s *Source) resolve(t *table.Table, needOutputs bool) error {
	names := []*string{&s.Time, &s.Record}
	for _, list := range [][]string{s.Inputs, s.Outputs} {
		for i := range list {
			names = append(names, &list[i])
		}
	}
	seen := map[*table.Column]bool{}
	for i, name := range names {
		c, err := t.Column(*name)
		if *name == "" && i < 2 || err != nil && !needOutputs && i >= 2+len(s.Inputs) {
			continue
		}
		if err != nil {
			return err
		}
		// A condition such as temperature may both name the records and be an input.
		if seen[c] && i != 1 {
			return fmt.Errorf("the column %q is given twice: each input, output and the time needs its own", c.Name)
		}
		seen[c] = seen[c] || i != 1
		if c.Name != "" {
			again, _ := t.Column(c.Name)
			if again == c {
				*name = c.Name
			}
		}
		s.Units[*name] = c.Unit
	}
	return s.resolveDrive(t)
}

func (s *Source) resolveDrive(t *table.Table) error {
	if s.Drive == "" {
		return nil
	}
	drive, _ := t.Column(s.Drive)
	for _, name := range s.Inputs {
		input, _ := t.Column(name)
		if input == drive {
			s.Drive = name
			return nil
		}
	}
	return setting.Errorf("%s is %q, and must be one of the inputs %q", setting.Name("Drive"), s.Drive, s.Inputs)
}

func (s Source) records(t *table.Table) (file File, err error) {
	reader, names := field.NewColumnReader(t, field.Options{}), slices.Concat(s.Inputs, s.Outputs)
	if s.Time != "" {
		names = append(names, s.Time)
	}
	columns, outputsEnd := make([][]float64, len(names)), len(s.Inputs)+len(s.Outputs)
	for i, name := range names {
		columns[i], err = s.column(reader, name, len(s.Inputs) <= i && i < outputsEnd)
		if err != nil {
			return file, err
		}
	}
	var times []float64
	if s.Time != "" && !s.namesFrequency() {
		times = columns[outputsEnd]
	}
	labels, rows, err := s.group(reader, times, columns[0])
	if err != nil {
		return file, err
	}
	file = File{Rows: rows, Notes: t.Notes}
	for n, label := range labels {
		own := make([][]float64, len(columns))
		for c, column := range columns {
			own[c] = series.Pick(column, rows[n])
		}
		r := Record{Name: label, Inputs: own[:len(s.Inputs)], Outputs: own[len(s.Inputs):outputsEnd]}
		if s.Rate > 0 {
			r.Time = Times(len(rows[n]), s.Rate)
		} else if s.Time != "" {
			r.Time = own[outputsEnd]
			if s.namesFrequency() && slices.Min(r.Time) == slices.Max(r.Time) && r.Time[0] > 0 {
				r.Time = Times(len(r.Time), r.Time[0]*float64(len(r.Time)))
			}
		}
		for i := 1; i < len(r.Time); i++ {
			if r.Step(i) <= 0 {
				return file, t.Errorf(rows[n][i],
					"time goes from %v to %v, and must increase: name the column that tells records apart, "+
						"or give the rate if the times are rounded", r.Time[i-1], r.Time[i])
			}
		}
		file.Records = append(file.Records, r)
	}
	return file, nil
}

// group returns the name and rows of each record, in order of appearance.
func (s Source) group(t *field.ColumnReader, times, signal []float64) (labels []string, rows [][]int, err error) {
	label := func(int) string { return t.Name }
	if s.Record == "" {
		rows = splitMatrix(t.Table, times, signal)
		for n := range rows {
			labels = append(labels, fmt.Sprintf("%s #%d", t.Name, n+1))
		}
		if rows != nil {
			return labels, rows, nil
		}
	} else {
		c, err := t.Require(s.quantity(s.Record))
		if err != nil {
			return nil, nil, err
		}
		label = c.Label
	}
	indices := map[string]int{}
	for row := range t.Len() {
		name := label(row)
		if name == "" {
			return nil, nil, t.Errorf(row, "the column %q is empty: every row must name its record", s.Record)
		}
		n, known := indices[name]
		if !known {
			n, indices[name] = len(labels), len(labels)
			labels, rows = append(labels, name), append(rows, nil)
		}
		rows[n] = append(rows[n], row)
	}
	return labels, rows, nil
}
