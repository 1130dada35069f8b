package fit

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/pinnlab/pinnlab/pinnlib/runs"
)

// checkpoint is the file that holds a fit's state. With no path it keeps nothing.
type checkpoint[State any] struct {
	path  string
	saved time.Time
}

// checkpointFormat is part of every name. Increment it when a State type changes, since gob matches fields by name.
const checkpointFormat uint8 = 1

// newCheckpoint names a file in dir by the fingerprint of all that determines the outcome of a stage.
func newCheckpoint[State any](dir string, write func(*fingerprint)) (checkpoint[State], error) {
	if dir == "" {
		return checkpoint[State]{}, nil
	}
	hash := &fingerprint{Hash: sha256.New()}
	hash.writeValues(checkpointFormat)
	write(hash)
	if hash.err != nil {
		return checkpoint[State]{}, hash.err
	}
	path := filepath.Join(dir, fmt.Sprintf("%x.checkpoint", hash.Sum(nil)[:12]))
	return checkpoint[State]{path, time.Now()}, os.MkdirAll(dir, 0o777)
}

func (c *checkpoint[State]) previous() string { return c.path + ".previous" }

// loadOr returns the latest saved state, or fresh if there is none.
func (c *checkpoint[State]) loadOr(fresh State) (State, error) {
	if c.path == "" {
		return fresh, nil
	}
	for _, path := range []string{c.path, c.previous()} {
		saved, err := readState[State](path)
		if err == nil {
			return saved, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return fresh, fmt.Errorf("the checkpoint %s is damaged (%w): "+
				"delete that file, and the fit resumes from the one before it", path, err)
		}
	}
	return fresh, nil
}

func readState[State any](path string) (s State, err error) {
	file, err := os.Open(path)
	if err != nil {
		return s, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	stream, err := gzip.NewReader(file)
	if err != nil {
		return s, err
	}
	err = gob.NewDecoder(stream).Decode(&s)
	if err != nil {
		return s, err
	}
	_, err = io.Copy(io.Discard, stream) // gzip verifies its checksum at the end
	return s, err
}

// save writes the state, and keeps the one before it in case this one is damaged later.
func (c *checkpoint[State]) save(s State) error {
	if c.path == "" {
		return nil
	}
	err := os.Rename(c.path, c.previous())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err = runs.WriteFile(c.path, func(w io.Writer) error {
		stream, err := gzip.NewWriterLevel(w, gzip.NoCompression)
		if err != nil {
			return err
		}
		return errors.Join(gob.NewEncoder(stream).Encode(s), stream.Close())
	})
	if err != nil {
		return fmt.Errorf("saving a checkpoint: %w; "+
			"the one before it is intact, so make room and run the same fit again", err)
	}
	c.saved = time.Now()
	return nil
}
