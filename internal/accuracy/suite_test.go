package accuracy

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestNaNAndMissingMetricsViolateLimits(t *testing.T) {
	metrics := Metrics{"drag": 0.01, "lift": math.NaN(), "coverage": 0.5}
	limits := map[string]Limit{"drag": AtMost(0.02), "lift": AtMost(1), "coverage": Between(0.8, 1), "moment": AtMost(1)}
	expected := []string{"coverage is 0.5, outside [0.8, 1]", "lift is NaN", "moment was not measured"}
	if violations := findViolations(metrics, limits); !slices.Equal(violations, expected) {
		t.Errorf("the violations are %q", violations)
	}
	if findViolations(Metrics{"drag": 0}, nil) == nil {
		t.Error("a case with no limit passes")
	}
}

func TestOnlyTheRowOfTheCaseIsRewritten(t *testing.T) {
	const start, header = "Text\n<!-- accuracy: flows -->\n", "| Case | Lift |\n| --- | --- |\n"
	path := filepath.Join(t.TempDir(), "page.md")
	err := os.WriteFile(path, []byte(start+"| b | 7% |\n| a | 9% |\n| removed | 1% |\n<!-- end -->\nMore"), 0o644)
	if err != nil {
		t.Fatal(err)
	}
	table := Table{Name: "flows", Columns: []Column{{"lift", "Lift", FormatPercent}}, Cases: []Case{{Name: "a"}, {Name: "b"}}}
	err = table.updatePage(path, "a", Metrics{"lift": 0.0123})
	if err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(path)
	if err != nil || string(page) != start+header+"| a | 1.2% |\n| b | 7% |\n<!-- end -->\nMore" {
		t.Errorf("the page is %q, and the error %v", page, err)
	}
}
