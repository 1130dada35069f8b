package notebook

import (
	"cmp"
	"encoding"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"

	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/pinnlab/pinnlab/pinnlib/runs"
)

// Store keeps a value under a name for later cells, which get it with [Load]. It lasts until the kernel is restarted.
// The value may be made of numbers, strings, slices, maps and structs whose fields are all exported.
func Store[T any](name string, value T) { Check(storeValue(name, value)) }

// Load returns the value that [Store] last kept under a name. T is its type, as in Load[[]float64]("times").
func Load[T any](name string) T { return Must(loadValue[T](name)) }

// getValuePath is in the kernel's temporary directory, so that notebooks do not share values.
func getValuePath(name string) string {
	return filepath.Join(cmp.Or(os.Getenv(protocol.GONB_TMP_DIR_ENV), Cache()), fmt.Sprintf("value-%x.gob", name))
}

func storeValue[T any](name string, value T) error {
	hidden := findUnexportedField(reflect.TypeFor[T](), map[reflect.Type]bool{})
	if hidden != "" {
		return fmt.Errorf("cannot store %q: the field %s would be lost. Start a field's name with a capital letter. "+
			"For a model, repeat the call that fits it, which returns at once", name, hidden)
	}
	return runs.WriteFile(getValuePath(name), func(w io.Writer) error {
		return gob.NewEncoder(w).Encode(struct{ Value T }{value})
	})
}

func loadValue[T any](name string) (T, error) {
	var stored struct{ Value T }
	file, err := os.Open(getValuePath(name))
	if errors.Is(err, fs.ErrNotExist) {
		return stored.Value, fmt.Errorf("no value is stored as %q: run the cell that calls notebook.Store", name)
	}
	if err == nil {
		defer func() { _ = file.Close() }()
		err = gob.NewDecoder(file).Decode(&stored)
	}
	if err != nil {
		return stored.Value, fmt.Errorf("cannot load %q as %s: %w", name, reflect.TypeFor[T](), err)
	}
	return stored.Value, nil
}

// findUnexportedField returns the name of a field that gob would omit from a value of some type, or "".
func findUnexportedField(t reflect.Type, visited map[reflect.Type]bool) string {
	if visited[t] || reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.BinaryMarshaler]()) {
		return ""
	}
	visited[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return findUnexportedField(t.Elem(), visited)
	case reflect.Map:
		return cmp.Or(findUnexportedField(t.Key(), visited), findUnexportedField(t.Elem(), visited))
	case reflect.Struct:
		for field := range t.Fields() {
			if !field.IsExported() {
				return field.Name
			}
			hidden := findUnexportedField(field.Type, visited)
			if hidden != "" {
				return hidden
			}
		}
	}
	return ""
}
