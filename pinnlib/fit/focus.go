package fit

import (
	"cmp"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// sampleBatchCount is the number of fresh batches in a [residualSample].
const sampleBatchCount = 8

// residualSample is the residuals at several fresh batches. It measures the loss where no step has been, and shows where
// the next steps are needed.
type residualSample struct {
	// losses are unweighted means over the batches.
	losses []float64
	// rows holds each input's batches one after another, and squares the squared residual of each row.
	rows, squares [][]float64
}

func (s *system) draw(rng *rand.Rand) (batches [][]float64) {
	for _, input := range s.problem.Inputs {
		batches = append(batches, input.drawPrecisely(rng))
	}
	return batches
}

func (s *system) sampleResiduals(x []float64, rng *rand.Rand) (residualSample, error) {
	inputs := s.problem.Inputs
	sample := residualSample{make([]float64, len(s.terms)), make([][]float64, len(inputs)), make([][]float64, len(inputs))}
	for range sampleBatchCount {
		batches := s.draw(rng)
		err := checkBatches(inputs, batches)
		if err != nil {
			return residualSample{}, err
		}
		residuals, losses, err := s.evaluate(x, batches)
		if err != nil {
			return residualSample{}, err
		}
		floats.AddScaled(sample.losses, 1.0/sampleBatchCount, losses)
		for i, input := range inputs {
			sample.rows[i] = append(sample.rows[i], batches[i]...)
			if input.Focus {
				sample.squares[i] = append(sample.squares[i], s.sumSquaresByRow(i, residuals)...)
			}
		}
	}
	return sample, nil
}

func (s *system) sumSquaresByRow(input int, residuals []float64) []float64 {
	squares := make([]float64, s.problem.Inputs[input].Dims[0])
	for _, b := range s.blocks {
		if b.input == input {
			for row, r := range residuals[b.first : b.first+b.rows] {
				squares[row] += r * r
			}
		}
	}
	return squares
}

// selectBatches returns a batch of each input.
func (s residualSample) selectBatches(inputs []Input, rng *rand.Rand) (batches [][]float64) {
	for i, input := range inputs {
		if !input.Focus {
			batches = append(batches, s.rows[i][:input.size()])
			continue
		}
		width := input.size() / input.Dims[0]
		batch := make([]float64, 0, input.size())
		for _, row := range selectRows(s.squares[i], input.Dims[0], rng) {
			batch = append(batch, s.rows[i][row*width:(row+1)*width]...)
		}
		batches = append(batches, batch)
	}
	return batches
}

// selectRows draws count distinct rows by systematic sampling. Half of the probability is uniform, and half
// proportional to the residual (Wu et al., 2023).
func selectRows(squares []float64, count int, rng *rand.Rand) (rows []int) {
	sizes := make([]float64, len(squares))
	for row, square := range squares {
		sizes[row] = math.Sqrt(square)
	}
	mean := cmp.Or(stat.Mean(sizes, nil), 1)
	scale := float64(count) / (floats.Sum(sizes) + mean*float64(len(sizes)))
	due := rng.Float64()
	for row, size := range sizes {
		// A row that is due more than once leaves the rest to those after it.
		due += scale * (size + mean)
		needed := count - len(rows)
		if needed > 0 && (due >= 1 || needed == len(sizes)-row) {
			rows = append(rows, row)
			due--
		}
	}
	return rows
}
