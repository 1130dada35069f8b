package flow

import (
	"io/fs"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/input"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
	"github.com/pinnlab/pinnlab/pinnlib/table"
)

// What a fit is given. `go doc` on the right-hand side of each shows its fields.
type (
	// Observations is all that a reconstruction may see, in any consistent units.
	Observations = input.Observations
	// Points are times and positions.
	Points = field.Points
	// Field is a flow at some points.
	Field = field.Field
	// Obstacle is a rigid body in the flow.
	Obstacle = geometry.Obstacle
	// Scales are the reference Diameter, Speed and Density. Zero means 1.
	Scales = geometry.Scales
	// Frame says what positions and velocities are relative to.
	Frame = geometry.Frame
	// Forces is the fluid force on a body per unit span, over time.
	Forces = input.Forces
	// Case is a flow whose answer is known: its observations, and the truth to score a model on.
	Case = input.Case

	// Files says where a flow's measurements are. Its Read method returns them as observations.
	Files = input.Files
	// ReadOptions supply what a file does not say itself.
	ReadOptions = input.ReadOptions
	// FrameRange selects frames as a Python slice does.
	FrameRange = input.FrameRange
	// Reading says how a file was interpreted.
	Reading = input.Reading
	// Units are the units of a file.
	Units = field.Units
	// FileKind is what [Resembles] returns.
	FileKind = input.FileKind
)

// The frames. A moving body needs one named: a wrong guess gives a plausible wrong answer.
const (
	Lab  = geometry.Lab  // absolute positions and velocities
	Body = geometry.Body // both relative to the first body's centre, on axes that do not rotate
)

// The words that [Files] takes instead of a file's name.
const (
	Circle = input.Circle // a body that is a circle with the diameter of the observations
	None   = input.None   // no body, or no motion
)

// The kinds of file.
const (
	OtherFile    = input.OtherFile
	VelocityFile = input.VelocityFile
	MotionFile   = input.MotionFile
)

// Resembles says what a table's columns suggest that it holds.
func Resembles(t *table.Table) FileKind { return input.Resembles(t) }

// ReadSamples reads velocities from files with times, or from one file a snapshot. It drops invalid vectors, and never
// reads pressure.
func ReadSamples(paths []string, options ReadOptions) (Field, Reading, error) {
	return input.ReadSamples(paths, options)
}

// ReadMotion reads a body's track. units are those of the samples' Reading.
func ReadMotion(path string, options ReadOptions, units Units) (Points, Reading, error) {
	return input.ReadMotion(path, options, units)
}

// ReadBodyMotion is [ReadMotion] with any angle.
func ReadBodyMotion(path string, options ReadOptions, units Units) (Obstacle, Reading, error) {
	return input.ReadBodyMotion(path, options, units)
}

// ReadOutline reads the corners of a body. units are those of the samples' Reading.
func ReadOutline(path string, options ReadOptions, units Units) ([]shape.Point, Reading, error) {
	return input.ReadOutline(path, options, units)
}

// ReadPoints reads one point for each row of a file: converted as the samples were, and as the file gives them.
// units are those of the samples' Reading.
func ReadPoints(path string, options ReadOptions, units Units) (points, given Points, reading Reading, err error) {
	return input.ReadPoints(path, options, units)
}

// ReadCase reads a case directory, such as os.DirFS of one that [WriteCase] wrote.
func ReadCase(fsys fs.FS) (Case, error) { return input.ReadCase(fsys) }

// WriteCase writes a case into a directory that holds no file of one.
func WriteCase(dir string, c Case) error { return input.WriteCase(dir, c) }
