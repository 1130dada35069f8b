package postprocess

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
)

const defaultModeCount, maxModeCount = 6, 100

// PODSettings are those of [ComputePOD]. The zero value gives six modes on about 10,000 points.
type PODSettings struct{ ModeCount, PointCount int }

// POD is a proper orthogonal decomposition of the velocity: Mean plus the sum of Coefficients[k][i] times Modes[k]
// approximates it at Times[i].
type POD struct {
	Mean GridField
	// Modes have the unit of velocity, and their Coefficients zero mean and unit variance.
	Modes        []GridField
	Times        []float64
	Coefficients [][]float64
	// EnergyFractions are relative to the kinetic energy of all the fluctuations on the grid.
	EnergyFractions []float64
	units           flow.Units
}

// ComputePOD decomposes the fitted velocity at the observed times. It holds a fixed number of snapshots in memory,
// however long the record.
func ComputePOD(ctx context.Context, model *flow.Model, settings PODSettings) (*POD, error) {
	if model.Steady {
		return nil, errSteady
	}
	pod, err := decompose(ctx, model, model.Times, settings)
	if err != nil {
		return nil, err
	}
	pod.units = model.Units
	return pod, nil
}

func decompose(ctx context.Context, source sampler, times []float64, settings PODSettings) (*POD, error) {
	modeCount, limit := cmp.Or(settings.ModeCount, defaultModeCount), min(maxModeCount, len(times)-1)
	if modeCount < 1 || modeCount > limit {
		return nil, setting.Errorf("%s must be from 1 to %d, not %d", setting.Name("ModeCount"), limit, modeCount)
	}
	columnCount, rowCount, err := chooseGridSize(source, times[0], settings.PointCount)
	if err != nil {
		return nil, err
	}
	grid, isCovered, err := averageGrid(ctx, source, times, columnCount, rowCount)
	if err != nil {
		return nil, err
	}
	analysis := streamingPCA{componentCount: modeCount}
	for _, t := range times {
		f, err := source.Predict(ctx, source.Grid(t, columnCount, rowCount))
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		snapshot := slices.Concat(f.U, f.V, f.W)
		for i := range snapshot {
			if !isCovered[i%len(isCovered)] {
				snapshot[i] = 0
			}
		}
		if !numeric.AllFinite(snapshot...) {
			return nil, fmt.Errorf("the fitted velocity is not finite at t = %g", t)
		}
		analysis.addRow(snapshot)
	}
	result := analysis.finish()
	if !(result.totalVariance > 0) {
		return nil, errors.New("the fitted velocity does not change in time, so it has no POD modes")
	}
	toField := func(velocity []float64) GridField {
		f, components := grid, slices.Collect(slices.Chunk(velocity, len(isCovered)))
		maskValues(isCovered, components...)
		f.U, f.V, f.W = components[0], components[1], append(components, nil)[2]
		return f
	}
	pod := &POD{Mean: toField(result.mean), Times: times, Coefficients: result.scores}
	for k, mode := range result.loadings {
		// The sign of a mode is arbitrary: make its coefficient start positive.
		sign := math.Copysign(1, pod.Coefficients[k][0])
		floats.Scale(sign, mode)
		floats.Scale(sign, pod.Coefficients[k])
		pod.EnergyFractions = append(pod.EnergyFractions, floats.Dot(mode, mode)/result.totalVariance)
		pod.Modes = append(pod.Modes, toField(mode))
	}
	return pod, nil
}

// FormatColumns returns a row for each mode and grid point. Mode 0 is the mean.
func (p *POD) FormatColumns() (table field.Columns) {
	fractions := append([]float64{math.NaN()}, p.EnergyFractions...)
	for k, mode := range append([]GridField{p.Mean}, p.Modes...) {
		rows := append(field.Columns{repeatValue("mode", "", float64(k), len(mode.X))},
			mode.ColumnsInUnits(p.units)...)
		table = appendRows(table, append(rows, repeatValue("energy_fraction", "", fractions[k], len(mode.X))))
	}
	return table
}

// FormatCoefficients returns the columns t, a1, a2 and so on.
func (p *POD) FormatCoefficients() field.Columns {
	table := flow.Field{Points: flow.Points{T: p.Times}}.ColumnsInUnits(p.units)
	for k, coefficients := range p.Coefficients {
		table.Add(fmt.Sprint("a", k+1), coefficients, 1)
	}
	return table
}

func (p *POD) String() string {
	percentages := numeric.Map(p.EnergyFractions, func(f float64) string { return fmt.Sprintf("%.3g%%", 100*f) })
	return fmt.Sprintf("The modes hold %s of the fluctuations' energy: %.4g%% in all. The grid is %d by %d.",
		strings.Join(percentages, ", "), 100*floats.Sum(p.EnergyFractions), p.Mean.ColumnCount, p.Mean.RowCount)
}
