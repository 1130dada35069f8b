// Package postprocess derives force spectra, the vortex force, phase averages and POD modes from a fitted flow.
//
//	pod, err := postprocess.ComputePOD(ctx, model, postprocess.PODSettings{ModeCount: 4})
//	err = pod.FormatColumns().WriteCSV(os.Stdout)
//
// Results are in the frame and units of the observations. Their columns are in the units of the fitted files.
package postprocess

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

const defaultPointCount, minPointCount, maxPointCount = 10_000, 100, 100_000

var errSteady = errors.New("the run is steady, and this analysis needs a time series")

// sampler is the part of [flow.Model] that evaluates it on a grid.
type sampler interface {
	Grid(t float64, columns, rows int) flow.Points
	Covers(points flow.Points) []bool
	Outlines(t float64) [][]shape.Point
	Predict(ctx context.Context, points flow.Points) (flow.Field, error)
}

// GridField is a statistic of the flow on a regular grid that moves with the first body, in the middle plane of a
// volume. Points run along x first, and are at their mean positions. A value is NaN where the point is ever inside a
// body or outside the fitted region.
type GridField struct {
	flow.Field
	ColumnCount, RowCount int
	// Outlines are the bodies, with the first at its mean position.
	Outlines [][]shape.Point
}

// chooseGridSize returns the size of a grid of about pointCount points with square cells.
func chooseGridSize(source sampler, t float64, pointCount int) (columnCount, rowCount int, err error) {
	pointCount = cmp.Or(pointCount, defaultPointCount)
	if pointCount < minPointCount || pointCount > maxPointCount {
		return 0, 0, setting.Errorf("%s must be from %d to %d, not %d",
			setting.Name("PointCount"), minPointCount, maxPointCount, pointCount)
	}
	corners := source.Grid(t, 2, 2)
	aspectRatio := (corners.X[3] - corners.X[0]) / (corners.Y[3] - corners.Y[0])
	columnCount = int(numeric.Clamp(math.Round(math.Sqrt(float64(pointCount)*aspectRatio)), 2, float64(pointCount/2)))
	return columnCount, pointCount / columnCount, nil
}

// averageGrid returns a field with the mean positions of a grid over some times, and which points are always covered.
func averageGrid(ctx context.Context, source sampler, times []float64, columnCount, rowCount int) (
	mean GridField, isCovered []bool, err error,
) {
	mean = GridField{ColumnCount: columnCount, RowCount: rowCount}
	mean.X, mean.Y = make([]float64, columnCount*rowCount), make([]float64, columnCount*rowCount)
	isCovered = slices.Repeat([]bool{true}, columnCount*rowCount)
	for _, t := range times {
		if ctx.Err() != nil {
			return GridField{}, nil, ctx.Err()
		}
		points := source.Grid(t, columnCount, rowCount)
		floats.AddScaled(mean.X, 1/float64(len(times)), points.X)
		floats.AddScaled(mean.Y, 1/float64(len(times)), points.Y)
		for i, isCoveredNow := range source.Covers(points) {
			isCovered[i] = isCovered[i] && isCoveredNow
		}
	}
	if !slices.Contains(isCovered, true) {
		return GridField{}, nil, errors.New("no grid point stays in the fluid and in the fitted region")
	}
	first := source.Grid(times[0], 2, 2)
	for _, outline := range source.Outlines(times[0]) {
		mean.Outlines = append(mean.Outlines, numeric.Map(outline, func(p shape.Point) shape.Point {
			return shape.Point{p[0] + mean.X[0] - first.X[0], p[1] + mean.Y[0] - first.Y[0]}
		}))
	}
	return mean, isCovered, nil
}

// maskValues sets the values at uncovered points to NaN.
func maskValues(isCovered []bool, columns ...[]float64) {
	for _, column := range columns {
		for i := range column {
			if !isCovered[i] {
				column[i] = math.NaN()
			}
		}
	}
}
