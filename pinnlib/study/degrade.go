package study

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

// Flaws degrade a simulated flow's observations by subsampling, noise and a gap at the wall. The zero value changes
// nothing.
type Flaws struct {
	// Samples is how many velocity samples to keep, at random, of those outside the gap.
	Samples int `json:"samples,omitzero"`
	// Noise is the standard deviation of Gaussian noise on each velocity component, over the free-stream speed.
	Noise float64 `json:"noise,omitzero"`
	// DisplacementNoise is the same for the position of a moving body, in diameters.
	DisplacementNoise float64 `json:"displacement_noise,omitzero"`
	// Gap is the distance from the wall, in diameters, within which no sample is kept.
	Gap float64 `json:"gap,omitzero"`
}

// Apply returns a degraded copy of o. With one seed, fewer samples are a subset of
// more, and stronger noise is a multiple of weaker, so that a sweep varies one thing.
func (f Flaws) Apply(o flow.Observations, seed uint64) (flow.Observations, error) {
	if f == (Flaws{}) {
		return o, nil
	}
	kept, err := f.findRowsOutsideGap(o)
	if err != nil {
		return o, err
	}
	random := rand.New(rand.NewPCG(seed, 1))
	if f.Samples > 0 {
		random.Shuffle(len(kept), func(i, j int) { kept[i], kept[j] = kept[j], kept[i] })
		kept = kept[:f.Samples]
	}
	o.Samples = selectRows(o.Samples, kept)
	addNoise(f.Noise*cmp.Or(o.Speed, 1), random, o.Samples.U, o.Samples.V)
	addNoise(f.Noise*cmp.Or(o.Speed, 1), random, o.Samples.W)
	bodies, displacementRandom := slices.Clone(o.Obstacles()), rand.New(rand.NewPCG(seed, 2))
	for i := range bodies {
		path := &bodies[i].Motion
		path.X, path.Y = slices.Clone(path.X), slices.Clone(path.Y)
		addNoise(f.DisplacementNoise*cmp.Or(o.Diameter, 1), displacementRandom, path.X, path.Y)
	}
	o.SetObstacles(bodies)
	return o, nil
}

// findRowsOutsideGap returns the rows that may be kept, and checks that there are enough.
func (f Flaws) findRowsOutsideGap(o flow.Observations) ([]int, error) {
	if f.Samples < 0 || !(min(f.Noise, f.DisplacementNoise, f.Gap) >= 0) {
		return nil, errors.New("samples, noise, displacement_noise and gap cannot be negative")
	}
	distances := make([]float64, o.Samples.Len())
	if f.Gap > 0 {
		var err error
		distances, err = o.WallDistances(o.Samples.Points)
		if err != nil {
			return nil, err
		}
	}
	var rows []int
	for i, distance := range distances {
		if distance >= f.Gap {
			rows = append(rows, i)
		}
	}
	if len(rows) < max(f.Samples, 1) {
		return nil, fmt.Errorf("the case has %d samples outside a gap of %g: ask for fewer samples, or a smaller gap",
			len(rows), f.Gap)
	}
	return rows, nil
}

func selectRows(from flow.Field, rows []int) flow.Field {
	for _, column := range from.Columns() {
		picked := make([]float64, len(rows))
		for i, row := range rows {
			picked[i] = column.Values[row]
		}
		*from.Of(column.Name) = picked
	}
	return from
}

func addNoise(deviation float64, random *rand.Rand, columns ...[]float64) {
	for i := range columns[0] {
		for _, column := range columns {
			column[i] += deviation * random.NormFloat64()
		}
	}
}
