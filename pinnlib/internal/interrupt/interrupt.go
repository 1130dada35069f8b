// Package interrupt makes work cancellable that cannot poll a context, such as a blocking read or a library's decoder.
package interrupt

import "context"

// Run returns the result of work, or the context's error as soon as ctx is cancelled. The work then continues in the
// background until it returns, so it must not write to memory that the caller reads. ctx may be nil.
func Run[T any](ctx context.Context, work func() (T, error)) (T, error) {
	if ctx == nil || ctx.Done() == nil {
		return work()
	}
	var result, zero T
	if ctx.Err() != nil {
		return zero, ctx.Err()
	}
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}
