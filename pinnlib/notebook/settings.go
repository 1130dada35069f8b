package notebook

import (
	"github.com/pinnlab/pinnlab/pinnlib/fit"
)

// quickSteps is the length of every fit when [Quick] is on.
const quickSteps = 40

// Training completes a fit's settings for a notebook: it is kept in the [Cache], and shown [Live]
// unless it has a Progress function already.
func Training(s fit.Settings) fit.Settings {
	s.Steps, s.Checkpoints = steps(s.Steps), Cache()
	if s.Progress == nil {
		s.Progress = Live()
	}
	return s
}

func steps(asked int) int {
	if Quick() {
		return quickSteps
	}
	return asked
}
