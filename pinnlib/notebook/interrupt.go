package notebook

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// interruptTime is set before [Context] is cancelled.
var interruptTime time.Time

var interruptible = sync.OnceValue(func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	go func() {
		<-interrupts
		interruptTime = time.Now()
		signal.Stop(interrupts)
		cancel()
	}()
	return ctx
})

// Context ends when the kernel is interrupted. A fit then saves its progress, and resumes when the cell is run again.
func Context() context.Context { return interruptible() }

// hasCheckpointSince reports whether a fit has written a checkpoint to the [Cache] since some time.
func hasCheckpointSince(since time.Time) bool {
	const fileClockTick = 20 * time.Millisecond // A file's modification time may lag time.Now by this much.
	paths, _ := filepath.Glob(filepath.Join(cacheDirectory, "*.checkpoint"))
	return slices.ContainsFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && !since.IsZero() && info.ModTime().After(since.Add(-fileClockTick))
	})
}
