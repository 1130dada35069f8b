package cfd

import (
	"context"
	"math"
	"math/cmplx"
	"math/rand/v2"
)

// Residuals say how well a flow satisfies its equations. They come from fourth-order differences of what
// Snapshot.At returns, in Cartesian laboratory coordinates, and so share nothing with the solver's own formulation.
type Residuals struct {
	// Wake and Near are the rms momentum residual over the rms pressure gradient, in the wake (x from 2 to 8,
	// |y| under 2) and within a diameter of the wall.
	Wake float64 `json:"wake"`
	Near float64 `json:"near"`
	// Momentum and Divergence are the rms residuals over the whole window, in the flow's units.
	Momentum   float64 `json:"momentum"`
	Divergence float64 `json:"divergence"`
}

// Fourth-order central differences.
var (
	firstDifference  = [5]float64{1.0 / 12, -8.0 / 12, 0, 8.0 / 12, -1.0 / 12}
	secondDifference = [5]float64{-1.0 / 12, 16.0 / 12, -30.0 / 12, 16.0 / 12, -1.0 / 12}
)

const (
	spaceDifference = 0.002
	timeDifference  = 0.004
)

// Residuals measures the flow just after the last time asked for, and advances it by 0.02.
func (f *Flow) Residuals(ctx context.Context) (Residuals, error) {
	var shots [5]*Snapshot
	for k := range shots {
		var err error
		shots[k], err = f.At(ctx, f.latest+timeDifference)
		if err != nil {
			return Residuals{}, err
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	rms := func(draw func() complex128) (momentum, gradient, divergence float64) {
		const points = 2000
		for n := 0; n < points; {
			offset := draw()
			if cmplx.Abs(offset) > radius+0.02 { // the differences stay in the fluid
				m, g, d := residualAt(&shots, shots[2].Position+offset, f.Settings.Re)
				momentum, gradient, divergence = momentum+m*m, gradient+g*g, divergence+d*d
				n++
			}
		}
		return math.Sqrt(momentum / points), math.Sqrt(gradient / points), math.Sqrt(divergence / points)
	}
	inWake := func() complex128 { return complex(2+6*random.Float64(), 4*random.Float64()-2) }
	nearWall := func() complex128 { return cmplx.Rect(radius+random.Float64(), 2*math.Pi*random.Float64()) }
	wake, wakeGradient, _ := rms(inWake)
	near, nearGradient, _ := rms(nearWall)
	momentum, _, divergence := rms(func() complex128 { return drawUniform(random) })
	return Residuals{wake / wakeGradient, near / nearGradient, momentum, divergence}, nil
}

// residualAt returns the sizes of the momentum residual, the pressure gradient and the divergence at a point.
func residualAt(shots *[5]*Snapshot, point complex128, re float64) (momentum, gradient, divergence float64) {
	x, y, now := real(point), imag(point), shots[2]
	var ut, ux, uy, laplacian, pressure complex128
	for k, shot := range shots {
		shift, first := float64(k-2)*spaceDifference, firstDifference[k]/spaceDifference
		later, along, across := shot.At(x, y), now.At(x+shift, y), now.At(x, y+shift)
		ut += times(firstDifference[k]/timeDifference, complex(later.U, later.V))
		ux += times(first, complex(along.U, along.V))
		uy += times(first, complex(across.U, across.V))
		pressure += times(first, complex(along.P, across.P))
		laplacian += times(secondDifference[k]/(spaceDifference*spaceDifference), complex(along.U+across.U, along.V+across.V))
	}
	here := now.At(x, y)
	imbalance := ut + times(here.U, ux) + times(here.V, uy) + pressure - times(1/re, laplacian)
	return cmplx.Abs(imbalance), cmplx.Abs(pressure), real(ux) + imag(uy)
}
