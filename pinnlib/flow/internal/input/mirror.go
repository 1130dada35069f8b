package input

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/validate"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

const symmetrySetting, axisSetting = setting.Name("Symmetry"), setting.Name("Axis")

// mirror completes the observations with their reflection in the line y = lineY, and fixes the stream along that line.
func (o Observations) mirror(lineY float64) (Observations, error) {
	o.Samples, o.Dye, o.Taps = mirrorField(o.Samples, lineY), mirrorField(o.Dye, lineY), mirrorField(o.Taps, lineY)
	if o.Angle == nil {
		o.Angle = new(0.0)
		if floats.Sum(o.Samples.U) < 0 {
			o.Angle = new(180.0)
		}
	}
	if math.Mod(*o.Angle, 180) != 0 {
		return o, setting.Errorf("with %s or %s the stream runs along x: give an %s of 0 or 180, or none",
			symmetrySetting, axisSetting, setting.Name("Angle"))
	}
	var bodies, images []Obstacle
	tolerance := 2 * geometry.WallTolerance * cmp.Or(o.Diameter, 1)
	for i, body := range o.Obstacles() {
		low, high := o.measureExtent(body)
		switch {
		case body.Turn != nil || body.Motion.Len() > 0 && (o.Axis != nil || slices.Max(body.Motion.Y) > slices.Min(body.Motion.Y)+tolerance):
			return o, setting.Errorf("body %d moves: with %s it may only move along x, and with %s not at all",
				i+1, symmetrySetting, axisSetting)
		case math.Abs((low+high)/2-lineY) < tolerance:
		case body.Motion.Len() > 0 || low < lineY-tolerance && high > lineY+tolerance:
			return o, setting.Errorf("body %d spans y = %g to %g, which is not symmetric about y = %g: check %s or %s, and %s",
				i+1, low, high, lineY, symmetrySetting, axisSetting, validate.CentreSetting)
		case body.Outline != nil && min(math.Abs(low-lineY), math.Abs(high-lineY)) < tolerance:
			body.Outline = completeOutline(body.Outline, lineY-body.Centre[1], tolerance)
		default:
			image := Obstacle{Centre: reflect(body.Centre, lineY)}
			for _, corner := range body.Outline {
				image.Outline = append(image.Outline, reflect(corner, 0))
			}
			images = append(images, image)
		}
		bodies = append(bodies, body)
	}
	if bodies != nil {
		o.Centre, o.Motion = [2]float64{}, Points{}
		o.SetObstacles(append(bodies, images...))
	}
	return o, nil
}

func reflect(p shape.Point, lineY float64) shape.Point { return shape.Point{p[0], 2*lineY - p[1]} }

// measureExtent returns the range of y that a body spans at the start.
func (o Observations) measureExtent(body Obstacle) (low, high float64) {
	y := body.Centre[1]
	if body.Motion.Len() > 0 && o.Frame == geometry.Lab {
		y = body.Motion.Y[0]
	}
	low, high = -cmp.Or(o.Diameter, 1)/2, cmp.Or(o.Diameter, 1)/2
	if body.Outline != nil {
		low, high = numeric.Range(numeric.Map(body.Outline, func(p shape.Point) float64 { return p[1] }))
	}
	return y + low, y + high
}

// completeOutline joins half an outline, which is closed along the line y = lineY, to its reflection.
func completeOutline(half []shape.Point, lineY, tolerance float64) (whole []shape.Point) {
	// The half starts after the longest side that lies on the line, and keeps only the ends of the sides there.
	start, maxLength, n := 0, -1.0, len(half)
	getOffset := func(i int) float64 { return math.Abs(half[(i+n)%n][1] - lineY) }
	for i := range half {
		if length := math.Abs(half[i][0] - half[(i+n-1)%n][0]); max(getOffset(i), getOffset(i-1)) < tolerance && length > maxLength {
			start, maxLength = i, length
		}
	}
	const rounding = 1e-3
	for i := start; i < start+n; i++ {
		if max(getOffset(i-1), getOffset(i), getOffset(i+1)) > rounding*tolerance {
			whole = append(whole, half[i%n])
		}
	}
	for _, p := range slices.Backward(slices.Clone(whole)) {
		if math.Abs(p[1]-lineY) > rounding*tolerance {
			whole = append(whole, reflect(p, lineY))
		}
	}
	return whole
}

// mirrorField returns a field followed by its reflection.
func mirrorField(f Field, lineY float64) Field {
	whole, image := f.Without(nil), f.Without(nil)
	for _, odd := range [][]float64{image.Y, image.V, image.UV} {
		floats.Scale(-1, odd)
	}
	floats.AddConst(2*lineY, image.Y)
	whole.Append(image, 0)
	return whole
}
