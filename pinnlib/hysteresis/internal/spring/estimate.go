package spring

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// Parameter is a physical parameter, in the units of the data.
type Parameter struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	// Error is one standard error. It is zero for a parameter that was held fixed.
	Error float64 `json:"standard_error"`
	// Identifiable is false if the data leaves the parameter open: its error is over a quarter of its size.
	Identifiable bool `json:"identifiable"`

	// Size stands for the value in that test, where zero is as good a value as any.
	Size float64 `json:"-"`
}

// Unbounded is the error of a parameter that could have any value. JSON holds no infinity.
const Unbounded = math.MaxFloat64

// EstimateParameters carries the covariance of a fitted problem over to the quantities that describe derives from its
// values.
func EstimateParameters(ctx context.Context, problem *leastsq.Problem, describe func(values []float64) []Parameter,
) []Parameter {
	result := describe(problem.Shared)
	slopes := mat.NewDense(len(result), len(problem.Free), nil)
	fd.Jacobian(slopes, func(quantities, change []float64) {
		values := slices.Clone(problem.Shared)
		for i, index := range problem.Free {
			values[index] += change[i]
		}
		for i, e := range describe(values) {
			quantities[i] = e.Value
		}
	}, make([]float64, len(problem.Free)), nil)
	covariance, determined := problem.Covariance(ctx)
	for i := range result {
		e := &result[i]
		e.Error = math.Inf(1)
		if determined {
			e.Error = math.Sqrt(mat.Inner(slopes.RowView(i), covariance, slopes.RowView(i)))
		}
		e.Identifiable = e.Error < max(math.Abs(e.Value), e.Size)/4
		if !numeric.IsFinite(e.Error) || !numeric.IsFinite(e.Value) {
			*e = Parameter{Name: e.Name, Value: series.ClampAbs(e.Value, math.MaxFloat64), Error: Unbounded}
		}
	}
	return result
}

// The estimates of one output end with these, in this order.
const (
	initialStiffness = iota
	_
	hystereticStiffness
	_
	_
	_
	ExponentEstimate
	springCount
)

// SplitByOutput returns each output's part of the estimates that describes its springs.
func SplitByOutput(all []Parameter, outputs int) (springs [][]Parameter) {
	for own := range slices.Chunk(all, len(all)/outputs) {
		springs = append(springs, own[len(own)-springCount:])
	}
	return springs
}

// MarkUnidentifiable marks all but the initial stiffness as open where no hysteresis can be made out. Errors that hold
// near the fitted values would hide that a strong spring which has not yet yielded fits as well as a weak one.
func MarkUnidentifiable(all []Parameter, outputs int) {
	for _, spring := range SplitByOutput(all, outputs) {
		if !spring[hystereticStiffness].Identifiable {
			for i := initialStiffness + 1; i < springCount; i++ {
				spring[i].Identifiable, spring[i].Error = false, Unbounded
			}
		}
	}
}

// Describe describes a Bouc-Wen element beside a linear spring. force and length are the units of both.
func Describe(e Element, stiffness, force, length float64) []Parameter {
	linear, hysteretic := stiffness*force/length, e.Strength[0]*force/length
	unit := math.Pow(e.LengthScale*length, e.Order())
	shape := max(math.Abs(e.Law[Loading]), math.Abs(e.Law[Unloading])) / 2 / unit
	return []Parameter{
		{Name: "initial_stiffness", Value: linear + hysteretic},
		{Name: "stiffness", Value: linear, Size: math.Abs(hysteretic) / 5},
		{Name: "hysteretic_stiffness", Value: hysteretic},
		{Name: "lambda", Value: linear / (linear + hysteretic), Size: 0.2},
		{Name: "beta", Value: (e.Law[Loading] - e.Law[Unloading]) / 2 / unit, Size: shape},
		{Name: "gamma", Value: (e.Law[Loading] + e.Law[Unloading]) / 2 / unit, Size: shape},
		{Name: "exponent", Value: e.Order()},
	}
}

// AppendOutputName adds the output's name to its estimates, if there are several outputs.
func AppendOutputName(estimates []Parameter, outputs []string, o int) []Parameter {
	for i := range estimates {
		if len(outputs) > 1 {
			estimates[i].Name = fmt.Sprintf("%s of %s", estimates[i].Name, outputs[o])
		}
	}
	return estimates
}
