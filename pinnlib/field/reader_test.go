package field_test

import (
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/table"
)

func parseColumns(t *testing.T, text string) *field.ColumnReader {
	t.Helper()
	parsed, err := table.Parse(strings.NewReader(text), "f", table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return field.NewColumnReader(parsed, field.Options{})
}

func TestColumnIsConvertedOnceAndRoundTrips(t *testing.T) {
	s := parseColumns(t, "Time [ms],Vx [cm/s],p [kPa]\n500,25,2")
	var f field.Field
	err := s.Fill(&f, field.T, field.U, field.P, field.U)
	if err != nil || !floats.EqualApprox(slices.Concat(f.T, f.U, f.P), []float64{0.5, 0.25, 2000}, 1e-15) {
		t.Fatalf("read %v, %v", f, err)
	}
	var printed strings.Builder
	err = f.InUnits(s.Units()).Columns().WriteCSV(&printed)
	if err != nil || printed.String() != "t,u,p\n500,25,2000\n" {
		t.Errorf("printed %q, %v", printed.String(), err)
	}
}

func TestNamedColumnKeepsItsUnit(t *testing.T) {
	for text, expected := range map[string]string{
		"a,B (mT)\n1,5": "",
		"b,a\n5,1":      "",
		"a,B (T)\n1,5":  "convert it",
		"a,c\n1,5":      "no column",
	} {
		values, err := parseColumns(t, text).Finite(field.Named("B (mT)", "mT"))
		read := expected == "" && err == nil && values[0] == 5
		rejected := expected != "" && err != nil && strings.Contains(err.Error(), expected)
		if !read && !rejected {
			t.Errorf("%q gave %v, %v, expected %q", text, values, err, expected)
		}
	}
}

func TestSentinelsAreMissingValues(t *testing.T) {
	for text, expectedRows := range map[string][]int{
		"u [mm/s]\n2000\n-9999\n1500\n9999": {1, 3},
		"u\n1\n2\n999.9":                    {2},
		"u\n998\n999\n700":                  nil,
		"u\n999\n999":                       nil,
	} {
		reader := parseColumns(t, text)
		values, err := reader.Numbers(field.U)
		if err != nil || !slices.Equal(reader.SentinelRows(), expectedRows) || floats.HasNaN(values) != (expectedRows != nil) {
			t.Errorf("%q gave %v, %v, expected sentinels in the rows %v", text, values, err, expectedRows)
		}
	}
	_, err := parseColumns(t, "t\n0\n-9999\n1").Finite(field.T)
	if err == nil || !strings.Contains(err.Error(), `line 3: column "t" holds -9999`) {
		t.Errorf("a sentinel among times gave %v", err)
	}
}
