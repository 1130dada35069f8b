package table

import (
	"path/filepath"
	"strings"

	"github.com/pinnlab/pinnlab/pinnlib/internal/interrupt"
)

// getQuantityName returns "B_waveform[T]" for "N87/B_waveform[T].csv.gz".
func getQuantityName(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), ".gz")
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// NamesQuantity reports whether [ReadQuantityFiles] would give the file at path a column that matches name.
func NamesQuantity(path, name string) bool {
	return newColumn(getQuantityName(path)).scoreMatch(newQuery(name)) > 0
}

// ReadQuantityFiles joins files that each hold one quantity, as a matrix or a single column, as if they were the
// arrays of one file. Each column takes its name and unit from its file's name. Files that options.Only leaves out
// are not opened. name is for messages.
func ReadQuantityFiles(name string, paths []string, options Options) (*Table, error) {
	return interrupt.Run(options.Context, func() (*Table, error) {
		t, s := &Table{Name: name, Format: Text}, newSelection(options)
		var arrays []*array
		for i, path := range paths {
			a := &array{name: getQuantityName(path), load: func() ([]float64, []int, error) { return nil, nil, nil }}
			if s.selects(newColumn(a.name), i) {
				err := a.readMatrix(path, Options{DecimalComma: options.DecimalComma, Context: options.Context})
				if err != nil {
					return nil, err
				}
			}
			arrays, s.scalars = append(arrays, a), append(s.scalars, newQuery(a.name))
		}
		return t, t.fillFromArrays(arrays, s)
	})
}

func (a *array) readMatrix(path string, options Options) error {
	t, err := Read(path, options)
	if err != nil {
		return err
	}
	values := make([]float64, 0, t.rows*len(t.Columns))
	for _, c := range t.Columns {
		column, err := t.Numbers(c)
		if err != nil {
			return err
		}
		values, c.Values = append(values, column...), nil
	}
	a.shape, a.fortran = []int{t.rows, len(t.Columns)}, true
	a.load = func() ([]float64, []int, error) { return values, nil, nil }
	return nil
}
