package lab

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pinnlab/pinnlab"
	"github.com/pinnlab/pinnlab/internal/lab/cells"
)

type storedCell struct {
	Kind     string `json:"cell_type"`
	Source   []string
	Metadata struct {
		Jupyter struct {
			Folded bool `json:"source_hidden"`
		}
	}
	Outputs []struct{ Data map[string]json.RawMessage }
}

func (c storedCell) text() string { return strings.Join(c.Source, "") }

func forEachNotebook(t *testing.T, check func(t *testing.T, cells []storedCell)) {
	names, _ := fs.Glob(pinnlab.Source, "notebooks/*.ipynb")
	for _, name := range names {
		t.Run(path.Base(name), func(t *testing.T) {
			check(t, readCells(t, path.Base(name)))
		})
	}
}

func readCells(t *testing.T, name string) []storedCell {
	var notebook struct{ Cells []storedCell }
	data, _ := fs.ReadFile(pinnlab.Source, "notebooks/"+name)
	err := json.Unmarshal(data, &notebook)
	if err != nil {
		t.Fatal(err)
	}
	return notebook.Cells
}

func TestNoNotebookShowsAnAnswer(t *testing.T) {
	forEachNotebook(t, func(t *testing.T, cells []storedCell) {
		for i, cell := range cells {
			solves := strings.HasPrefix(cell.text(), "// Solution")
			if strings.Contains(cell.text(), "notebook.Exercise{") {
				t.Errorf("cell %d holds an answer, which belongs in package course", i+1)
			}
			if solves && !cell.Metadata.Jupyter.Folded {
				t.Errorf("the code of cell %d is not folded", i+1)
			}
			for _, output := range cell.Outputs {
				page := string(output.Data["text/html"])
				cleared := len(page) > 0 && len(page) <= len(`[""]`)
				if solves && !cleared && !strings.Contains(page, "pinnlab-solution") {
					t.Errorf("an output of cell %d is not folded", i+1)
				}
			}
		}
	})
}

var localLink = regexp.MustCompile(`\]\(([^):#]+)[)#]`)

func TestEveryLinkInANotebookOpens(t *testing.T) {
	forEachNotebook(t, func(t *testing.T, cells []storedCell) {
		for _, cell := range cells {
			for _, link := range localLink.FindAllStringSubmatch(cell.text(), -1) {
				_, err := fs.Stat(pinnlab.Source, path.Join("notebooks", link[1]))
				if err != nil && cell.Kind == "markdown" {
					t.Error(err)
				}
			}
		}
	})
}

// program joins a notebook's cells as GoNB would run them in turn: declarations stay, and what follows %% runs once.
func program(cells []storedCell) string {
	var declarations, calls strings.Builder
	for _, cell := range cells {
		if cell.Kind != "code" {
			continue
		}
		declared, body, _ := strings.Cut(strings.TrimPrefix(cell.text(), "%noautoget"), "%%\n")
		fmt.Fprintln(&declarations, declared)
		fmt.Fprintf(&calls, "func() {\n%s\n}()\n", body)
	}
	return fmt.Sprintf("package main\n%s\nfunc main() {\n%s}\n", &declarations, &calls)
}

// runProgram builds and runs cells as one program, in a fraction of the time that they take in Jupyter. It returns
// the text that they display.
func runProgram(t *testing.T, directory string, cells []storedCell, quick string) (string, error) {
	t.Helper()
	if testing.Short() {
		t.Skip("it builds and runs a lesson")
	}
	source, lesson := filepath.Join(directory, "lesson.go"), filepath.Join(directory, "lesson.exe")
	err := os.WriteFile(source, []byte(program(cells)), 0o666)
	if err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s", "-o", lesson, source).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	run := exec.CommandContext(t.Context(), lesson)
	run.Dir, run.Env = directory, append(os.Environ(), "PINNLAB_QUICK="+quick)
	output, err = run.CombinedOutput()
	return string(output), err
}

func TestEveryCellRunsWithShortTraining(t *testing.T) {
	forEachNotebook(t, func(t *testing.T, cells []storedCell) {
		if strings.HasSuffix(t.Name(), "12-a-campaign.ipynb") { // A simulation takes seconds even when it is cut short.
			(&lesson{t, cells}).editCell("[]float64{5, 7, 8}", "[]float64{5}")
		}
		output, err := runProgram(t, t.TempDir(), cells, "1")
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	})
}

func TestTheKernelAcceptsEveryCell(t *testing.T) {
	forEachNotebook(t, func(t *testing.T, stored []storedCell) {
		notebook := cells.NewNotebook("../..")
		for _, cell := range stored {
			if cell.Kind != "code" {
				continue
			}
			err := notebook.Vet(cell.text())
			if err != nil {
				t.Errorf("%v\n%s", err, cell.text())
			}
			notebook.Remember(cell.text())
		}
	})
}
