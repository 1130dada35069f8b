package table

import (
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestWrittenNumbersReadBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	a, b := []float64{1e9 + 1e-6, math.NaN(), 1.234}, []float64{math.NaN(), math.NaN(), 0}
	for range 2000 {
		a, b = append(a, random.NormFloat64()*math.Pow(10, float64(random.IntN(60)-30))), append(b, 1e9+random.Float64())
	}
	var text strings.Builder
	err := WriteCSV(&text, []string{"a", "b"}, a, b)
	if err != nil {
		t.Fatal(err)
	}
	table := parse(t, text.String())
	expectNumbers(t, table, "a", a...)
	expectNumbers(t, table, "b", b...)
}

func TestWrittenNamesStayText(t *testing.T) {
	var text strings.Builder
	err := WriteCSV(&text, []string{"=1+1", "<script>", `a,"b`}, []float64{-1}, []float64{2}, []float64{3})
	if err != nil {
		t.Fatal(err)
	}
	expected := "'=1+1,<script>,\"a,\"\"b\"\n-1,2,3\n"
	if text.String() != expected {
		t.Errorf("actual %q, expected %q", text.String(), expected)
	}
	expectNumbers(t, parse(t, text.String()), "=1+1", -1)
	expectError(t, WriteCSV(io.Discard, []string{"a", "b"}, []float64{1}, nil), "rows")
}

func TestNamesWithOtherSeparatorsAreQuoted(t *testing.T) {
	var text strings.Builder
	err := WriteCSV(&text, []string{"B;=2+3", "H;=4"}, []float64{1}, []float64{2})
	expected := "\"B;=2+3\",\"H;'=4\"\n1,2\n"
	if err != nil || text.String() != expected {
		t.Errorf("actual %q, expected %q: %v", text.String(), expected, err)
	}
	expectNumbers(t, parse(t, text.String()), "H;=4", 2)
}
