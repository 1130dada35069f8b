package table

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/pinnlab/pinnlab/pinnlib/internal/interrupt"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// The limits on one file. They apply to a compressed file's decompressed content.
const (
	MaxRows    = 50_000_000
	MaxColumns = 10_000
	MaxValues  = 400_000_000
)

// Format names a kind of file.
type Format string

// The formats.
const (
	Text     Format = "delimited text"
	Tecplot  Format = "Tecplot text"
	DaVis    Format = "DaVis vector text"
	AT2      Format = "PEER ground motion"
	VTU      Format = "VTK unstructured grid"
	VTK      Format = "legacy VTK"
	Workbook Format = "Excel workbook"
	NPZ      Format = "NumPy npz"
	MATLAB   Format = "MATLAB v5"
	Parquet  Format = "Parquet"
)

// Options adjust reading. The zero value reads every column.
type Options struct {
	// Only lists the names or numbers of the columns that are needed. Other named columns take no time or memory.
	Only []string
	// Span names further columns that are not read. In a file of arrays their shape still sets the rows.
	Span []string
	// Scalars names arrays that hold one quantity, so that a short axis is not split into components.
	Scalars []string
	// DecimalComma says that 1,234 is a little over one, for a file that does not show it.
	DecimalComma bool
	// Context cancels reading. It may be nil.
	Context context.Context `json:"-"`
}

// selection is the column names of Options, prepared for matching.
type selection struct{ only, span, scalars []query }

func (s selection) selectsAll() bool { return s.only == nil }

func (s selection) selects(c *Column, index int) bool {
	return s.selectsAll() || c.matchesAny(s.only) || slices.Contains(s.only, newQuery(strconv.Itoa(index+1)))
}

func newSelection(options Options) selection {
	s := selection{span: numeric.Map(options.Span, newQuery), scalars: numeric.Map(options.Scalars, newQuery)}
	if options.Only != nil {
		s.only = numeric.Map(options.Only, newQuery)
	}
	return s
}

// Read reads the file at a path.
func Read(path string, options Options) (*Table, error) {
	return readOpened(path, options, func(path string) (fs.File, error) { return os.Open(path) })
}

// ReadFS reads a file of a file system.
func ReadFS(fsys fs.FS, name string, options Options) (*Table, error) {
	return readOpened(name, options, fsys.Open)
}

func readOpened(name string, options Options, open func(string) (fs.File, error)) (*Table, error) {
	return interrupt.Run(options.Context, func() (*Table, error) {
		file, err := open(name)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		info, err := file.Stat()
		if err != nil {
			return nil, err
		}
		if info.IsDir() {
			return nil, fmt.Errorf("%s is a directory: name the files in it", name)
		}
		s := newSource(file, options)
		s.size = info.Size()
		s.at, _ = file.(io.ReaderAt)
		return s.read(name)
	})
}

// Parse reads a table from a stream. The name is for messages.
func Parse(r io.Reader, name string, options Options) (*Table, error) {
	return interrupt.Run(options.Context, func() (*Table, error) { return newSource(r, options).read(name) })
}

// source is a file being read. Its size is zero if it is not known.
type source struct {
	io.Reader
	at   io.ReaderAt // the same file, if it supports random access
	size int64
	selection
	decimalComma bool
	ctx          context.Context
}

func newSource(r io.Reader, options Options) source {
	return source{Reader: r, selection: newSelection(options), decimalComma: options.DecimalComma,
		ctx: cmp.Or(options.Context, context.Background())}
}

// Read fails once the context is cancelled, which ends a parse that [interrupt.Run] has abandoned.
func (s source) Read(p []byte) (int, error) {
	if s.ctx.Err() != nil {
		return 0, s.ctx.Err()
	}
	return s.Reader.Read(p)
}

// ReadAt fails as Read does.
func (s source) ReadAt(p []byte, offset int64) (int, error) {
	if s.ctx.Err() != nil {
		return 0, s.ctx.Err()
	}
	return s.at.ReadAt(p, offset)
}

// withStream returns the source for content that was decoded from it.
func (s source) withStream(r io.Reader, size int) source {
	s.Reader, s.at, s.size = r, nil, int64(size)
	return s
}

func (s source) read(name string) (*Table, error) {
	t := &Table{Name: name}
	err := s.parse(t, true)
	if err == nil && t.rows == 0 {
		err = errors.New("the file has no rows of numbers: check that the export finished")
	}
	if err == nil {
		return t, nil
	}
	_, hasLine := errors.AsType[lineError](err)
	if hasLine {
		return nil, fmt.Errorf("%s, %w", name, err)
	}
	return nil, fmt.Errorf("%s: %w", name, err)
}

func (s source) parse(t *Table, allowGzip bool) error {
	buffered := bufio.NewReader(s.Reader)
	s.Reader = buffered
	magic, _ := buffered.Peek(16) // an error recurs on reading
	hasMagic := func(prefix string) bool { return strings.HasPrefix(string(magic), prefix) }
	switch {
	case hasMagic("\x1f\x8b") && allowGzip:
		content, err := gzip.NewReader(buffered)
		if err != nil {
			return wrapCorrupt(err)
		}
		return s.withStream(content, 0).parse(t, false)
	case hasMagic("PK\x03\x04"):
		return s.parseZip(t)
	case hasMagic("MATLAB 5.0 MAT"), hasMagic("MATLAB 7.3 MAT"):
		return s.parseMATLAB(t)
	case hasMagic("PAR1\x15"):
		return s.parseParquet(t)
	case hasMagic("<?xml"), hasMagic("<VTKFile"):
		return s.parseVTU(t)
	case hasMagic("# vtk DataFile"):
		return s.parseLegacyVTK(t)
	case hasMagic("CDF\x01"), hasMagic("CDF\x02"), hasMagic("CDF\x05"), hasMagic("\x89HDF") && isNetCDFName(t.Name):
		return explainConversion(netCDFConversion, t.Name)
	case hasMagic("\x89HDF"):
		return explainConversion(hdf5Conversion, t.Name)
	}
	return s.parseText(t)
}

// lineError is an error on one line of a text file.
type lineError struct {
	line int
	error
}

func (e lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.error) }

func errorAt(line int, format string, args ...any) error {
	return lineError{line, fmt.Errorf(format, args...)}
}

var errTooLarge = fmt.Errorf("the data is past the limit of %d million rows, %d columns or %d million values: "+
	"subsample it or export a shorter interval",
	MaxRows/1_000_000, MaxColumns, MaxValues/1_000_000)

func checkSize(rows, columns int) error {
	if rows > MaxRows || columns > MaxColumns || int64(rows)*int64(columns) > MaxValues {
		return errTooLarge
	}
	return nil
}
