package hysteresis

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/uncertainty"
	"github.com/pinnlab/pinnlab/pinnlib/table"
)

// Stream says how to answer rows as they arrive.
type Stream struct {
	// Rate and Options are as in [Model.Read].
	Rate    float64
	Options table.Options
	Extras  Extras
	// Units puts units in the header.
	Units bool
	// Note, if set, is told once of each assumption, and of each way in which rows go where training did not.
	Note func(string)
}

// PredictStream reads lines of text as [Model.Read] reads a file, and writes each row's answer as CSV before it reads
// the next. A record's start is judged from its first row alone, and outputs in the text are ignored.
func (m *Model) PredictStream(ctx context.Context, in io.Reader, out io.Writer, stream Stream) error {
	err := m.check()
	if err == nil && stream.Extras.Bands && m.components.Uncertainty == nil {
		err = ErrNoBands
	}
	if err != nil {
		return err
	}
	s := &streamer{Stream: stream, model: m, records: map[string]*recordState{}, noted: map[string]bool{}}
	header := m.newOutputColumns(stream.Extras)
	if stream.Units {
		header = header.LabelUnits()
	}
	err = header.WriteCSV(out)
	if err != nil {
		return err
	}
	for line, err := range readLines(ctx, in) {
		if err == nil {
			err = s.predictLine(ctx, line, out)
		}
		if err != nil {
			return err
		}
	}
	if s.rows == 0 {
		return cmp.Or(s.headerErr, errors.New("the stream held no rows"))
	}
	return nil
}

// readLines reads in a goroutine, so that the context can end a wait for the next line.
func readLines(ctx context.Context, in io.Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		scanner, scanned := bufio.NewScanner(in), make(chan bool, 1)
		for {
			go func() { scanned <- scanner.Scan() }()
			select {
			case <-ctx.Done():
				yield("", ctx.Err())
				return
			case more := <-scanned:
				if !more && scanner.Err() != nil {
					yield("", scanner.Err())
				}
				if !more || !yield(scanner.Text(), nil) {
					return
				}
			}
		}
	}
}

type streamer struct {
	Stream
	model *Model
	// headerLines is the lines before the first row. refusal is why they could not be read as a table by themselves.
	headerLines []string
	headerErr   error
	rows        int
	records     map[string]*recordState
	noted       map[string]bool
}

// recordState is one record of a stream.
type recordState struct {
	stepper  *Stepper
	detector *uncertainty.NoveltyDetector
	tracker  *uncertainty.Tracker
	time     float64
}

func (s *streamer) note(text string) {
	if s.Note != nil && !s.noted[text] {
		s.noted[text] = true
		s.Note(text)
	}
}

// parse reads a line under the heading, as a table of one row. It returns no records for a line of the heading.
func (s *streamer) parse(line string) (File, Source, error) {
	const maxHeaderLines = 200
	text := strings.Join(append(slices.Clip(s.headerLines), line), "\n") + "\n"
	t, err := table.Parse(strings.NewReader(text), "the stream", s.Options)
	var file File
	var source Source
	if err == nil {
		source, err = s.model.sourceFor(t, s.Rate, s.model.Inputs, s.model.Outputs)
	}
	if err == nil {
		source.Outputs = nil
		file, err = source.records(t)
	}
	if err == nil && len(file.Records) > 0 {
		return file, source, nil
	}
	err = cmp.Or(err, fmt.Errorf("%q is not a row of numbers", line))
	if s.rows > 0 || startsWithNumber(line) || len(s.headerLines) == maxHeaderLines {
		return File{}, source, fmt.Errorf("row %d of the stream: %w", s.rows+1, err)
	}
	s.headerLines, s.headerErr = append(s.headerLines, line), err
	return File{}, source, nil
}

func startsWithNumber(line string) bool {
	digits := strings.TrimLeft(line, " \t+-.")
	return digits != "" && unicode.IsDigit(rune(digits[0])) && !strings.ContainsFunc(digits, func(r rune) bool {
		return unicode.IsLetter(r) && unicode.ToLower(r) != 'e'
	})
}

func (s *streamer) predictLine(ctx context.Context, line string, out io.Writer) error {
	if strings.Trim(line, " \t\r,;") == "" || strings.HasPrefix(line, "#") && s.rows > 0 {
		return nil
	}
	file, source, err := s.parse(line)
	if err != nil || file.Records == nil {
		return err
	}
	s.rows++
	for _, text := range file.Notes {
		if s.rows == 1 {
			s.note(text)
		}
	}
	values, err := s.step(ctx, file.Records[0].InputsOnly(), source)
	if err != nil {
		return fmt.Errorf("row %d of the stream: %w", s.rows, err)
	}
	cells := make([]string, len(values))
	for i, v := range values {
		cells[i] = strconv.FormatFloat(v, 'g', -1, 64)
	}
	_, err = fmt.Fprintln(out, strings.Join(cells, ","))
	return err
}

// step returns the answer to a record of one sample.
func (s *streamer) step(ctx context.Context, r Record, source Source) (values []float64, err error) {
	m, f := s.model, s.records[r.Name]
	inputs, dt := r.Sample(0, make([]float64, len(m.Inputs))), 1/cmp.Or(source.Rate, m.Rate, 1)
	if f == nil {
		f, err = s.startRecord(ctx, r)
	} else {
		if source.Time != "" {
			dt = r.Time[0] - f.time
		}
		_, err = f.stepper.Step(dt, inputs...)
	}
	if err != nil {
		return nil, err
	}
	if r.Time != nil {
		f.time = r.Time[0]
	}
	outputs, hidden := make([]float64, len(m.Outputs)), make([]float64, len(m.Outputs))
	f.stepper.sim.Read(outputs, hidden)
	novelty := f.detector.Step(dt, inputs, outputs)
	if novelty != 0 && !s.noted[novelty.String()] {
		s.noted[novelty.String()] = true
		s.note(fmt.Sprintf("Row %d is the first with %s, so it is extrapolated.", s.rows, novelty))
	}
	values = slices.Clone(outputs)
	if s.Extras.Hidden {
		values = append(values, hidden...)
	}
	if s.Extras.Bands {
		values = append(values, f.tracker.Step(dt, inputs, outputs)...)
	}
	return values, nil
}

func (s *streamer) startRecord(ctx context.Context, first Record) (f *recordState, err error) {
	f = &recordState{detector: s.model.newNoveltyDetector()}
	s.records[first.Name] = f
	f.stepper, err = s.model.Stepper(ctx, first)
	if err != nil {
		return nil, err
	}
	s.note(fmt.Sprintf("The record starts %s.", f.stepper.startDescription))
	if s.Extras.Bands {
		f.tracker, err = s.model.components.NewTracker(ctx, first, s.model.Start)
	}
	return f, err
}
