package table

import (
	"bytes"
	"fmt"
	"slices"
)

// maxFooterLines bounds the text after the last row, or between two blocks of rows.
const maxFooterLines = 200

// mayBeAnnotation reports whether a line is text that cannot be a row, such as "Data File ends", "Points: 100" or a
// title that recurs. It is an annotation if the file ends, or the header repeats, before the next row.
func (d *delimited) mayBeAnnotation(cells [][]byte) bool {
	if d.rows == 0 || len(cells) == 0 || len(d.pending) == maxFooterLines || d.startsWithLabel || !isWord(cells[0]) {
		return false
	}
	filled, numbers := count(cells, isFilled), count(cells, isNumber)
	switch {
	case d.titles[string(cells[0])]:
		return true
	case d.width == 1:
		return filled > 1 || bytes.ContainsRune(cells[0], ' ')
	case d.separator == spaces:
		return filled != d.width || numbers == 0
	}
	return filled < d.filled && numbers < 2
}

// isWord reports whether a cell is text that does not even start like a number.
func isWord(cell []byte) bool {
	digits := bytes.TrimLeft(cell[:min(3, len(cell))], "+-.")
	return len(cell) > 0 && (len(digits) == 0 || !isDigit(digits[0])) && !isNumber(cell)
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// addPendingRows adds the pending lines as rows, since the data continues after them.
func (d *delimited) addPendingRows() error {
	pending := d.pending
	d.pending = nil
	for _, l := range pending {
		cells, _ := d.split(nil, l.text)
		err := d.addRow(cells, l.number)
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *Table) noteFooter(first line) {
	t.Notes = append(t.Notes, fmt.Sprintf("the text from line %d on, %.40q, is taken as a footer",
		first.number, first.text))
}

// clearSideNotes empties the cells to the right of the table if they are remarks or parameters: they follow an empty
// cell, or start with a word after a numeric column, or the header has parameters beside it. Other surplus cells may
// be values that a decimal comma has shifted.
func (d *delimited) clearSideNotes(cells [][]byte, lineNumber int) {
	end := d.filled
	if d.Headerless {
		end = d.width
	}
	if len(cells) <= end || end == 0 || d.separator == spaces || !slices.ContainsFunc(cells[end:], isFilled) {
		return
	}
	followsNumbers := end <= d.width && d.isNumeric[end-1]
	if d.hasParameters || !isFilled(cells[end]) || followsNumbers && isWord(cells[end]) {
		clear(cells[end:])
		if !d.hasSideNotes {
			d.Notes = append(d.Notes, fmt.Sprintf("the cells beside the table, from line %d on, are ignored", lineNumber))
		}
		d.hasSideNotes = true
	}
}
