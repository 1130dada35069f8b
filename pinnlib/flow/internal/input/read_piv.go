package input

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
	"github.com/pinnlab/pinnlab/pinnlib/table"
)

// The columns in which PIV programs mark vectors. A valid one has a mark above zero in the first, and zero in the
// others.
var (
	validColumn = field.NewQuantity("valid",
		nil, "CHC isValid valid vector-type typevector typevector_original typevector_filtered")
	flagsColumn = field.NewQuantity("flags", nil, "flags status")
	maskColumn  = field.NewQuantity("invalid", nil, "mask invalid isNaN")
)

// PIVlab marks a vector 0 if it is masked, and 2 if it was rejected, after which any value is interpolated.
const pivlabRejected = 2

// recogniseHeaderless maps the columns of a file without a header whose first two columns are a full grid.
func recogniseHeaderless(s *field.ColumnReader) {
	if !s.Headerless || len(s.Options.Columns) > 0 || len(s.Columns) < 4 {
		return
	}
	nx, ny := len(listDistinct(s.Columns[0].Values)), len(listDistinct(s.Columns[1].Values))
	if min(nx, ny) < 2 || nx*ny != s.Len() {
		return
	}
	u, program := s.Columns[2].Values, "OpenPIV"
	columns := map[string]string{"x": "1", "y": "2", "u": "3", "v": "4"}
	switch {
	case len(s.Columns) > 4 && arePIVlabMarks(s.Columns[4].Values, u):
		program = "PIVlab"
		s.Columns[4].Rename("vector type")
	// Times and fixed probes make a grid too, but their third column, y, has no more values than there are probes.
	case len(s.Columns) > 6, len(listDistinct(u)) <= max(nx, ny):
		return
	default:
		// Depending on the version, a further column is a signal-to-noise ratio or a mark.
		for i, c := range s.Columns[4:] {
			if !slices.ContainsFunc(c.Values, func(v float64) bool { return v != 0 && v != 1 }) {
				c.Rename([]string{"flags", "mask"}[i])
			}
		}
	}
	s.Options.Columns = columns
	s.Notes = append(s.Notes, fmt.Sprintf("no header and a %d by %d grid, so read as %s's x y u v", nx, ny, program))
}

// arePIVlabMarks tells them from OpenPIV's, which are the other way round: PIVlab writes NaN wherever its mark is 0.
func arePIVlabMarks(marks, u []float64) bool {
	for i, mark := range marks {
		if !slices.Contains([]float64{0, 1, 2, 3}, mark) || mark == 0 && !math.IsNaN(u[i]) {
			return false
		}
	}
	return slices.Contains(marks, 1)
}

// pivlabArrays are those of PIVlab's .mat file: the raw ones, and then the same after validation.
var pivlabArrays = strings.Fields("u_original v_original typevector_original u_filtered v_filtered typevector_filtered")

// chooseValidated puts PIVlab's validated vectors in place of the raw ones, in each frame that has been validated.
func chooseValidated(s *field.ColumnReader) error {
	if s.Maps(field.U) || s.Maps(field.V) {
		return nil
	}
	var arrays [6][]float64
	for i, name := range pivlabArrays {
		c, err := s.Table.Find(name)
		if err != nil {
			return err
		}
		if c != nil {
			arrays[i] = c.Values
		}
	}
	raw, validated := arrays[:3], arrays[3:]
	low, high := numeric.Range(validated[0])
	if raw[0] == nil || low > high {
		return nil
	}
	for row := range s.Len() {
		if validated[2] != nil && math.IsNaN(validated[2][row]) {
			continue
		}
		for k := range raw {
			if raw[k] != nil && validated[k] != nil {
				raw[k][row] = validated[k][row]
			}
		}
	}
	s.Notes = append(s.Notes, "the validated vectors, u_filtered and v_filtered, "+
		"replace the original ones where they exist")
	return nil
}

// findInvalidRows returns which rows are marked invalid, or nil if the file has no column of marks.
func findInvalidRows(s *field.ColumnReader, u, v []float64) (invalid []bool, err error) {
	for _, q := range []field.Quantity{validColumn, flagsColumn, maskColumn} {
		c, err := s.Find(q)
		if err != nil {
			return nil, err
		}
		if c == nil {
			continue
		}
		marks, err := s.Numbers(q)
		if err != nil && q.Key == flagsColumn.Key && !s.Maps(q) && strings.HasPrefix(strings.ToLower(c.Name), "status") {
			marks, err = parseStatusLabels(c), nil
			if marks == nil {
				continue
			}
		}
		if err != nil {
			return nil, setting.Errorf("%w; if the column does not mark vectors, give %s %s=%s",
				err, columnsOption, q.Key, field.Absent)
		}
		if invalid == nil {
			invalid = make([]bool, len(marks))
		}
		marksValid := q.Key == validColumn.Key
		isPIVlab := strings.Contains(strings.ToLower(c.Name), "type")
		measured := 0 // marked vectors that hold a velocity
		for i, mark := range marks {
			if (mark > 0) == marksValid && !(isPIVlab && mark == pivlabRejected) {
				continue
			}
			invalid[i] = true
			if math.Abs(u[i])+math.Abs(v[i]) > 0 {
				measured++
			}
		}
		// Some people's mask is 1 where the data is good.
		if !s.Maps(q) && !marksValid && 2*measured > len(marks) {
			return nil, newAmbiguousMarksError(s, c, q)
		}
	}
	return invalid, nil
}

// parseStatusLabels returns 0 for each of Dantec's labels that is Valid, and 1 for any other, such as Substituted. It
// returns nil if none is Valid: the column is then another program's.
func parseStatusLabels(c *table.Column) []float64 {
	marks := make([]float64, len(c.Values))
	for row := range marks {
		if !strings.EqualFold(c.Label(row), "valid") {
			marks[row] = 1
		}
	}
	if !slices.Contains(marks, 0) {
		return nil
	}
	return marks
}

func newAmbiguousMarksError(s *field.ColumnReader, c *table.Column, q field.Quantity) error {
	name, others := c.Name, ""
	if s.Headerless {
		name, others = strconv.Itoa(slices.Index(s.Columns, c)+1), "x=1,y=2,u=3,v=4,"
	}
	return setting.Errorf("%s: column %.60q is set for most vectors: say what that means with %s %svalid=%s or %s %s%s=%s",
		s.Name, name, columnsOption, others, name, columnsOption, others, q.Key, name)
}
