package flow

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// calibration is what the flow shows of the nominal set-up.
type calibration struct {
	setup        [setupParameterCount]deviation
	angle, speed deviation
	// skipReason says why setup was not measured, if it could matter, and remedy what to do about that.
	// Without a remedy the result does not rest on it.
	skipReason, remedy string
}

// deviation is the estimated difference between a true quantity and its nominal value.
type deviation struct {
	diagnostics.Estimate
	isMeasured bool
	// priorScale is the size of the errors that laboratories make.
	priorScale float64
	// isApplied says that the results use the estimate.
	isApplied bool
	// isSuspect raises a warning even if the estimate is too uncertain to be applied.
	isSuspect bool
}

// computeProbability returns the posterior probability that there is an error at all. Under the prior, most set-ups
// are right to well within the standard error, and the rest are off by about priorScale.
func (d deviation) computeProbability() float64 {
	if !d.isMeasured {
		return 0
	}
	wide := math.Hypot(d.priorScale, d.Error)
	odds := tuning.setupErrorOdds * d.Error / wide * math.Exp(min(50, d.Value*d.Value*(1/(d.Error*d.Error)-1/(wide*wide))/2))
	return odds / (1 + odds)
}

func (d deviation) isSignificant() bool { return d.computeProbability() > tuning.correctionProbability }

// computeUncertainty returns the standard error of the value that is in use.
func (d deviation) computeUncertainty() float64 {
	if d.isApplied {
		return d.Error
	}
	return math.Sqrt(d.computeProbability()) * math.Hypot(d.Value, d.Error)
}

func (p *plan) newFirstStage() stage {
	s, steps := p.newFinalStage(), p.hyperparameters.steps
	s.steps, s.isFinal = min(steps/3, max(tuning.calibrationSteps, steps/5)), false
	s.collocationCount, s.sampleCount, s.peakRate = max(1, s.collocationCount*3/4), max(1, s.sampleCount*7/8), 1.5*s.peakRate
	return s
}

// runFirstStage trains the first network a part of the way, and learns from it how to continue: with a corrected
// set-up, with another regime, or with weights on the residuals.
func runFirstStage(ctx context.Context, p plan) (_ plan, c calibration, err error) {
	s := p.newFirstStage()
	s.free, c = p.listFreeParameters(s)
	switch {
	case s.steps < tuning.minRegimeSteps || p.regime.firstStage == noFirstStage:
		return p, c, nil
	case p.regime.firstStage == mapResiduals || p.design.formulation.isTurbulent():
		p, err = mapResidualWeights(ctx, p, s)
		return p, c, err
	}
	mayCrossPlane := !p.Steady && p.data.Re > tuning.maxPlanarRe
	if s.free == nil && !mayCrossPlane {
		return p, c, nil
	}
	p, found, err := p.train(ctx, 0, 0, s)
	if err != nil {
		return p, c, err
	}
	p.warmSteps = s.steps
	measures, err := measureFirstNetwork(ctx, p, found, mayCrossPlane)
	switch {
	case err != nil:
		return p, c, err
	case measures.Divergence > tuning.turbulentDivergence && p.settings.From == nil:
		p.crossesPlane, p.warmSteps = true, 0
		p, err = p.layOut(p.Reference)
		if err != nil {
			return p, c, err
		}
		return runFirstStage(ctx, p)
	case s.free == nil:
		return p, c, nil
	}
	return correctSetup(ctx, p, s, found, measures)
}

// mapResidualWeights lets the network follow the samples more than the equations, and finds where those then fail.
func mapResidualWeights(ctx context.Context, p plan, s stage) (plan, error) {
	if p.design.formulation.isTurbulent() {
		s.residualScales, s.collocationCount = [2]float64{0.1, 0.1}, max(1, s.collocationCount/2)
	}
	p, _, err := p.train(ctx, 0, 0, s)
	if err != nil {
		return p, err
	}
	p.warmSteps = s.steps
	p.residualWeights, err = p.learnResidualWeights(ctx)
	return p, err
}

var setupQuantities = [setupParameterCount]Quantity{Centre, Centre, Clock, FrameRate, FrameRate, Diameter, Reynolds}

// listFreeParameters returns [stage.free], or else nil and why the set-up is not calibrated.
func (p *plan) listFreeParameters(s stage) (free []float64, skipped calibration) {
	const minDuration, minWallSpeed = 2, 0.01
	if len(p.Solids) == 0 || !p.Solids[0].IsSurrounded() {
		return nil, calibration{} // there are no forces
	}
	moves := p.measureWallSpeed() > minWallSpeed
	switch {
	case p.regime.firstStage != calibrateSetup || p.design.formulation.isTurbulent():
		skipped.skipReason = "this regime has none"
	case !p.Steady && p.Duration < minDuration:
		skipped.skipReason = fmt.Sprintf("the record is under %d times diameter over speed", minDuration)
	case slices.Contains(p.settings.Hold, All):
		return nil, calibration{skipReason: "all of it is held", remedy: "Hold only the quantities that are known."}
	case s.steps < tuning.minCalibrationSteps:
		remedy := fmt.Sprintf("Train for more steps: it needs %d.", 3*tuning.minCalibrationSteps)
		return nil, calibration{skipReason: "there are too few training steps", remedy: remedy}
	}
	if skipped.skipReason != "" {
		// The force on a fixed body follows from the fluid round it. That on a moving one also rests on its clock.
		if moves {
			skipped.remedy = "Check by other means that the motion and the samples share a clock and an origin."
		}
		return nil, skipped
	}
	free = make([]float64, setupParameterCount)
	for parameter := range setupParameterCount {
		switch {
		case p.Steady && setupQuantities[parameter] != Centre:
		case p.StillFluid && parameter > clockOffset: // the motion itself defines the scales
		case parameter == shiftY && p.Symmetry != nil:
		case parameter.isOfClock() && !moves:
		case parameter == logSize && !p.IsSingleCircle():
		case parameter == logViscosity && p.settings.LearnRe:
		default:
			free[parameter] = 1
		}
	}
	return free, calibration{}
}

// measureWallSpeed returns the rms speed of the walls in the first window, through which an error of the clock shows.
func (p *plan) measureWallSpeed() float64 { return p.MeasureWallSpeed(0, p.windows[0].end) }

// correctSetup applies the significant deviations, and repeats the stage with only those free until they converge.
func correctSetup(ctx context.Context, p plan, s stage, found []float32, m Measures) (_ plan, c calibration, err error) {
	c.setup = p.estimateDeviations(s.free, found, m)
	var change [setupParameterCount]float64
	s.free = make([]float64, setupParameterCount)
	for i, d := range c.setup {
		// In the body's frame, the wrong clock has already been used to convert the samples.
		isCorrectable := p.Frame == Lab || !setupParameter(i).isOfClock()
		if d.isSignificant() && isCorrectable && !p.settings.holds(setupQuantities[i]) {
			c.setup[i].isApplied, s.free[i], change[i] = true, 1, d.Value
		}
	}
	if !slices.Contains(s.free, 1) {
		return p, c, nil
	}
	s.peakRate, s.steps = p.hyperparameters.peakRate, s.steps*3/4
	for stageCount, hasConverged := 1, false; ; stageCount++ {
		p, err = p.applyCorrection(change)
		if err != nil || hasConverged || stageCount == tuning.maxCalibrationStages || !slices.Contains(s.free, 1) {
			return p, c, err
		}
		p, found, err = p.replan(s.steps).train(ctx, 0, 0, s)
		if err != nil {
			return p, c, err
		}
		hasConverged = true
		for i, d := range p.estimateDeviations(s.free, found, m) {
			change[i] = d.Value
			c.setup[i].Value += d.Value
			hasConverged = hasConverged && math.Abs(d.Value) <= max(3*d.Error, d.priorScale/5)
			if d.isMeasured && !c.setup[i].isSignificant() { // the first stage was mistaken
				change[i] -= c.setup[i].Value
				c.setup[i].isApplied, s.free[i] = false, 0
			}
		}
	}
}

// estimateDeviations gives the free parameters their standard errors.
//
// Each has a part from noise, and a part from the residual of the equations, which an error of the set-up can reduce.
// A short training prefers a smoother flow: more viscous, and round a smaller body. That bias is subtracted.
// Source of the factors: the studies promises and bodies, on flows with a correct set-up.
func (p *plan) estimateDeviations(free []float64, found []float32, m Measures) (all [setupParameterCount]deviation) {
	scatter, residual := m.computeScatter(), m.Residual
	perSpeed, duration := 1/max(p.measureWallSpeed(), 0.01), p.windows[0].end
	shift, smoothing := numeric.Norm(1e-4, 1.2*scatter, 0.015*residual), 0.7*residual
	streamwise := 1.5 * shift
	if !p.design.wall.isExact {
		// A penalised wall yields a little, and most where the stream meets a corner.
		corners := p.measureUpstreamCorners()
		streamwise = math.Hypot(streamwise, (0.03+0.09*corners)*residual)
		shift = math.Hypot(shift, (0.02+0.02*corners)*residual)
		// Its corners leave a residual that is not smoothing.
		smoothing, residual = 0.4*residual, 2*residual
	}
	for i, model := range [setupParameterCount]struct{ bias, error, priorScale float64 }{
		shiftX:       {0, streamwise, 0.03},
		shiftY:       {0, shift, 0.03},
		clockOffset:  {0, shift * perSpeed, 0.05},
		clockDrift:   {0, 4 * shift * perSpeed / duration, 0.01},
		logTimeScale: {0, numeric.Norm(0.002, 3*scatter, 0.05*residual), 0.02},
		logSize:      {-0.05 * residual, numeric.Norm(5e-4, 2*scatter, 0.05*residual), 0.03},
		logViscosity: {smoothing, numeric.Norm(0.008, 20*scatter, 0.4*residual), 0.2},
	} {
		if free[i] != 0 {
			estimate := diagnostics.Estimate{Value: float64(found[i])*setupUnits[i] - model.bias, Error: model.error}
			all[i] = deviation{Estimate: estimate, isMeasured: true, priorScale: model.priorScale}
		}
	}
	return all
}

// measureUpstreamCorners returns the mean turn of a body in sharp corners that face the stream, over π and up to one.
func (p *plan) measureUpstreamCorners() (turn float64) {
	now := p.StateAt(0)
	for body := range p.Solids {
		for _, panel := range p.VisiblePanels(body, 0.1) {
			if panel.Length == 0 && now.PoseOf(body).Turn(panel.Normal)[0] < 0 {
				turn += max(0, panel.Turn) / math.Pi
			}
		}
	}
	return min(1, turn/float64(len(p.Solids)))
}

// applyCorrection moves the reference, and lays the fit out again round the network that it has.
func (p plan) applyCorrection(change [setupParameterCount]float64) (plan, error) {
	reference, first, earlier := p.Reference, p.windows[0], p.design
	c := &reference.Correction
	x, y := p.ToUserAxes(shape.Point{change[shiftX], change[shiftY]})
	c.Offset = geometry.Translate(c.Offset, p.Diameter, shape.Point{x, y})
	c.Clock += (change[clockOffset] - change[clockDrift]*first.middle()) * math.Exp(c.LogPace+c.LogSize)
	c.Drift += change[clockDrift]
	c.LogPace += change[logTimeScale]
	c.LogSize += change[logSize]
	reference.Diameter *= math.Exp(change[logSize])
	p.reynoldsFactor *= math.Exp(-change[logViscosity])
	p, err := p.layOut(reference)
	if err != nil {
		return p, err
	}
	earlier.viscosity = p.design.viscosity
	p.design, p.windows[0].members = earlier, first.members
	return p.shiftPhase(first.phase), nil
}
