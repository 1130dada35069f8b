package parse

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// SyntaxError is a mistake in the text of an equation or a condition.
type SyntaxError struct {
	Text string
	// Column counts characters from 1.
	Column  int
	Message string
}

func (e *SyntaxError) Error() string {
	text := []rune(strings.Join(strings.Split(e.Text, "\n"), " "))
	first := max(0, e.Column-maxQuotedLength*3/4)
	return fmt.Sprintf("column %d: %s\n  %s\n  %s^", e.Column, e.Message, Abbreviate(string(text[first:])),
		strings.Repeat(" ", e.Column-1-first))
}

type tokenKind int

const (
	endToken tokenKind = iota
	numberToken
	nameToken
	subscriptToken
	operatorToken
)

type token struct {
	kind tokenKind
	text string
	// offset is the byte offset in the source.
	offset int
}

// tokenPattern has a group for each tokenKind.
var tokenPattern = regexp.MustCompile(`((?:\d+(?:_\d{3})*\.?\d*|\.\d+)(?:[eE][-+−]?\d+)?)|` +
	`(\pL[\pL\p{Nd}\p{Mn}₀-₉_]*)|(_[\pL\p{Nd}_]+)|(\*\*|[<>=]=|&&|\|\||[^\s\p{Zs}])`)

// synonyms has the other spellings of operators, such as those in an equation copied from a page.
var synonyms = map[string]string{
	"−": "-", "–": "-", "·": "*", "×": "*", "**": "^", "≤": "<=", "≥": ">=", "==": "=", "&&": "and", "||": "or",
}

func tokenize(source string) (tokens []token) {
	for _, match := range tokenPattern.FindAllStringSubmatchIndex(source, -1) {
		t := token{numberToken, source[match[0]:match[1]], match[0]}
		for match[2*t.kind] < 0 {
			t.kind++
		}
		if synonym, ok := synonyms[t.text]; ok {
			t.text = synonym
		}
		tokens = append(tokens, t)
	}
	return append(tokens, token{offset: len(source)})
}

// fail aborts the parse with an error at a token. [Scope.run] recovers it.
func (p *parser) fail(at token, format string, args ...any) {
	panic(&SyntaxError{p.source, utf8.RuneCountInString(p.source[:at.offset]) + 1, fmt.Sprintf(format, args...)})
}

var (
	leibnizPattern = regexp.MustCompile(`^[d∂](\^?[2-4]|[²³⁴])?\s*(\pL[\pL\d_]*)?\s*/\s*[d∂]\s*(\pL+)`)
	// DecimalCommaPattern matches a number that may have been written with a decimal comma.
	DecimalCommaPattern = regexp.MustCompile(`\b\d+,\d+`)
)

// DescribeDecimalComma returns the hint for a match of [DecimalCommaPattern].
func DescribeDecimalComma(number string) string {
	return fmt.Sprintf("%s has a decimal comma: write it with a point, as %s", number, strings.Replace(number, ",", ".", 1))
}

// failOnDecimalComma fails if a number with a comma overlaps the source from the first token to the last.
func (p *parser) failOnDecimalComma(first, last token) {
	for _, match := range DecimalCommaPattern.FindAllStringIndex(p.source, -1) {
		if match[0] <= last.offset && match[1] > first.offset {
			p.fail(token{offset: match[0]}, "%s", DescribeDecimalComma(p.source[match[0]:match[1]]))
		}
	}
}

// failOnForeignNotation fails with a hint if a token starts a common notation that is not ours.
func (p *parser) failOnForeignNotation(at token) {
	if match := leibnizPattern.FindStringSubmatch(p.source[at.offset:]); match != nil {
		order := max(1, 2+strings.Index("234", strings.TrimPrefix(superscripts.Replace(match[1]), "^")))
		if match[1] == "" {
			order = 1
		}
		if match[2] == "" {
			match[2] = "(...)"
		}
		p.fail(at, "write this derivative with a subscript, as %s_%s", match[2], strings.Repeat(match[3], order))
	}
	switch first, _ := utf8.DecodeRuneInString(at.text); {
	case strings.ContainsRune(`'"′″∂`, first):
		p.fail(at, "write a derivative with its axis, as in y_t or u_xx")
	case strings.ContainsRune("∇Δ∆", first):
		p.fail(at, "write grad(u), div(k*grad(u)) or laplacian(u)")
	}
	p.failOnDecimalComma(at, at)
}

var superscripts = strings.NewReplacer("²", "2", "³", "3", "⁴", "4")

// failUnexpected fails at the next token, where the grammar needs something else.
func (p *parser) failUnexpected(expected string) {
	next := p.peek()
	p.failOnForeignNotation(next)
	switch {
	case next.kind == endToken:
		p.fail(next, "%s is missing here", expected)
	case isKeyword(next):
		p.fail(next, "%q is a reserved word of conditions, and %s is expected here", next.text, expected)
	case next.text == "=":
		p.fail(next, "%s is expected here: an equation has one =, and a condition another after \"at\"", expected)
	case next.kind == nameToken || next.kind == numberToken || next.text == "(":
		p.fail(next, "%s is expected here: check that each product has its *", expected)
	}
	p.fail(next, "%s is expected in place of %s", expected, Abbreviate(next.text))
}
