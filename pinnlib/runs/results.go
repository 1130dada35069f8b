package runs

import (
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
)

// File is one result of a run.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// JSONFile is a file that holds an indented value.
func JSONFile(name string, value any) File {
	return File{name, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}}
}

// WriteJSON writes an indented value through WriteFile.
func WriteJSON(path string, value any) error { return WriteFile(path, JSONFile(path, value).Write) }

// Write makes a whole run directory: it starts or resumes a job as [Start] does, calls work, and makes the files that work
// returns the run's result. If work fails, the run stays unfinished, to be resumed.
func Write(dir string, job Job, overwrite bool, work func(*Run) ([]File, error)) (err error) {
	run, err := Start(dir, job, overwrite)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, run.Close()) }()
	files, err := work(run)
	if err != nil {
		return err
	}
	for _, file := range files {
		err = WriteFile(filepath.Join(run.Staging(), file.Name), file.Write)
		if err != nil {
			return err
		}
	}
	return run.Finish()
}
