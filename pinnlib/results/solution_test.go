package results_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pinnlab/pinnlab/pinnlib/pde"
	"github.com/pinnlab/pinnlab/pinnlib/results"
)

func TestAnEquationsReportShowsItsProblemAndWarningsAsText(t *testing.T) {
	for name, domain := range map[string]pde.Domain{
		"a curve":       {"x": {0, 1}},
		"a map":         {"t": {0, 1}, "x": {0, 1}},
		"several times": {"t": {0, 1}, "x": {0, 1}, "y": {0, 1}},
	} {
		dir := filepath.Join(t.TempDir(), "run")
		problem := pde.Problem{Unknowns: []string{"u"}, Equations: []string{"u_xx = (x<2)"}, Domain: domain}
		_, err := results.Solve(t.Context(), results.Folder{Dir: dir}, problem, pde.Settings{Effort: 0.001})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		page, _ := os.ReadFile(filepath.Join(dir, results.ReportName))
		for _, expected := range []string{"need 2 conditions", "(x&lt;2)", "x from 0 to 1", "data:image/png"} {
			if !strings.Contains(string(page), expected) {
				t.Errorf("the report of %s lacks %q", name, expected)
			}
		}
	}
}
