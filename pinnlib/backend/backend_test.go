package backend

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
)

func TestAnUnknownBackendIsAnError(t *testing.T) {
	_, err := Open("abacus")
	if err == nil || !strings.Contains(err.Error(), "abacus") {
		t.Errorf("got %v", err)
	}
}

func TestProgramRunsAndChecksItsInputs(t *testing.T) {
	p, err := Compile(nil, "product", func(g *graph.Graph) []*graph.Node {
		return []*graph.Node{graph.Mul(Input(g, "a", 2), Input(g, "b"))}
	})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	got, err := p.Run([]float32{1, 2}, []float32{3})
	if err != nil || !slices.Equal(got[0], []float32{3, 6}) {
		t.Errorf("got %v, %v", got, err)
	}
	_, err = p.Run([]float32{1}, []float32{3})
	if err == nil {
		t.Error("a short input was accepted")
	}
}

func TestABadGraphIsAnErrorNotAPanic(t *testing.T) {
	_, err := Compile(nil, "mismatch", func(g *graph.Graph) []*graph.Node {
		return []*graph.Node{graph.Add(Input(g, "a", 2), Input(g, "b", 3))}
	})
	if err == nil {
		t.Error("arrays of two and three values were added")
	}
}

func TestFloat64KeepsItsDigits(t *testing.T) {
	p, err := Compile(nil, "outer", func(g *graph.Graph) []*graph.Node {
		return []*graph.Node{graph.Einsum("rci,rcj->rij", Input64(g, "a", 2, 1, 2), graph.Sin(Input64(g, "b", 2, 1, 1)))}
	})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	a, b, got := []float64{1, 2, 3, 4}, []float64{0.1, 7}, make([]float64, 4)
	err = p.Run64Into([][]float64{got}, a, b)
	if err != nil {
		t.Fatal(err)
	}
	for i := range got {
		want := a[i] * math.Sin(b[i/2])
		if !(math.Abs(got[i]-want) < 2e-15) {
			t.Errorf("element %d is %v, want %v", i, got[i], want)
		}
	}
	_, err = p.Run([]float32{1, 2, 3, 4}, []float32{1, 2})
	if err == nil || p.Run64Into([][]float64{got[:3]}, a, b) == nil {
		t.Error("float32 inputs or a short output were accepted")
	}
}
