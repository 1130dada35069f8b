package cfd

import (
	"cmp"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/field"
)

// The window that is sampled, relative to the cylinder's centre at the time.
const (
	windowLeft, windowRight = -2.0, 8.0
	windowHalfHeight        = 4.0
)

// round keeps files short. Points are rounded before the flow is found at them.
func round(x, perUnit float64) float64 { return math.Round(x*perUnit)/perUnit + 0 } // adding zero turns -0 into 0

// drawUniform draws a point in the window, relative to the cylinder and possibly inside it.
func drawUniform(random *rand.Rand) complex128 {
	return complex(windowLeft+(windowRight-windowLeft)*random.Float64(), windowHalfHeight*(2*random.Float64()-1))
}

// drawNearWall draws points as densely as a typical mesh has cells: a quarter lie within 0.43 of the wall.
func drawNearWall(random *rand.Rand) complex128 {
	density := func(fromWall float64) float64 { return 0.25 + 1/((fromWall+0.25)*(fromWall+0.25)) }
	for {
		offset := drawUniform(random)
		fromWall := cmplx.Abs(offset) - radius
		if fromWall > 0 && random.Float64()*density(0) < density(fromWall) {
			return offset
		}
	}
}

func (s *Snapshot) appendSamples(f *field.Field, count int, random *rand.Rand, draw func(*rand.Rand) complex128) {
	points := make([]complex128, 0, count)
	for len(points) < count {
		p := s.Position + draw(random)
		p = complex(round(real(p), 1e4), round(imag(p), 1e4))
		if s.inWindow(p) {
			points = append(points, p)
		}
	}
	// In order of x, the file compresses better.
	slices.SortFunc(points, func(a, b complex128) int { return cmp.Compare(real(a), real(b)) })
	for _, p := range points {
		s.appendPoint(f, p)
	}
}

func (s *Snapshot) inWindow(point complex128) bool {
	offset := point - s.Position
	inside := real(offset) >= windowLeft && real(offset) <= windowRight && math.Abs(imag(offset)) <= windowHalfHeight
	return inside && cmplx.Abs(offset) > radius
}

func (s *Snapshot) appendPoint(f *field.Field, point complex128) {
	v := s.At(real(point), imag(point))
	f.T, f.X, f.Y = append(f.T, s.Time), append(f.X, real(point)), append(f.Y, imag(point))
	f.U, f.V, f.P = append(f.U, round(v.U, 1e6)), append(f.V, round(v.V, 1e6)), append(f.P, round(v.P, 1e6))
}

// Window returns the flow at those multiples of spacing in x and y that lie in the sampled window and in the fluid.
// A spacing under 0.005, which would give over three million points, counts as 0.005.
func (s *Snapshot) Window(spacing float64) (f field.Field) {
	spacing = max(spacing, 0.005)
	x, y := real(s.Position), imag(s.Position)
	for row := math.Floor((y - windowHalfHeight) / spacing); row*spacing <= y+windowHalfHeight; row++ {
		for column := math.Floor((x + windowLeft) / spacing); column*spacing <= x+windowRight; column++ {
			p := complex(round(column*spacing, 1e6), round(row*spacing, 1e6))
			if s.inWindow(p) {
				s.appendPoint(&f, p)
			}
		}
	}
	return f
}
