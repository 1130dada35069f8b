package postprocess

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/internal/dense"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// Each update takes in blockRowCount rows, and keeps twice the requested components plus extraRank, so that the
// truncation falls on components much weaker than those.
const blockRowCount, extraRank = 64, 32

// streamingPCA is a principal component analysis in one pass, by incremental truncated singular value decomposition.
// It is exact if the rows have no higher rank than it keeps, or fit in one block.
type streamingPCA struct {
	componentCount int
	// shift is the first row. It is subtracted from every row, against cancellation in the variance.
	shift, sum []float64
	sumSquares float64
	rowCount   int
	// buffer holds an orthogonal basis in its first rank rows, and then the rows since the last update.
	buffer dense.Matrix
	rank   int
	// updates[i] times the basis after update i approximates the buffer before it.
	updates []dense.Matrix
	// basisNorms are those of the basis's rows.
	basisNorms []float64
}

// principalComponents approximates row i as mean plus the sum of scores[k][i] times loadings[k].
type principalComponents struct {
	mean             []float64
	loadings, scores [][]float64
	totalVariance    float64
}

func (p *streamingPCA) computeMaxRank() int { return 2*p.componentCount + extraRank }

// addRow modifies row.
func (p *streamingPCA) addRow(row []float64) {
	if p.shift == nil {
		p.shift, p.sum = slices.Clone(row), make([]float64, len(row))
		p.buffer = dense.Matrix{Cols: len(row), Data: make([]float64, 0, (p.computeMaxRank()+blockRowCount)*len(row))}
	}
	if p.buffer.Rows == p.computeMaxRank()+blockRowCount {
		p.updateBasis()
	}
	floats.Sub(row, p.shift)
	floats.Add(p.sum, row)
	p.sumSquares += floats.Dot(row, row)
	p.buffer.Data = append(p.buffer.Data, row...)
	p.buffer.Rows++
	p.rowCount++
}

func (p *streamingPCA) updateBasis() {
	p.rank = min(p.computeMaxRank(), p.buffer.Rows)
	vectors, norms := findLeftSingularVectors(p.buffer, p.rank)
	basis := dense.Product(vectors, p.buffer)
	p.buffer.Rows, p.buffer.Data = p.rank, append(p.buffer.Data[:0], basis.Data...)
	p.updates, p.basisNorms = append(p.updates, vectors.Transposed()), norms
}

// findLeftSingularVectors returns the leading ones as rows, with their singular values. The matrix must be finite.
func findLeftSingularVectors(m dense.Matrix, count int) (vectors dense.Matrix, values []float64) {
	gram := dense.New(m.Rows, m.Rows)
	dense.GramOfRows(gram, m)
	var eigen mat.EigenSym
	eigen.Factorize(mat.NewSymDense(m.Rows, gram.Data), true)
	vectors = dense.New(count, m.Rows)
	for k := range count {
		mat.Col(vectors.Row(k), m.Rows-1-k, eigen.RawQ())
		values = append(values, math.Sqrt(max(eigen.RawValues()[m.Rows-1-k], 0)))
	}
	return vectors, values
}

// computeCoordinates returns the matrix that gives all the shifted rows when multiplied by the final basis.
func (p *streamingPCA) computeCoordinates() dense.Matrix {
	var blocks [][]float64
	product := p.updates[len(p.updates)-1]
	for _, update := range slices.Backward(p.updates[:len(p.updates)-1]) {
		basisPart := dense.Matrix{Rows: p.rank, Cols: p.rank, Data: product.Data[:p.rank*p.rank]}
		blocks = append(blocks, product.Data[len(basisPart.Data):])
		product = dense.Product(update, basisPart)
	}
	blocks = append(blocks, product.Data)
	slices.Reverse(blocks)
	return dense.Matrix{Rows: p.rowCount, Cols: p.rank, Data: slices.Concat(blocks...)}
}

func (p *streamingPCA) finish() principalComponents {
	p.updateBasis()
	count := float64(p.rowCount)
	result := principalComponents{
		mean:          floats.AddScaledTo(make([]float64, len(p.sum)), p.shift, 1/count, p.sum),
		totalVariance: (p.sumSquares - floats.Dot(p.sum, p.sum)/count) / count,
	}
	// Each of these has a row for each basis vector. normalised is for the basis scaled to unit norm.
	centred, normalised := p.computeCoordinates().Transposed(), dense.New(p.rank, p.rowCount)
	for j := range p.rank {
		floats.AddConst(-stat.Mean(centred.Row(j), nil), centred.Row(j))
		floats.ScaleTo(normalised.Row(j), p.basisNorms[j], centred.Row(j))
	}
	rotation, _ := findLeftSingularVectors(normalised, p.componentCount)
	scores := dense.Product(rotation, normalised)
	for k := range p.componentCount {
		floats.Scale(1/(numeric.RMS(scores.Row(k))+numeric.Tiny), scores.Row(k))
	}
	loadings := dense.Product(dense.Product(scores, centred.Transposed()), p.buffer)
	floats.Scale(1/count, loadings.Data)
	result.scores = slices.Collect(slices.Chunk(scores.Data, scores.Cols))
	result.loadings = slices.Collect(slices.Chunk(loadings.Data, loadings.Cols))
	return result
}
