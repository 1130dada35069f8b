package campaign

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// resolvePath makes a path in the campaign file relative to that file's directory.
func (c *Campaign) resolvePath(path string) string {
	if isKeyword(path) || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(c.file), path)
}

func isKeyword(path string) bool { return path == "" || path == flow.Circle || path == flow.None }

var globCharacter = regexp.MustCompile(`[*?[]`)

// resolveFiles resolves the paths of a fit, and expands the velocity's patterns as a shell would.
func (c *Campaign) resolveFiles(e *entry) (flow.Files, error) {
	files := e.files
	files.Dye, files.Taps = c.resolvePath(files.Dye), c.resolvePath(files.Taps)
	files.Bodies, files.Motions = numeric.Map(files.Bodies, c.resolvePath), numeric.Map(files.Motions, c.resolvePath)
	files.Velocity = nil
	for _, pattern := range e.files.Velocity {
		path := c.resolvePath(pattern)
		if _, err := os.Stat(path); err == nil {
			files.Velocity = append(files.Velocity, path)
			continue
		}
		if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(globCharacter.ReplaceAllString(filepath.Dir(c.file), "[$0]"), pattern)
		}
		matches, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
		isHidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
		matches = slices.DeleteFunc(matches, isHidden)
		if len(matches) == 0 {
			return files, fmt.Errorf("velocity: no file matches %s", path)
		}
		files.Velocity = append(files.Velocity, matches...)
	}
	return files, nil
}

// selectFitKeys returns the keys that decide a fit's result.
func (e *entry) selectFitKeys() map[string]any {
	keys := maps.Clone(e.keys)
	maps.DeleteFunc(keys, func(key string, _ any) bool { return slices.Contains(responseKeys, key) })
	return keys
}

// hashFit identifies a fit by its keys and the contents of its files, wherever the campaign is stored.
func (c *Campaign) hashFit(ctx context.Context, e *entry) (string, error) {
	files, err := c.resolveFiles(e)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	err = json.NewEncoder(hash).Encode(e.selectFitKeys())
	if err != nil {
		return "", err
	}
	paths := slices.Concat(files.Velocity, files.Bodies, files.Motions, []string{files.Dye, files.Taps})
	if e.from != "" {
		paths = append(paths, filepath.Join(c.resolvePath(e.from), "model.json"))
	}
	for _, path := range slices.DeleteFunc(paths, isKeyword) {
		err = copyTree(ctx, hash, path)
		if err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:6]), nil
}

// copyTree writes the name and the contents of a file, or of the files in a directory.
func copyTree(ctx context.Context, w io.Writer, path string) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		children, err := fs.Glob(os.DirFS(path), "[^.]*")
		for i := 0; i < len(children) && err == nil; i++ {
			err = copyTree(ctx, w, filepath.Join(path, children[i]))
		}
		return err
	}
	_, err = fmt.Fprintln(w, info.Name(), info.Size())
	const chunkSize = 1 << 24
	for err == nil && ctx.Err() == nil {
		_, err = io.CopyN(w, file, chunkSize)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return errors.Join(err, ctx.Err())
}
