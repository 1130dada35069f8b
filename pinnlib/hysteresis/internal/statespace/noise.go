package statespace

import (
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis/internal/series"
)

// Anchor keeps noise in a drive from wearing away a memory that fades with every reversal. It holds the drive at
// which the memory was last updated, and the way in which it then moved. A small reversal leaves the memory as it is,
// and the response is worked out from the anchor, so the drive comes back along the curve on which it left.
type Anchor [2]float64

// ReversalFraction is the part of the drive's range within which a new model takes a reversal to be reversible.
const ReversalFraction = 0.01

// Advance moves the anchor to x, unless x lies within the band behind it. It reports whether it moved.
func (a *Anchor) Advance(x, band float64) bool {
	change := x - a[0]
	if change == 0 || change*a[1] <= 0 && math.Abs(change) <= band {
		return false
	}
	*a = Anchor{x, series.Sign(change)}
	return true
}

// RateFilter reads a drive's rate through two lags, so that noise does not swamp it however dense the samples.
// They are mixed so that their delays cancel.
type RateFilter struct {
	// Lag is the time constant of the slower one.
	Lag float64 `json:"Lag"`

	dt, decay, mix float64
}

// NewRateFilter suits a drive that takes the given time to move by its standard deviation.
func NewRateFilter(timeScale float64) RateFilter { return RateFilter{Lag: timeScale / 25} }

// FindSettledIndex returns the first sample at which the reading holds, if the drive was already moving before the
// record. At most a twentieth of the record comes before it.
func (s *RateFilter) FindSettledIndex(r series.Record) (i int) {
	for s.Lag > 0 && i < r.Len()/20 && (i < 3 || r.Time[i]-r.Time[0] < 5*s.Lag) {
		i++
	}
	return i
}

// Update takes in a change of the drive. The state is the two lagged rates, and the reading.
func (s *RateFilter) Update(state *[3]float64, dt, change float64) {
	if dt != s.dt {
		s.dt, s.decay = dt, max(math.Exp(-dt/s.Lag), 1e-4)
		fast, slow := 0.5+s.decay*s.decay/(1-s.decay*s.decay), 0.5+s.decay/(1-s.decay)
		s.mix = fast / (slow - fast)
	}
	rate := change / dt
	state[0] = rate + (state[0]-rate)*s.decay*s.decay
	state[1] = rate + (state[1]-rate)*s.decay
	state[2] = state[0] + s.mix*(state[0]-state[1])
}
