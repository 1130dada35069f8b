package flow

import (
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
)

// divergenceMeter estimates the rms divergence of scattered, noisy velocities.
//
// In a small box of space and time, a divergence d gives a sample at r from the centre the velocity d r / 2. So each
// sample's outward velocity is an estimate of d. Products of two samples' estimates give d squared, and noise cancels.
type divergenceMeter struct {
	index map[[3]int]int
	boxes []outflowSums // a slice, so that sums have a fixed order
}

// outflowSums has the powers of s, which is velocity dot r, and of q, which is what s would be for a divergence of one.
type outflowSums struct{ s, s2, s4, q, q2 float64 }

// add takes the residual velocity of a fit, and the fit's own divergence. Without the fit's steep gradients, what
// remains is nearly linear across a box.
func (m *divergenceMeter) add(at geometry.Location, u, v, fitted float64) {
	const side = 0.5 // in diameters, and in diameters over speed
	t, x, y := math.Floor(at.T/side), math.Floor(at.P[0]/side), math.Floor(at.P[1]/side)
	key := [3]int{int(t), int(x), int(y)}
	if _, isKnown := m.index[key]; !isKnown {
		m.index[key], m.boxes = len(m.boxes), append(m.boxes, outflowSums{})
	}
	rx, ry := at.P[0]-side*(x+0.5), at.P[1]-side*(y+0.5)
	q := (rx*rx + ry*ry) / 2
	s, b := u*rx+v*ry+fitted*q, &m.boxes[m.index[key]]
	*b = outflowSums{b.s + s, b.s2 + s*s, b.s4 + s*s*s*s, b.q + q, b.q2 + q*q}
}

// computeLowerBound returns the divergence with its square lowered by three standard errors.
func (m *divergenceMeter) computeLowerBound() float64 {
	var products, variance, unit float64
	for _, b := range m.boxes {
		products, variance, unit = products+b.s*b.s-b.s2, variance+2*max(0, b.s2*b.s2-b.s4), unit+b.q*b.q-b.q2
	}
	if unit <= 0 {
		return 0
	}
	return math.Sqrt(max(0, products-3*math.Sqrt(variance)) / unit)
}
