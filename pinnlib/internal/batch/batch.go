// Package batch runs the independent fits of a study or a campaign: concurrently in one process, in several processes
// that share an output directory, or as a Slurm job array.
package batch

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/pinnlab/pinnlab/pinnlib/runs"
)

// MaxTasks is the size of the largest job array that Slurm accepts by default.
const MaxTasks = 1000

// ErrFailed is in the error of [RunTasks] if every task was attempted, and some failed.
var ErrFailed = errors.New("fits failed")

// IsTaken reports whether a task's error means that another process holds its run directory or has finished it.
func IsTaken(err error) bool { return errors.Is(err, runs.ErrBusy) || errors.Is(err, runs.ErrFinished) }

// RunTasks calls run for each index below taskCount, in order, with at most workerCount calls in progress. A task that
// fails does not stop the others, and one whose error [IsTaken] is no failure. After a cancellation it starts
// no further task, and returns the context's error.
func RunTasks(ctx context.Context, taskCount, workerCount int, run func(index int) error) error {
	taskErrors := make([]error, taskCount)
	var workers errgroup.Group
	workers.SetLimit(workerCount)
	for index := range taskCount {
		workers.Go(func() error {
			if ctx.Err() == nil {
				taskErrors[index] = run(index)
			}
			return nil
		})
	}
	_ = workers.Wait() // the errors are in taskErrors
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var failures []error
	for _, err := range taskErrors {
		if err != nil && !IsTaken(err) {
			failures = append(failures, err)
		}
	}
	if failures != nil {
		return fmt.Errorf("%d of %d %w:\n%w", len(failures), taskCount, ErrFailed, errors.Join(failures...))
	}
	return nil
}
