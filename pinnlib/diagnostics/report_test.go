package diagnostics

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestOnlyAFiniteValueWithinItsLimitPasses(t *testing.T) {
	for _, c := range []struct {
		value, limit float64
		expected     Status
	}{
		{0, 1, Passed}, {1, 1, Passed}, {1.01, 1, Failed},
		{math.NaN(), 1, Failed}, {0, math.NaN(), Failed}, {math.Inf(-1), 1, Failed}, {0, math.Inf(1), Failed},
	} {
		var report Report
		passed := report.AddCheck("residual", c.value, c.limit, Warning{"training", "Train for more steps."})
		if report.Checks[0].Status != c.expected || passed != (c.expected == Passed) || report.Trusted() != passed {
			t.Errorf("%g against %g gives %+v", c.value, c.limit, report)
		}
		_, err := json.Marshal(report)
		if err != nil {
			t.Errorf("%g against %g: %v", c.value, c.limit, err)
		}
	}
}

func TestOnlyARequiredSkippedCheckRemovesTrust(t *testing.T) {
	var report Report
	report.SkipOptionalCheck("equation of motion", "no mass was given")
	if !report.Trusted() {
		t.Error("an optional check removed trust")
	}
	report.SkipRequiredCheck("calibration", "too few steps", Warning{"training", "Train for more steps."})
	report.Warnf("training", "The residual is %d%%.", 9)
	if report.Trusted() || !slices.Equal(report.Causes(), []string{"training"}) {
		t.Errorf("the report is %+v", report)
	}
	details := report.FormatDetails(func(float64) string { return "?" })
	if !strings.Contains(details, "skipped: too few steps") || strings.Contains(details, "?") {
		t.Errorf("the details are %s", details)
	}
}

func TestAnEmptySummaryHasNoNull(t *testing.T) {
	text, err := json.Marshal(NewSummary[Estimate](Report{}, nil, nil))
	const expected = `{"trusted":true,"causes":[],"warnings":[],"notes":[],"checks":[],"learned":{},"units":{}}`
	if err != nil || string(text) != expected {
		t.Errorf("got %s, %v", text, err)
	}
}
