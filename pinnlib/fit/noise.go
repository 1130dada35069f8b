package fit

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// Response is how a least-squares fit would move, to first order, if the noise in its data were drawn again.
type Response struct {
	system *system
	normal *hostEquations
	// noise is the deviation of each weighted row.
	noise []float64
}

// Respond linearises a problem at a result of [GaussNewton]. noise has the deviation of each term's residuals, which
// is zero for an equation. The noisy terms' inputs must draw each row of their data once. Of the settings it reads
// Backend and Seed.
func Respond(problem Problem, settings Settings, at Result, noise []float64) (*Response, error) {
	problem.Parameters = at.Parameters
	err := problem.check()
	if err != nil {
		return nil, err
	}
	s, err := newSystem(problem, settings.Backend)
	if err != nil {
		return nil, err
	}
	defer s.close()
	weights, err := at.weightsFor(len(s.terms))
	if err != nil {
		return nil, err
	}
	if len(noise) != len(weights) {
		return nil, fmt.Errorf("%d noise levels were given for the terms %q", len(noise), s.terms)
	}
	err = s.setWeights(weights)
	if err != nil {
		return nil, err
	}
	// One linearization is cheap to download, and the response then holds no device memory.
	normal, err := newHostEquations(s, settings.Backend)
	if err != nil {
		return nil, err
	}
	defer normal.close()
	err = normal.linearize(at.Values(), s.draw(rand.New(rand.NewPCG(settings.Seed, 0))))
	if err != nil {
		return nil, err
	}
	r := &Response{system: s, normal: normal}
	for _, b := range s.blocks {
		for range b.rows {
			r.noise = append(r.noise, noise[b.term]*s.scale(b))
		}
	}
	damping := minDamping(normal)
	for range maxDampingTrials {
		damping *= 10
		if normal.factor(damping) {
			return r, nil
		}
	}
	return nil, errors.New("the Jacobian at the result is not finite")
}

// Deviation returns the standard error of a parameter's first value, and the share of a change in that value which the
// residuals would notice. The share is near one if they determine it, and the error means little otherwise.
func (r *Response) Deviation(name string) (deviation, noticed float64) {
	for i, p := range r.system.problem.Parameters {
		if p.Name != name {
			continue
		}
		at := r.system.starts[i]
		unit := make([]float64, r.system.size())
		unit[at] = 1
		influence := r.normal.multiply(r.normal.solve(unit))
		noticed = r.normal.multiplyTransposed(influence)[at]
		floats.Mul(influence, r.noise)
		return floats.Norm(influence, 2), noticed
	}
	return math.NaN(), 0
}

// Draw returns the change in all the parameters' values for one draw of the noise.
func (r *Response) Draw(rng *rand.Rand) []float64 {
	rows := make([]float64, len(r.noise))
	for i, deviation := range r.noise {
		rows[i] = deviation * rng.NormFloat64()
	}
	return r.normal.solve(r.normal.multiplyTransposed(rows))
}
