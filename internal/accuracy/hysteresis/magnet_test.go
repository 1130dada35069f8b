package hysteresis_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/internal/accuracy"
	"github.com/pinnlab/pinnlab/internal/accuracy/hysteresis/plant"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/simulate"
)

const magnetRate, idleCurrent = 1000, 155

// simulatePreisachMagnet is a saturating dipole with a Preisach yoke and one eddy-current lag.
func simulatePreisachMagnet(current []float64, rate float64) []float64 {
	effective, lagged := make([]float64, len(current)), current[0]
	for i, now := range current {
		lagged += (now - lagged) / (0.1 * rate)
		effective[i] = (now + 0.003*(lagged-now)) / 6000
	}
	field := simulate.Preisach{Coercive: 0.1, Spread: 0.8, Interaction: 0.6}.Magnetisation(effective)
	for i, x := range effective {
		field[i] = 2.4*x/math.Pow(1+math.Pow(x, 8), 0.125) + 0.01*field[i]
	}
	return field
}

// makeCycles returns ramps through an injection plateau to a flat top, and back.
func makeCycles(seed uint64, count int) []float64 {
	rng := plant.NewRand(seed)
	var corners []simulate.Corner
	for range count {
		previous := float64(idleCurrent)
		for _, level := range []float64{200 + 400*rng.Float64(), 900 + 4900*rng.Float64(), idleCurrent} {
			ramp := 0.2 + math.Abs(level-previous)/(900+1500*rng.Float64())
			corners = append(corners, simulate.Corner{Seconds: ramp, Current: level},
				simulate.Corner{Seconds: 0.3 + 2*rng.Float64(), Current: level})
			previous = level
		}
	}
	return simulate.Programme(idleCurrent, corners, magnetRate)
}

func findMaxStep(x []float64) float64 { return floats.Distance(x[1:], x[:len(x)-1], math.Inf(1)) }

// Each plant is cycled, measured with noise on both channels, and then driven by the inverse of further cycles.
func TestMagnetInverse(t *testing.T) {
	const stepRatio, reportedRatio = "step ratio", "reported over actual"
	table := accuracy.Table{Page: page, Name: "magnet", Columns: []accuracy.Column{
		{Metric: relativeError, Heading: "RMS error/peak", Format: accuracy.FormatNumber},
		{Metric: reportedRatio, Heading: "Reported/actual", Format: accuracy.FormatNumber},
		{Metric: coverage, Heading: "In band", Format: accuracy.FormatPercent},
		{Metric: stepRatio, Heading: "Largest step/true", Format: accuracy.FormatNumber},
	}}
	for i, p := range []plant.Plant{simulate.AcceleratorDipole().Field, simulatePreisachMagnet} {
		run := func(t *testing.T) accuracy.Metrics {
			precycle, training, next := makeCycles(1, 3), makeCycles(2, 60), makeCycles(3, 4)
			history := slices.Concat(precycle, training)
			field := p(slices.Concat(history, next), magnetRate)
			measured, target := plant.AddNoise(1, 2e-5, field[len(precycle):len(history)]), field[len(history):]
			train := plant.NewRecord(magnetRate, plant.AddNoise(2, 0.02, training), measured)
			model := plant.MustFit(t, plant.NewData(train), hysteresis.Settings{})
			inverse, err := model.Invert(t.Context(), plant.NewRecord(magnetRate, next, target))
			plant.Must(t, err)
			t.Log("the inverse starts", inverse.Start)
			residuals := p(slices.Concat(history, inverse.Drive), magnetRate)[len(history):]
			floats.Sub(residuals, target)
			rms := floats.Norm(residuals, 2) / math.Sqrt(float64(len(target)))
			metrics := accuracy.Metrics{relativeError: rms / slices.Max(target), reportedRatio: inverse.ExpectedError / rms,
				stepRatio: findMaxStep(inverse.Drive) / findMaxStep(next)}
			for i, residual := range residuals {
				metrics[coverage] += accuracy.Flag(math.Abs(residual) <= inverse.Band[i]) / float64(len(target))
			}
			return metrics
		}
		table.Cases = append(table.Cases, accuracy.Case{Name: []string{"Jiles-Atherton yoke", "Preisach yoke"}[i], Run: run,
			Limits: map[string]accuracy.Limit{relativeError: accuracy.AtMost(5e-5), stepRatio: accuracy.AtMost(1.5),
				reportedRatio: accuracy.Between(1.0/3, 3), coverage: accuracy.AtLeast(0.75)}})
	}
	table.Run(t)
}
