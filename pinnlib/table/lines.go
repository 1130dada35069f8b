package table

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxLineBytes = 1 << 20

// line is a line of a text file that is not blank, without its end.
type line struct {
	number int
	text   []byte
}

// lineReader gives the lines of a text file, and can look ahead.
type lineReader struct {
	scanner *bufio.Scanner
	ahead   []line
	count   int   // lines scanned
	bytes   int64 // bytes scanned
}

func newLineReader(r io.Reader) *lineReader {
	scanner := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(make([]byte, 1<<16), maxLineBytes)
	scanner.Split(scanLine)
	return &lineReader{scanner: scanner}
}

// scanLine is bufio.ScanLines that also ends a line at a lone carriage return, as Excel for Mac does.
func scanLine(data []byte, atEOF bool) (advance int, token []byte, err error) {
	for i, b := range data {
		switch {
		case b > '\r':
		case b == '\r' && i+1 == len(data) && !atEOF:
			return 0, nil, nil
		case b == '\r' && i+1 < len(data) && data[i+1] == '\n':
			return i + 2, data[:i], nil
		case b == '\r' || b == '\n':
			return i + 1, data[:i], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

func (r *lineReader) scan() (line, bool) {
	for r.scanner.Scan() {
		text := r.scanner.Bytes()
		r.count++
		r.bytes += int64(len(text)) + 1
		if !utf8.Valid(text) {
			text, _ = charmap.Windows1252.NewDecoder().Bytes(text) // every byte decodes
		}
		if len(bytes.TrimSpace(text)) > 0 {
			return line{r.count, text}, true
		}
	}
	return line{}, false
}

// next returns the next line, whose text is valid until the next call.
func (r *lineReader) next() (line, bool) {
	if len(r.ahead) == 0 {
		return r.scan()
	}
	l := r.ahead[0]
	r.ahead = r.ahead[1:]
	return l, true
}

// peek returns up to n lines that next will return, and fewer if they are very long.
func (r *lineReader) peek(n int) []line {
	for stop := r.bytes + maxLineBytes; len(r.ahead) < n && r.bytes < stop; {
		l, ok := r.scan()
		if !ok {
			break
		}
		r.ahead = append(r.ahead, line{l.number, bytes.Clone(l.text)})
	}
	return r.ahead[:min(n, len(r.ahead))]
}

func (r *lineReader) err() error {
	if errors.Is(r.scanner.Err(), bufio.ErrTooLong) {
		return errorAt(r.count+1, "the line is longer than 1 MiB: write one sample a line")
	}
	if r.scanner.Err() != nil {
		return wrapCorrupt(r.scanner.Err())
	}
	return nil
}
