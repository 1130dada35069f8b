package validate

import (
	"fmt"

	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
)

// checkInteriors rejects a body that has a flow inside it. Vectors from a body that was not masked are slow, or are
// uncorrelated noise: they pass, and the fit drops them.
func (s Setup) checkInteriors() error {
	// Calibration corrects a shift of up to maxShift.
	const maxShift, nearGap, minCount = 0.04, 0.5, 12
	rows, stateAt, f := s.listRows(), s.NewStateCache(), s.Samples
	inside, nearCounts := make([][]int, len(s.Solids)), make([]int, len(s.Solids))
	for _, i := range rows {
		now := stateAt(s.ToInnerTime(f.T[i]))
		wall := s.FindNearestWall(now, s.ToInnerPosition(now, f.X[i], f.Y[i]), nearGap)
		if wall.Gap < -maxShift {
			inside[wall.Body] = append(inside[wall.Body], i)
		} else if wall.Gap < nearGap {
			nearCounts[wall.Body]++
		}
	}
	for body, interior := range inside {
		count, nearCount := len(interior), nearCounts[body]
		// Samples may be dense at the wall or avoid it, so the count is compared with both totals.
		isMany := count >= minCount && 200*count > len(rows) || count > 50 && nearCount > count
		if !isMany || 25*count <= nearCount || 10*count < 9*len(rows) && !s.looksLikeFluid(body, interior) {
			continue
		}
		name := fmt.Sprintf("body %d", body+1)
		if s.IsSingleCircle() {
			name = fmt.Sprintf("the cylinder of diameter %g", s.Diameter)
		}
		if 2*count > len(rows) {
			left, right := numeric.Range(f.X)
			return setting.Errorf("most samples lie inside %s, as x runs only from %.3g to %.3g: "+
				"give %s in that unit, which is metres if the file states units", name, left, right, diameterSetting)
		}
		return fmt.Errorf("%w; if those are right, remove the samples inside the body",
			s.errorfMisplaced("%.2g%% of the samples lie inside %s and show a flow there, as at x = %g, y = %g: check",
				100*float64(count)/float64(len(rows)), name, f.X[interior[count/2]], f.Y[interior[count/2]]))
	}
	return nil
}

// looksLikeFluid reports whether the velocities of some rows are correlated in space, and differ both from zero and
// from the body's.
func (s Setup) looksLikeFluid(body int, rows []int) bool {
	const boxSide = 0.125
	// Speeds over fastSpeed are a flow even if noisy. Those over slowSpeed are one if most of their energy is correlated.
	const correlatedFraction = 0.7
	fastSpeed, slowSpeed := 0.3, 0.05
	if s.Re > thinLayerRe { // the fluid beside a misplaced wall would be fast, unlike that of a turbulent near wake
		fastSpeed, slowSpeed = 0.5, 0.5
	}
	stateAt, f := s.NewStateCache(), s.Samples
	for _, isRelative := range []bool{false, true} {
		var sums PairSums
		var total float64
		for _, i := range rows {
			now := stateAt(s.ToInnerTime(f.T[i]))
			p, u, v := s.ToInnerPosition(now, f.X[i], f.Y[i]), f.U[i]/s.Speed, f.V[i]/s.Speed
			if isRelative {
				wallVelocity := now.PoseOf(body).VelocityAt(p)
				u, v = s.ToInnerVelocity(now, f.U[i], f.V[i])
				u, v = u-wallVelocity[0], v-wallVelocity[1]
			}
			sums.Add(geometry.Location{T: now.T, P: p}, boxSide, u, v)
			total += (u*u + v*v) / float64(len(rows))
		}
		correlated, hasPairs := sums.Estimate(1)
		if !hasPairs {
			correlated = total
		}
		if correlated < fastSpeed*fastSpeed && correlated < max(slowSpeed*slowSpeed, correlatedFraction*total) {
			return false
		}
	}
	return true
}
