package notebook

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
)

// message is a warning or a note from the library.
type message struct {
	text      string
	isWarning bool
	// fitNumbers are those of the cell's fits that gave it, counted from 1. It is empty for a reader's note.
	fitNumbers []int
	// printed means that the cell has displayed the text itself, as part of a verdict.
	printed bool
}

// messageLog displays each of a cell's messages once, in one output that is updated in place.
type messageLog struct {
	displayID string
	messages  []*message
	fitKeys   []string
}

var cellMessages messageLog

// showNotes displays notes that belong to no fit.
func showNotes(notes []string) { cellMessages.add("", nil, notes) }

func (l *messageLog) addReport(fitKey string, report diagnostics.Report) {
	l.add(fitKey, report.Messages(), report.Notes)
}

// add displays warnings and notes. fitKey identifies the fit that gave them, if one did.
func (l *messageLog) add(fitKey string, warnings, notes []string) {
	if fitKey != "" && !slices.Contains(l.fitKeys, fitKey) {
		l.fitKeys = append(l.fitKeys, fitKey)
	}
	before := l.formatHTML()
	for i, text := range slices.Concat(warnings, notes) {
		index := slices.IndexFunc(l.messages, func(m *message) bool { return m.text == text })
		if index < 0 {
			index, l.messages = len(l.messages), append(l.messages, &message{text: text, isWarning: i < len(warnings)})
			printOutsideNotebook(text)
		}
		m, fitNumber := l.messages[index], slices.Index(l.fitKeys, fitKey)+1
		if fitNumber > 0 && !slices.Contains(m.fitNumbers, fitNumber) {
			m.fitNumbers = append(m.fitNumbers, fitNumber)
		}
	}
	l.refresh(before)
}

// dropPrinted removes the messages that a displayed text repeats. Where a cell has several fits they stay, since the
// text may be about only one.
func (l *messageLog) dropPrinted(text string) {
	before := l.formatHTML()
	for _, m := range l.messages {
		m.printed = m.printed || len(m.fitNumbers) < 2 && strings.Contains(text, m.text)
	}
	l.refresh(before)
}

func (l *messageLog) refresh(displayed string) {
	page := l.formatHTML()
	switch {
	case page == displayed:
	case solution != nil:
		send(solution.id, protocol.MIMETextHTML, solution.add(protocol.MIMETextHTML, ""))
	default:
		if l.displayID == "" {
			l.displayID = gonbui.UniqueId()
		}
		send(l.displayID, protocol.MIMETextHTML, page)
	}
}

func (l *messageLog) formatHTML() string {
	var page strings.Builder
	for _, m := range l.messages {
		if m.printed {
			continue
		}
		class, colour, label := "note", "#999999", "Note"
		if m.isWarning {
			class, colour, label = "warning", "#d55e00", "Warning"
		}
		if len(l.fitKeys) > 1 && len(m.fitNumbers) > 0 {
			numbers := strings.ReplaceAll(strings.Trim(fmt.Sprint(m.fitNumbers), "[]"), " ", ", ")
			label += fmt.Sprintf(" (fit %s of %d)", numbers, len(l.fitKeys))
		}
		page.WriteString(formatCallout(class, colour, label+":", m.text))
	}
	return page.String()
}

// formatCallout returns a paragraph with a coloured bar and a bold label.
func formatCallout(class, colour, label, text string) string {
	const page = `<div class="pinnlab-%s" style="border-left: 4px solid %s; padding: 0.2em 0.8em"><b>%s</b> %s</div>`
	return fmt.Sprintf(page, class, colour, label, html.EscapeString(text))
}
