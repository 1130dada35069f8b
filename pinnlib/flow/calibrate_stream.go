package flow

import (
	"context"
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// calibrateStream estimates the speed and the direction of the free stream, and applies significant deviations.
//
// Near a body the fluid is slowed, accelerated and turned. Outside the wake, though, its mean flow is a potential one:
// the stream, the body's source, vortex and dipole, and the sinks of the wake's entrainment. Fitting those leaves the
// stream. Source of the numbers: the studies promises and bodies.
func calibrateStream(ctx context.Context, p plan, c calibration, m Measures) (plan, calibration, error) {
	const minPointCount, maxResidual = 30, 0.03
	points := listOuterPoints(&p.Domain, true)
	if len(points) < minPointCount || p.design.formulation.isBaseline || p.data.Dye.Len() > 0 ||
		p.StillFluid || p.design.formulation.isAxisymmetric ||
		m.Residual > 4*tuning.maxResidual {
		return p, c, nil
	}
	points, err := p.selectIrrotational(ctx, points)
	if err != nil {
		return p, c, err
	}
	mean, earlyMean, err := p.averageVelocity(ctx, points)
	if err != nil {
		return p, c, err
	}
	stream, gain, residual := fitFreeStream(&p.Domain, points, mean, 2)
	higherOrder, _, _ := fitFreeStream(&p.Domain, points, mean, 3)
	early, _, _ := fitFreeStream(&p.Domain, points, earlyMean, 2)
	// A sheared stream, or a channel's profile, has no one speed.
	if residual > maxResidual || cmplx.Abs(stream) == 0 || cmplx.IsNaN(stream+higherOrder+early) {
		return p, c, nil
	}
	noise := gain * m.Noise * math.Sqrt(2*outerLatticeSize/float64(len(p.getPrimarySamples())))
	floor := 3e-4
	switch {
	case !p.Steady && p.Duration < 2*math.Pi/p.windows[0].frequency:
		floor = 0.03 // over a part of a cycle the wake deflects the stream
	case !p.IsSingleCircle():
		floor = 0.01 // the walls of a tunnel turn the stream at a body with lift
	}
	if !p.settings.holds(Angle) {
		c.angle = deviation{isMeasured: true, priorScale: 3 * numeric.Degree}
		c.angle.Value = cmplx.Phase(stream) - p.Correction.Tilt
		c.angle.Error = numeric.Norm(floor, noise, cmplx.Phase(higherOrder/stream), cmplx.Phase(early/stream)/2)
		// A heading that is not along an axis was only a first estimate.
		c.angle.isApplied = p.data.Angle == nil && (c.angle.isSignificant() || p.Heading[0]*p.Heading[1] != 0)
	}
	if !p.settings.holds(Speed) {
		// Blockage accelerates the stream by some per cent, and nothing near the body shows by how many.
		const blockage, blockageError, minExcess, maxExcess = 0.02, 0.018, -0.01, 0.045
		excess := math.Log(cmplx.Abs(stream))
		fitError := numeric.Norm(floor, noise, residual, cmplx.Abs(higherOrder)-cmplx.Abs(stream))
		c.speed = deviation{isMeasured: true, priorScale: 0.1}
		c.speed.Value, c.speed.Error = excess-blockage, math.Hypot(blockageError, fitError)
		c.speed.isSuspect = excess < minExcess-2*fitError || excess > maxExcess+2*fitError
		c.speed.isApplied = c.speed.isSignificant()
	}
	if c.angle.isApplied {
		p.Correction.Tilt = c.angle.Value
	}
	if c.speed.isApplied {
		p.Correction.LogSpeed = c.speed.Value
	}
	return p, c, nil
}

const outerLatticeSize = 1500

// listOuterPoints returns those of an even lattice that are clear of the bodies and their wakes.
func listOuterPoints(d *geometry.Domain, needsVelocity bool) (points []shape.Point) {
	const minGap, minClearance = 0.6, 1
	if len(d.Solids) == 0 {
		return nil
	}
	g, now := d.Region.Grid, d.MiddleState()
	g.Divide(math.Sqrt(g.Area() / outerLatticeSize))
	for cell := range g.CellCount() {
		p := g.PointInCell(cell, 0.5, 0.5)
		wall, isInside := d.Contains(now, p, 0)
		isMeasured := !needsVelocity || d.Region.Activity[d.Region.FindCell(p)] > 0
		if isInside && isMeasured && wall.Gap > minGap && d.MeasureWakeClearance(now, p) > minClearance {
			points = append(points, p)
		}
	}
	return points
}

// selectIrrotational drops the points that the wake does reach, as a vibrating body's does.
func (r *reconstruction) selectIrrotational(ctx context.Context, points []shape.Point) (kept []shape.Point, err error) {
	const negligibleVorticity, minFraction = 0.01, 0.6
	times := numeric.Linspace(0, r.Duration, min(23, 1+int(4*r.Duration)))
	out, err := r.evaluate(ctx, withDerivatives, geometry.ListLocations(times, points))
	if err != nil {
		return nil, err
	}
	squares := make([]float64, len(points))
	for row, vorticity := range numeric.Subtract(out[outVX], out[outUY]) {
		squares[row%len(points)] += vorticity * vorticity / float64(len(times))
	}
	limit := max(negligibleVorticity*negligibleVorticity, numeric.Quantile(minFraction, squares))
	for i, p := range points {
		if squares[i] <= limit {
			kept = append(kept, p)
		}
	}
	return kept, nil
}

// averageVelocity returns the absolute velocity, as all the u and then all the v, averaged over the record and over its
// first two thirds. A taper and a fitted sinusoid keep a part of a cycle from biasing it.
func (r *reconstruction) averageVelocity(ctx context.Context, points []shape.Point) (whole, early []float64, err error) {
	times := numeric.Linspace(0, r.Duration, min(200, 1+int(4*r.Duration)))
	out, err := r.evaluate(ctx, valuesOnly, geometry.ListLocations(times, points))
	if err != nil {
		return nil, nil, err
	}
	frequency := r.getSheddingFrequency()
	average := func(count int) []float64 {
		sums := make([]leastsq.Sinusoid, 2*len(points))
		for k, t := range times[:count] {
			sin, cos := math.Sincos(frequency * t)
			taper, frame := math.Sin(math.Pi*(float64(k)+0.5)/float64(count)), r.StateAt(t).Velocity
			for i := range sums {
				axis := i / len(points)
				sums[i].Add(cos, sin, out[outU+axis][k*len(points)+i%len(points)]+frame[axis], taper)
			}
		}
		return numeric.Map(sums, func(s leastsq.Sinusoid) float64 { return s.Mean() })
	}
	return average(len(times)), average((2*len(times) + 2) / 3), nil
}

// potential is an irrotational flow, as u - iv at x + iy.
type potential func(z complex128) complex128

func (f potential) velocityAt(p shape.Point) (u, v float64) {
	conjugate := f(complex(p[0], p[1]))
	return real(conjugate), -imag(conjugate)
}

// listPotentials returns the poles at each body up to some order, and the sinks along a wake at some angle.
func listPotentials(d *geometry.Domain, order int, wakeAngle float64) (flows []potential) {
	now, lastX := d.MiddleState(), 0.0
	for body := range d.Solids {
		pivot := complex(now.PoseOf(body).Shift[0], now.PoseOf(body).Shift[1])
		lastX = max(lastX, real(pivot))
		for power := 1; power <= order; power++ {
			for _, factor := range []complex128{1, 1i} {
				exponent := complex(-float64(power), 0)
				flows = append(flows, func(z complex128) complex128 { return factor * cmplx.Pow(z-pivot, exponent) })
			}
		}
	}
	for distance := 1.5; lastX+distance < 1.5*d.Region.Max[0]; distance *= 2 {
		sink := complex(lastX, 0) + cmplx.Rect(distance, wakeAngle)
		flows = append(flows, func(z complex128) complex128 { return 1 / (z - sink) })
	}
	return flows
}

// fitFreeStream fits a potential flow with poles up to some order. It returns the stream's velocity, the factor by
// which a point's error reaches it, and the rms residual.
func fitFreeStream(d *geometry.Domain, points []shape.Point, velocity []float64, order int,
) (stream complex128, gain, residual float64) {
	// The wake lies along the stream, which the lattice's mean direction gives well enough.
	wakeAngle := math.Atan2(floats.Sum(velocity[len(points):]), floats.Sum(velocity[:len(points)]))
	uniform := []potential{func(complex128) complex128 { return 1 }, func(complex128) complex128 { return -1i }}
	columns := numeric.Map(append(uniform, listPotentials(d, order, wakeAngle)...), func(flow potential) []float64 {
		column := make([]float64, 2*len(points))
		for i, p := range points {
			column[i], column[len(points)+i] = flow.velocityAt(p)
		}
		return column
	})
	regression, ok := leastsq.NewLinear(columns, nil)
	if !ok {
		return cmplx.NaN(), 0, 0
	}
	weights, unit := regression.Solve(velocity), make([]float64, len(columns))
	unit[1] = 1
	residual = numeric.RMS(numeric.Subtract(regression.Combine(weights), velocity))
	return complex(weights[0], weights[1]), math.Sqrt(regression.Invert(unit)[1]), residual
}
