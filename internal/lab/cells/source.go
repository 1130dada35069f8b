// Package cells reads a notebook's cells as Go: it completes names, describes them, and explains mistakes that the
// compiler accepts or reports obscurely.
//
// It works from the compiler's export data, which every cell's build leaves in Go's cache. So it needs no language
// server, and answers while a cell is running.
package cells

import (
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

const mainStart = "func main() {"

// startsMain reports whether GoNB puts the lines that follow into func main.
func startsMain(line string) bool {
	return strings.HasPrefix(line, "%%") || strings.HasPrefix(line, "%main")
}

// isCellMagic reports a line, such as %%bash, after which a cell is not Go.
func isCellMagic(line string) bool {
	words := strings.Fields(line)
	return len(words) > 0 && words[0] != "%%" && strings.HasPrefix(line, "%%")
}

// asGo turns a cell's lines into Go, line for line. If the cell has statements, func main is left open.
func asGo(cell string) string {
	lines := strings.Split(cell, "\n")
	for i, line := range lines {
		switch {
		case startsMain(line):
			lines[i] = mainStart
		case strings.HasPrefix(line, "%"), strings.HasPrefix(line, "!"):
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}

var closerOf = map[token.Token]string{token.LPAREN: ")", token.LBRACK: "]", token.LBRACE: "}"}

// closers returns what closes every bracket that code leaves open.
func closers(code string) string {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	var open []string
	for {
		_, next, _ := tokens.Scan()
		switch next {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			open = append(open, closerOf[next])
		case token.RPAREN, token.RBRACK, token.RBRACE:
			open = open[:max(0, len(open)-1)]
		case token.EOF:
			slices.Reverse(open)
			return strings.Join(open, "")
		}
	}
}

// wholeFile returns a cell as a file whose lines are the cell's.
func wholeFile(cell string) string {
	code := asGo(cell) + "\n"
	return packageClause + code + closers(code)
}

const packageClause = "package main;"
