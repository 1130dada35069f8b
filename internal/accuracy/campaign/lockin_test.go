package campaign_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/pinnlab/pinnlab/internal/accuracy"
	"github.com/pinnlab/pinnlab/pinnlib/campaign"
	"github.com/pinnlab/pinnlab/pinnlib/cfd"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

var responseColumns = []string{
	"amplitude", "frequency_ratio", "mean_drag", "rms_lift", "phase", "added_mass", "lift_velocity",
}

// simulateCase writes a case, and returns its true response. That of a limit cycle follows from the solver's summary
// and the equation of motion, and so shares no code with a campaign. Otherwise the result is nil.
func simulateCase(t *testing.T, directory string, reducedVelocity float64) []float64 {
	const mass, damping = 2, 0.084
	settings := cfd.Settings{
		Re: 100, DOF: 1, Mass: mass, Damping: damping, ReducedVelocity: reducedVelocity, Resolution: 0.71, MaxTime: 200,
	}
	result, err := cfd.Simulate(t.Context(), settings, cfd.Sampling{TestSamples: 1000})
	if err == nil {
		err = flow.WriteCase(directory, result.Case)
	}
	if err != nil {
		t.Fatal(err)
	}
	s := result.Summary
	t.Logf("Ur %g: %+v", reducedVelocity, s)
	if s.Regime != cfd.Periodic {
		return nil
	}
	omega, naturalOmega := 2*math.Pi*s.Frequency, 2*math.Pi/reducedVelocity
	elastic, viscous := mass*(naturalOmega*naturalOmega-omega*omega), damping*omega
	return []float64{
		s.AmplitudeY, s.Frequency * reducedVelocity, s.MeanCd, s.RMSCl, math.Atan2(viscous, elastic) * 180 / math.Pi,
		elastic / (omega * omega * math.Pi / 4), 2 * viscous * s.AmplitudeY,
	}
}

// runCampaign returns the values and the bands of responseColumns in each row of response.csv, and how many are
// trusted.
func runCampaign(t *testing.T, directory, name, text string) (values, bands [][]float64, trustedCount float64) {
	file, output := filepath.Join(directory, name+".toml"), filepath.Join(directory, name)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(os.WriteFile(file, []byte(text), 0o666))
	c, err := campaign.Open(file, output)
	check(err)
	summary, err := c.RunAndSummarise(t.Context(), campaign.Options{})
	check(err)
	check(summary.CheckComplete())
	table, err := os.Open(filepath.Join(output, "response.csv"))
	check(err)
	rows, err := csv.NewReader(table).ReadAll()
	check(err)
	check(table.Close())
	for _, row := range rows[1:] {
		readColumns := func(suffix string) (numbers []float64) {
			for _, column := range responseColumns {
				number, err := strconv.ParseFloat(row[slices.Index(rows[0], column+suffix)], 64)
				check(err)
				numbers = append(numbers, number)
			}
			return numbers
		}
		values, bands = append(values, readColumns("")), append(bands, readColumns("_band"))
		if slices.Contains(row, "ok") {
			trustedCount++
		}
	}
	return values, bands, trustedCount
}

func measureLockIn(t *testing.T) accuracy.Metrics {
	directory, fits, series := t.TempDir(), "re = 100\nframe = 'lab'\n", ""
	var limitCycles [][]float64
	reducedVelocities := []float64{3, 4.5, 5, 6, 7, 9}
	for _, velocity := range reducedVelocities {
		name := fmt.Sprint("ur", velocity)
		limitCycles = append(limitCycles, simulateCase(t, filepath.Join(directory, name), velocity))
		header := fmt.Sprintf("[[run]]\nname = %q\nreduced-velocity = %g\n", name, velocity)
		fits += header + fmt.Sprintf("velocity = '%s/train.csv'\nmotion = '%[1]s/motion.csv'\n", name)
		series += header + fmt.Sprintf("series = %q\n", name)
	}
	expected, _, _ := runCampaign(t, directory, "series", series)
	values, bands, trustedCount := runCampaign(t, directory, "fits", fits)
	metrics, count := accuracy.Metrics{"trusted": trustedCount}, float64(len(values)*len(responseColumns))
	for run := range values {
		for i, column := range responseColumns {
			deviation := math.Abs(values[run][i] - expected[run][i])
			t.Logf("Ur %g, %s: %.5f ± %.2g, expected %.5f", reducedVelocities[run], column, values[run][i], bands[run][i],
				expected[run][i])
			metrics[column] = max(metrics[column], deviation)
			metrics["coverage"] += accuracy.Flag(deviation <= bands[run][i]) / count
			if limitCycles[run] != nil {
				metrics["limit cycle"] = max(metrics["limit cycle"], math.Abs(expected[run][i]/limitCycles[run][i]-1))
			}
		}
	}
	return metrics
}

func TestLockIn(t *testing.T) {
	columns := []accuracy.Column{{Metric: "coverage", Heading: "Coverage", Format: accuracy.FormatPercent}}
	for i, heading := range []string{"Cd", "Cl rms", "φ (°)", "Ca", "Clv"} {
		columns = append(columns, accuracy.Column{Metric: responseColumns[2+i], Heading: heading, Format: accuracy.FormatNumber})
	}
	accuracy.Table{Page: "campaigns.md", Name: "lock-in", Columns: columns, Cases: []accuracy.Case{{
		Name: "Six fits", Run: measureLockIn, Limits: map[string]accuracy.Limit{
			"coverage": accuracy.AtLeast(0.9), "trusted": accuracy.AtLeast(6), "limit cycle": accuracy.AtMost(0.01),
			"amplitude": accuracy.AtMost(1e-4), "frequency_ratio": accuracy.AtMost(1e-4),
			"mean_drag": accuracy.AtMost(0.003), "rms_lift": accuracy.AtMost(0.002), "phase": accuracy.AtMost(0.6),
			"added_mass": accuracy.AtMost(0.015), "lift_velocity": accuracy.AtMost(0.003),
		},
	}}}.Run(t)
}
