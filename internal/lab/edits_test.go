package lab

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// lesson is a notebook that a test edits as a student would.
type lesson struct {
	*testing.T
	cells []storedCell
}

func openLesson(t *testing.T, name string) *lesson { return &lesson{t, readCells(t, name)} }

// findCell returns the index of the first code cell that contains some text.
func (l *lesson) findCell(text string) int {
	l.Helper()
	index := slices.IndexFunc(l.cells, func(c storedCell) bool { return c.Kind == "code" && strings.Contains(c.text(), text) })
	if index < 0 {
		l.Fatalf("no cell contains %q", text)
	}
	return index
}

// editCell applies pairs of old and new text to the first cell that contains the first of them.
func (l *lesson) editCell(pairs ...string) {
	l.Helper()
	cell := &l.cells[l.findCell(pairs[0])]
	cell.Source = []string{strings.NewReplacer(pairs...).Replace(cell.text())}
}

// selectCells skips the statements of all cells but those that contain one of some texts. Declarations stay.
func (l *lesson) selectCells(texts ...string) {
	var selected []int
	for _, text := range texts {
		selected = append(selected, l.findCell(text))
	}
	for i, cell := range l.cells {
		if !slices.Contains(selected, i) {
			l.cells[i].Source = []string{strings.Replace(cell.text(), "%%\n", "%%\nreturn\n", 1)}
		}
	}
}

// appendEditedCopy adds a cell with the statements of another, in which old is replaced.
func (l *lesson) appendEditedCopy(old, edited string) {
	_, statements, _ := strings.Cut(l.cells[l.findCell(old)].text(), "%%\n")
	l.cells = append(l.cells, storedCell{Kind: "code", Source: []string{"%%\n", strings.Replace(statements, old, edited, 1)}})
}

func (l *lesson) runCells(quick string) string {
	l.Helper()
	output, err := runProgram(l.T, l.TempDir(), l.cells, quick)
	if err != nil || strings.Contains(output, "NaN") {
		l.Fatalf("%v\n%s", err, output)
	}
	return output
}

func TestLesson7TakesAnyProgramme(t *testing.T) {
	l := openLesson(t, "07-magnets.ipynb")
	const original = "programme(0.5, 1, 1.5, 1, 0.5)"
	l.selectCells(original)
	l.appendEditedCopy(original, "programme(0.5, 1)")
	l.appendEditedCopy(original, "programme(1)")
	output := l.runCells("1")
	if len(regexp.MustCompile(`The rms error is \d+ µT`).FindAllString(output, -1)) != 3 {
		t.Errorf("expected three errors in:\n%s", output)
	}
}

func TestLesson9FollowsARenamedUnknownAndOtherConstants(t *testing.T) {
	l := openLesson(t, "09-your-own-equation.ipynb")
	l.editCell("diffusivity float64 = 1.1e-4", "diffusivity float64 = 2e-5", "length float64 = 0.02", "length float64 = 0.01",
		`"T`, `"theta`, "T_xx", "theta_xx")
	l.editCell(`solveBar("T = 353 at x = 0.02")`, `solveBar("T_x = 0 at x = 0.02")`, "notebook.Unanswered", "323.4")
	l.selectCells(`"rms error"`, `"9.1"`)
	output := l.runCells("")
	match := regexp.MustCompile(`\[true (\S+)\]`).FindStringSubmatch(output)
	if match == nil || !strings.Contains(output, "The right end is at 323.4 K.") || !strings.Contains(output, "Right.") {
		t.Fatalf("the exercise was not solved and accepted:\n%s", output)
	}
	rmsError, err := strconv.ParseFloat(match[1], 64)
	if err != nil || !(rmsError < 0.05) {
		t.Errorf("the solution is %s K from the exact one", match[1])
	}
}

func TestLesson10CalibratesOnceHoldIsDeleted(t *testing.T) {
	l := openLesson(t, "10-a-real-experiment.ipynb")
	const hold = ", Hold: []flow.Quantity{flow.All}"
	index := l.findCell(hold)
	l.editCell(hold, "")
	call := regexp.MustCompile(`notebook\.FitFlow\(.*`).FindString(l.cells[index].text())
	calibrated := l.cells[l.findCell("notebook.ShowSetup(")].text()
	if call == "" || !strings.Contains(calibrated, call) {
		t.Errorf("without Hold the call is %q, which is not that of the calibrated fit:\n%s", call, calibrated)
	}
}

func TestLesson8SavesUnitsAndNothingAfterAFailure(t *testing.T) {
	l := openLesson(t, "08-your-own-problem.ipynb")
	l.selectCells("notebook.SaveFlow", "notebook.SaveHysteresis")
	l.appendEditedCopy("model, newFile", `model, "no-times.csv"`)
	l.appendEditedCopy("model, newFile", `model, "no-drive.csv"`)
	directory := t.TempDir()
	for name, text := range map[string]string{
		"no-times.csv": "current [A]\n" + strings.Repeat("200\n", 50),
		"no-drive.csv": "time [s],voltage [V]\n0,1\n0.02,2\n",
	} {
		err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o666)
		if err != nil {
			t.Fatal(err)
		}
	}
	output, err := runProgram(t, directory, l.cells, "1")
	if err == nil || !strings.Contains(output, "no-drive.csv") {
		t.Errorf("a file with no drive was predicted:\n%s", output)
	}
	if !regexp.MustCompile(`no-times\.csv.*rate`).MatchString(output) {
		t.Errorf("the reader's note on the assumed rate was dropped:\n%s", output)
	}
	saved, _ := filepath.Glob(filepath.Join(directory, "results", "hysteresis-*"))
	if len(saved) != 2 {
		t.Errorf("two predictions and a failure left %q", saved)
	}
	for name, column := range map[string]string{
		"flow-1/forces.csv": "drag [N/m]", "flow-1/field.csv": "u [mm/s]",
		"flow-1/structure.csv": "damping [N s/m²]", "hysteresis-1/prediction.csv": "field [T]",
	} {
		text, _ := os.ReadFile(filepath.Join(directory, "results", name))
		header, _, _ := strings.Cut(string(text), "\n")
		if !strings.Contains(header, column) {
			t.Errorf("the header of %s is %q, expected %q in it", name, header, column)
		}
	}
}
