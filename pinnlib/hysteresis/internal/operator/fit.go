package operator

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/statespace"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/tuning"
	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
)

const (
	// mirrorWeight is that of the data's mirror image, which tells a symmetric material's response where it was
	// measured on one side only.
	mirrorWeight = 0.3
)

// Fit is the linear fit of a [Model], in rounds: each finds the records' initial states for the next.
type Fit struct {
	*statespace.Runner
	Model *Model
	data  series.Split
	// By output: the chosen prior, and the error that counts as large.
	Priors     []prior
	Tolerances []float64
}

// prior is what an output's fit assumes beyond the data.
type prior struct {
	leastsq.Ridge
	// Redundancy is the number of rows that are worth one independent observation. Model error makes neighbouring
	// residuals alike, so it is more than one.
	Redundancy float64
	IsMirrored bool
}

// equations are the normal equations of one output: of the measurements that are fitted, of their mirror image,
// and of those that are held out.
type equations struct{ train, mirror, validation *leastsq.Normal }

// learn returns the weights, and the prior with its strengths adapted.
func (e equations) learn(p prior, iterations int) ([]float64, prior) {
	normal := e.train
	if p.IsMirrored {
		normal = normal.Plus(mirrorWeight, e.mirror)
	}
	p.Strengths = slices.Clone(p.Strengths)
	return normal.Learn(p.Ridge, p.Redundancy, iterations), p
}

// Form is what a model remembers.
type Form int

// The forms.
const (
	Curve    Form = iota // nothing
	RateFree             // the path of the inputs
	WithRate             // and how fast they went
)

// NewFit fits a model to the training measurements.
func NewFit(ctx context.Context, data series.Split, form Form) (*Fit, error) {
	remembers := form != Curve
	o := &Model{Drive: data.Drive, Scales: data.Scales, training: true}
	for c := range data.All.Inputs {
		o.Banks = append(o.Banks, newBank(data.All, c, form))
	}
	o.UsesAmplitude = remembers && hasGrowingAmplitude(data.All, o)
	f := &Fit{Runner: statespace.NewRunner(o, data), Model: o, data: data}
	if remembers {
		// A rough model is enough to tell how the records began.
		rough, err := f.assembleEquations(ctx, f.data.Train, tuning.FreeFormRows/6, false)
		if err != nil {
			return nil, err
		}
		for _, e := range rough {
			weights, _ := e.learn(f.newPrior(e, false, false), 2)
			o.Weights = append(o.Weights, weights)
		}
		err = errors.Join(f.LearnStarts(ctx, f.data.Train), f.learnTolerances(ctx, f.data.Train))
		if err != nil {
			return nil, err
		}
	}
	outputs, err := f.assembleEquations(ctx, f.data.Train, tuning.FreeFormRows, o.Banks[o.Drive].Bipolar)
	o.Weights = nil
	for _, e := range outputs {
		weights, p := f.choosePrior(ctx, e)
		o.Weights, f.Priors = append(o.Weights, weights), append(f.Priors, p)
	}
	return f, errors.Join(err, ctx.Err())
}

// hasGrowingAmplitude reports whether much of the data comes before the drive's peak amplitude. If not, the amplitude's
// effect cannot be learned.
func hasGrowingAmplitude(data series.Data, o *Model) bool {
	early, total := 0, 0
	for _, r := range data.Labelled() {
		low, high := math.Inf(1), math.Inf(-1)
		for _, v := range r.Inputs[o.Drive] {
			low, high = min(low, v), max(high, v)
			if high-low < 1.5*o.Banks[o.Drive].Scale.Unit {
				early++
			}
			total++
		}
	}
	return early > total/4
}

// choosePrior lets the held-out data say whether the peak amplitude matters, whether the response is symmetric,
// and how redundant the rows are.
func (f *Fit) choosePrior(ctx context.Context, e equations) (best []float64, chosen prior) {
	minimum := math.Inf(1)
	// try keeps a prior if its error is below a fraction of the minimum so far.
	try := func(p prior, fraction float64) bool {
		weights, p := e.learn(p, 3)
		residual := e.validation.SquaredError(weights)
		if best != nil && !(residual < fraction*minimum) {
			return false
		}
		best, chosen, minimum = weights, p, residual
		return ctx.Err() == nil
	}
	try(f.newPrior(e, false, false), 1)
	usesAmplitude := f.Model.UsesAmplitude && try(f.newPrior(e, true, false), 0.9)
	if e.mirror.Rows > 0 {
		// Symmetry helps most where nothing was measured, so it need only do no harm here.
		try(f.newPrior(e, usesAmplitude, true), 1.2)
	}
	for next, improved := chosen, true; improved && (next.Redundancy > 1 || e.train.Rows < 1000); next = chosen {
		last := next.Redundancy == 1
		next.Redundancy = max(1, next.Redundancy/5)
		improved = try(next, 0.95) && !last
	}
	return best, chosen
}

func (f *Fit) newPrior(e equations, usesAmplitude, mirrored bool) prior {
	r, rows := f.Model.newSimulation().features(), float64(e.train.Rows)
	ridge := leastsq.Ridge{Groups: r.groups(), Strengths: slices.Repeat([]float64{1e-4 * rows}, len(r.ends))}
	ridge.Strengths[0] = 0
	for g := r.amplitudeGroup; g < len(r.ends) && !usesAmplitude; g++ {
		ridge.Strengths[g] = math.Inf(1)
	}
	return prior{ridge, max(1, rows/150), mirrored}
}

// Refit fits again with the held-out measurements too.
func (f *Fit) Refit(ctx context.Context) error {
	mirror := slices.ContainsFunc(f.Priors, func(p prior) bool { return p.IsMirrored })
	outputs, err := f.assembleEquations(ctx, f.data.All, tuning.FreeFormRows, mirror)
	if err != nil {
		return err
	}
	for out, e := range outputs {
		f.Model.Weights[out], _ = e.learn(f.Priors[out], 2)
	}
	f.Model.training = false
	return f.LearnStarts(ctx, f.data.All)
}

// assembleEquations passes through the records, and gathers about the given number of rows. Measurements that are not
// in data count as held out.
func (f *Fit) assembleEquations(ctx context.Context, data series.Data, rows int, mirror bool,
) (outputs []equations, err error) {
	size := f.Model.newSimulation().features().size()
	for range data.Outputs {
		outputs = append(outputs, equations{leastsq.NewNormal(size), leastsq.NewNormal(size), leastsq.NewNormal(size)})
	}
	indices := f.data.All.LabelledIndices()
	kept := series.Subsample(indices, func(n int) int { return min(data.Records[n].Len(), 2*tuning.MaxKnownOutputs) },
		series.MaxSamples)
	fraction := float64(rows*len(indices)) / float64(len(kept)*len(f.data.All.Output(0)))
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range kept {
		r, whole, known := data.Records[n], f.data.All.Records[n], data.Records[n]
		if f.Model.Weights == nil {
			known = r.InputsOnly()
		}
		sim, _, err := f.Begin(ctx, known, "")
		if err != nil {
			return nil, err
		}
		statespace.Walk(sim, r, func(i int) bool {
			if rng.Float64() < fraction {
				for out, e := range outputs {
					f.addRow(e, sim.(*simulation), out, whole.Outputs[out][i], math.IsNaN(r.Outputs[out][i]), mirror)
				}
			}
			return i%4096 != 0 || ctx.Err() == nil
		})
	}
	return outputs, ctx.Err()
}

func (f *Fit) addRow(e equations, run *simulation, out int, measured float64, held, mirror bool) {
	if math.IsNaN(measured) {
		return
	}
	r, y, weight := run.features(), f.Model.Scales[out].Apply(measured), 1.0
	if f.Tolerances != nil {
		// Huber's weight keeps a spike, or one record far in saturation, from deciding the whole fit.
		weight = min(1, f.Tolerances[out]/math.Abs(y-r.dot(f.Model.Weights[out])))
	}
	if held {
		e.validation.Add(r.indices, r.values, y, weight)
		return
	}
	e.train.Add(r.indices, r.values, y, weight)
	if mirror {
		run.memories[f.Model.Drive].mirror()
		r = run.features()
		e.mirror.Add(r.indices, r.values, f.Model.Scales[out].Apply(-measured), weight)
		run.memories[f.Model.Drive].mirror()
	}
}

// learnTolerances sets the errors beyond which rows count for less, well out in the tail of the present ones.
func (f *Fit) learnTolerances(ctx context.Context, data series.Data) error {
	records := series.Subsample(data.Labelled(), series.Record.Len, tuning.FreeFormRows)
	for i, r := range records {
		records[i] = r.Slice(0, min(r.Len(), series.MaxSamples))
	}
	predictions, err := f.Predict(ctx, records, "")
	if err != nil {
		return err
	}
	f.Tolerances = nil
	for out, s := range f.Model.Scales {
		residuals := []float64{math.Inf(1)}
		for n, r := range records {
			for _, residual := range series.Difference(r.Outputs[out], predictions[n].Outputs[out]) {
				if !math.IsNaN(residual) {
					residuals = append(residuals, math.Abs(residual)/s.Unit)
				}
			}
		}
		slices.Sort(residuals)
		f.Tolerances = append(f.Tolerances, 1e-9+2*residuals[len(residuals)*95/100])
	}
	return nil
}

// Clone returns a fit whose weights may change without changing those of f.
func (f *Fit) Clone() *Fit {
	next, model := *f, *f.Model
	model.Weights = slices.Clone(model.Weights)
	next.Model, next.Runner = &model, &statespace.Runner{Model: &model, StartPolicy: f.StartPolicy}
	return &next
}

// Restore attaches the data to a fit that was read from a checkpoint.
func (f *Fit) Restore(data series.Split) {
	f.data, f.Runner.Model = data, f.Model
	f.Model.training = true
}
