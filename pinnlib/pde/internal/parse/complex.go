package parse

import "math"

// Complex is a complex expression. A real one has Im = Zero.
type Complex struct{ Re, Im Expr }

// Real returns a real expression as a complex one.
func Real(e Expr) Complex { return Complex{e, Zero} }

func (z Complex) add(w Complex) Complex { return Complex{Add(z.Re, w.Re), Add(z.Im, w.Im)} }
func (z Complex) negate() Complex       { return Complex{scale(-1, z.Re), scale(-1, z.Im)} }
func (z Complex) conjugate() Complex    { return Complex{z.Re, scale(-1, z.Im)} }
func (z Complex) squareModulus() Expr   { return Add(power(z.Re, 2), power(z.Im, 2)) }
func (z Complex) multiplyByI() Complex  { return Complex{scale(-1, z.Im), z.Re} }

func (z Complex) multiply(w Complex) Complex {
	return Complex{Sub(Mul(z.Re, w.Re), Mul(z.Im, w.Im)), Add(Mul(z.Re, w.Im), Mul(z.Im, w.Re))}
}

func (z Complex) divide(w Complex) Complex {
	if w.Im != Zero {
		z, w = z.multiply(w.conjugate()), Real(w.squareModulus())
	}
	return Complex{Div(z.Re, w.Re), Div(z.Im, w.Re)}
}

// clampPositive keeps the argument of a root or logarithm positive if it has an unknown: an iterate for a solution that
// touches zero is slightly negative somewhere.
func clampPositive(e Expr) Expr {
	if e.Node().HasUnknown {
		return apply("max", e, Number(1e-30))
	}
	return e
}

func (z Complex) raise(w Complex) Complex {
	exponent, isInteger := w.Re.asInteger()
	switch {
	case w.Im != Zero || z.Im != Zero && !isInteger:
		return z.log().multiply(w).exp()
	case z.Im == Zero && isInteger:
		return Real(apply("^", z.Re, w.Re))
	case z.Im == Zero:
		return Real(apply("^", clampPositive(z.Re), w.Re))
	case exponent < 0:
		return Real(One).divide(z.raise(w.negate()))
	}
	product := Real(One)
	for range exponent {
		product = product.multiply(z)
	}
	return product
}

func (z Complex) exp() Complex {
	return Real(call("exp", z.Re)).multiply(Complex{call("cos", z.Im), call("sin", z.Im)})
}

func (z Complex) log() Complex {
	if z.Im == Zero {
		return Real(call("log", clampPositive(z.Re)))
	}
	return Complex{scale(0.5, call("log", clampPositive(z.squareModulus()))), apply("atan2", z.Im, z.Re)}
}

func (z Complex) sin() Complex {
	return Complex{Mul(call("sin", z.Re), call("cosh", z.Im)), Mul(call("cos", z.Re), call("sinh", z.Im))}
}

func (z Complex) cos() Complex {
	return Complex{Mul(call("cos", z.Re), call("cosh", z.Im)), scale(-1, Mul(call("sin", z.Re), call("sinh", z.Im)))}
}

// complexFunctions are the functions of one real or complex argument.
var complexFunctions = map[string]func(Complex) Complex{
	"exp": Complex.exp, "log": Complex.log, "ln": Complex.log, "sin": Complex.sin, "cos": Complex.cos,
	"tan":  func(z Complex) Complex { return z.sin().divide(z.cos()) },
	"sinh": func(z Complex) Complex { return z.multiplyByI().sin().multiplyByI().negate() },
	"cosh": func(z Complex) Complex { return z.multiplyByI().cos() },
	"conj": Complex.conjugate,
	"re":   func(z Complex) Complex { return Real(z.Re) }, "real": func(z Complex) Complex { return Real(z.Re) },
	"im": func(z Complex) Complex { return Real(z.Im) }, "imag": func(z Complex) Complex { return Real(z.Im) },
	"arg": func(z Complex) Complex { return Real(apply("atan2", z.Im, z.Re)) },
	"sqrt": func(z Complex) Complex {
		if z.Im == Zero {
			return Real(call("sqrt", clampPositive(z.Re)))
		}
		return z.raise(Real(Number(0.5)))
	},
	"abs": func(z Complex) Complex {
		if z.Im == Zero {
			return Real(call("abs", z.Re))
		}
		return Real(call("sqrt", Add(z.squareModulus(), Number(1e-60))))
	},
}

// realFunction is a function of real arguments. One of arity 1 ignores b.
type realFunction struct {
	arity int
	apply func(a, b Expr) Expr
}

func primitive(op string, arity int) realFunction {
	return realFunction{arity, func(a, b Expr) Expr { return apply(op, a, b) }}
}

var realFunctions = map[string]realFunction{
	"tanh": primitive("tanh", 1), "sech": primitive("sech", 1), "erf": primitive("erf", 1),
	"erfc": primitive("erfc", 1), "floor": primitive("floor", 1), "atan2": primitive("atan2", 2),
	"max":  primitive("max", 2),
	"min":  {2, func(a, b Expr) Expr { return scale(-1, apply("max", scale(-1, a), scale(-1, b))) }},
	"atan": {1, func(a, _ Expr) Expr { return apply("atan2", a, One) }},
	"sign": {1, func(a, _ Expr) Expr { return Sub(call("step", a), call("step", scale(-1, a))) }},
	"mod":  {2, func(a, b Expr) Expr { return Sub(a, Mul(b, call("floor", Div(a, b)))) }},
}

// comparisons are 1 where they hold and 0 elsewhere.
var comparisons = map[string]func(a, b Expr) Expr{
	">":  Greater,
	"<":  func(a, b Expr) Expr { return Greater(b, a) },
	">=": func(a, b Expr) Expr { return Sub(One, Greater(b, a)) },
	"<=": func(a, b Expr) Expr { return Sub(One, Greater(a, b)) },
}

var builtinConstants = map[string]float64{"pi": math.Pi, "π": math.Pi, "e": math.E}
