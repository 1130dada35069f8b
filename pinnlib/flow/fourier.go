package flow

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/loads"
	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/smooth"
)

// findStreet returns the angular frequency and the streamwise wavenumber of the vortex street, from the cross-stream
// velocity. It needs no motion and no grid of samples.
func findStreet(samples []geometry.Sample, d *geometry.Domain, snapshotSpacing float64) (frequency, wavenumber float64) {
	// The search covers Strouhal numbers from 0.04 to 0.6, and vortices that travel at 0.4 to 1.3 of the stream's speed.
	const minFrequency, maxFrequency, minSpeed, maxSpeed, minCellSampleCount = 0.25, 3.8, 0.4, 1.3, 6
	samples = geometry.Subsample(samples, 12_000)
	region, stateAt := &d.Region, d.NewStateCache()
	cells, velocity := make([]int, len(samples)), make([]float64, len(samples))
	for i, s := range samples {
		cells[i], velocity[i] = region.FindCell(s.Position()), float64(s.V)+stateAt(s.T).Velocity[1]
	}
	fitSinusoids := func(frequency float64) (amplitudes []complex128, explained float64) {
		fits := make([]leastsq.Sinusoid, region.CellCount())
		var sin, cos float64
		for i, s := range samples {
			if i == 0 || s.T != samples[i-1].T {
				sin, cos = math.Sincos(frequency * (s.T - samples[0].T))
			}
			fits[cells[i]].Add(cos, sin, velocity[i], 1)
		}
		amplitudes = make([]complex128, len(fits))
		for cell, sinusoid := range fits {
			if sinusoid.Weight() >= minCellSampleCount {
				amplitude, power := sinusoid.Amplitude()
				amplitudes[cell], explained = amplitude, explained+power
			}
		}
		return amplitudes, explained
	}
	duration := samples[len(samples)-1].T - samples[0].T
	highest := max(2*minFrequency, min(maxFrequency, math.Pi/snapshotSpacing))
	frequency = findMaximum(minFrequency, highest, 1/max(duration, loads.TypicalPeriod), func(frequency float64) float64 {
		_, explained := fitSinusoids(frequency)
		return explained
	})
	amplitudes, _ := fitSinusoids(frequency)
	return frequency, findMaximum(frequency/maxSpeed, frequency/minSpeed, 0.05, func(k float64) (coherence float64) {
		for row := range region.Rows {
			var sum complex128
			for cell := row * region.Columns; cell < (row+1)*region.Columns; cell++ {
				if x := region.PointInCell(cell, 0.5, 0.5)[0]; x > 2*geometry.Radius || len(d.Solids) == 0 {
					sum += amplitudes[cell] * cmplx.Rect(1, -k*x)
				}
			}
			coherence += real(sum * cmplx.Conj(sum))
		}
		return coherence
	})
}

// findMaximum searches a grid of the given step, and then finer grids round the best point.
func findMaximum(low, high, step float64, f func(float64) float64) float64 {
	best, highest := (low+high)/2, 0.0
	for range 5 {
		for v := low; v <= high; v += step {
			if height := f(v); height > highest {
				best, highest = v, height
			}
		}
		low, high, step = max(low, best-step), min(high, best+step), step/4
	}
	return best
}

// listStreetFeatures returns the Fourier features of a vortex street with wavenumber k.
func listStreetFeatures(k float64) [][4]float64 {
	return [][4]float64{{1}, {2}, {1, -k / 2}, {1, -k}, {0, k / 2}, {0, 0, k / 2}, {0, 0, k}}
}

// listIsotropicFeatures returns Fourier features of all directions, which drift with the stream.
// frequency is that of the shedding phase, or zero for a steady flow.
func (d *design) listIsotropicFeatures(count int, maxWavenumber, frequency float64) (features [][4]float64) {
	const goldenAngle, spanwiseRatio = 2.39996, 0.6
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range count {
		k := math.Pow(maxWavenumber, (float64(i)+0.5)/float64(count))
		sin, cos := math.Sincos(goldenAngle * float64(i))
		feature := [4]float64{0, k * cos, k * sin}
		if d.formulation.axisCount == 3 {
			feature[3] = k * rng.NormFloat64() * spanwiseRatio
		}
		if frequency > 0 {
			feature[0] = (rng.NormFloat64() - d.stream*rng.Float64()*feature[1]) / frequency
		}
		features = append(features, feature)
	}
	return features
}

// findMotionFrequency returns the angular frequency of the first body's larger component of motion in a window.
func (r *reconstruction) findMotionFrequency(w *window) float64 {
	times := numeric.Linspace(w.start, w.end, 512)
	x := numeric.Map(times, func(t float64) float64 { return r.StateAt(t).Velocity[0] })
	if y := numeric.Map(times, func(t float64) float64 { return r.StateAt(t).Velocity[1] }); numeric.RMS(y) > numeric.RMS(x) {
		return smooth.Frequency(times, y)
	}
	return smooth.Frequency(times, x)
}
