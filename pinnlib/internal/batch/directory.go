package batch

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/pinnlab/pinnlab/pinnlib/runs"
)

// Another process holds the output directory's lock only while it writes a summary.
const lockTimeout, lockPollInterval = time.Minute, 100 * time.Millisecond

// Directory is the output directory of a batch. It is itself a run, whose result files are the summary.
type Directory struct {
	// Kind is "study" or "campaign".
	Path, Kind string
}

// JoinRunPath returns the path of one fit's run directory.
func (d Directory) JoinRunPath(name string) string { return filepath.Join(d.Path, "runs", name) }

// Claim marks the directory as a batch's, unless it holds anything else.
func (d Directory) Claim(ctx context.Context) error { return retryWhileTaken(ctx, d.tryClaim) }

func (d Directory) tryClaim() error {
	manifest, err := runs.Open(d.Path)
	if err == nil && manifest.Kind == d.Kind {
		return nil
	}
	if err == nil {
		return fmt.Errorf("%s holds a %s run: give the %s a directory of its own", d.Path, manifest.Kind, d.Kind)
	}
	err = runs.Write(d.Path, runs.Job{Kind: d.Kind}, false, func(*runs.Run) ([]runs.File, error) { return nil, nil })
	if errors.Is(err, runs.ErrOtherFiles) || errors.Is(err, runs.ErrUnfinished) {
		return fmt.Errorf("%s holds other files: give the %s a directory of its own", d.Path, d.Kind)
	}
	return err
}

// WriteSummary replaces the previous summary with the files that summarise returns. It calls summarise under the
// directory's lock, so that the last summary written is the most complete.
func (d Directory) WriteSummary(ctx context.Context, summarise func() ([]runs.File, error)) error {
	err := d.Claim(ctx)
	if err != nil {
		return err
	}
	return retryWhileTaken(ctx, func() error {
		return runs.Write(d.Path, runs.Job{Kind: d.Kind}, true, func(*runs.Run) ([]runs.File, error) { return summarise() })
	})
}

func retryWhileTaken(ctx context.Context, attempt func() error) error {
	deadline := time.Now().Add(lockTimeout)
	for {
		err := attempt()
		if !IsTaken(err) || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(lockPollInterval):
		}
	}
}
