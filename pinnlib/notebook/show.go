package notebook

import (
	"encoding/base64"
	"fmt"
	"html"
	"strings"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/pinnlab/pinnlab/pinnlib/figure"
)

// Show displays figures under the cell.
func Show(figures ...figure.Figure) {
	for _, f := range figures {
		display(protocol.MIMEImagePNG, Must(figure.PNG(f)))
	}
}

// Table collects rows to show. The first row is the header.
//
//	table := notebook.Table{{"scheme", "error"}}
//	table.Add("AW", 3.2e-5)
//	table.Show()
type Table [][]any

// Add appends a row.
func (t *Table) Add(cells ...any) { *t = append(*t, cells) }

// Rows returns a table of rows that are text already.
func Rows(rows [][]string) Table {
	table := make(Table, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			table[i] = append(table[i], cell)
		}
	}
	return table
}

// Show displays the table, with four significant digits for each number.
func (t Table) Show() {
	printOutsideNotebook(fmt.Sprint(t))
	display(protocol.MIMETextHTML, t.html())
}

func (t Table) html() string {
	var page strings.Builder
	tag := "th"
	for _, row := range t {
		page.WriteString("<tr>")
		for _, cell := range row {
			number, ok := cell.(float64)
			if ok {
				cell = fmt.Sprintf("%.4g", number)
			}
			fmt.Fprintf(&page, "<%s>%s</%[1]s>", tag, html.EscapeString(fmt.Sprint(cell)))
		}
		page.WriteString("</tr>\n")
		tag = "td"
	}
	return "<table>\n" + page.String() + "</table>"
}

// Print displays values as text. Unlike that of fmt.Println, it keeps its place among the figures.
func Print(values ...any) {
	text := strings.TrimSuffix(fmt.Sprintln(values...), "\n")
	printOutsideNotebook(text)
	cellMessages.dropPrinted(text)
	display(protocol.MIMETextPlain, text)
}

func printOutsideNotebook(text string) {
	if !gonbui.IsNotebook {
		fmt.Println(text)
	}
}

// PrintLines displays each of some notes or warnings.
func PrintLines(lines []string) {
	if len(lines) > 0 {
		Print(strings.Join(lines, "\n"))
	}
}

// Printf is [Print] with a format, as in fmt.Printf.
func Printf(format string, values ...any) { Print(fmt.Sprintf(format, values...)) }

func display(kind protocol.MIMEType, content any) {
	trainingView.clear()
	fieldView.clear()
	if solution != nil {
		send(solution.id, protocol.MIMETextHTML, solution.add(kind, content))
		return
	}
	send("", kind, content)
}

// send shows content, in place of what was last shown under the same id, if there is one.
func send(id string, kind protocol.MIMEType, content any) {
	if gonbui.IsNotebook {
		gonbui.SendData(&protocol.DisplayData{DisplayID: id, Data: map[protocol.MIMEType]any{kind: content}})
		// The kernel drops what it has not read when the cell's program exits.
		gonbui.Sync()
	}
}

func dataURL(f figure.Figure) (string, error) {
	data, err := figure.PNG(f)
	return pngURL(data), err
}

func pngURL(data []byte) string {
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(data)
}
