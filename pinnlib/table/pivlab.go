package table

import "regexp"

var (
	// pivlabUnits matches the end of "[px] respectively [px/frame]" in a .mat file, and of "VTK from PIVlab [m/s]".
	pivlabUnits    = regexp.MustCompile(`(?:respectively|PIVlab) \[((\w+)/\w+)\]`)
	pivlabPosition = regexp.MustCompile(`^([xy]|Points:\d)$`)
	pivlabVelocity = regexp.MustCompile(`^([uv]($|_)|velocity_vectors:|uncertainty_map)`)
)

// applyPIVlabUnits sets the units of positions and velocities if text states them as PIVlab does.
func (t *Table) applyPIVlabUnits(text string) {
	m := pivlabUnits.FindStringSubmatch(text)
	if m == nil {
		return
	}
	for _, c := range t.Columns {
		if pivlabPosition.MatchString(c.Name) {
			c.Unit = m[2]
		} else if pivlabVelocity.MatchString(c.Name) {
			c.Unit = m[1]
		}
	}
}
