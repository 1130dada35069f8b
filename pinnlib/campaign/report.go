package campaign

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/figure"
	"github.com/pinnlab/pinnlab/pinnlib/report"
)

// Plot draws each quantity against the reduced velocity, with its band. Untrusted runs have a colour of their own.
func (s Summary) Plot() figure.Figure {
	points := slices.DeleteFunc(slices.Clone(s.Points), func(p Point) bool { return p.Err != nil })
	slices.SortStableFunc(points, func(a, b Point) int {
		return cmp.Compare(a.ReducedVelocity.Value, b.ReducedVelocity.Value)
	})
	var plots []figure.Figure
	for _, q := range quantities[1:] {
		all := figure.Series{Style: figure.Marked}
		untrusted := figure.Series{Name: "untrusted fit", Style: figure.Dots}
		for _, p := range points {
			appendPoint(&all, q, p)
			if !p.Report.Trusted() {
				appendPoint(&untrusted, q, p)
			}
		}
		plot := figure.Plot{Title: q.title, X: "U* = U/(fn D)", Y: q.symbol, Series: []figure.Series{all}}
		if untrusted.X != nil {
			plot.Series = append(plot.Series, untrusted)
		}
		if all.X != nil {
			plots = append(plots, plot)
		}
	}
	if plots == nil {
		return figure.Plot{Title: "No run has a result"}
	}
	return figure.Tile(2, plots...)
}

func appendPoint(series *figure.Series, q quantity, p Point) {
	value, band := q.evaluate(p)
	if !math.IsNaN(value) {
		series.X, series.Y = append(series.X, p.ReducedVelocity.Value), append(series.Y, value)
		series.Low, series.High = append(series.Low, value-band), append(series.High, value+band)
	}
}

// tabulatedCount is the number of quantities that fit across a page.
const tabulatedCount = 8

// FormatTable returns a header, and then the main quantities of each run with their bands.
func (s Summary) FormatTable() [][]string {
	header := []string{"run"}
	for _, q := range quantities[:tabulatedCount] {
		header = append(header, q.symbol)
	}
	rows := [][]string{header}
	for _, p := range s.Points {
		row := []string{p.Name}
		for _, q := range quantities[:tabulatedCount] {
			row = append(row, formatWithBand(q.evaluate(p)))
		}
		rows = append(rows, row)
	}
	return rows
}

// formatWithBand rounds to the band's first digit, and to four decimals at most.
func formatWithBand(value, band float64) string {
	switch {
	case math.IsNaN(value):
		return ""
	case band == 0:
		return fmt.Sprintf("%.4g", value)
	}
	decimalCount := min(max(-int(math.Floor(math.Log10(band/2))), 0), 4)
	return fmt.Sprintf("%.*f ±\u00a0%.*f", decimalCount, value, decimalCount, max(band, 1e-4))
}

func (s Summary) buildPage() report.Page {
	runTable, notes, statusCounts := [][]string{{"run", "status", "cycles", "directory"}}, []string{}, map[string]int{}
	for _, p := range s.Points {
		statusCounts[p.formatStatus()]++
		runTable = append(runTable, []string{p.Name, p.formatStatus(), fmt.Sprint(p.CycleCount), p.Directory})
		for _, note := range p.Report.Notes {
			notes = append(notes, p.Name+": "+note)
		}
	}
	return report.Page{
		Title: s.Title,
		Summary: fmt.Sprintf("%d of %d runs have a result. Untrusted fits among them: %d.",
			statusCounts["ok"]+statusCounts["untrusted"], len(s.Points), statusCounts["untrusted"]),
		Warnings: s.CollectWarnings().Messages(),
		Sections: []report.Section{
			{
				Title: "Response", Table: s.FormatTable(), Figures: []figure.Figure{s.Plot()},
				Text: "Forces are coefficients, over ρU²D/2. The added mass is over ρπD²/4, and a phase is the lead on " +
					"the displacement. Each 90% band holds the scatter between cycles, the displacement's noise, and a " +
					"fit's force bands. response.csv has every value.",
			},
			{Title: "Runs", Table: runTable, Items: notes},
		},
	}
}
