package flow

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/loads"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// ErrNoWall reports a body that is wholly outside the fitted region.
var ErrNoWall = errors.New("the stress on the wall is unknown: no part of it is in the data")

// Surface is the stress along a body's wall, in the frame and units of the observations. In a volume it is the mean
// over the span.
type Surface struct {
	// S is the position of each panel: its distance along the wall, anticlockwise from the panel that is farthest
	// upstream in the middle of the record. Length is its own. Panels with no samples near them are left out.
	S, Length []float64
	// Points has all the panels at the first time, then at the next, and so on, as do the other columns.
	Points
	// NX and NY are the unit normal, into the fluid.
	NX, NY []float64
	// P is as [Model.Predict] gives it. Friction is the shear stress on the wall, positive towards increasing S.
	// PBand is the half-width of the 90% band of P.
	P, Friction, PBand []float64
	// Angle, on a circle, is in degrees from the front, and positive on the side of the lift.
	Angle []float64
}

// Surface returns the pressure and the friction along the wall of a body, counted from zero, at some times.
func (m *Model) Surface(ctx context.Context, body int, times []float64) (Surface, error) {
	const maxBatch = 16_384
	_, err := m.Following(body)
	if err != nil {
		return Surface{}, err
	}
	panels, s := m.listSurfacePanels(body)
	if len(panels) == 0 {
		return Surface{}, ErrNoWall
	}
	for batch := range slices.Chunk(times, max(1, maxBatch/len(panels))) {
		err = m.extendSurface(ctx, &s, body, panels, batch)
		if err != nil {
			return Surface{}, err
		}
	}
	return s, nil
}

// listSurfacePanels also returns a surface with their S and Length.
func (m *Model) listSurfacePanels(body int) (panels []geometry.Panel, s Surface) {
	isVisible, solid := map[geometry.Panel]bool{}, &m.Solids[body]
	for _, panel := range m.VisiblePanels(body, geometry.SurfaceSpacing) {
		isVisible[panel] = true
	}
	all := solid.Panels(geometry.SurfaceSpacing)
	for i, gap := range solid.SampleGaps {
		isVisible[all[i]] = isVisible[all[i]] && m.supportsPanel(body, all[i], gap)
	}
	all = slices.DeleteFunc(all, func(panel geometry.Panel) bool { return panel.Length == 0 })
	toStream := shape.Pose{Angle: m.MiddleState().PoseOf(body).Angle - m.Correction.Tilt}
	// The middle of a flat front is chosen, even if the stream is a little oblique.
	front := floats.MinIdx(numeric.Map(all, func(panel geometry.Panel) float64 {
		p := toStream.Turn(panel.Centre)
		return p[0] + 0.1*math.Abs(p[1])
	}))
	distance := -all[front].Length / 2
	for _, panel := range slices.Concat(all[front:], all[:front]) {
		if isVisible[panel] {
			panels = append(panels, panel)
			s.S = append(s.S, m.Diameter*(distance+panel.Length/2))
			s.Length = append(s.Length, m.Diameter*panel.Length)
		}
		distance += panel.Length
	}
	return panels, s
}

// supportsPanel reports whether a panel is close enough to its nearest sample, and not beyond the edge of the data.
func (m *Model) supportsPanel(body int, panel geometry.Panel, sampleGap float64) bool {
	const maxSlipGap = 0.15 // only the equations bridge it, with no help from no-slip
	if m.design.wall.allowsSlip && sampleGap > maxSlipGap || sampleGap > geometry.NearWall {
		return false
	}
	// A wall that bounds the flow lies beyond the last samples, but faces them.
	p := m.MiddleState().PoseOf(body).Place(geometry.Translate(panel.Centre, sampleGap, panel.Normal))
	return m.Region.Margin(p) > -2*geometry.WallTolerance
}

func (m *Model) extendSurface(ctx context.Context, s *Surface, body int, panels []geometry.Panel, times []float64) error {
	var locations []geometry.Location
	var normals []shape.Point
	for _, t := range times {
		now := m.StateAt(m.ToInnerTime(t))
		for _, panel := range panels {
			p, normal := now.PoseOf(body).Place(panel.Centre), now.PoseOf(body).Turn(panel.Normal)
			locations, normals = append(locations, geometry.Location{T: now.T, P: p}), append(normals, normal)
			x, y := m.ToUserPosition(now, p)
			nx, ny := m.ToUserAxes(normal)
			s.T, s.X, s.Y = append(s.T, t), append(s.X, x), append(s.Y, y)
			s.NX, s.NY = append(s.NX, nx), append(s.NY, ny)
			if m.Solids[body].Corners == nil {
				inStream := shape.Pose{Angle: -m.Correction.Tilt}.Turn(normal)
				s.Angle = append(s.Angle, math.Round(1e9*math.Atan2(inStream[1], -inStream[0])/numeric.Degree)/1e9+0)
			}
		}
	}
	pressures := make([][]float64, m.Members())
	pressure, friction := make([]float64, len(locations)), make([]float64, len(locations))
	for member := range pressures {
		p, f, err := m.selectMember(member).evaluateWallStress(ctx, locations, normals)
		if err != nil {
			return err
		}
		pressures[member] = p
		floats.AddScaled(pressure, 1/float64(m.Members()), p)
		floats.AddScaled(friction, 1/float64(m.Members()), f)
	}
	if m.design.wall.allowsSlip {
		var err error
		friction, err = m.estimateFriction(ctx, body, s.S, locations, normals, pressure)
		if err != nil {
			return err
		}
	}
	spread := make([]float64, len(pressure))
	if m.Members() > 1 {
		spread = computeHalfWidths(pressures)
	}
	for i, p := range pressure {
		s.P, s.Friction = append(s.P, m.PressureUnit()*p), append(s.Friction, m.PressureUnit()*friction[i])
		s.PBand = append(s.PBand, m.PressureUnit()*m.computePressureBand(p, spread[i]))
	}
	return nil
}

// evaluateWallStress returns the dimensionless pressure and shear stress, averaged over the span of a volume.
func (r *reconstruction) evaluateWallStress(ctx context.Context, locations []geometry.Location, normals []shape.Point,
) (pressure, friction []float64, err error) {
	pressure, friction = make([]float64, len(locations)), make([]float64, len(locations))
	stations := r.listStations()
	for _, z := range stations {
		for i := range locations {
			locations[i].Z = z
		}
		out, err := r.evaluate(ctx, withDerivatives, locations)
		if err != nil {
			return nil, nil, err
		}
		for i, normal := range normals {
			traction := out.getFlow(i).ViscousTraction(normal)
			pressure[i] += out[outP][i] / float64(len(stations))
			friction[i] += (traction[1]*normal[0] - traction[0]*normal[1]) / float64(len(stations))
		}
	}
	return pressure, friction, nil
}

// estimateFriction returns that of a laminar boundary layer under the fitted pressure. It is zero where the fluid just
// off the wall has lost most of its total head, which shows a separation that the pressure alone may not.
func (m *Model) estimateFriction(ctx context.Context, body int, distances []float64, locations []geometry.Location,
	normals []shape.Point, pressure []float64,
) (friction []float64, err error) {
	const offset, maxHeadLoss = 0.04, 0.375
	distances = floats.ScaleTo(make([]float64, len(distances)), 1/m.Diameter, distances)
	perimeter := floats.Sum(numeric.Map(m.Solids[body].Panels(1), func(panel geometry.Panel) float64 { return panel.Length }))
	for snapshot := range slices.Chunk(pressure, len(distances)) {
		friction = append(friction, loads.EstimateFriction(distances, snapshot, perimeter, m.getViscosity())...)
	}
	locations = slices.Clone(locations)
	for i := range locations {
		locations[i].P = geometry.Translate(locations[i].P, offset, normals[i])
	}
	out, err := m.evaluate(ctx, valuesOnly, locations)
	if err != nil {
		return nil, err
	}
	for i, p := range out[outP] {
		if u, v := out[outU][i], out[outV][i]; m.design.stream/2-p-(u*u+v*v)/2 > maxHeadLoss {
			friction[i] = 0
		}
	}
	return friction, nil
}
