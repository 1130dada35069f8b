package browsertest

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// The lessons share a server and a page, which take longer to start than they take to run. Fits are at full length.
func TestAStudent(t *testing.T) {
	l := start(t)
	got := status(l.url + "api/contents")
	if got != http.StatusForbidden {
		t.Errorf("without the token the files answer with status %d", got)
	}
	for _, lesson := range []struct {
		name string
		take func(lab)
	}{
		{"starts", starts},
		{"completes a name", completes},
		{"answers an exercise", answers},
		{"reloads the page", reloadsThePage},
		{"mistypes", mistypes},
		{"moves a slider", movesASlider},
		{"edits the constants", editsTheConstants},
		{"interrupts", interrupts},
		{"saves a fit", savesAFit},
	} {
		passed := t.Run(lesson.name, func(t *testing.T) {
			l.T = t
			lesson.take(l)
		})
		if !passed {
			return
		}
	}
}

const startHere = "00-start-here.ipynb"

func starts(l lab) {
	l.visit()
	l.waitFor(element(".jp-Notebook h1", "Start here"))
	l.click(element(".jp-Notebook a", "how to teach"), 0.5)
	l.waitFor(element(".jp-MarkdownViewer h1", "Teaching with pinnlab"))
	l.click(element("#jp-main-dock-panel .lm-TabBar-tabLabel", startHere), 0.5)
}

func completes(l lab) {
	l.open(startHere)
	l.click(element(".jp-Notebook .cm-line", "course.CheckNumber("), 0.95)
	run(l, chromedp.KeyEvent(kb.Enter+"strings.ToUp\t"))
	l.waitFor(element(".jp-Completer-item", "ToUpperSpecial"))
	run(l, chromedp.KeyEvent(kb.Enter))
	l.waitFor(cell("strings.ToUpper"))
	run(l, chromedp.KeyEvent("\t", chromedp.KeyModifiers(kb.ModifierShift)))
	l.waitFor(element(".jp-Tooltip", "// ToUpper returns"))
	run(l, chromedp.KeyEvent(kb.Escape))
	l.edit("\nstrings.ToUpper", "")
}

func answers(l lab) {
	l.open(startHere)
	expectNoAnswer := func(when string) {
		l.waitFor(element(".pinnlab-solution", ""))
		if strings.Contains(evaluate[string](l, current+".node.innerText"), "0.25") {
			l.Errorf("the answer shows %s Run All", when)
		}
	}
	expectNoAnswer("before")

	// The active cell is the exercise, near the end. Run All scrolls neither to it nor to the last cell.
	run(l, chromedp.EmulateViewport(1280, 700))
	scroller := current + ".content.outerNode"
	l.waitFor(fmt.Sprintf("(e => e.scrollHeight > 2 * e.clientHeight)(%s)", scroller))
	evaluate[float64](l, scroller+".scrollTop = 0")
	l.runAll()
	if offset := evaluate[float64](l, scroller+".scrollTop"); offset != 0 {
		l.Errorf("Run All scrolled down by %g pixels", offset)
	}
	run(l, chromedp.EmulateViewport(1280, tallViewport))
	l.waitBelow("notebook.Load", "[0 1 -1]")
	expectNoAnswer("after")

	l.edit("notebook.Unanswered", "4")
	l.runCell("CheckNumber")
	l.waitBelow("CheckNumber", "Not yet.")
	l.edit(", 4)", ", 0.25)")
	l.runCell("CheckNumber")
	l.waitBelow("CheckNumber", "Right.")
	l.click(element(".pinnlab-solution summary", ""), 0.1)
	l.waitBelow("// Solution", "The period is 0.25 s.")
}

func reloadsThePage(l lab) {
	l.open(startHere)
	const loop = `notebook.Print("Waiting")
for _, err := os.Stat("gate"); err != nil; _, err = os.Stat("gate") { time.Sleep(time.Second / 10) }
notebook.Print("Released")
<-notebook.Context().Done()
notebook.Check(notebook.Context().Err())`
	const original = `notebook.Print("Stored by the cell above:", samples)`
	l.edit(original, "_, _ = samples, notebook.Context()\n"+loop)
	evaluate[bool](l, current+".context.save().then(() => true)")
	l.startCell("gate")
	l.waitBelow("gate", "Waiting")

	l.reload()
	l.waitBelow("gate", "Waiting")
	l.waitFor(cell("gate") + `.model.executionState == "running"`)
	err := os.WriteFile(filepath.Join(l.dir, "gate"), nil, 0o666)
	if err != nil {
		l.Fatal(err)
	}
	l.waitBelow("gate", "Released")
	l.choose("Kernel", "Interrupt Kernel")
	l.waitBelow("gate", "Stopped.")
	l.waitFor(cell("gate") + `.model.executionState != "running"`)
	if shown := l.shownBy("gate"); strings.Contains(shown, "Stored by") || strings.Contains(shown, "saved") {
		l.Errorf("the stopped loop shows %q", shown)
	}
	l.edit(loop, "_ = curve")
}

func mistypes(l lab) {
	l.open(startHere)
	l.runCell("_ = curve")
	l.waitBelow("_ = curve", "curve was local to another cell")
	l.edit("%%\nsamples := notebook.Load", "samples := notebook.Load")
	l.runCell("_ = curve")
	l.waitBelow("_ = curve", "put the line %% above it")

	typed := "frequency float64 = 2"
	for mistake, message := range map[string]string{
		"0,5": "not 0,4", "10^2": "exclusive or", "2x": "does not compile", "two": "undefined: two",
	} {
		l.edit(typed, "frequency float64 = "+mistake)
		typed = "frequency float64 = " + mistake
		l.runAll()
		l.waitBelow(typed, message)
		l.waitBelow("notebook.Show", "Not run, because a cell above failed.")
		if evaluate[bool](l, `!!document.querySelector(".jp-OutputArea img")`) {
			l.Errorf("with %s, a figure for the old constant is shown", typed)
		}
	}
}

const firstPINN = "01-first-pinn.ipynb"

// The stored controls work before anything is run.
func movesASlider(l lab) {
	l.open(firstPINN)
	slider := element(".pinnlab-explorer input", "")
	picture := element(".pinnlab-explorer img", "") + ".src"
	l.waitFor(slider)
	middle := evaluate[string](l, picture)
	l.click(slider, 0.97)
	l.waitFor(fmt.Sprintf("%s != %q", picture, middle))
	run(l, chromedp.KeyEvent(kb.ArrowLeft))
	l.waitFor(fmt.Sprintf("%s == %q", picture, middle))
}

func editsTheConstants(l lab) {
	l.open(firstPINN)
	l.edit("c float64 = 0.4", "c float64 = 1")
	l.edit("k float64 = 4", "k float64 = 25")
	l.edit("duration float64 = 10", "duration float64 = 6")
	for _, text := range []string{"import (", "const c", "func oscillator", "func informed"} {
		l.runCell(text)
	}
	l.runCell("problem.Learn")
	l.waitBelow("problem.Learn", "The true c is 1.")
	shown := l.shownBy("problem.Learn")
	_, learned, _ := strings.Cut(shown, "Learned c = ")
	var damping float64
	_, err := fmt.Sscan(learned, &damping)
	if err != nil || math.Abs(damping-1) > 0.15 {
		l.Errorf("the damping is 1, and the cell shows %q", shown)
	}
}

func interrupts(l lab) {
	l.open("03-reconstructing-the-flow.ipynb")
	cached := filepath.Join(l.dir, ".pinnlab", "cache", "*")
	before, _ := filepath.Glob(cached)
	l.startAllCells()
	l.waitFor(element(".pinnlab-live", ""))
	l.choose("Kernel", "Interrupt Kernel")
	l.waitForAllCells()
	l.waitBelow("FitFlow", "saved a checkpoint")
	l.waitBelow("// Solution 2", "Not run, because you stopped a cell above.")
	if evaluate[bool](l, `!!document.querySelector('[data-mime-type$="jupyter.stderr"]')`) {
		l.Error("the interrupt looks like an error")
	}
	saved, _ := filepath.Glob(cached)
	if len(saved) <= len(before) {
		l.Error("no progress was saved")
	}
}

func savesAFit(l lab) {
	l.open("08-your-own-problem.ipynb")
	for _, text := range []string{"import (", "var loopFiles", "func fittedLoops"} {
		l.runCell(text)
	}
	// A student's file may name its time column differently.
	cycle := filepath.Join(l.dir, "examples", "cycle.csv")
	text, err := os.ReadFile(cycle)
	if err == nil {
		err = os.WriteFile(cycle, []byte(strings.Replace(string(text), "time [s]", "t [s]", 1)), 0o666)
	}
	if err != nil {
		l.Fatal(err)
	}
	l.runCell("SaveHysteresis")
	l.waitBelow("SaveHysteresis", "Saved in results/hysteresis-1")
	l.waitBelow("SaveHysteresis", "Note: ")

	// The model was fitted at 50 Hz, and this file is at 25.
	measured := columnOf(l, "examples/cycle.csv", 2)
	predicted := columnOf(l, "results/hysteresis-1/prediction.csv", 0)
	if len(predicted) != len(measured) || len(measured) == 0 {
		l.Fatalf("%d rows were predicted for %d", len(predicted), len(measured))
	}
	for i := range measured {
		if !(math.Abs(predicted[i]-measured[i]) < 1e-3) {
			l.Fatalf("row %d: the field is %g T, and the prediction %g T", i+1, measured[i], predicted[i])
		}
	}
}

// columnOf returns the numbers in a column of a CSV file, counted from 0.
func columnOf(l lab, name string, index int) (values []float64) {
	text, err := os.ReadFile(filepath.Join(l.dir, name))
	if err != nil {
		l.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		cells := strings.Split(line, ",")
		value, err := strconv.ParseFloat(cells[index], 64)
		if err != nil {
			l.Fatal(err)
		}
		values = append(values, value)
	}
	return values
}
