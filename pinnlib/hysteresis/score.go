package hysteresis

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
)

// Score is how well one output is predicted from the inputs alone.
type Score struct {
	Output string `json:"output"`
	// Samples counts the measurements. The rest is zero if there are none.
	Samples int     `json:"samples"`
	RMSE    float64 `json:"rmse"`
	// Relative is the RMSE over the measurements' standard deviation.
	Relative float64 `json:"relative"`
	// InBand is the fraction of the measurements that lie in the 90% band, and Band its mean half-width.
	// Both are zero for a model without bands.
	InBand float64 `json:"in_band"`
	Band   float64 `json:"band"`
	// CurveRMSE is the error of the single-valued curve, and so the size of what there is to model.
	CurveRMSE float64 `json:"curve_rmse"`
	// LastValueRMSE is the error of repeating the value last measured at the same drive, going the same way.
	LastValueRMSE float64 `json:"last_value_rmse"`
	// WorstCorrelation is the minimum correlation of prediction and measurement in any record.
	WorstCorrelation float64 `json:"worst_correlation"`
}

// String gives the score as a sentence.
func (s Score) String() string {
	text := fmt.Sprintf("From the inputs alone, the RMS error in %s is %.3g, or %.3g%% of its standard deviation",
		s.Output, s.RMSE, 100*s.Relative)
	if s.Band > 0 {
		text += fmt.Sprintf("; the 90%% band holds %.0f%% of its %d measurements", 100*s.InBand, s.Samples)
	}
	return text + "."
}

// Score predicts each record of the data without sight of its outputs, and compares.
func (m *Model) Score(ctx context.Context, data Data) ([]Score, error) {
	err := m.check(data.Records...)
	if err != nil {
		return nil, err
	}
	measured := series.Pick(data.Records, data.series().LabelledIndices())
	if len(measured) == 0 {
		return nil, fmt.Errorf("there are no values of %q to score against", m.Outputs)
	}
	inputsOnly := series.InputsOnly(measured)
	predictions, err := m.PredictAll(ctx, inputsOnly)
	if err != nil {
		return nil, err
	}
	curves, err := m.components.Curve.NewRunner().Predict(ctx, inputsOnly, "")
	if err != nil {
		return nil, err
	}
	accumulators := make([]scoreAccumulator, len(m.Outputs))
	for n, r := range measured {
		bands, err := m.Bands(ctx, inputsOnly[n], predictions[n])
		if errors.Is(err, ErrNoBands) {
			bands = series.NewColumns(len(m.Outputs), r.Len(), 0)
		} else if err != nil {
			return nil, err
		}
		for o, y := range r.Outputs {
			curveResidual := series.Difference(y, curves[n].Outputs[o])
			accumulators[o].add(y, predictions[n].Outputs[o], bands[o], curveResidual, m.computeLastValues(r, curveResidual))
		}
	}
	scores := make([]Score, len(m.Outputs))
	for o, name := range m.Outputs {
		scores[o] = accumulators[o].computeScore(name)
	}
	return scores, nil
}

// scoreAccumulator gathers one output's measured samples.
type scoreAccumulator struct{ values, residuals, bands, curveResiduals, lastValueResiduals, correlations []float64 }

func (t *scoreAccumulator) add(measured, predicted, bands, curveResidual, last []float64) {
	for i, y := range measured {
		if !series.IsMeasured(y) {
			continue
		}
		t.values = append(t.values, y)
		t.residuals = append(t.residuals, y-predicted[i])
		t.bands = append(t.bands, bands[i])
		t.curveResiduals = append(t.curveResiduals, curveResidual[i])
		t.lastValueResiduals = append(t.lastValueResiduals, curveResidual[i]-last[i])
	}
	own := computeCorrelation(measured, predicted)
	if series.IsMeasured(own) {
		t.correlations = append(t.correlations, own)
	}
}

func (t *scoreAccumulator) computeScore(name string) Score {
	s := Score{Output: name, Samples: len(t.values)}
	if s.Samples == 0 {
		return s
	}
	s.RMSE, s.Band = series.MeasuredRMS(t.residuals), stat.Mean(t.bands, nil)
	s.Relative = s.RMSE / series.StandardScale(t.values).Unit
	s.CurveRMSE, s.LastValueRMSE = series.MeasuredRMS(t.curveResiduals), series.MeasuredRMS(t.lastValueResiduals)
	for i, residual := range t.residuals {
		if math.Abs(residual) < t.bands[i] {
			s.InBand += 1 / float64(s.Samples)
		}
	}
	if t.correlations != nil {
		s.WorstCorrelation = slices.Min(t.correlations)
	}
	return s
}

func computeCorrelation(measured, predicted []float64) float64 {
	var x, y []float64
	for i, v := range measured {
		if !math.IsNaN(v) {
			x, y = append(x, v), append(y, predicted[i])
		}
	}
	return stat.Correlation(x, y, nil)
}

// computeLastValues returns for each sample the remainder as it was on the drive's last sweep through that value in the
// same direction, or zero if there was none.
func (m *Model) computeLastValues(r Record, curveResidual []float64) []float64 {
	const bins = 1000
	drive, ends := r.Inputs[m.Drive], m.Ranges[m.Drive]
	bin := func(i int) int {
		fraction := series.ClampAbs((drive[i]-ends[0])/(ends[1]-ends[0]), 2)
		return int(math.Round((fraction + 2) * bins))
	}
	seen, result := series.NewColumns(2, 4*bins+1, 0), make([]float64, len(drive))
	// A sweep is remembered once it has ended, so that no sample is predicted by its neighbour.
	rising, sweep := 1, 0
	for i := 1; i < len(drive); i++ {
		change := bin(i) - bin(i-1)
		if change*(2*rising-1) < 0 {
			for j := sweep + 1; j < i; j++ {
				from, to := bin(j-1), bin(j)
				for b := min(from, to); b <= max(from, to) && !math.IsNaN(curveResidual[j]+curveResidual[j-1]); b++ {
					back := math.Abs(float64(b-to)) / max(1, math.Abs(float64(from-to)))
					seen[rising][b] = curveResidual[j] + back*(curveResidual[j-1]-curveResidual[j])
				}
			}
			rising, sweep = 1-rising, i-1
		}
		result[i] = seen[rising][bin(i)]
	}
	return result
}
