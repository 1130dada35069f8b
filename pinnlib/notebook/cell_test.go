package notebook

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pinnlab/pinnlab/datasets"
	"github.com/pinnlab/pinnlab/pinnlib/figure"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
	"github.com/pinnlab/pinnlab/pinnlib/pde"
)

func TestLoadReturnsWhatWasStoredOrAnError(t *testing.T) {
	t.Chdir(t.TempDir())
	Store("../a name", []float64{1, 2})
	Store("zero", 1.0)
	Store("zero", 0.0)
	if !slices.Equal(Load[[]float64]("../a name"), []float64{1, 2}) || Load[float64]("zero") != 0 {
		t.Error("another value was loaded")
	}
	_, missingErr := loadValue[int]("missing")
	_, typeErr := loadValue[string]("../a name")
	hiddenErr := storeValue("hidden", []struct{ Shown, hidden int }{{1, 2}})
	if missingErr == nil || typeErr == nil || hiddenErr == nil || storeValue("time", time.Now()) != nil {
		t.Errorf("missing: %v; another type: %v; an unexported field: %v", missingErr, typeErr, hiddenErr)
	}
}

func resetMessages(t *testing.T) {
	cellMessages = messageLog{}
	t.Cleanup(func() { cellMessages = messageLog{} })
}

func TestEachMessageIsDisplayedOnce(t *testing.T) {
	resetMessages(t)
	cellMessages.add("first", []string{"a < b"}, []string{"printed note"})
	cellMessages.add("first", []string{"a < b"}, nil)
	cellMessages.add("second", nil, nil)
	Print("Verdict: printed note")
	page := cellMessages.formatHTML()
	if strings.Count(page, "Warning (fit 1 of 2):</b> a &lt; b") != 1 || strings.Contains(page, "printed note") {
		t.Errorf("got %s", page)
	}
}

func TestACachedSolveDisplaysItsWarningsAgain(t *testing.T) {
	t.Chdir(t.TempDir())
	problem := pde.Problem{Unknowns: []string{"u"}, Equations: []string{"u_xx = 1"}, Domain: pde.Domain{"x": {0, 1}}}
	for range 2 {
		resetMessages(t)
		Solve(problem, pde.Settings{Effort: 0.001})
		if !strings.Contains(cellMessages.formatHTML(), "pinnlab-warning") {
			t.Error("an equation with no conditions gave no warning")
		}
	}
}

func TestOnlyANewCheckpointCountsAsSavedProgress(t *testing.T) {
	t.Chdir(t.TempDir())
	start := time.Now().Add(-time.Minute)
	Check(os.WriteFile(filepath.Join(Cache(), "simulation"), nil, 0o666))
	if hasCheckpointSince(start) {
		t.Error("another file was taken for a checkpoint")
	}
	Check(os.WriteFile(filepath.Join(Cache(), "fit.checkpoint"), nil, 0o666))
	if !hasCheckpointSince(start) || hasCheckpointSince(start.Add(time.Hour)) {
		t.Error("the checkpoint's time was not compared")
	}
}

func TestAnErrorNamesTheSettingsOfFiles(t *testing.T) {
	o := datasets.VIV2DOF().Observations
	o.Steady = true
	err := nameFileSettings(o.Check())
	if err == nil || !strings.Contains(err.Error(), "Motions") {
		t.Errorf("got %v", err)
	}
}

func TestAnErrorIsDrawnOnlyForAMeasuredOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	x := figure.Range{Max: 1}.Linspace(100)
	measured := hysteresis.Record{Inputs: [][]float64{x}, Outputs: [][]float64{x}}
	data := hysteresis.Data{Inputs: []string{"x"}, Outputs: []string{"y"}, Records: []hysteresis.Record{measured}}
	model := FitHysteresis(data, hysteresis.Settings{Model: hysteresis.Curve})
	unmeasured := hysteresis.Record{Inputs: measured.Inputs, Outputs: [][]float64{slices.Repeat([]float64{math.NaN()}, 100)}}
	for i, r := range []hysteresis.Record{measured, unmeasured, measured.InputsOnly()} {
		label := drawPrediction(model, r, 0).Figures[1].(figure.Plot).Y
		if strings.Contains(label, "error") != (i == 0) {
			t.Errorf("record %d: the second plot shows %q", i, label)
		}
	}
}

func TestEveryBuiltInFlowOfTheLessonsHasUnits(t *testing.T) {
	for _, load := range []func() flow.Case{datasets.VIV2DOF, datasets.PIV, datasets.DyedSquare} {
		o := load().Observations
		units := figure.InferUnits(o.Samples.Units, o.Scales)
		if units != figure.Dimensionless {
			t.Errorf("the units are %+v", units)
		}
	}
}
