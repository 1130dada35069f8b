package notebook

import (
	"fmt"
	"html"
	"math"
	"strings"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"
)

// Unanswered stands in for a number that the student has yet to give.
var Unanswered = math.NaN()

// Exercise marks a student's answer. It never shows the right one, and never ends the cell.
type Exercise struct {
	// Hint follows a wrong answer.
	Hint string
	// Why follows a right one.
	Why string
}

// Number marks a number, which is right if it is within tolerance of expected.
func (e Exercise) Number(given, expected, tolerance float64) {
	display(protocol.MIMETextHTML, e.mark(!math.IsNaN(given), math.Abs(given-expected) <= tolerance))
}

// Choice marks a word or a letter, whatever its case. The empty string is no answer.
func (e Exercise) Choice(given, expected string) {
	given = strings.Trim(given, " ().")
	display(protocol.MIMETextHTML, e.mark(given != "", strings.EqualFold(given, expected)))
}

func (e Exercise) mark(answered, right bool) string {
	class, colour, verdict, text := "wrong", "#e69f00", "Not yet.", e.Hint
	switch {
	case !answered:
		class, colour, verdict, text = "open", "#999999", "Your turn.", "Edit this cell, and run it again."
	case right:
		class, colour, verdict, text = "right", "#009e73", "Right.", e.Why
	}
	printOutsideNotebook(verdict + " " + text)
	return formatCallout(class, colour, verdict, text)
}

// Solution folds away all that the cell shows from here on, until the student clicks on it.
// That does not cover what package fmt prints, so use [Print] and [Printf].
func Solution() { solution = &fold{id: gonbui.UniqueId()} }

// solution is nil in a cell that is not one.
var solution *fold

// fold gathers a cell's outputs in one that starts closed.
type fold struct {
	id      string
	content strings.Builder
}

// add appends an output, and returns the whole.
func (f *fold) add(kind protocol.MIMEType, content any) string {
	switch kind {
	case protocol.MIMEImagePNG:
		fmt.Fprintf(&f.content, `<div><img alt="A figure" src="%s"></div>`, pngURL(content.([]byte)))
	case protocol.MIMETextPlain:
		fmt.Fprintf(&f.content, `<pre style="margin: 0.5em 0">%s</pre>`, html.EscapeString(content.(string)))
	default:
		f.content.WriteString(content.(string))
	}
	const summary = `<summary style="cursor: pointer">Show what the solution gives</summary>`
	return `<details class="pinnlab-solution">` + summary + cellMessages.formatHTML() + f.content.String() + "</details>"
}
