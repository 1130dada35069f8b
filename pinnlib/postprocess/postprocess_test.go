package postprocess

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

func assertNear(t *testing.T, name string, actual, expected, tolerance float64) {
	t.Helper()
	if !(math.Abs(actual-expected) <= tolerance) {
		t.Errorf("%s is %g, expected %g within %g", name, actual, expected, tolerance)
	}
}

// travellingWave is u = 1 + 0.1 cos 2θ and v = 0.4 cos θ for θ = x - t, on one wavelength. Its lowest row is uncovered.
type travellingWave struct{}

func (travellingWave) Grid(t float64, columnCount, rowCount int) (points flow.Points) {
	for i := range columnCount * rowCount {
		points.T = append(points.T, t)
		points.X = append(points.X, 2*math.Pi*float64(i%columnCount)/float64(columnCount))
		points.Y = append(points.Y, float64(i/columnCount)/float64(rowCount-1))
	}
	return points
}

func (travellingWave) Covers(points flow.Points) []bool {
	return numeric.Map(points.Y, func(y float64) bool { return y > 0 })
}

func (travellingWave) Outlines(float64) [][]shape.Point { return nil }

func (travellingWave) Predict(_ context.Context, points flow.Points) (flow.Field, error) {
	f := flow.Field{Points: points}
	for i, t := range points.T {
		f.U, f.V = append(f.U, 1+0.1*math.Cos(2*(points.X[i]-t))), append(f.V, 0.4*math.Cos(points.X[i]-t))
	}
	return f, nil
}

func TestPODOfATravellingWaveIsTwoPairsOfModes(t *testing.T) {
	times := numeric.Linspace(0, 2*math.Pi*7, 401)[:400] // whole periods, over several blocks
	pod, err := decompose(t.Context(), travellingWave{}, times, PODSettings{ModeCount: 5, PointCount: 200})
	if err != nil {
		t.Fatal(err)
	}
	for k, expected := range []float64{8.0 / 17, 8.0 / 17, 0.5 / 17, 0.5 / 17, 0} {
		assertNear(t, "an energy fraction", pod.EnergyFractions[k], expected, 1e-12)
	}
	point := len(pod.Mean.X) - 3
	assertNear(t, "the mean u", pod.Mean.U[point], 1, 1e-12)
	assertNear(t, "the first pair's amplitude", math.Hypot(pod.Modes[0].V[point], pod.Modes[1].V[point]), 0.4/math.Sqrt2, 1e-9)
	for _, i := range []int{0, 150, 399} {
		u, v := pod.Mean.U[point], pod.Mean.V[point]
		for k, mode := range pod.Modes {
			u, v = u+pod.Coefficients[k][i]*mode.U[point], v+pod.Coefficients[k][i]*mode.V[point]
		}
		assertNear(t, "the reconstructed u", u, 1+0.1*math.Cos(2*(pod.Mean.X[point]-times[i])), 1e-6)
		assertNear(t, "the reconstructed v", v, 0.4*math.Cos(pod.Mean.X[point]-times[i]), 1e-6)
	}
	if !math.IsNaN(pod.Modes[0].U[0]) {
		t.Errorf("an uncovered point has the value %g", pod.Modes[0].U[0])
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = decompose(ctx, travellingWave{}, times, PODSettings{})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v, expected a cancellation", err)
	}
}

// The spectrum decays as slowly as a turbulent wake's, so that every update truncates.
func TestStreamingPCAMatchesTheFullSVD(t *testing.T) {
	const rowCount, length, componentCount = 500, 150, 4
	random, rows := rand.New(rand.NewPCG(1, 2)), mat.NewDense(rowCount, length, nil)
	analysis := streamingPCA{componentCount: componentCount}
	for i := range rowCount {
		for j := range length {
			rows.Set(i, j, 5+random.NormFloat64()*math.Pow(float64(j+1), -11.0/18))
		}
		analysis.addRow(slices.Clone(rows.RawRowView(i)))
	}
	if analysis.buffer.Rows > analysis.computeMaxRank()+blockRowCount {
		t.Errorf("the buffer holds %d rows", analysis.buffer.Rows)
	}
	result := analysis.finish()
	var exact stat.PC
	if !exact.PrincipalComponents(rows, nil) {
		t.Fatal("the SVD failed")
	}
	var vectors mat.Dense
	exact.VectorsTo(&vectors)
	for k, loading := range result.loadings {
		variance := floats.Dot(loading, loading)
		assertNear(t, "a variance ratio", variance/exact.VarsTo(nil)[k], (rowCount-1.0)/rowCount, 1e-3)
		assertNear(t, "a mode's cosine", math.Abs(floats.Dot(loading, mat.Col(nil, k, &vectors)))/math.Sqrt(variance), 1, 1e-3)
	}
}

func TestAverageOverTwoPhasesHasTheirMeanAndCovariance(t *testing.T) {
	computeVorticity := func(points flow.Points) ([]float64, error) { return points.T, nil }
	bin, err := averageTimes(t.Context(), travellingWave{}, computeVorticity, []float64{0, math.Pi}, 8, 3)
	if err != nil {
		t.Fatal(err)
	}
	const point = 9 // x = π/4
	assertNear(t, "u", bin.U[point], 1, 1e-12)
	assertNear(t, "v", bin.V[point], 0, 1e-12)
	assertNear(t, "uu", bin.UU[point], 0, 1e-12)
	assertNear(t, "vv", bin.VV[point], 0.08, 1e-12)
	assertNear(t, "vorticity", bin.Vorticity[point], math.Pi/2, 1e-12)
}

func TestWelchDensityOfAToneAndOfWhiteNoise(t *testing.T) {
	times, random := numeric.Linspace(100, 500, 4001), rand.New(rand.NewPCG(3, 4))
	estimator, err := newWelchEstimator(times, 7)
	if err != nil {
		t.Fatal(err)
	}
	frequencies := estimator.listFrequencies()
	tone := estimator.estimateDensity(numeric.Map(times, func(t float64) float64 { return 3 + 2*math.Sin(2*math.Pi*0.187*t) }))
	assertNear(t, "the peak", findPeak(frequencies, tone), 0.187, 1e-4)
	assertNear(t, "the variance", floats.Sum(tone)*frequencies[1], 2, 1e-4)

	noise := estimator.estimateDensity(numeric.Map(times, func(float64) float64 { return random.NormFloat64() }))
	factors, coverage := estimator.computeBandFactors(), 0.0
	const density = 2 * 0.1 // twice the variance times the time step
	for _, estimate := range noise {
		if factors[0]*estimate <= density && density <= factors[1]*estimate {
			coverage += 1 / float64(len(noise))
		}
	}
	assertNear(t, "the band's coverage", coverage, 0.9, 0.04)
}

func BenchmarkStreamingPCA(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	for b.Loop() {
		analysis, row := streamingPCA{componentCount: defaultModeCount}, make([]float64, 2*defaultPointCount)
		for range 1000 {
			for j := range row {
				row[j] = random.Float64()
			}
			analysis.addRow(row)
		}
		analysis.finish()
	}
}
