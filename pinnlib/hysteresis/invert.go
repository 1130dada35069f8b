package hysteresis

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/inverse"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/tuning"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/uncertainty"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
)

// InverseOptions constrain the drive that is sought, and say what to tabulate.
type InverseOptions struct {
	// MaxRate, if positive, bounds the drive's change in a unit of time or, without times, in a sample.
	MaxRate float64
	// Bands makes [Model.InvertFile] add NAME_band for the target output.
	Bands bool
}

// Inverse is the drive that gives a target output.
type Inverse struct {
	Drive []float64
	// Output is the index of the target among the outputs.
	Output int
	// MaxResidual is the largest difference between the model's output under Drive and the target.
	MaxResidual float64
	// ExpectedError is the RMS difference to expect between the real plant's output and the target, without sensor
	// noise. Band is the half-width that should hold 90% of those differences, at each sample.
	ExpectedError float64
	Band          []float64
	// RateLimitedCount counts the samples at which the drive changes at MaxRate.
	RateLimitedCount int
	// Start completes the sentence "the record starts ...".
	Start string
	// Unseen lists the intervals in which the drive leaves the training domain.
	Unseen []Interval

	residuals []float64
}

// Invert is [Model.InvertWith] without a limit on the drive's rate.
func (m *Model) Invert(ctx context.Context, target Record) (Inverse, error) {
	return m.InvertWith(ctx, target, InverseOptions{})
}

// InvertWith returns the drive under which the plant gives a record's outputs, or the first of them that has values.
// The record's other inputs hold the conditions, and its drive is ignored. Where the target is NaN, the drive stays.
// A target that no drive near the training range can give is an error.
func (m *Model) InvertWith(ctx context.Context, target Record, options InverseOptions) (Inverse, error) {
	p, err := m.newInverseProblem(target, options)
	if err != nil {
		return Inverse{}, err
	}
	if p.Start == Moving || p.Start == Periodic || p.Start == "" {
		// These starts depend on the drive, so a solution from rest comes first.
		provisional := p
		provisional.Start = Rest
		result, err := m.solveInverse(ctx, provisional)
		if err != nil {
			return Inverse{}, err
		}
		p.Record.Inputs[m.Drive] = result.Drive
		if p.Start == "" {
			p.Start = m.components.Physical.NewRunner().InferStart(m.components.Physical.Transform.ApplyToRecord(p.Record))
		}
	}
	result, err := m.solveInverse(ctx, p)
	if err != nil {
		return Inverse{}, err
	}
	return result, m.checkTargetInRange(p, result)
}

func (m *Model) newInverseProblem(target Record, options InverseOptions) (p inverse.Problem, err error) {
	if !(options.MaxRate >= 0) {
		return p, setting.Errorf("%s must be positive, not %v", setting.Name("MaxRate"), options.MaxRate)
	}
	o := slices.IndexFunc(target.Outputs, func(y []float64) bool { return slices.ContainsFunc(y, series.IsMeasured) })
	if o < 0 {
		return p, fmt.Errorf("record %s holds no target values of %q", target.Name, m.Outputs)
	}
	inputs := make([][]float64, max(1, len(m.Inputs)))
	copy(inputs, target.Inputs)
	target.Inputs, inputs[m.Drive] = inputs, make([]float64, len(target.Outputs[o]))
	err = m.check(target)
	if err != nil {
		return p, err
	}
	low, high := m.Ranges[m.Drive][0], m.Ranges[m.Drive][1]
	margin := tuning.InverseRangeMargin * (high - low)
	p = inverse.Problem{Predictor: m.components.NewPredictor(), Record: target.InputsOnly(), Drive: m.Drive, Output: o,
		OutputCount: len(m.Outputs), Target: target.Outputs[o], OutputUnit: m.components.Curve.Scales[o].Unit,
		Low: low - margin, High: high + margin, MaxRate: cmp.Or(options.MaxRate, math.Inf(1))}
	p.ModelError = m.Candidates[0].Error * p.OutputUnit
	p.Start = m.selectInverseStart(p)
	return p, nil
}

// selectInverseStart continues a single training record if the target begins at its last output, and not nearer to its
// first. It returns no start if training was pre-cycled, and the start must be inferred from the drive.
func (m *Model) selectInverseStart(p inverse.Problem) Start {
	physical := m.components.Physical
	if m.Start != "" || m.Inertia || physical == nil {
		return m.getDefaultStart()
	}
	isPrecycled := physical.Default == Moving || physical.Default == Periodic
	if physical.FinalState != nil {
		sim, outputs := physical.NewRunner().NewSimulation(), make([]float64, len(m.Outputs))
		measureDistance := func() float64 {
			sim.Read(outputs, nil)
			return math.Abs(outputs[p.Output] - p.Target[0])
		}
		first := p.Record.Slice(0, 1)
		first.Inputs[m.Drive] = []float64{physical.FirstDrive}
		sim.Reset(first, m.getDefaultStart())
		fromFirst := measureDistance()
		copy(sim.State(), physical.FinalState)
		fromLast := measureDistance()
		if fromLast <= series.NoiseFraction*p.OutputUnit && (isPrecycled || fromLast < fromFirst/2) {
			return Continued
		}
	}
	if isPrecycled {
		return ""
	}
	return m.getDefaultStart()
}

// solveInverse returns, without inertia, the smoothest drive whose residual is small beside the model's own error (the
// discrepancy principle). If only the exact inverse achieves that, the expected errors decide.
func (m *Model) solveInverse(ctx context.Context, p inverse.Problem) (Inverse, error) {
	if m.Inertia {
		drive, err := p.SolvePreview(ctx)
		if err != nil {
			return Inverse{}, err
		}
		return m.evaluateDrive(ctx, p, drive)
	}
	feedforward, err := p.InvertCurve(ctx, m.components.Curve.NewRunner(), m.Ranges[m.Drive][0], m.Ranges[m.Drive][1])
	if err != nil {
		return Inverse{}, err
	}
	var drives [][]float64
	maxBlockLength := tuning.MaxBlockLength
	if m.Rate == 0 && !m.Kind.IsNetwork() {
		// A rate-independent model has no fast response to exploit.
		maxBlockLength = 1
	}
	for blockLength := maxBlockLength; blockLength >= 1; blockLength /= 2 {
		drive, residuals, err := p.SolveBlocks(ctx, feedforward, blockLength)
		if err != nil {
			return Inverse{}, err
		}
		isBlurred := series.AbsQuantile(residuals, 1) > tuning.MaxInverseResidual*p.OutputUnit
		if blockLength > 1 && isBlurred && math.IsInf(p.MaxRate, 1) {
			continue
		}
		if blockLength > 1 && series.MeasuredRMS(residuals) <= tuning.DiscrepancyRatio*p.ModelError {
			return m.evaluateDrive(ctx, p, drive)
		}
		drives = append(drives, drive)
	}
	var best Inverse
	for i, drive := range drives {
		result, err := m.evaluateDrive(ctx, p, drive)
		if err != nil {
			return Inverse{}, err
		}
		if i == 0 || result.ExpectedError*tuning.RoughnessPenalty < best.ExpectedError {
			best = result
		}
	}
	return best, nil
}

// evaluateDrive plays drive into the model and its ensemble.
func (m *Model) evaluateDrive(ctx context.Context, p inverse.Problem, drive []float64) (Inverse, error) {
	model, r := *m, p.Record
	model.Start, r.Inputs = p.Start, slices.Clone(r.Inputs)
	r.Inputs[m.Drive] = drive
	prediction, err := model.Predict(ctx, r)
	if err != nil {
		return Inverse{}, err
	}
	result := Inverse{Drive: drive, Output: p.Output, Start: prediction.Start, Unseen: prediction.Unseen,
		residuals: series.Difference(prediction.Outputs[p.Output], p.Target)}
	result.MaxResidual = series.AbsQuantile(result.residuals, 1)
	result.Band, err = model.computePlantBand(ctx, p, r, prediction)
	if err != nil {
		return Inverse{}, err
	}
	var errors []float64
	for i, residual := range result.residuals {
		if series.IsMeasured(residual) {
			errors = append(errors, math.Hypot(result.Band[i]/uncertainty.Z90, residual))
			result.Band[i] = uncertainty.Z90 * errors[len(errors)-1]
		}
		if i > 0 && math.Abs(drive[i]-drive[i-1]) >= (1-1e-9)*p.MaxRate*r.Step(i) {
			result.RateLimitedCount++
		}
	}
	result.ExpectedError = numeric.RMS(errors)
	return result, nil
}

// computePlantBand returns the band of one output without sensor noise. A model of format 1 has no ensemble, so its
// band is that of its validation error.
func (m *Model) computePlantBand(ctx context.Context, p inverse.Problem, r Record, prediction Prediction,
) ([]float64, error) {
	if m.components.Uncertainty == nil {
		return slices.Repeat([]float64{uncertainty.Z90 * p.ModelError}, r.Len()), nil
	}
	components := m.components
	components.Uncertainty = components.Uncertainty.WithoutNoise()
	tracker, err := components.NewTracker(ctx, r, m.Start)
	if err != nil {
		return nil, err
	}
	return tracker.ComputeBands(ctx, r, prediction.Outputs)[p.Output], ctx.Err()
}

// checkTargetInRange returns an error if the drive's range, and not its rate, causes a large residual.
func (m *Model) checkTargetInRange(p inverse.Problem, result Inverse) error {
	for i, residual := range result.residuals {
		// A mass needs a few samples to reach a motion that does not begin at rest.
		isTransient := m.Inertia && i <= inverse.PreviewLength
		isAtBound := result.Drive[i] == p.Low || result.Drive[i] == p.High
		isRangeLimited := isAtBound || !m.Inertia && math.IsInf(p.MaxRate, 1)
		if math.Abs(residual) > tuning.MaxInverseResidual*p.OutputUnit && isRangeLimited && !isTransient {
			return fmt.Errorf("record %s: at sample %d, no %s from %.4g to %.4g gives a %s of %.4g: "+
				"check its unit, or fit on data with a wider range",
				p.Record.Name, i+1, m.Inputs[m.Drive], p.Low, p.High, m.Outputs[p.Output], p.Target[i])
		}
	}
	return nil
}
