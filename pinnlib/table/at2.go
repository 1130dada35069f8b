package table

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	// PEER's NGA files name the count and step before the numbers, and its older files after them.
	at2Size = regexp.MustCompile(`(?i)^\s*(?:NPTS\s*=\s*(\d+)[\s,]+DT\s*=\s*([-+.\dE]+)|` +
		`(\d+)[\s,]+([-+.\dE]+)\s+NPTS\s*,\s*DT)`)
	at2Quantity = regexp.MustCompile(`(?i)^\s*(\w+) .*UNITS OF ([\w/]+)`)
)

// parseAT2 reads a PEER record. Its header ends with the line that at2Size matches.
func parseAT2(t *Table, lines *lineReader, header []line) error {
	last := header[len(header)-1]
	size := at2Size.FindStringSubmatch(string(last.text))
	rows, err := strconv.Atoi(size[1] + size[3])
	if err != nil || rows > MaxRows {
		return errTooLarge
	}
	t.Step, err = strconv.ParseFloat(size[2]+size[4], 64)
	if err != nil || t.Step <= 0 {
		return errorAt(last.number, "DT is %.40q: it must be the time step in seconds, above zero",
			cmp.Or(size[2], size[4]))
	}
	c := newColumn("acceleration")
	for _, l := range header {
		m := at2Quantity.FindStringSubmatch(strings.ToLower(string(l.text)))
		if m != nil {
			c = newColumn(m[1])
			c.Unit = m[2]
		}
	}
	lines.ahead = lines.ahead[len(header):]
	for l, ok := lines.next(); ok && len(c.Values) <= rows; l, ok = lines.next() {
		if len(c.Values) == rows && isWord(bytes.TrimSpace(l.text)) {
			t.noteFooter(l)
			break
		}
		c.Values, err = appendNumbers(c.Values, l)
		if err != nil {
			return err
		}
	}
	if len(c.Values) != rows {
		return fmt.Errorf("the header declares %d values, and the file holds another number (%d read): "+
			"fetch the record again", rows, len(c.Values))
	}
	t.Format, t.Columns, t.rows = AT2, []*Column{c}, rows
	return nil
}
