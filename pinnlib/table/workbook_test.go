package table

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestAWorkbookKeepsItsDigitsAndTimes(t *testing.T) {
	book := excelize.NewFile()
	_, err := book.NewSheet("Data")
	err = errors.Join(err, book.SetSheetRow("Sheet1", "A1", &[]any{"Rig", 4}))
	for i, row := range [][]any{
		{"A title"}, {}, {"time", "a\n[mm]", "clock", "b"},
		{46082.5, 3.14159265358979, 0.5, 1}, {46082.5 + 0.125/day, 1.234, 1.25}, {46083.0, -1e-9, 1.5, "oops"},
	} {
		err = errors.Join(err, book.SetSheetRow("Data", fmt.Sprint("A", i+1), &row))
	}
	for column, format := range map[string]int{"A": 22, "B": 2, "C": 46} {
		style, styleErr := book.NewStyle(&excelize.Style{NumFmt: format})
		err = errors.Join(err, styleErr, book.SetCellStyle("Data", column+"4", column+"6", style))
	}
	var file bytes.Buffer
	err = errors.Join(err, book.Write(&file))
	if err != nil {
		t.Fatal(err)
	}
	read := parse(t, file.String())
	expectNumbers(t, read, "time", noon, noon+0.125, noon+day/2)
	expectNumbers(t, read, "a", 3.14159265358979, 1.234, -1e-9)
	expectNumbers(t, read, "clock", day/2, 1.25*day, 1.5*day)
	_, err = read.Numbers(read.Columns[3])
	expectError(t, err, "line 6")
	if read.Format != Workbook || read.Columns[1].Unit != "mm" {
		t.Errorf("read as %s, in %q", read.Format, read.Columns[1].Unit)
	}
	expectError(t, findFirstError(file.String()[:file.Len()/2]), "corrupt")
}
