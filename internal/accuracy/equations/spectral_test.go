package equations

import (
	"math"
	"math/cmplx"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/pinnlab/pinnlab/pinnlib/pde"
)

// spectral is u_t = linear(k) u + outer(k) inner(u), periodic on [-1, 1], for times up to 1.
type spectral struct {
	points, steps int
	start, inner  func(float64) float64
	linear, outer func(k float64) complex128
}

// integrate uses the classical Runge-Kutta method with an integrating factor, and keeps 51 times of 256 points.
func (s spectral) integrate(*testing.T, *pde.Solution) pde.Columns {
	fft, h := fourier.NewFFT(s.points), 1/float64(s.steps)
	u := make([]float64, s.points)
	for i := range u {
		u[i] = s.start(2*float64(i)/float64(s.points) - 1)
	}
	modes := fft.Coefficients(nil, u)
	half, outer := make([]complex128, len(modes)), make([]complex128, len(modes))
	for m := range modes {
		k := math.Pi * float64(m)
		half[m], outer[m] = cmplx.Exp(s.linear(k)*complex(h/2, 0)), s.outer(k)*complex(h, 0)
	}
	rate := func(mode func(m int) complex128) []complex128 {
		at := make([]complex128, len(modes))
		for m := range at {
			at[m] = mode(m)
		}
		for i, v := range fft.Sequence(u, at) {
			u[i] = s.inner(v / float64(s.points))
		}
		for m, v := range fft.Coefficients(at, u) {
			at[m] = outer[m] * v
		}
		return at
	}
	truth := pde.Columns{}
	for step := range s.steps + 1 {
		if step%(s.steps/50) == 0 {
			fft.Sequence(u, modes)
			for i := 0; i < s.points; i += s.points / 256 {
				truth["t"] = append(truth["t"], float64(step)*h)
				truth["x"] = append(truth["x"], 2*float64(i)/float64(s.points)-1)
				truth["u"] = append(truth["u"], u[i]/float64(s.points))
			}
		}
		a := rate(func(m int) complex128 { return modes[m] })
		b := rate(func(m int) complex128 { return half[m] * (modes[m] + a[m]/2) })
		c := rate(func(m int) complex128 { return half[m]*modes[m] + b[m]/2 })
		d := rate(func(m int) complex128 { return half[m] * (half[m]*modes[m] + c[m]) })
		for m, e := range half {
			modes[m] = e*e*modes[m] + (e*e*a[m]+2*e*(b[m]+c[m])+d[m])/6
		}
	}
	return truth
}

var allenCahn = spectral{
	points: 8192, steps: 500,
	start:  func(x float64) float64 { return x * x * math.Cos(math.Pi*x) },
	inner:  func(u float64) float64 { return 5*u - 5*u*u*u },
	linear: func(k float64) complex128 { return complex(-1e-4*k*k, 0) },
	outer:  func(float64) complex128 { return 1 },
}

var kdv = spectral{
	points: 256, steps: 10000,
	start:  func(x float64) float64 { return math.Cos(math.Pi * x) },
	inner:  func(u float64) float64 { return u * u / 2 },
	linear: func(k float64) complex128 { return complex(0, 0.022*0.022*k*k*k) },
	outer:  func(k float64) complex128 { return complex(0, -k) },
}

var flame = spectral{
	points: 256, steps: 50000,
	start:  func(x float64) float64 { return -math.Sin(math.Pi * x) },
	inner:  func(u float64) float64 { return 5 * u * u / 2 },
	linear: func(k float64) complex128 { return complex(0.5*k*k-0.005*k*k*k*k, 0) },
	outer:  func(k float64) complex128 { return complex(0, -k) },
}
