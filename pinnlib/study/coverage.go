package study

import (
	"fmt"

	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

// coverage compares the bands and the warnings of some fits with their true errors.
type coverage struct {
	// trustedCount counts the trusted fits with forces. violationCount counts those of them in which the rms error of
	// drag or lift is over twice that of its band.
	trustedCount, violationCount int
	// calibratedCount counts the fits without a calibration error, and warnedCount those of them with a warning.
	calibratedCount, warnedCount int
	// Over the trusted fits: the mean fraction of the true forces inside the bands, and the median of band over rms error.
	meanFraction, medianWidthRatio float64
}

func (s Summary) computeCoverage() (c coverage) {
	var widthRatios []float64
	for _, g := range s.Groups {
		for _, r := range g.Results {
			c.countWarnings(r)
			if r.WarningCount > 0 || r.Score.Drag.Band == 0 {
				continue
			}
			drag, lift := r.Score.Drag, r.Score.Lift
			c.trustedCount++
			if violatesBand(drag) || violatesBand(lift) {
				c.violationCount++
			}
			c.meanFraction += (drag.Held + lift.Held) / 2
			widthRatios = append(widthRatios, drag.Band/drag.Relative, lift.Band/lift.Relative)
		}
	}
	if c.trustedCount > 0 {
		c.meanFraction /= float64(c.trustedCount)
		c.medianWidthRatio, _, _ = computeMedianAndRange(widthRatios)
	}
	return c
}

func violatesBand(e flow.ForceError) bool { return !(e.Relative <= 2*e.Band) }

func (c *coverage) countWarnings(r Result) {
	if r.Trial.Slips != (Slips{}) || r.Trial.Re != 0 {
		return
	}
	c.calibratedCount++
	if r.WarningCount > 0 {
		c.warnedCount++
	}
}

func (c coverage) String() string {
	text := fmt.Sprintf("Of %d fits without a calibration error, %d have a warning.", c.calibratedCount, c.warnedCount)
	if c.trustedCount == 0 {
		return text
	}
	return text + fmt.Sprintf(" Of %d trusted fits, %d have a force error over twice its band. "+
		"Their 90%% bands cover %.0f%% of the true forces, and are a median of %.1f times the rms error.",
		c.trustedCount, c.violationCount, 100*c.meanFraction, c.medianWidthRatio)
}
