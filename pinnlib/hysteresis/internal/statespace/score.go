package statespace

import (
	"context"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// RunawayError stands for the error of a model whose response has no bound.
const RunawayError = 1e6

// ComputeResiduals returns, by output and record, the predictions for some records less the measurements of others that
// have the same inputs. It returns nil if the response runs away.
func ComputeResiduals(ctx context.Context, p Predictor, given, measured []series.Record) ([][][]float64, error) {
	responses, err := p.Predict(ctx, given, "")
	if err != nil {
		return nil, err
	}
	residuals := make([][][]float64, len(measured[0].Outputs))
	for n, response := range responses {
		for o, predicted := range response.Outputs {
			if !numeric.AllFinite(predicted...) {
				return nil, nil
			}
			residuals[o] = append(residuals[o], series.Difference(predicted, measured[n].Outputs[o]))
		}
	}
	return residuals, nil
}

// ComputeValidationResiduals returns the [ComputeResiduals] on the held-out measurements.
func ComputeValidationResiduals(ctx context.Context, p Predictor, s series.Split) ([][][]float64, error) {
	size := func(n int) int { return s.Validation.Records[n].Len() }
	indices := series.Subsample(s.Validation.LabelledIndices(), size, series.MaxSamples)
	return ComputeResiduals(ctx, p, series.Pick(s.Train.Records, indices), series.Pick(s.Validation.Records, indices))
}

// MeanError returns the RMS of residuals, in standard deviations of the output. It is the mean over records and
// outputs, so that one extreme record does not decide it.
func MeanError(residuals [][][]float64, scales []series.Scale) float64 {
	if residuals == nil {
		return RunawayError
	}
	sum, count := 0.0, 0.0
	for o, records := range residuals {
		for _, record := range records {
			residual := series.MeasuredRMS(record)
			if residual > 0 {
				sum += residual / scales[o].Unit
				count++
			}
		}
	}
	return min(sum/max(count, 1), RunawayError)
}
