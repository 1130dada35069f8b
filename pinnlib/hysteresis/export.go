package hysteresis

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/template"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
)

//go:embed frame.inc
var frameSource string

// WriteC writes the model as one C99 file that needs only the maths library. Its names begin with a prefix, which is
// "hyst" if empty. A comment at its head says how to call it. It starts at rest, or settled, as [Model.Invert] does.
func (m *Model) WriteC(ctx context.Context, w io.Writer, prefix string) error {
	prefix = cmp.Or(prefix, "hyst")
	if !regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`).MatchString(prefix) {
		return setting.Errorf("%s must be a name in C, such as magnet_1, not %q", setting.Name("Prefix"), prefix)
	}
	start := m.getDefaultStart()
	if start != Rest && start != Settled {
		return setting.Errorf("the C source starts at rest or settled, so %s cannot be %s", setting.Name("Start"),
			start)
	}
	first := Record{Inputs: series.NewColumns(len(m.Inputs), 1, 0)}
	if m.Rate > 0 {
		first.Time = []float64{0}
	}
	s, err := m.newStepper(ctx, first, start)
	if err != nil {
		return err
	}
	frame, err := template.New("frame").Parse(frameSource)
	if err != nil {
		return err
	}
	return frame.Execute(w, map[string]any{
		"Name": prefix, "Upper": strings.ToUpper(prefix), "Inputs": quoteForComment(m.Inputs),
		"Outputs":    quoteForComment(m.Outputs),
		"InputCount": len(m.Inputs), "OutputCount": len(m.Outputs), "State": len(s.committed), "Timed": m.Rate > 0,
		"Transform": m.components.Curve.Transform,
		"Start":     start.Describe(), "FromRest": start == Rest, "Family": m.components.NewPredictor().GenerateC(),
	})
}

// quoteForComment lists names so that none can end a C comment, or begin one or a trigraph.
func quoteForComment(names []string) string {
	return strings.NewReplacer("*", `\x2a`, "?", `\x3f`).Replace(fmt.Sprintf("%q", names))
}
