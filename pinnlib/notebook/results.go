package notebook

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pinnlab/pinnlab/pinnlib/field"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
	"github.com/pinnlab/pinnlab/pinnlib/results"
	"github.com/pinnlab/pinnlab/pinnlib/runs"
)

// SaveFlow writes a reconstruction's run into a new directory under results/, and returns that directory. flow.Load and
// the command line read it. The forces go in forces.csv, and those on further bodies in forces-2.csv and so on.
func SaveFlow(model *flow.Model) string {
	files := results.FlowFiles(Context(), model, fittedTo[model])
	for body := range model.Solids {
		forces, err := model.ForceColumnsOn(body)
		if errors.Is(err, flow.ErrNoForces) {
			continue
		}
		file := runs.File{Name: "forces.csv", Write: Must(forces, err).LabelUnits().WriteCSV}
		if body > 0 {
			file.Name = fmt.Sprintf("forces-%d.csv", body+1)
		}
		files = append(files, file)
	}
	return saveRun("flow", flow.Kind, files)
}

// SaveHysteresis writes a model's run into a new directory under results/, and returns that directory. hysteresis.Load and
// the command line read it. data is what the model was fitted to.
func SaveHysteresis(model *hysteresis.Model, data hysteresis.Data) string {
	return saveRun("hysteresis", hysteresis.RunKind, results.HysteresisFiles(Context(), model, data))
}

// SaveCSV writes columns to a file in a directory, in place of any that has its name. The header states their units.
func SaveCSV(directory, name string, columns field.Columns) {
	Check(runs.WriteFile(filepath.Join(directory, name), columns.LabelUnits().WriteCSV))
}

func saveRun(name, kind string, files []runs.File) string {
	directory := createResultsDirectory(name)
	err := results.Folder{Dir: directory}.Save(kind, files)
	if err != nil {
		err = errors.Join(err, os.RemoveAll(directory))
	}
	return Must(directory, err)
}

func createResultsDirectory(name string) string {
	Check(os.MkdirAll("results", 0o755))
	for number := 1; ; number++ {
		dir := filepath.Join("results", fmt.Sprint(name, "-", number))
		err := os.Mkdir(dir, 0o755)
		if !errors.Is(err, fs.ErrExist) {
			return Must(dir, err)
		}
	}
}
