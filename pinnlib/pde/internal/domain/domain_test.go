package domain

import (
	"math"
	"testing"

	"github.com/pinnlab/pinnlab/pinnlib/pde/internal/parse"
)

func TestQuadratureGivesTheMomentsOfCutShapes(t *testing.T) {
	for name, c := range map[string]struct {
		outer    Shape
		holes    []Shape
		expected float64
	}{
		"annulus":  {Shape{Circle: []float64{0, 0, 1}}, []Shape{{Circle: []float64{0, 0, 0.3}}}, math.Pi / 4 * (1 - 0.0081)},
		"triangle": {Shape{Polygon: [][2]float64{{0, 0}, {2, 0}, {0, 1}}}, nil, 2.0 / 3},
		"ball":     {Shape{Sphere: []float64{0, 0, 0, 1}}, nil, 4 * math.Pi / 15},
	} {
		d, err := New(nil, nil, c.outer, c.holes)
		if err != nil {
			t.Fatal(err)
		}
		actual := 0.0
		for points, weights := range d.ListSpaceNodes(Point{}, nil) {
			for i, p := range points {
				actual += weights[i] * p[0] * p[0]
			}
		}
		if !(math.Abs(actual/c.expected-1) < 1e-5) {
			t.Errorf("the integral of x^2 on the %s is %.9g, expected %.9g", name, actual, c.expected)
		}
	}
}

func TestBreakpointsAndNarrowFeaturesAreFound(t *testing.T) {
	scope, err := parse.NewScope([]string{"x", "y"}, []int{0, 1})
	if err != nil {
		t.Fatal(err)
	}
	e, err := scope.ParseReal("(0.3 < x < 0.3000001) + abs(x^2 - 0.25) + exp(-((x - 0.777)^2 + (y - 0.2)^2)/1e-12)")
	if err != nil {
		t.Fatal(err)
	}
	box := Box{High: Point{1, 1}}
	breakpoints, err := box.FindBreakpoints(e, 0)
	knots := box.MergeKnots(0, breakpoints...)
	if err != nil || len(knots) != 5 || math.Abs(knots[2]-0.3000001)+math.Abs(knots[3]-0.5) > 1e-15 {
		t.Errorf("the breakpoints are %v, %v", knots, err)
	}
	distance := 1.0
	for _, knot := range box.NewFeatureFinder(e, 1).AppendKnots(nil, 0, 1) {
		distance = min(distance, math.Abs(knot-0.2))
	}
	if !(distance < 1e-5) {
		t.Errorf("the nearest knot is %g from a feature of width 1e-6", distance)
	}
}
