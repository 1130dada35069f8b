package hysteresis

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/table"
)

// namesFiles reports whether each input and output is the name of one of several files, and not of a column.
func (s Source) namesFiles(paths []string) bool {
	lacksFile := func(name string) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return table.NamesQuantity(path, name) })
	}
	// 1.csv and 2.csv are records whose columns are given by number.
	return len(paths) > 1 && !slices.ContainsFunc(slices.Concat(s.Inputs, s.Outputs), lacksFile) &&
		strings.Trim(s.Inputs[0], "0123456789") != ""
}

// readTable reads the source's columns from one file, or from a directory or a list of files with one signal each.
func (s Source) readTable(paths []string, options table.Options) (*table.Table, error) {
	var quantities []field.Quantity
	for _, name := range slices.Concat(s.Inputs, s.Outputs, []string{s.Time, s.Record}) {
		quantities = append(quantities, s.quantity(name))
	}
	options, err := field.Options{DecimalComma: options.DecimalComma, Context: options.Context}.For(quantities...)
	if err != nil {
		return nil, err
	}
	if len(paths) > 1 {
		return table.ReadQuantityFiles(filepath.Dir(paths[0]), paths, options)
	}
	directory := paths[0]
	info, err := os.Stat(directory)
	if err != nil || !info.IsDir() {
		return table.Read(paths[0], options)
	}
	entries, err := os.ReadDir(directory)
	if err != nil {
		return nil, err
	}
	paths = nil
	for _, entry := range entries {
		if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(directory, entry.Name()))
		}
	}
	isSignalFile := func(path string) bool {
		return slices.ContainsFunc(options.Only, func(name string) bool { return table.NamesQuantity(path, name) })
	}
	if !slices.ContainsFunc(paths, isSignalFile) {
		return nil, fmt.Errorf("%s is a directory, and no file in it is named after a signal such as %q: "+
			"name the files to read", directory, options.Only[0])
	}
	return table.ReadQuantityFiles(directory, paths, options)
}

// namesFrequency reports whether the time column's name or unit is that of a frequency.
func (s Source) namesFrequency() bool {
	return s.Units[s.Time] == "Hz" || strings.HasPrefix(strings.ToLower(s.Time), "freq")
}

// splitMatrix returns the table rows of each record of a matrix or cell array, or nil if the table is neither.
func splitMatrix(t *table.Table, times, signal []float64) (rows [][]int) {
	for row, record := range t.Records(times, signal) {
		for int(record) >= len(rows) {
			rows = append(rows, nil)
		}
		rows[int(record)] = append(rows[int(record)], row)
	}
	rows = slices.DeleteFunc(rows, func(record []int) bool { return len(record) == 0 })
	if rows != nil {
		t.Notes = append(t.Notes, fmt.Sprintf("%s holds %d records, the first of %d samples",
			t.Name, len(rows), len(rows[0])))
	}
	return rows
}
