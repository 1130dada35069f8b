package table

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func parse(t *testing.T, text string) *Table {
	t.Helper()
	table, err := Parse(strings.NewReader(text), "f", Options{})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func numbers(t *testing.T, table *Table, names ...string) []float64 {
	t.Helper()
	c, err := table.Find(names...)
	if c == nil || err != nil {
		t.Fatalf("no column %q among %s: %v", names, table.Names(), err)
	}
	values, err := table.Numbers(c)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func expectNumbers(t *testing.T, table *Table, name string, expected ...float64) {
	t.Helper()
	same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
	actual := numbers(t, table, name)
	if !slices.EqualFunc(actual, expected, same) {
		t.Errorf("column %q is %v, expected %v", name, actual, expected)
	}
}

func expectError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("actual error %v, expected one with %q", err, part)
	}
}

// findFirstError reads a text and all of its columns as finite numbers.
func findFirstError(text string) error {
	table, err := Parse(strings.NewReader(text), "f", Options{})
	for i := 0; err == nil && i < len(table.Columns); i++ {
		_, err = table.Finite(table.Columns[i])
	}
	return err
}
