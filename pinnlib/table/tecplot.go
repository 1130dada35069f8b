package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	tecplotVariables = regexp.MustCompile(`(?i)^\s*(TITLE\s*=\s*"[^"]*"[\s,]*)?VARIABLES\s*=`)
	tecplotWord      = regexp.MustCompile(`"[^"]*"|\([^)]*\)|=|[^\s,="(]+`)
	nameWithUnit     = regexp.MustCompile(`(\w+) \[([^\[\]]+)\]`)
	tecplotRecord    = regexp.MustCompile(`(?i)^(ZONE|(DATASET|VAR)?AUXDATA|TEXT|GEOMETRY)$`)
)

// tecplot fills a table from the zones of a Tecplot text file.
type tecplot struct {
	*Table
	selection selection
	comments  []byte // those above the first zone
	selected  []bool
	zone      zone
	times     *Column // the zones' solution times, if they have them
}

// zone is the part of the file that is being read.
type zone struct {
	rows, read  int // rows declared, or zero, and numbers read
	block       bool
	rowALine    bool // no packing is stated, so only one row a line is unambiguous
	hasElements bool // connectivity follows the values
	time        float64
}

func (s source) parseTecplot(t *Table, lines *lineReader) error {
	t.Format = Tecplot
	p := tecplot{Table: t, selection: s.selection}
	var header []byte
	var numbers []float64
	for l, ok := lines.next(); ok; l, ok = lines.next() {
		if isComment(l.text) {
			if p.Columns == nil && len(p.comments) < maxLineBytes {
				p.comments = append(p.comments, l.text...)
			}
			continue
		}
		if startsTecplotHeader(l.text) {
			header = append(append(header, ' '), l.text...)
			if len(header) > maxLineBytes {
				return errorAt(l.number, "the Tecplot header is longer than 1 MiB: export the file again")
			}
			continue
		}
		var err error
		if len(header) > 0 || p.Columns == nil {
			err = p.startZone(tecplotWord.FindAllString(string(header), -1))
			header = header[:0]
		}
		if err != nil {
			return lineError{l.number, err}
		}
		numbers, err = appendNumbers(numbers[:0], l)
		if err != nil {
			return err
		}
		err = p.add(numbers, l.number)
		if err != nil {
			return lineError{l.number, err}
		}
	}
	err := p.endZone()
	if err != nil {
		return err
	}
	if p.times != nil {
		t.Columns = append(t.Columns, p.times)
	}
	return nil
}

func startsTecplotHeader(text []byte) bool {
	for word := range bytes.FieldsFuncSeq(text, isNumberGap) {
		return strings.IndexByte("0123456789+-.", word[0]) < 0 && !isNumber(word)
	}
	return false
}

// startZone takes the words of the header lines before a zone's numbers.
func (p *tecplot) startZone(words []string) error {
	err := p.endZone()
	if err != nil {
		return err
	}
	keys := map[string]string{}
	for i := 1; i+1 < len(words); i++ {
		if words[i] != "=" {
			continue
		}
		key := strings.ToUpper(words[i-1])
		keys[key] = strings.ToUpper(strings.Trim(words[i+1], `"`))
		if key == "VARIABLES" && p.Columns == nil {
			p.nameColumns(words[i+1:])
		}
	}
	if p.Columns == nil {
		return errors.New("numbers come before any VARIABLES are named: export the file again")
	}
	if p.rows > 0 && !slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, "ZONE") }) {
		return errors.New("the text above this line is neither numbers nor a ZONE: remove it")
	}
	microseconds, _ := strconv.ParseFloat(keys["MICROSECONDSPERDELTAT"], 64) // TSI's
	if microseconds > 0 && microseconds < MaxMagnitude {
		p.PulseSeparation = microseconds / 1e6
	}
	err = p.describeZone(keys)
	if err != nil {
		return err
	}
	return checkSize(p.rows+p.zone.rows, len(p.Columns))
}

func (p *tecplot) nameColumns(words []string) {
	var names []string
	for i, word := range words {
		if tecplotRecord.MatchString(word) || i+1 < len(words) && words[i+1] == "=" || i > MaxColumns {
			break
		}
		if word[0] == '(' && i > 0 {
			names[len(names)-1] += " " + word
		} else {
			names = append(names, strings.Trim(word, `"`))
		}
	}
	// PIVlab states the units in a comment: "# x [px] y [px] u [px/frame] v [px/frame]".
	commentUnits := map[string]string{}
	for _, m := range nameWithUnit.FindAllSubmatch(p.comments, MaxColumns) {
		commentUnits[string(m[1])] = string(m[2])
	}
	for i, name := range names {
		c := newColumn(name)
		c.Unit = cmp.Or(c.Unit, commentUnits[c.Name])
		p.Columns, p.selected = append(p.Columns, c), append(p.selected, p.selection.selects(c, i))
	}
}

func (p *tecplot) describeZone(keys map[string]string) (err error) {
	if strings.Contains(keys["VARLOCATION"], "CELLCENTERED") ||
		keys["VARSHARELIST"]+keys["PASSIVEVARLIST"]+keys["D"] != "" {
		return errors.New("cell-centred, shared and passive Tecplot variables are not read: " +
			"export every variable at the nodes")
	}
	packing := keys["F"] + keys["DATAPACKING"]
	p.zone = zone{block: strings.HasSuffix(packing, "BLOCK"), rowALine: packing == "",
		hasElements: keys["N"]+keys["NODES"] != ""}
	sizes := []string{"I", "J", "K"}
	if p.zone.hasElements {
		sizes = []string{"N", "NODES"}
	}
	for _, key := range sizes {
		if keys[key] == "" {
			continue
		}
		n, err := strconv.Atoi(keys[key])
		if err != nil || n < 1 {
			return fmt.Errorf("the zone's %s is %.40q: it must be a count", key, keys[key])
		}
		if n > MaxRows/max(1, p.zone.rows) {
			return errTooLarge
		}
		p.zone.rows = max(1, p.zone.rows) * n
	}
	if p.zone.block && p.zone.rows == 0 {
		return errors.New("a BLOCK zone needs its size: add I and J")
	}
	time, timed := keys["SOLUTIONTIME"]
	if timed && p.rows == 0 {
		p.times = newColumn("SOLUTIONTIME")
	}
	if timed != (p.times != nil) {
		return errors.New("only some zones have a SOLUTIONTIME: give each one its time")
	}
	var ok bool
	p.zone.time, ok = parseNumber([]byte(time))
	if !ok {
		return fmt.Errorf("SOLUTIONTIME is %.40q: it must be a number", time)
	}
	return nil
}

func (p *tecplot) add(numbers []float64, line int) error {
	z, width := &p.zone, len(p.Columns)
	if z.hasElements && z.read == z.rows*width {
		return nil
	}
	if z.rowALine && len(numbers) != width {
		return fmt.Errorf("%d numbers for %d variables: correct the line, or state the zone's DATAPACKING",
			len(numbers), width)
	}
	if z.rows > 0 && z.read+len(numbers) > z.rows*width {
		return fmt.Errorf("the zone holds more than the %d points that its header declares: correct its size", z.rows)
	}
	for _, value := range numbers {
		column := z.read % width
		if z.block {
			column = z.read / z.rows
		}
		if column == 0 {
			if !z.block {
				p.markLine(line)
			}
			p.rows++
		}
		c := p.Columns[column]
		if p.selected[column] {
			c.Values = append(c.Values, value)
		}
		z.read++
	}
	return checkSize(p.rows, width)
}

func (p *tecplot) endZone() error {
	z, width := p.zone, len(p.Columns)
	if z.read == 0 {
		return nil
	}
	if z.read%width != 0 || z.read < z.rows*width {
		return fmt.Errorf("a zone ends after %d of its %d numbers: the file is truncated, so export it again",
			z.read, max(z.rows, z.read/width+1)*width)
	}
	p.parts = append(p.parts, z.read/width)
	if z.block {
		p.lines = nil
	}
	for p.times != nil && len(p.times.Values) < p.rows {
		p.times.Values = append(p.times.Values, z.time)
	}
	return nil
}
