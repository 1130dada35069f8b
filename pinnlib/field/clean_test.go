package field_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pinnlab/pinnlab/datasets"
	"github.com/pinnlab/pinnlab/pinnlib/field"
)

type flowAt func(t, x, y float64) (u, v float64)

func computeWaveFlow(t, x, y float64) (u, v float64) {
	return 1 + 0.3*math.Sin(3*y+t), 0.2 * math.Cos(2*x-t)
}

func add(f *field.Field, t, x, y float64, flow flowAt) {
	u, v := flow(t, x, y)
	f.T, f.X, f.Y = append(f.T, t), append(f.X, x), append(f.Y, y)
	f.U, f.V = append(f.U, u), append(f.V, v)
}

// sampleGrid samples a flow on 41 by 41 points from -1 to 1.
func sampleGrid(frames int, flow flowAt) (f field.Field) {
	for t := range frames {
		for k := range 41 * 41 {
			add(&f, float64(t), float64(k%41-20)/20, float64(k/41-20)/20, flow)
		}
	}
	return f
}

func scattered(frames, each int, flow flowAt) (f field.Field) {
	rng := rand.New(rand.NewPCG(1, 2))
	for k := range frames * each {
		add(&f, float64(k/each), 2*rng.Float64()-1, 2*rng.Float64()-1, flow)
	}
	return f
}

func zeroWhere(where func(t, x, y float64) bool) flowAt {
	return func(t, x, y float64) (u, v float64) {
		if where(t, x, y) {
			return 0, 0
		}
		return computeWaveFlow(t, x, y)
	}
}

func zeros(f field.Field) (count int) {
	for i := range f.U {
		if f.U[i] == 0 && f.V[i] == 0 {
			count++
		}
	}
	return count
}

func expectUnchanged(t *testing.T, name string, f field.Field) {
	t.Helper()
	cleaned, counts := field.Clean(f)
	if counts != (field.Cleaning{}) || cleaned.Len() != f.Len() {
		t.Errorf("%s lost %+v of %d", name, counts, f.Len())
	}
}

func TestRegionsOfZerosAreMasks(t *testing.T) {
	for name, where := range map[string]func(t, x, y float64) bool{
		"a body":        func(_, x, y float64) bool { return math.Hypot(x, y) < 0.401 },
		"a moving body": func(t, x, y float64) bool { return math.Hypot(x, y-0.2*math.Sin(t)) < 0.4 },
		"a shadow":      func(_, x, y float64) bool { return math.Abs(x-0.2*y) < 0.2 && y < 0 },
		"an edge":       func(_, x, _ float64) bool { return x > 0.8 },
	} {
		flow := zeroWhere(where)
		layouts := []field.Field{
			sampleGrid(2, flow), scattered(3, 2000, flow), scattered(100, 30, flow), scattered(3000, 1, flow),
		}
		for _, f := range layouts {
			before := zeros(f)
			cleaned, counts := field.Clean(f)
			if zeros(cleaned) > 0 || counts.Masked != before || cleaned.Len() != f.Len()-before || zeros(f) != before {
				t.Errorf("%s in %d samples: dropped %+v of %d zeros", name, f.Len(), counts, before)
			}
		}
	}
}

func TestWallsAndLoneZerosStay(t *testing.T) {
	expectUnchanged(t, "a cavity", sampleGrid(2, zeroWhere(func(_, x, y float64) bool { return math.Abs(x) == 1 || y == -1 })))
	expectUnchanged(t, "a plate", sampleGrid(2, zeroWhere(func(_, x, y float64) bool { return math.Abs(x) < 0.5 && y == 0 })))
	expectUnchanged(t, "a stagnation point", sampleGrid(1, func(_, x, y float64) (u, v float64) { return x, -y }))
	lone := scattered(10, 100, computeWaveFlow)
	lone.U[50], lone.V[50] = 0, 0
	expectUnchanged(t, "a lone zero", lone)
	rest := func(_, _, _ float64) (u, v float64) { return 0, 0 }
	for _, onWall := range []int{5, 40, 1000} {
		for _, power := range []float64{2, 50} { // a circle and a square
			radius := func(x, y float64) float64 {
				return math.Pow(math.Pow(math.Abs(x), power)+math.Pow(math.Abs(y), power), 1/power)
			}
			f := scattered(20, 300, computeWaveFlow)
			inside := make([]bool, f.Len())
			for i := range inside {
				inside[i] = radius(f.X[i], f.Y[i]) < 0.4
			}
			f.Delete(inside)
			for k := range 20 * onWall {
				y, x := math.Sincos(float64(k))
				add(&f, float64(k/onWall), 0.4*x/radius(x, y), 0.4*y/radius(x, y), rest)
			}
			expectUnchanged(t, "a mesh's wall", f)
		}
	}
}

func TestBlankAndRepeatedFramesGo(t *testing.T) {
	f := sampleGrid(8, func(t, x, y float64) (u, v float64) {
		if t == 2 {
			return 0, 0
		}
		return computeWaveFlow(min(t, 6), x, y)
	})
	slices.Reverse(f.T)
	slices.Reverse(f.U)
	slices.Reverse(f.V)
	cleaned, counts := field.Clean(f)
	expected := field.Cleaning{BlankFrames: 1, RepeatedFrames: 1, Dropped: 2 * 41 * 41}
	if counts != expected || !slices.Equal(slices.Compact(cleaned.T), []float64{6, 5, 4, 3, 1, 0}) {
		t.Errorf("dropped %+v", counts)
	}
	expectUnchanged(t, "a steady flow", sampleGrid(3, func(_, x, y float64) (u, v float64) { return computeWaveFlow(0, x, y) }))
}

func TestSpuriousVectorsGo(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	f := sampleGrid(20, computeWaveFlow)
	planted := make([]bool, f.Len())
	for i := range planted {
		f.U[i] += 0.02 * rng.NormFloat64()
		f.V[i] += 0.02 * rng.NormFloat64()
		planted[i] = rng.Float64() < 0.03
		if planted[i] {
			sin, cos := math.Sincos(2 * math.Pi * rng.Float64())
			size := 0.5 + 2*rng.Float64()
			f.U[i] += size * cos
			f.V[i] += size * sin
		}
	}
	rejected, counts := field.MarkRejected(f)
	missed, wronged := 0, 0
	for i := range rejected {
		if planted[i] && !rejected[i] {
			missed++
		} else if rejected[i] && !planted[i] {
			wronged++
		}
	}
	t.Logf("dropped %d, missed %d, and dropped %d good vectors of %d", counts.Spurious, missed, wronged, f.Len())
	if missed > counts.Spurious/20 || wronged > 3 {
		t.Fail()
	}
}

func TestCleanFlowsAreLeftAlone(t *testing.T) {
	for degrees := 0.0; degrees < 90; degrees += 7.5 {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		for _, thickness := range []float64{0.001, 0.02, 0.05} {
			expectUnchanged(t, "a shear layer", sampleGrid(1, func(_, x, y float64) (u, v float64) {
				speed := 1 + math.Tanh((cos*y-sin*x)/thickness)
				return speed*cos + 0.1, speed * sin
			}))
		}
		expectUnchanged(t, "a jet", sampleGrid(1, func(_, x, y float64) (u, v float64) {
			across := (cos*y - sin*x) / 0.05
			speed := 0.1 + math.Exp(-across*across)
			return speed * cos, speed * sin
		}))
	}
	for _, flow := range []field.Field{datasets.FixedCylinder().Snapshot, datasets.OpenFOAM().Snapshot} {
		expectUnchanged(t, "a snapshot", flow)
	}
	for _, frame := range datasets.VIV2DOFFilm() {
		for _, spacing := range []float64{0.125, 0.25} {
			between := make([]bool, frame.Len())
			for i := range between {
				between[i] = math.Mod(frame.X[i], spacing) != 0 || math.Mod(frame.Y[i], spacing) != 0
			}
			expectUnchanged(t, "a coarse wake", frame.Without(between))
		}
	}
}

func TestAVolumeKeepsItsWalls(t *testing.T) {
	for _, jitter := range []float64{0, 0.3} {
		rng := rand.New(rand.NewPCG(5, 6))
		var f field.Field
		for k := range 12 * 12 * 12 {
			add(&f, 0, float64(k%12)+jitter*rng.Float64(), float64(k/12%12)+jitter*rng.Float64(), computeWaveFlow)
			f.Z, f.W = append(f.Z, float64(k/144)), append(f.W, 0)
			if k < 144 {
				f.U[k], f.V[k] = 0, 0
			}
		}
		expectUnchanged(t, "a floor", f)
		clear(f.U[:4*144])
		clear(f.V[:4*144])
		_, counts := field.Clean(f)
		if counts.Masked != 4*144 {
			t.Errorf("a slab lost %+v", counts)
		}
	}
}

func BenchmarkClean(b *testing.B) {
	for name, f := range map[string]field.Field{"grid": sampleGrid(600, computeWaveFlow), "scattered": scattered(250, 4000, computeWaveFlow)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				field.Clean(f)
			}
		})
	}
}

func TestOutliersAmongScatteredSamplesAreDropped(t *testing.T) {
	f := scattered(40, 1000, computeWaveFlow)
	f.U[17], f.V[30000] = -1e4, 40
	cleaned, counts := field.Clean(f)
	if counts.Outliers != 2 || cleaned.Len() != 39998 || slices.Min(cleaned.U) < 0 || slices.Max(cleaned.V) > 1 {
		t.Errorf("the counts are %+v", counts)
	}
	expectUnchanged(t, "a small vortex in slow fluid", scattered(40, 1000, func(_, x, y float64) (u, v float64) {
		strength := 1000 * math.Exp(-(x*x+y*y)/0.001)
		return 0.01 - y*strength, x * strength
	}))
}
