// Package pde solves differential equations that are written as on paper.
//
//	solution, err := pde.Solve(ctx, pde.Problem{
//		Unknowns:   []string{"u"},
//		Equations:  []string{"u_t + u*u_x = nu*u_xx"},
//		Conditions: []string{"u = -sin(pi*x) at t = 0", "u = 0 on boundary"},
//		Domain:     pde.Domain{"t": {0, 1}, "x": {-1, 1}},
//		Constants:  map[string]float64{"nu": 0.003},
//	}, pde.Settings{})
//	fmt.Println(solution.Verdict)
//
// It minimises the residuals at collocation points by Gauss-Newton, on adaptive polynomials or a neural network as the
// class of the problem calls for, and computes an estimate of its own error.
package pde

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/pinnlab/pinnlab/pinnlib/pde/internal/parse"
)

// Problem is a system of equations, where they hold, and what else is known.
type Problem struct {
	// Unknowns are names, such as "u". One that varies along only some axes lists them: "k(x)".
	Unknowns []string
	// Complex lists the unknowns that are complex, and makes i the imaginary unit. The columns of u are u_re and u_im.
	Complex []string
	// Equations hold everywhere. u_xxt and (k*u_x)_x are derivatives, and ^ is a power.
	Equations []string
	// Conditions are equations "at x = 0", "on boundary", "on holes" or "on hole 2", perhaps followed by
	// "where y > 0"; or they are "periodic in x". u_n is the derivative along the outward normal.
	Conditions []string
	// Funcs are equations and conditions that are written in Go.
	Funcs []Func

	Domain Domain
	// One of Polygon, Circle (x, y, radius) and Sphere (x, y, z, radius) may bound those axes, in place of their ends.
	Polygon        [][2]float64
	Circle, Sphere []float64
	Holes          []Hole
	// Parameters has the range of each constant for which one solve covers many values. Each is a further axis.
	Parameters Domain

	Constants map[string]float64
	// Definitions are named expressions.
	Definitions map[string]string
	// Tables are interpolated inputs. Each has a column for some of the axes, on a grid, and one column of values.
	Tables map[string]Columns
	// Guess has a first iterate for some unknowns, which selects one of several solutions.
	Guess map[string]string
	// Learn has a first guess at each constant that is to be found.
	Learn map[string]float64
	// Data has a column for each axis, and for each unknown that was measured. NaN is a missing measurement.
	Data Columns `json:"-"`
	// Units label the axes, unknowns and learned constants in the results. Nothing is converted.
	Units map[string]string
}

// Domain has the two ends of each axis. The axis t is time, and up to three others are space.
type Domain map[string][2]float64

// Columns are named lists of numbers, of one length.
type Columns map[string][]float64

// Hole is a circle (x, y, radius), a sphere (x, y, z, radius) or a polygon, cut out of the domain.
type Hole struct {
	Circle, Sphere []float64
	Polygon        [][2]float64
}

// Func stands in for the text of an equation or a condition.
type Func struct {
	Name string
	// Where is what follows a condition, such as "at t = 0" or "on boundary". It is empty for an equation.
	Where string
	// Residual returns the left side less the right, [rows, 1]. Each row must depend on that row of at alone.
	Residual func(at At) *graph.Node `json:"-"`
}

// At gives what a name in an equation would, such as "x", "nu" or "u_xx", as a column with a row for each point.
// Like GoMLX's own graph functions it panics on a mistake, which [Solve] returns as an error.
type At func(name string) *graph.Node

// SyntaxError is a mistake in the text of an equation or a condition.
type SyntaxError = parse.SyntaxError
