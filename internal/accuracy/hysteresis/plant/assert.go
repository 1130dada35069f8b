package plant

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
)

// Must ends the test on an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// MustFit fits data, and logs the candidates.
func MustFit(tb testing.TB, data hysteresis.Data, settings hysteresis.Settings) *hysteresis.Model {
	tb.Helper()
	model, err := hysteresis.Fit(tb.Context(), data, settings)
	Must(tb, err)
	var tried []string
	for _, c := range model.Candidates {
		tried = append(tried, fmt.Sprintf("%v %.3g", c, c.Error))
	}
	tb.Log(strings.Join(tried, "; "))
	return model
}

// MustScore returns the score of the first output.
func MustScore(tb testing.TB, model *hysteresis.Model, data hysteresis.Data) hysteresis.Score {
	tb.Helper()
	scores, err := model.Score(tb.Context(), data)
	Must(tb, err)
	return scores[0]
}

// MustPredict returns the first output, from the inputs alone.
func MustPredict(tb testing.TB, model *hysteresis.Model, r hysteresis.Record) []float64 {
	tb.Helper()
	p, err := model.Predict(tb.Context(), r.InputsOnly())
	Must(tb, err)
	return p.Outputs[0]
}

// ExpectError fails unless every output is predicted from the inputs with a relative error within limit.
func ExpectError(t *testing.T, model *hysteresis.Model, r hysteresis.Record, limit float64) {
	t.Helper()
	prediction, err := model.Predict(t.Context(), r.InputsOnly())
	Must(t, err)
	for o, y := range r.Outputs {
		actual := floats.Distance(prediction.Outputs[o], y, 2) / floats.Norm(y, 2)
		t.Logf("output %d, %s: error %.3g", o, prediction.Start, actual)
		if !(actual <= limit) {
			t.Errorf("that is over %g", limit)
		}
	}
}

// ExpectEstimates fails unless each parameter has a relative error within limit.
func ExpectEstimates(t *testing.T, model *hysteresis.Model, limit float64, expected map[string]float64) {
	t.Helper()
	learned := model.Summary().Learned
	for name, value := range expected {
		if !(math.Abs(learned[name].Value/value-1) <= limit) {
			t.Errorf("%s is %+v, not %v", name, learned[name], value)
		}
	}
}

// ComputeTailError predicts each record, given its first known outputs, and returns the RMS error from sample from on.
func ComputeTailError(tb testing.TB, model *hysteresis.Model, records []hysteresis.Record, known, from int) float64 {
	tb.Helper()
	sum, count := 0.0, 0.0
	for _, r := range records {
		withoutOutputs := r
		unknown := slices.Repeat([]float64{math.NaN()}, r.Len()-known)
		withoutOutputs.Outputs = [][]float64{slices.Concat(r.Outputs[0][:known], unknown)}
		prediction, err := model.Predict(tb.Context(), withoutOutputs)
		Must(tb, err)
		for i := from; i < r.Len(); i++ {
			residual := prediction.Outputs[0][i] - r.Outputs[0][i]
			sum, count = sum+residual*residual, count+1
		}
	}
	return math.Sqrt(sum / count)
}
