package notebook

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/pinnlab/pinnlab/datasets"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
	"github.com/pinnlab/pinnlab/pinnlib/runs"
	"github.com/pinnlab/pinnlab/pinnlib/table"
)

// Files returns the files that match a pattern, such as "piv/*.csv". It ends the cell if there are none.
func Files(pattern string) []string {
	paths := Must(filepath.Glob(pattern))
	if len(paths) == 0 {
		Check(fmt.Errorf("no file matches %q in %s: upload the files, or mend the pattern", pattern, Must(os.Getwd())))
	}
	return paths
}

const examples = "examples"

// ExampleFlowFiles returns the frames and the motion that datasets.WritePIV writes, which it puts in examples/.
func ExampleFlowFiles() (frames []string, motion string) {
	dir := filepath.Join(examples, "flow")
	motion = filepath.Join(dir, datasets.PIVMotionFile)
	if missing(motion) {
		Check(datasets.WritePIV(dir))
	}
	return Files(filepath.Join(dir, datasets.PIVFrames)), motion
}

// ExampleCaseDirectory returns a directory in examples/ that holds a case's files, such as train.csv and motion.csv.
func ExampleCaseDirectory(name string, load func() flow.Case) string {
	return writeCaseOnce(filepath.Join(examples, name), load)
}

// writeCaseOnce writes a case unless its directory exists. An interrupt leaves no incomplete case under that name.
func writeCaseOnce(directory string, compute func() flow.Case) string {
	if missing(directory) {
		partial := directory + ".partial"
		Check(os.RemoveAll(partial))
		Check(flow.WriteCase(partial, compute()))
		Check(os.Rename(partial, directory))
	}
	return directory
}

// ExampleMagnetFile returns a file with the time, current and field of the first five minutes of datasets.Dipole.
func ExampleMagnetFile() string {
	return magnetFile("magnet.csv", 1, func(d datasets.Hysteresis) hysteresis.Record {
		return d.Train.Records[0].Slice(0, 15_000)
	})
}

// ExampleCycleFile returns a file with a minute of other cycles of that magnet, at half the rate.
func ExampleCycleFile() string {
	return magnetFile("cycle.csv", 2, func(d datasets.Hysteresis) hysteresis.Record {
		return d.Test.Records[0].Slice(0, 3000)
	})
}

// magnetFile keeps one row in every stride of a record. It writes the file unless it is there.
func magnetFile(name string, stride int, pick func(datasets.Hysteresis) hysteresis.Record) string {
	path := filepath.Join(examples, name)
	if !missing(path) {
		return path
	}
	r := pick(datasets.Dipole())
	var time, current, field []float64
	for i := 0; i < r.Len(); i += stride {
		time, current, field = append(time, r.Time[i]), append(current, r.Inputs[0][i]), append(field, r.Outputs[0][i])
	}
	Check(os.MkdirAll(examples, 0o755))
	Check(runs.WriteFile(path, func(w io.Writer) error {
		return table.WriteCSV(w, []string{"time [s]", "current [A]", "field [T]"}, time, current, field)
	}))
	return path
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return err != nil
}
