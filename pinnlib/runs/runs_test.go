package runs

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func job(seed uint64) Job {
	return Job{Kind: "viv", Data: Hash([]float64{1, 2}), Settings: struct {
		Steps int    `json:"steps"`
		Seed  uint64 `json:"seed"`
	}{100, seed}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, expected %q", err, text)
	}
}

func put(t *testing.T, dir, name, text string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
}

func wantNames(t *testing.T, dir string, expected ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, expected) {
		t.Fatalf("the directory holds %v, expected %v", names, expected)
	}
}

func wantModel(t *testing.T, dir string, expected uint64) {
	t.Helper()
	var actual uint64
	must(t, LoadModel(dir, "viv", &actual))
	if actual != expected {
		t.Fatalf("loaded model %d, expected %d", actual, expected)
	}
}

// stage starts a run that has a checkpoint and, as its model, its seed.
func stage(t *testing.T, dir string, seed uint64, overwrite bool, results ...string) *Run {
	t.Helper()
	run, err := Start(dir, job(seed), overwrite)
	must(t, err)
	t.Cleanup(func() { _ = run.Close() })
	put(t, run.Checkpoints(), "state", "saved")
	must(t, SaveModel(run.Staging(), "viv", seed))
	for _, name := range results {
		put(t, run.Staging(), name, "result")
	}
	return run
}

func finish(t *testing.T, run *Run) {
	t.Helper()
	must(t, errors.Join(run.Finish(), run.Close()))
}

func TestOnlyTheSameJobResumes(t *testing.T) {
	const seed = 1<<63 + 1 // float64 cannot tell it from the next
	dir := filepath.Join(t.TempDir(), "a [b]", "run")
	first := stage(t, dir, seed, false)
	_, err := Start(dir, job(seed), true)
	expectError(t, err, "in use by another process")
	put(t, first.Checkpoints(), "state.1234.partial", "half")
	must(t, first.Close())

	expectError(t, LoadModel(dir, "viv", new(int)), "unfinished")
	_, err = Start(dir, job(seed+1), false)
	expectError(t, err, "seed 9223372036854775809 instead of 9223372036854775810")
	other := job(seed)
	other.Data = Hash([]float64{1}, []float64{2})
	_, err = Start(dir, other, false)
	expectError(t, err, "other data")

	second := stage(t, dir, seed, false)
	if first.Resumed || !second.Resumed {
		t.Errorf("Resumed is %v, then %v", first.Resumed, second.Resumed)
	}
	wantNames(t, second.Checkpoints(), "state")
	finish(t, second)
	wantModel(t, dir, seed)
	wantNames(t, dir, lockName, modelName, manifestName)
	_, err = Start(dir, job(seed), false)
	expectError(t, err, "finished run")
}

func TestAnAttemptThatSavedNothingIsNoObstacle(t *testing.T) {
	dir := t.TempDir()
	run, err := Start(dir, job(1), false)
	must(t, errors.Join(err, run.Close()))
	finish(t, stage(t, dir, 2, false))
	wantModel(t, dir, 2)
}

func TestOverwriteKeepsTheOldResultUntilTheNewIsComplete(t *testing.T) {
	dir := t.TempDir()
	finish(t, stage(t, dir, 1, false, "old.csv"))
	put(t, dir, "notes.txt", "mine")
	must(t, stage(t, dir, 2, true).Close())
	wantModel(t, dir, 1)
	again := stage(t, dir, 2, true, "new.csv")
	wantModel(t, dir, 1)
	if !again.Resumed {
		t.Error("the overwrite did not resume")
	}
	finish(t, again)
	wantModel(t, dir, 2)
	wantNames(t, dir, lockName, modelName, "new.csv", "notes.txt", manifestName)
}

func TestACrashAfterTheCommitIsCompleted(t *testing.T) {
	dir := t.TempDir()
	finish(t, stage(t, dir, 1, false, "a.csv"))
	run := stage(t, dir, 2, true, "a.csv")
	must(t, Manifest{Job: job(2), Finished: true, Files: []string{"a.csv", modelName}}.write(dir))
	must(t, os.Rename(filepath.Join(run.Staging(), "a.csv"), filepath.Join(dir, "a.csv")))
	must(t, run.Close())
	wantModel(t, dir, 2)
	wantNames(t, dir, lockName, "a.csv", modelName, manifestName)
}

func TestOtherFilesAreNeverLost(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "report.html", "mine")
	_, err := Start(dir, job(1), false)
	expectError(t, err, "other files")
	wantNames(t, dir, "report.html")
	finish(t, stage(t, dir, 1, true, "report.html"))
	kept, _ := os.ReadFile(filepath.Join(dir, "report.kept-1.html"))
	if string(kept) != "mine" {
		t.Errorf("kept %q", kept)
	}
	for _, name := range []string{manifestName, checkpointsName} {
		dir := t.TempDir()
		put(t, dir, name, `{"mine": 1}`)
		_, err := Start(dir, job(1), true)
		expectError(t, err, "choose another directory")
		wantNames(t, dir, name)
	}
}

func TestWhatCannotBeRead(t *testing.T) {
	dir := t.TempDir()
	expectError(t, LoadModel(dir, "viv", new(int)), "not a run directory")
	expectError(t, LoadModel(filepath.Join(dir, "none"), "viv", new(int)), "does not exist")
	finish(t, stage(t, dir, 123456789, false))
	expectError(t, LoadModel(filepath.Join(dir, modelName), "viv", new(int)), "but a file")
	expectError(t, LoadModel(dir, "hyst", new(int)), "holds a viv model")
	for _, name := range []string{modelName, manifestName} {
		good, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		for n := range len(good) - 1 {
			put(t, dir, name, string(good[:n]))
			expectError(t, LoadModel(dir, "viv", new(int)), "damaged")
		}
		put(t, dir, name, `{"pinnlab_format": 99, "kind": []}`)
		expectError(t, LoadModel(dir, "viv", new(int)), "newer pinnlab")
		damage := strings.NewReplacer("123456789", "123456780", `"model.json"`, `"../model.json"`)
		put(t, dir, name, damage.Replace(string(good)))
		expectError(t, LoadModel(dir, "viv", new(int)), "damaged")
		put(t, dir, name, string(good))
	}
	put(t, dir, manifestName, "{")
	_, err := Start(dir, job(2), false)
	expectError(t, err, "Overwrite")
	finish(t, stage(t, dir, 2, true))
	wantModel(t, dir, 2)
}

func TestSaveModelAlone(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "model")
	expectError(t, SaveModel(dir, "viv", math.NaN()), "NaN")
	must(t, SaveModel(dir, "viv", 1))
	must(t, SaveModel(dir, "viv", 1))
	expectError(t, SaveModel(dir, "viv", 2), "another model")
	wantModel(t, dir, 1)
}

func TestAFailedWriteChangesNothing(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "file", "old")
	err := WriteFile(filepath.Join(dir, "file"), func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return io.ErrShortWrite
	})
	text, _ := os.ReadFile(filepath.Join(dir, "file"))
	if !errors.Is(err, io.ErrShortWrite) || string(text) != "old" {
		t.Errorf("error %v, content %q", err, text)
	}
	wantNames(t, dir, "file")
}

// doubled was stored as half its value in format 1.
type doubled int

func (d *doubled) Migrate(format int, stored []byte) error {
	err := json.Unmarshal(stored, d)
	*d *= doubled(format + 1)
	return err
}

func asFormat1(t *testing.T, dir, name string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	put(t, dir, name, regexp.MustCompile(`(_format": ?)\d+`).ReplaceAllString(string(text), "${1}1"))
}

func TestOnlyAnEarlierFormatIsMigrated(t *testing.T) {
	dir := t.TempDir()
	must(t, Write(dir, job(1), false, func(*Run) ([]File, error) { return []File{ModelFile("viv", 21)}, nil }))
	var present, earlier doubled
	must(t, LoadModel(dir, "viv", &present))
	asFormat1(t, dir, modelName)
	asFormat1(t, dir, manifestName)
	must(t, LoadModel(dir, "viv", &earlier))
	if present != 21 || earlier != 42 {
		t.Errorf("loaded %d and %d", present, earlier)
	}
}

func TestAnEarlierFormatResumesWithNewSettings(t *testing.T) {
	dir := t.TempDir()
	must(t, stage(t, dir, 1, false).Close())
	grown := job(1)
	grown.Settings = map[string]any{"steps": 100, "seed": 1, "new": "default"}
	_, err := Start(dir, grown, false)
	expectError(t, err, "new null instead of")
	asFormat1(t, dir, manifestName)
	_, err = Start(dir, job(2), false)
	expectError(t, err, "seed 1 instead of 2")
	run, err := Start(dir, grown, false)
	must(t, err)
	if !run.Resumed {
		t.Error("the run did not resume")
	}
	must(t, run.Close())
}
