package geometry

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/internal/leastsq"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// Sheet is a straight sheet of sources and vortices inside a body. Its complex velocity u - iv at z is
// Strength log((z - From) / (z - To)).
type Sheet struct{ From, To, Strength complex128 }

// PotentialFlow is the perturbation of a uniform stream by some sheets.
type PotentialFlow []Sheet

// At returns the complex velocity u - iv at p, and its derivative in x.
func (f PotentialFlow) At(p shape.Point) (velocity, derivative complex128) {
	z := complex(p[0], p[1])
	for _, s := range f {
		velocity += s.Strength * cmplx.Log((z-s.From)/(z-s.To))
		derivative += s.Strength * (s.From - s.To) / ((z - s.From) * (z - s.To))
	}
	return velocity, derivative
}

// layOutSheets returns a closed chain of unit sheets inside each body, as deep as its curvature and thickness allow.
func (r *Reference) layOutSheets() (sheets PotentialFlow) {
	const maxCount, lengthPerRadian, depthFraction, maxDepthRatio = 64, 0.15, 0.8, 1.5
	now := r.StateAt(0)
	for body := range r.Solids {
		solid := &r.Solids[body]
		panels := solid.Panels(SurfaceSpacing / 2)
		measure := func(panel Panel) float64 { return panel.Length + lengthPerRadian*math.Abs(panel.Turn) }
		step, sum := floats.Sum(numeric.Map(panels, measure))/maxCount, 0.0
		var points []complex128
		for _, panel := range panels {
			sum += measure(panel)
			if sum < step || panel.Length == 0 {
				continue
			}
			sum = math.Mod(sum, step)
			depth := maxDepthRatio * step
			for ; depth > 1e-5; depth *= depthFraction {
				if gap, _ := solid.Outline().Distance(Translate(panel.Centre, -depth, panel.Normal)); gap < -0.95*depth {
					break
				}
			}
			p := now.PoseOf(body).Place(Translate(panel.Centre, -depthFraction*depth, panel.Normal))
			points = append(points, complex(p[0], p[1]))
		}
		for i, from := range points {
			sheets = append(sheets, Sheet{from, points[(i+1)%len(points)], 1})
		}
	}
	return sheets
}

// FitPotentialFlow returns the flow round fixed bodies that best matches some samples, with no flow through the walls.
// Samples that it cannot match, as in a wake, get little weight. stream is the speed along x that it perturbs.
func (d *Domain) FitPotentialFlow(samples []Sample, stream float64) PotentialFlow {
	const maxSampleCount, iterationCount, outlierScale, nearGap = 1500, 3, 0.1, 0.1
	const wallPointCount, wallWeight, ridge = 600, 10, 2e-4 // source: the accuracy suite's aerofoils
	sheets, now := d.layOutSheets(), d.StateAt(0)
	columns := make([][]float64, 2*len(sheets))
	var targets, weights []float64
	addRow := func(p, direction shape.Point, target, weight float64) {
		for k := range sheets {
			w, _ := sheets[k : k+1].At(p)
			projection := w * complex(direction[0], direction[1])
			columns[2*k], columns[2*k+1] = append(columns[2*k], real(projection)), append(columns[2*k+1], -imag(projection))
		}
		targets, weights = append(targets, target-stream*direction[0]), append(weights, weight)
	}
	near := slices.DeleteFunc(slices.Clone(samples), func(s Sample) bool { return d.FindNearestWall(now, s.Position(), nearGap).Gap > nearGap })
	for _, s := range slices.Concat(Subsample(near, maxSampleCount/2), Subsample(samples, maxSampleCount/2)) {
		addRow(s.Position(), shape.Point{1, 0}, float64(s.U), 1)
		addRow(s.Position(), shape.Point{0, 1}, float64(s.V), 1)
	}
	sampleRowCount := len(targets)
	for body := range d.Solids {
		// Many more points than sheets, or the flow could oscillate between them.
		for _, fraction := range numeric.Linspace(0.5/wallPointCount, 1-0.5/wallPointCount, wallPointCount) {
			p, normal := d.Solids[body].Outline().At(fraction)
			addRow(now.PoseOf(body).Place(p), now.PoseOf(body).Turn(normal), 0, wallWeight)
		}
	}
	for k := range columns { // a ridge
		for j := range columns {
			columns[j] = append(columns[j], 0)
		}
		columns[k][len(targets)], targets, weights = 1, append(targets, 0), append(weights, ridge)
	}
	var strengths []float64
	for range iterationCount {
		regression, ok := leastsq.NewLinear(columns, weights)
		if !ok {
			return nil
		}
		strengths = regression.Solve(targets)
		for i, fitted := range regression.Combine(strengths)[:sampleRowCount] {
			residual := (fitted - targets[i]) / outlierScale
			weights[i] = 1 / (1 + residual*residual)
		}
	}
	for k := range sheets {
		sheets[k].Strength = complex(strengths[2*k], strengths[2*k+1])
	}
	return sheets
}
