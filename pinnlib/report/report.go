// Package report writes the result of a fit as one HTML file, which needs no network and no other file.
//
//	err := report.Page{Title: "My fit", Sections: []report.Section{
//		{Title: "Training", Text: "Each loss term, unweighted.", Figures: []figure.Figure{figure.History(history)}},
//	}}.Write(w)
//
// All text is escaped, so it may come from a user's files.
package report

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/pinnlab/pinnlab/pinnlib/figure"
)

// Page is a report.
type Page struct {
	Title string
	// Summary says in a sentence or two how far to trust the result.
	Summary string
	// Warnings stand out under the summary. Of several that are nearly the same, all but the first are folded.
	Warnings []string
	Sections []Section
}

// Section is a heading with some text, a list, a table and figures, in that order. Each may be left out.
type Section struct {
	Title, Text string
	Items       []string
	// Table holds rows of cells. The first row is the header.
	Table   [][]string
	Figures []figure.Figure
}

//go:embed page.html
var pageSource string

// Write draws the figures and writes the page. If a figure fails, it writes nothing.
func (p Page) Write(w io.Writer) error {
	layout, err := template.New("page").Parse(pageSource)
	if err != nil {
		return err
	}
	images := make([][]template.URL, len(p.Sections))
	var drawing errgroup.Group
	drawing.SetLimit(runtime.GOMAXPROCS(0))
	for i, section := range p.Sections {
		images[i] = make([]template.URL, len(section.Figures))
		for j, f := range section.Figures {
			drawing.Go(func() error {
				data, err := figure.PNG(f)
				if err != nil {
					return fmt.Errorf("report section %q: %w", section.Title, err)
				}
				images[i][j] = template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(data))
				return nil
			})
		}
	}
	err = drawing.Wait()
	if err != nil {
		return err
	}
	return layout.Execute(w, struct {
		Page
		Images        [][]template.URL
		WarningGroups [][]string
	}{p, images, groupSimilar(p.Warnings)})
}

// groupSimilar groups messages that are filled in from one format: those that share most of their words, numbers
// aside, with the first of a group. The groups keep the messages' order.
func groupSimilar(messages []string) (groups [][]string) {
	const minSharedFraction = 0.75
	listWords := func(message string) []string {
		return strings.FieldsFunc(message, func(r rune) bool { return !unicode.IsLetter(r) })
	}
	for _, message := range messages {
		index := slices.IndexFunc(groups, func(group []string) bool {
			first, words := listWords(group[0]), listWords(message)
			wordCount := max(len(first), len(words))
			shared := slices.DeleteFunc(words, func(word string) bool { return !slices.Contains(first, word) })
			return float64(len(shared)) >= minSharedFraction*float64(wordCount)
		})
		if index < 0 {
			index, groups = len(groups), append(groups, nil)
		}
		groups[index] = append(groups[index], message)
	}
	return groups
}
