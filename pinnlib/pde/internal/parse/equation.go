package parse

import (
	"slices"
	"strconv"
	"strings"
)

// Equation is a parsed equation or condition.
type Equation struct {
	// Left and Right are the real parts of the two sides, or of their first components.
	Left, Right Expr
	// Residuals has the left side less the right, for each real and imaginary component that is not zero.
	Residuals []Expr
	// Location is nil if the text has none.
	Location *Location
}

// Location is where a condition holds: at fixed coordinates, on the outer boundary, or on holes.
type Location struct {
	Fixed    AxisSet
	At       Point
	Boundary bool
	// Holes selects all holes, or the one numbered Hole from 1 if that is positive.
	Holes bool
	Hole  int
	// Mask is nonzero where the condition holds. It is One if the text has no "where".
	Mask Expr
}

// ParseEquation parses "left = right", and the location that may follow.
func (s *Scope) ParseEquation(source string) (e Equation, err error) {
	err = s.run(source, func(p *parser) {
		left := p.parseDisjunction()
		sign := p.peek()
		p.expect("=")
		right := p.parseDisjunction()
		e.Left, e.Right = left.components[0].Re, right.components[0].Re
		for _, z := range p.add(sign, left, right.mapComponents(Complex.negate)).components {
			e.Residuals = append(e.Residuals, z.Re, z.Im)
		}
		e.Residuals = slices.DeleteFunc(e.Residuals, func(residual Expr) bool { return residual == Zero })
		p.failOnDecimalComma(p.peek(), p.peek())
		if p.skip(",") || slices.Contains([]string{"at", "on", "where"}, strings.ToLower(p.peek().text)) {
			e.Location = p.parseLocation()
		}
	})
	return e, err
}

// ParseLocation parses a text that starts with "at" or "on".
func (s *Scope) ParseLocation(source string) (location *Location, err error) {
	err = s.run(source, func(p *parser) { location = p.parseLocation() })
	return location, err
}

func (p *parser) parseLocation() *Location {
	location := &Location{Mask: One}
	if !p.skip("at", "on") {
		p.fail(p.peek(), `a location starts with "at" or "on", as in "on boundary where y > 0"`)
	}
	p.skip("the")
	switch next := p.peek(); {
	case next.kind != endToken && p.tokens[1].text == "=":
		p.parseCoordinates(location)
	case p.skip("boundary"):
		location.Boundary = true
	case p.skip("hole", "holes"):
		location.Holes = true
		if number, err := strconv.Atoi(p.peek().text); err == nil && number > 0 {
			location.Hole, p.tokens = number, p.tokens[1:]
		}
	default:
		p.fail(next, `this is not a location: the nearest is %q. Locations are "on boundary", "on holes", `+
			`"on hole 1" and "at %s = ..."`, FindNearest(next.text, []string{"boundary", "holes"}), p.axes[0])
	}
	if at, ok := p.accept("where"); ok {
		location.Mask = p.requireReal(at, p.parseDisjunction())
		if location.Mask.Node().HasUnknown {
			p.fail(at, "what follows \"where\" must not depend on an unknown")
		}
	}
	return location
}

func (p *parser) parseCoordinates(location *Location) {
	for more := true; more; more = p.skip(",", "and") {
		name := p.peek()
		axis := p.parseAxis()
		if location.Fixed.Has(axis) {
			p.fail(name, "%s is given twice: write a condition for each location", name.text)
		}
		p.expect("=")
		location.Fixed |= 1 << axis
		location.At[axis] = p.parseConstant()
	}
}

func (p *parser) parseAxis() int {
	name := p.peek()
	axis := slices.Index(p.axes, name.text)
	if axis < 0 {
		p.failOnDecimalComma(name, name)
		p.fail(name, "%q is not among the domain's axes, %s", Abbreviate(name.text), strings.Join(p.axes, ", "))
	}
	p.tokens = p.tokens[1:]
	return axis
}

// ParsePeriodic parses "periodic in x, y". It returns the empty set for a text that starts with another word.
func (s *Scope) ParsePeriodic(source string) (axes AxisSet, err error) {
	err = s.run(source, func(p *parser) {
		if !p.skip("periodic") {
			p.tokens = p.tokens[len(p.tokens)-1:]
			return
		}
		p.skip("in")
		for more := true; more; more = p.skip(",", "and") {
			axes |= 1 << p.parseAxis()
		}
	})
	return axes, err
}
