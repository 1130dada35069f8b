package cells

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const imports = "%noautoget\nimport (\n\t\"github.com/pinnlab/pinnlab/pinnlib/figure\"\n)"

// edited has run two cells. In the tests' cells a bar marks the cursor.
var edited = func() *Notebook {
	n := NewNotebook("../../..")
	n.Remember(imports)
	n.Remember("const duration = 10.0\nfunc picture() figure.Range { return figure.Range{} }\n%%\nprivate := 1")
	return n
}()

func TestCompletion(t *testing.T) {
	for cell, expected := range map[string][]string{
		"%%\nfigure.Ro|": {"Row"},
		"%%\nprint(figure.Row(figure.ro|\nx := 1":           {"Row"},
		"%%\npicture().|":                                   {"Linspace", "Max", "Min"},
		"%%\nr := picture()\nif r.Ma| {\n}":                 {"Max"},
		"%%\nfor _, t := range picture().L|":                {"Linspace"},
		"%%\n_ = figure.Range{Min: 1, |}":                   {"Max", "Min"},
		"%%\n_ = figure.Range{\n\tMax: dur|,\n}":            {"duration"},
		"// é\n%%\ndurée := 1\ndur|":                        {"duration", "durée"},
		"func f() { lat| }\nfunc later() {}":                {"later"},
		"func picture() struct{ New int }\n%%\npicture().|": {"New"},
		"%%\nmath.Sqrt2|":                                   {"Sqrt2"},
		"%%\nstrings.ToUpperS|":                             {"ToUpperSpecial"},
		"%%\ncsv.NewReader(nil).ReadA|":                     {"ReadAll"},
		"%%\nrand.NewPC|":                                   {"NewPCG"},
		"%%\nstrco|":                                        {"strconv"},
		"%%\nnotebook.Explo|":                               {"Explore"},
		"var net struct{ Width int }\n%%\nnet.|":            {"Width"},
		"import \"math/rand\"\n%%\nrand.NewSo|":             {"NewSource"},
		"import m \"math\"\n%%\nm.Sqrt2|":                   {"Sqrt2"},
		"%%\npriv|":                                         nil,
		"%%\nunknown.|":                                     nil,
		"%%\nprint(\"dur|":                                  nil,
	} {
		before, after, _ := strings.Cut(cell, "|")
		got, _, err := edited.Complete(before, after)
		if err != nil || !slices.Equal(got, expected) {
			t.Errorf("%q: got %q (%v), expected %q", cell, got, err, expected)
		}
	}
}

func TestTheLibraryCompletesBeforeAnyCellIsRun(t *testing.T) {
	got, typed, err := NewNotebook("../../..").Complete("%%\nnotebook.Sol", "")
	if err != nil || typed != "Sol" || !slices.Contains(got, "Solution") {
		t.Errorf("got %q in place of %q (%v)", got, typed, err)
	}
}

func TestDescription(t *testing.T) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOROOT", strings.TrimSpace(string(root))) // The kernel's specification sets it.
	for cell, expected := range map[string]string{
		"%%\nfigure.R|ow()":             "// Row puts",
		"%%\nfigure.Row(nil, |)":        "func Row(",
		"%%\nfigure.Row(|":              "func Row(",
		"%%\n_ = figure.Plot{|}":        "type Plot struct",
		"%%\n_ = figure.Plot{Log|Y: 1}": "LogX, LogY",
		"%%\nsort.Float6|4s(nil)":       "// Float64s sorts",
		"%%\napp|end(nil)":              "// The append built-in",
		"%%\npict|ure()":                "picture() figure.Range",
	} {
		before, after, _ := strings.Cut(cell, "|")
		got, err := edited.Describe(before, after)
		if err != nil || !strings.Contains(got, expected) {
			t.Errorf("%q: got %q (%v), expected %q in it", cell, got, err, expected)
		}
	}
}

func TestEveryCursorPositionIsHandled(t *testing.T) {
	const cell = "%env A b\nimport \"sort\"\ntype T struct{ *T }\n%%\nvar e error\nx := []T{{}}[0].T // )\nprint(e.Error(), `a`)"
	for cursor := range len(cell) + 1 {
		_, _, err := edited.Complete(cell[:cursor], cell[cursor:])
		if err != nil {
			t.Error(err)
		}
		_, err = edited.Describe(cell[:cursor], "")
		if err != nil {
			t.Error(err)
		}
	}
}

func TestVet(t *testing.T) {
	for cell, expected := range map[string]string{
		"const c, k = 0,4, 4.0":                                "line 1: there are more values",
		"%noautoget\nconst c float64 = 0,4":                    "line 2: there are more values",
		"const k float64 = 10^2":                               "line 1: 10 ^ 2 is 8 in Go",
		"%%\nx := 1.0\nx *= -2/5":                              "line 3: -2/5 is 0 in Go, which drops the remainder",
		"%%\n_ = 2.5 * (1 + 10^-3)":                            "line 2: 1 + 10 ^ -3 is -10",
		"%%\n_ = 1/2*9.81":                                     "line 2: 1/2 is 0",
		"%%\n_ = float64(7/2)":                                 "line 2: 7/2 is 3",
		"%%\n_ = math.Pow(8, 1/3)":                             "line 2: 1/3 is 0",
		"%%\n_ = figure.Range{Max: 1/3}":                       "line 2: 1/3 is 0",
		"const a, b = 1, 2\nvar x = []float64{a/b}":            "line 2: 1/2 is 0",
		"const k = 10^2\n%%\n_ = map[string]float64{\"k\": k}": "line 1: 10 ^ 2 is 8",
		"const scale = 10^2":                                   "line 1: 10 ^ 2 is 8",
		"%%\n_ = weeks * duration":                             "line 2: 365/7 is 52",
		"x := 1":                                               "line 1 is a statement",
		"func f() {}\n\nfor range 3 {\n\tf()\n}\nf()":          "line 3 is a statement",
		"const a = 1\nprint(a)\n%%\nprint(a)":                  "line 2 is a statement",
		"%%\nfor i := 0; i < 7/2; i++ { print(365/7, 6^3) }":   "",
		"%%\n_ = float64(int(7/2)) + 10/5 + 2.0/5 + 1e0/3":     "",
		"%%\n_ = figure.Range{}.Linspace(weeks + 7/2)":         "",
		"%%\nn := 7\n_ = float64(n/2)":                         "",
		"%%\n_ = 1/0":                                          "",
		"const a, b = b/2, a/3\n%%\n_ = weeks + 1.5*a":         "",
		"var a, b = f()\n%%\nprint(a) // 1/3":                  "",
		"%%script bash\necho 1/3":                              "",
		"const c = 2x":                                         "",
	} {
		n := &Notebook{packages: edited.packages, executed: slices.Clone(edited.executed)}
		n.Remember("const weeks, scale = 365/7, 1\nfunc scaled(x float64) float64 { return scale * x }")
		err := n.Vet(cell)
		if (err == nil) != (expected == "") || err != nil && !strings.HasPrefix(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %q", cell, err, expected)
		}
	}
}

func TestOnlyALocalOfAnotherCellGetsTheHint(t *testing.T) {
	for cell, expected := range map[string]bool{
		"%%\nprint(private)": true, "%%\nprint(privat)": false, "%%\nprivate := 2\nprint(private + \"\")": false,
	} {
		hint := edited.ExplainUndefined(cell)
		if strings.Contains(hint, `notebook.Store("private", private)`) != expected {
			t.Errorf("%q: got %q", cell, hint)
		}
	}
}
