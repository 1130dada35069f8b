package campaign

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/internal/batch"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
	"github.com/pinnlab/pinnlab/pinnlib/structure"
	"github.com/pinnlab/pinnlab/pinnlib/viv"
	"github.com/pinnlab/pinnlab/pinnlib/weighting"
)

// entry is one [[run]] table, merged with the top-level keys. Its paths are as the file has them.
type entry struct {
	keys map[string]any
	// name is unique, and safe in a path, a spreadsheet and a command line.
	name  string
	mount viv.Mount
	// series, with any forces, replaces a fit.
	series, forces string

	files           flow.Files
	nominal         flow.Observations
	settings        flow.Settings
	weighting, from string
}

func parsePlan(text []byte) (title string, entries []*entry, err error) {
	shared, err := batch.ParseTOML(text)
	if err == nil {
		shared, err = normaliseKeys(shared)
	}
	if err != nil {
		return "", nil, err
	}
	title = fmt.Sprint(cmp.Or(shared["title"], any("Response curve")))
	tables, _ := shared["run"].([]any)
	if len(tables) == 0 || len(tables) > batch.MaxTasks {
		return "", nil, fmt.Errorf("a campaign has from 1 to %d runs, each under a line [[run]]", batch.MaxTasks)
	}
	delete(shared, "title")
	delete(shared, "run")
	for index, table := range tables {
		e, err := parseEntry(shared, table)
		if err != nil {
			return "", nil, fmt.Errorf("run %d: %w", index+1, setting.Respell(err, setting.FormatKey))
		}
		e.name = makeUniqueName(e.name, entries)
		entries = append(entries, e)
	}
	return title, entries, nil
}

func parseEntry(shared map[string]any, table any) (*entry, error) {
	own, isTable := table.(map[string]any)
	if !isTable {
		return nil, errors.New("a run must be a table: start it with a line [[run]]")
	}
	own, err := normaliseKeys(own)
	if err != nil {
		return nil, err
	}
	e := &entry{keys: maps.Clone(shared)}
	maps.Copy(e.keys, own)
	err = e.decodeKeys()
	if err != nil {
		return nil, err
	}
	source := cmp.Or(slices.Concat([]string{e.series}, e.files.Velocity, []string{e.files.Dye})...)
	e.name = cmp.Or(e.name, strings.TrimSuffix(source, filepath.Ext(source)))
	e.nominal.Frame = flow.Frame(strings.ToLower(string(e.nominal.Frame)))
	o := &e.nominal
	_, hasSpeed := e.keys["speed"]
	o.StillFluid = hasSpeed && o.Speed == 0
	e.mount.Body = structure.Body{Mass: e.settings.Mass, Diameter: o.Diameter, Speed: o.Speed, Density: o.Density}
	e.settings.Weighting, err = weighting.Parse(cmp.Or(e.weighting, "aw"))
	return e, cmp.Or(err, e.validate())
}

func (e *entry) validate() error {
	hasFlow := len(e.files.Velocity) > 0 || e.files.Dye != ""
	switch {
	case hasFlow == (e.series != ""):
		return errors.New("set either velocity or dye, for a flow to fit, or series, for a displacement and a force")
	case hasFlow && e.forces != "":
		return errors.New("forces is for a series: a fit infers its own")
	case hasFlow && e.nominal.Re == 0 && !e.settings.LearnRe:
		return errors.New("set re to the Reynolds number, or learn-re to true")
	case e.nominal.Steady:
		return errors.New("a response curve needs a time series: steady must be false")
	case e.nominal.StillFluid && !hasFlow:
		return errors.New("a series needs a positive speed, as the reference of its coefficients")
	}
	return cmp.Or(e.mount.Check(), e.settings.Check())
}

const maxNameLength = 60

var unsafeInName = regexp.MustCompile(`[^\pL\pN._]+`)

// makeUniqueName keeps the end of a long name, where paths differ.
func makeUniqueName(text string, others []*entry) string {
	letters := []rune(unsafeInName.ReplaceAllString(text, "-"))
	base := cmp.Or(strings.Trim(string(letters[max(0, len(letters)-maxNameLength):]), "-."), "run")
	name := base
	for number := 2; slices.ContainsFunc(others, func(e *entry) bool { return e.name == name }); number++ {
		name = fmt.Sprint(base, "-", number)
	}
	return name
}
