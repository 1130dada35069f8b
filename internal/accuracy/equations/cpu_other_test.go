//go:build !unix

package equations

import "time"

var startTime = time.Now()

// measureCPUTime stands in with the wall time.
func measureCPUTime() float64 { return time.Since(startTime).Seconds() }
