package validate

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// CheckPlanarity warns of samples that are to be fitted as planar, but conserve mass only about an axis along x.
// It notes a symmetric profile with no body, which would suit a round pipe as well as a channel.
func (s Setup) CheckPlanarity() (report diagnostics.Report) {
	s.Heading = shape.Point{1, 0}
	fluid := s.selectFluidSamples()
	if len(fluid.positions) < geometry.MinSampleCount || s.Samples.Z != nil {
		return report
	}
	toUserY := func(y float64) float64 {
		_, userY := s.ToUserPosition(s.StateAt(0), shape.Point{0, y})
		return math.Round(1e3*userY/s.Diameter)*s.Diameter/1e3 + 0
	}
	low, high := numeric.Range(numeric.Map(fluid.positions, func(p shape.Point) float64 { return p[1] }))
	if axis, ok := findAxis(fluid.fitPlanes(), low, high); ok {
		report.Warnf("axis", "The samples conserve mass as an axisymmetric flow about y = %.4g, and not as a planar one, "+
			"which is how they were fitted: give that line as the axis.", toUserY(axis))
	} else if len(s.Solids) == 0 && fluid.hasSymmetricProfile(low, high) {
		report.Notef("The profile is symmetric about y = %.4g, and was fitted as a planar flow, as in a channel. In a round "+
			"pipe or jet the viscous pressure gradient is up to twice as large: for one, give that line as the axis.", toUserY((low+high)/2))
	}
	return report
}

// findAxis searches for a line about which u_x + v_y + v/r is much smaller than u_x + v_y.
func findAxis(planes []plane, low, high float64) (axis float64, ok bool) {
	const lineCount, maxRatio, minRadiusFraction = 241, 0.25, 0.05
	margin, minRatio := (high-low)/10, math.Inf(1)
	for _, line := range numeric.Linspace(low-margin, high+margin, lineCount) {
		var planar, axisymmetric float64
		for _, p := range planes {
			divergence, r := p.ux.Value+p.vy.Value, p.y-line
			curvature := p.vy.Value // the limit of v/r at the axis
			if math.Abs(r) > minRadiusFraction*(high-low) {
				curvature = p.v / r
			}
			planar, axisymmetric = planar+divergence*divergence, axisymmetric+(divergence+curvature)*(divergence+curvature)
		}
		if axisymmetric < minRatio*planar {
			axis, minRatio = line, axisymmetric/planar
		}
	}
	return axis, len(planes) >= minPlaneCount && minRatio < maxRatio
}

// hasSymmetricProfile reports whether most of the variance of u is a function of the distance from the middle line.
func (f fluidSamples) hasSymmetricProfile(low, high float64) bool {
	const binCount, minExplained = 12, 0.8
	var sums, counts [binCount + 1]float64
	mean, variance := stat.PopMeanVariance(f.u, nil)
	for i, p := range f.positions {
		bin := int(binCount * math.Abs(2*p[1]-low-high) / (high - low + numeric.Tiny))
		sums[bin], counts[bin] = sums[bin]+f.u[i]-mean, counts[bin]+1
	}
	var explained float64
	for bin, sum := range sums {
		explained += sum * sum / max(1, counts[bin])
	}
	return explained > minExplained*variance*float64(len(f.u))
}
