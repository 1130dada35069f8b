package runs

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// modelFile is the content of model.json.
type modelFile struct {
	Format   int             `json:"pinnlab_format"`
	Kind     string          `json:"kind"`
	Checksum string          `json:"sha256"`
	Model    json.RawMessage `json:"model"`
}

// checksum ignores white space, which an editor or a change of line endings may alter.
func checksum(model json.RawMessage) string {
	var compact bytes.Buffer
	_ = json.Compact(&compact, model) // what does not parse has the wrong sum
	return fmt.Sprintf("%x", sha256.Sum256(compact.Bytes()))
}

func encodeModel(kind string, model any) ([]byte, error) {
	body, err := json.Marshal(model)
	if err != nil {
		return nil, fmt.Errorf("the model cannot be saved: %w", err)
	}
	return json.Marshal(modelFile{Format, kind, checksum(body), body})
}

// ModelFile is model.json: a value with a checksum. One that holds NaN or infinity cannot be written.
func ModelFile(kind string, model any) File {
	return File{modelName, func(w io.Writer) error {
		text, err := encodeModel(kind, model)
		if err != nil {
			return err
		}
		_, err = w.Write(text)
		return err
	}}
}

// SaveModel writes a [ModelFile] alone, and makes dir if necessary. It does not replace a different model.
func SaveModel(dir, kind string, model any) error {
	text, err := encodeModel(kind, model)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, modelName)
	if exists(path) {
		old, err := os.ReadFile(path)
		if err != nil || bytes.Equal(old, text) {
			return err
		}
		return fmt.Errorf("%s holds another model: remove it, or choose another directory", path)
	}
	err = os.MkdirAll(dir, 0o777)
	if err != nil {
		return err
	}
	return WriteFile(path, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}

// Migrator is a model whose stored form has changed since an earlier Format.
type Migrator interface {
	// Migrate fills the model from the JSON that an earlier format stored. LoadModel calls it in place of
	// json.Unmarshal, and only for such a format.
	Migrate(format int, stored []byte) error
}

// LoadModel reads the model of a finished run, or of a directory that SaveModel alone wrote, into a pointer, which may be
// a [Migrator].
func LoadModel(dir, kind string, model any) error {
	file, err := readModel(dir)
	if err != nil {
		return err
	}
	if file.Kind != kind {
		return fmt.Errorf("%s holds a %s model, not a %s one: use it with pinnlab %s", dir, file.Kind, kind, file.Kind)
	}
	migrator, migrates := model.(Migrator)
	if migrates && file.Format < Format {
		err = migrator.Migrate(file.Format, file.Model)
	} else {
		err = json.Unmarshal(file.Model, model)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", filepath.Join(dir, modelName), err)
	}
	return nil
}

// ModelFormat returns the Format in which a directory's model was stored.
func ModelFormat(dir string) (int, error) {
	file, err := readModel(dir)
	return file.Format, err
}

func readModel(dir string) (file modelFile, err error) {
	path := filepath.Join(dir, modelName)
	if exists(filepath.Join(dir, manifestName)) || !exists(path) {
		_, err = Open(dir)
	}
	if err != nil {
		return file, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return file, fmt.Errorf("cannot read the run's model: %w", err)
	}
	err = json.Unmarshal(text, &file)
	if file.Format > Format {
		return file, newFormatError(path, file.Format)
	}
	if err != nil || file.Checksum != checksum(file.Model) {
		return file, fmt.Errorf("%s %w (truncated or altered): restore it from a copy, or fit again", path, ErrDamaged)
	}
	return file, nil
}
