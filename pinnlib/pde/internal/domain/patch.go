package domain

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/pinnlab/pinnlab/pinnlib/pde/internal/parse"
)

// Patch is the domain with some coordinates fixed, or one of its surfaces. The zero value is the interior.
type Patch struct {
	Fixed parse.AxisSet
	At    Point
	// Surface is 1 + an index in Domain.Surfaces, or 0.
	Surface int
	// OnBoundary keeps only the points at which the fixed axis leads out of the domain.
	OnBoundary bool
}

// Plane returns the patch on which one coordinate is fixed.
func Plane(axis int, coordinate float64) Patch {
	patch := Patch{Fixed: 1 << axis}
	patch.At[axis] = coordinate
	return patch
}

// NormalAxis returns the axis of a patch that fixes exactly one, or else -1.
func (p Patch) NormalAxis() int {
	if bits.OnesCount8(uint8(p.Fixed)) != 1 {
		return -1
	}
	return bits.TrailingZeros8(uint8(p.Fixed))
}

// CountDimensions returns the dimension of a patch.
func (d *Domain) CountDimensions(p Patch) int {
	return len(d.Axes) - min(p.Surface, 1) - bits.OnesCount8(uint8(p.Fixed))
}

// ListBoundary returns the outer boundary in space, without periodic sides.
func (d *Domain) ListBoundary() (patches []Patch) {
	if d.OuterAxes != 0 {
		patches = []Patch{{Surface: 1}}
	}
	for _, axis := range d.Space {
		for _, end := range []float64{d.Low[axis], d.High[axis]} {
			if !(d.Periodic | d.OuterAxes).Has(axis) {
				side := Plane(axis, end)
				side.OnBoundary = true
				patches = append(patches, side)
			}
		}
	}
	return patches
}

// ListHoles returns the boundary of each hole.
func (d *Domain) ListHoles() (patches []Patch) {
	for i, surface := range d.Surfaces {
		if surface.IsHole {
			patches = append(patches, Patch{Surface: i + 1})
		}
	}
	return patches
}

// Samples are points with the outward normal at each, which is zero away from the boundary.
type Samples struct{ Points, Normals []Point }

// findNormal returns the outward normal at a point of a patch, and whether the point is in the domain.
func (d *Domain) findNormal(patch Patch, p Point) (normal Point, isInside bool) {
	const offset = 1e-7
	if !d.Contains(p) {
		return normal, false
	}
	if patch.Surface > 0 {
		_, normal = d.Surfaces[patch.Surface-1].measureDistance(p)
		// Where a hole runs along the outer edge, as a notch does, the domain is on neither side.
		for _, axis := range d.Space {
			p[axis] -= offset * d.Length(d.Space[0]) * normal[axis]
		}
		return normal, d.Contains(p)
	}
	for _, axis := range d.Space {
		if !patch.Fixed.Has(axis) {
			continue
		}
		for _, sign := range []float64{-1, 1} {
			beyond := p
			beyond[axis] += sign * offset * d.Length(axis)
			if !d.Contains(beyond) {
				normal[axis] += sign
			}
		}
		return normal, !patch.OnBoundary || normal[axis] != 0
	}
	return normal, true
}

// strides generate Roberts's low-discrepancy sequence: the inverse powers of the root of x^(d+1) = x + 1.
var strides = [parse.MaxAxes + 1]Point{
	1: {0.6180339887498949},
	2: {0.7548776662466927, 0.5698402909980532},
	3: {0.8191725133961645, 0.6710436067037893, 0.5497004779019703},
	4: {0.8566748838545029, 0.7338918566271260, 0.6287067210378087, 0.5385972572236101},
}

// Sample returns count quasi-random points of a patch, or fewer if almost none of it is in the domain.
func (d *Domain) Sample(patch Patch, count int, rng *rand.Rand) (samples Samples) {
	const maxRejections = 5000
	unit := Point{rng.Float64(), rng.Float64(), rng.Float64(), rng.Float64()}
	for rejections := 0; len(samples.Points) < count && rejections < maxRejections; rejections++ {
		for i, stride := range strides[d.CountDimensions(patch)] {
			_, unit[i] = math.Modf(unit[i] + stride)
		}
		p := d.mapUnitCube(patch, unit[:])
		if normal, isInside := d.findNormal(patch, p); isInside {
			samples.Points, samples.Normals, rejections = append(samples.Points, p), append(samples.Normals, normal), 0
		}
	}
	return samples
}

func (d *Domain) mapUnitCube(patch Patch, unit []float64) Point {
	p, assigned := patch.At, patch.Fixed
	if patch.Surface > 0 {
		surface := &d.Surfaces[patch.Surface-1]
		copy(p[surface.firstAxis:], surface.mapUnitCube(unit))
		unit, assigned = unit[surface.dimensions-1:], surface.Axes()
	}
	for axis := range d.Axes {
		if !assigned.Has(axis) {
			p[axis], unit = d.Low[axis]+unit[0]*d.Length(axis), unit[1:]
		}
	}
	return p
}

// FindOutwardNormal returns the normal at a user's point on the boundary in space, and NaN at any other.
func (d *Domain) FindOutwardNormal(p Point) Point {
	nan := math.NaN()
	normal, least := Point{nan, nan, nan, nan}, 1e-3
	for _, patch := range append(d.ListBoundary(), d.ListHoles()...) {
		var distance float64
		var direction Point
		if axis := patch.NormalAxis(); axis >= 0 {
			distance = (p[axis] - patch.At[axis]) / d.Length(axis)
			direction[axis] = math.Copysign(1, patch.At[axis]-d.Centre()[axis])
		} else {
			distance, direction = d.Surfaces[patch.Surface-1].measureDistance(p)
			distance /= d.Length(d.Space[0])
		}
		if math.Abs(distance) < least {
			normal, least = direction, math.Abs(distance)
		}
	}
	return normal
}
