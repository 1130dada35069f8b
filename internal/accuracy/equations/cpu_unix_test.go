//go:build unix

package equations

import (
	"syscall"
	"time"
)

// measureCPUTime returns the seconds that this process has run, which a busy machine changes little.
func measureCPUTime() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for invalid arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}
