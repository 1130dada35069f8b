package smooth

import (
	"math"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// prior is a Gaussian prior on a curve's coefficients, in units of the noise. Each wave's coefficients are an
// independent discrete Matern process: the sum of their squared differences of every order up to order is penalised.
type prior struct {
	order int
	// meanLength and waveLength are the logarithms of the correlation lengths, in intervals, of the mean and of the
	// harmonics' envelopes.
	meanLength, waveLength float64
	// sizes holds the logarithm of the typical size of the mean and of each harmonic.
	sizes [maxHarmonics + 1]float64
}

// splinePrior has two parameters: the log size of the highest difference, and the log correlation length.
func splinePrior(order int) func([]float64) prior {
	return func(x []float64) prior {
		p := prior{order: order, meanLength: clampLength(x[1])}
		p.sizes[0] = x[0] + (float64(order)-0.5)*p.meanLength
		return p
	}
}

// harmonicPrior lets the harmonics fall off geometrically, as those of a smooth signal do, so that noise cannot bring
// in a high one, which would weigh heavily in the acceleration. Symmetric motion has no even ones, so they have a
// factor of their own.
func harmonicPrior(x []float64) prior {
	mean, first, decay, even := x[0], x[1], min(x[2], 0), x[3]
	p := prior{order: envelopeDegree, meanLength: clampLength(x[4]), waveLength: clampLength(x[5])}
	p.sizes[0] = mean
	for k := 1; k <= maxHarmonics; k++ {
		p.sizes[k] = first + float64(k-1)*decay + float64(1-k%2)*even
	}
	return p
}

// computeComplexityPenalty is a deviance for each higher harmonic that the prior lets rise above the noise of a part.
// The likelihood alone admits a false one a third of the time.
func (p prior) computeComplexityPenalty(in part) (penalty float64) {
	for k := 2; k <= in.basis.Harmonics; k++ {
		penalty += float64(k+1) / (1 + 2*math.Exp(-2*p.sizes[k])/float64(in.samples))
	}
	return penalty
}

func clampLength(logLength float64) float64 { return numeric.Clamp(logLength, -2, 8) }

// matern returns the square root of the precision of n coefficients of about unit size.
func matern(n, order int, logLength float64) *leastsq.Banded {
	density := math.Exp(-logLength) + 1/float64(n) // of independent values among the coefficients
	differences := make([][]float64, order+1)
	for d := range differences {
		weight := math.Sqrt(density*float64(combin.Binomial(order, d))) * math.Exp(float64(d)*logLength)
		differences[d] = make([]float64, order+1)
		for j := range d + 1 {
			differences[d][j] = weight * float64((1-j%2*2)*combin.Binomial(d, j))
		}
	}
	root, row := leastsq.NewBanded(n, order+1), make([]float64, order+1)
	for i := range n {
		for _, difference := range differences[:min(order+1, n-i)] {
			copy(row, difference)
			root.Add(i, row, 0)
		}
	}
	return root
}

// posterior joins the prior to the data's triangle. The penalty is the marginal likelihood's
// Occam factor: the log of the ratio of the determinants of the posterior and prior precisions.
func (p prior) posterior(b Basis, data *leastsq.Banded) (joint *leastsq.Banded, penalty float64) {
	waves := b.waves()
	mean := matern(b.splines(), p.order, p.meanLength)
	envelope := mean
	if b.Harmonics > 0 {
		envelope = matern(b.splines(), p.order, p.waveLength)
	}
	weights := make([]float64, waves)
	for wave := range weights {
		logSize := max(p.sizes[(wave+1)/2], -30)
		weights[wave] = math.Exp(-logSize)
		penalty += 2 * logSize * float64(b.splines())
	}
	joint = leastsq.NewBanded(len(data.Z), data.Width)
	joint.Residual = data.Residual
	row := make([]float64, data.Width)
	for i := range data.Z {
		copy(row, data.Row(i))
		joint.Add(i, row, data.Z[i])
		root := envelope
		if i%waves == 0 {
			root = mean
		}
		clear(row)
		for j, entry := range root.Row(i / waves) {
			row[j*waves] = entry * weights[i%waves]
		}
		joint.Add(i, row, 0)
	}
	return joint, penalty + joint.LogDet() - mean.LogDet() - float64(waves-1)*envelope.LogDet()
}
