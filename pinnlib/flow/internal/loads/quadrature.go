// Package loads integrates the force on a body from a flow, and reduces force histories to statistics.
package loads

import (
	"iter"
	"math"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// Wrench is a force's x and y, and its moment.
type Wrench [3]float64

// AddScaled adds factor times other.
func (w *Wrench) AddScaled(factor float64, other Wrench) {
	for i := range w {
		w[i] += factor * other[i]
	}
}

// Load is the dimensionless force at one time.
type Load struct {
	// Pressure and Viscous are integrals over the wall. Imbalance turns their sum into the control volume's force.
	Pressure, Viscous, Imbalance Wrench
}

// AddScaled adds factor times other.
func (l *Load) AddScaled(factor float64, other Load) {
	l.Pressure.AddScaled(factor, other.Pressure)
	l.Viscous.AddScaled(factor, other.Viscous)
	l.Imbalance.AddScaled(factor, other.Imbalance)
}

// zone says which integral a node belongs to, from the wall outwards.
type zone int

const (
	onWall zone = iota
	// The shell encloses the wall, whose corners no network resolves. Only the momentum of its fluid counts.
	inShell
	onShell
	// Beyond it the test functions taper to zero.
	inTaper
)

// Node is a quadrature point, in the body's own frame.
type Node struct {
	Position shape.Point
	normal   shape.Point
	zone     zone
	// weight is a length on a curve, and elsewhere an area.
	weight float64
	// taper falls smoothly from one at the shell to zero at the control volume's edge.
	taper, taperSlope float64
}

// Quadrature holds the nodes on a wall and in its control volume.
type Quadrature []Node

// NewQuadrature returns the nodes for a shell and a control volume of the given depths from the wall.
func NewQuadrature(s *geometry.Solid, spacing, shellDepth, depth float64) (q Quadrature) {
	const shellRingCount, taperRingCount = 6, 12
	panels := geometry.BisectCorners(s.Panels(spacing)) // a fan's arcs are long at the edge of the volume
	addRing := func(n Node, gap, radialWeight float64) {
		for _, panel := range panels {
			n.Position, n.normal = geometry.Translate(panel.Centre, gap, panel.Normal), panel.Normal
			n.weight = radialWeight * (panel.Length + gap*panel.Turn)
			// Where the wall is concave the rings cross. The shell's areas then cancel by their signs.
			distance, _ := s.Outline().Distance(n.Position)
			isCrossed := n.zone == inTaper && (distance < 0.97*gap || n.weight < 0)
			if n.weight != 0 && !isCrossed {
				q = append(q, n)
			}
		}
	}
	addRing(Node{zone: onWall}, 0, 1)
	addRing(Node{zone: onShell}, shellDepth, 1)
	// The rings are dense in the boundary layer, which sweeps past them if the wall moves.
	for root, weight := range listGaussPoints(0, math.Sqrt(shellDepth), shellRingCount) {
		addRing(Node{zone: inShell}, root*root, 2*root*weight)
	}
	panels = geometry.MergePanels(panels, 2*spacing, depth/4) // the taper only adds a small correction
	for gap, weight := range listGaussPoints(shellDepth, depth, taperRingCount) {
		outward := (gap - shellDepth) / (depth - shellDepth)
		inward := 1 - outward
		taper, slope := inward*inward*inward*(1+3*outward), -12*outward*inward*inward/(depth-shellDepth)
		addRing(Node{zone: inTaper, taper: taper, taperSlope: slope}, gap, weight)
	}
	return q
}

// listGaussPoints yields each Gauss-Legendre point with its weight.
func listGaussPoints(from, to float64, count int) iter.Seq2[float64, float64] {
	return func(yield func(point, weight float64) bool) {
		if from == to {
			return
		}
		points, weights := make([]float64, count), make([]float64, count)
		quad.Legendre{}.FixedLocations(points, weights, from, to)
		for i, point := range points {
			if !yield(point, weights[i]) {
				return
			}
		}
	}
}

// Flow is the flow at one node.
type Flow struct {
	// VelocityX and VelocityY are the velocity's derivatives, and Residual is that of the momentum equations.
	Velocity, VelocityX, VelocityY, Laplacian, PressureGradient, Residual shape.Point
	Pressure, Viscosity                                                   float64
}

// ViscousTraction returns the viscous stress on a surface with some normal.
func (f Flow) ViscousTraction(normal shape.Point) shape.Point {
	shear := f.VelocityY[0] + f.VelocityX[1]
	return shape.Point{
		f.Viscosity * (2*f.VelocityX[0]*normal[0] + shear*normal[1]),
		f.Viscosity * (2*f.VelocityY[1]*normal[1] + shear*normal[0]),
	}
}

// computeMomentumRate returns the terms of the momentum balance that are not a flux in the plane.
func (f Flow) computeMomentumRate() (rate shape.Point) {
	divergence := f.VelocityX[0] + f.VelocityY[1]
	for axis := range rate {
		advection := f.Velocity[0]*f.VelocityX[axis] + f.Velocity[1]*f.VelocityY[axis] + f.Velocity[axis]*divergence
		rate[axis] = f.Residual[axis] + f.Viscosity*f.Laplacian[axis] - f.PressureGradient[axis] - advection
	}
	return rate
}

// Integrate sums the flow at the nodes, for a body at some angle.
//
// Testing the momentum equations with a field that is a rigid motion in the shell and zero at the edge gives the force
// as an integral over the fluid. With a solenoidal field the pressure drops out, and only the velocity counts, which
// was measured. That integral is the balance of the shell, less the integral of the residual times the field.
func (q Quadrature) Integrate(angle float64, getFlow func(node int) Flow) (l Load) {
	rotation := shape.Pose{Angle: angle}
	var total Wrench
	for k, n := range q {
		f, p, normal := getFlow(k), rotation.Turn(n.Position), rotation.Turn(n.normal)
		toWrench := func(force shape.Point) Wrench { return Wrench{force[0], force[1], p[0]*force[1] - p[1]*force[0]} }
		outflow := f.Velocity[0]*normal[0] + f.Velocity[1]*normal[1]
		switch n.zone {
		case onWall:
			l.Pressure.AddScaled(-f.Pressure*n.weight, toWrench(normal))
			l.Viscous.AddScaled(n.weight, toWrench(f.ViscousTraction(normal)))
			total.AddScaled(outflow*n.weight, toWrench(f.Velocity))
		case inShell:
			total.AddScaled(-n.weight, toWrench(f.computeMomentumRate()))
		case onShell:
			total.AddScaled(n.weight, toWrench(geometry.Translate(f.ViscousTraction(normal), -f.Pressure, normal)))
			total.AddScaled(-outflow*n.weight, toWrench(f.Velocity))
		case inTaper:
			// The fields are the curls of the taper times the stream functions of the three rigid motions.
			streamFunctions := Wrench{p[1], -p[0], -(p[0]*p[0] + p[1]*p[1]) / 2}
			total.AddScaled(-n.weight*n.taper, toWrench(f.Residual))
			total.AddScaled(-n.weight*n.taperSlope*(normal[1]*f.Residual[0]-normal[0]*f.Residual[1]), streamFunctions)
		}
	}
	l.Imbalance = total
	l.Imbalance.AddScaled(-1, l.Pressure)
	l.Imbalance.AddScaled(-1, l.Viscous)
	return l
}
