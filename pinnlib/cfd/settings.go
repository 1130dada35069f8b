package cfd

import (
	"cmp"
	"errors"
	"fmt"
	"math"
)

// Coarse is the lowest Resolution. It runs several times faster than the default, with amplitudes and forces good to
// about 2%: enough for a sweep, but too coarse for a flow to reconstruct.
const Coarse = 0.5

// Settings describe a flow. All is dimensionless: the density, the diameter and the free stream's speed are 1.
type Settings struct {
	// Re is the Reynolds number, from 10 to 500.
	Re float64 `json:"re"`
	// DOF is 0 for a fixed cylinder, 1 for one that moves across the stream, and 2 for one that also moves along it.
	DOF int `json:"dof"`
	// Mass, Damping and Stiffness are per unit span, and the same in both directions. A fixed cylinder ignores them.
	Mass      float64 `json:"mass"`
	Damping   float64 `json:"damping"`
	Stiffness float64 `json:"stiffness"`
	// ReducedVelocity sets the stiffness instead, to Mass (2π/ReducedVelocity)².
	ReducedVelocity float64 `json:"ur,omitzero"`
	// Resolution multiplies the numbers of rings and modes, from Coarse to 2. The default is 1.
	Resolution float64 `json:"resolution"`
	// Transient starts the flow just after the cylinder's release, or as a fixed one begins to shed, not at the limit
	// cycle.
	Transient bool `json:"transient"`
	// MaxTime is how long to look for a limit cycle. The default is 400.
	MaxTime float64 `json:"max_time"`
	// Progress, if set, is called about once per unit of time.
	Progress func(Status) `json:"-"`
}

// Status says how far a simulation has come.
type Status struct {
	// Stage is "starting", "settling", "refining" or "recording".
	Stage string
	// Time is the time since the fluid began to move.
	Time float64
	// Change is the relative difference between recent cycles, or zero while there are too few.
	Change float64
}

// checkRange also rejects NaN.
func checkRange(name string, value, lo, hi float64, remedy string) error {
	if value >= lo && value <= hi {
		return nil
	}
	return fmt.Errorf("%s is %.9g, but must be from %.9g to %.9g: %s", name, value, lo, hi, remedy)
}

// applyDefaults fills in the defaults and the stiffness, and rejects what the solver cannot resolve.
func (s Settings) applyDefaults() (Settings, error) {
	s.Resolution, s.MaxTime = cmp.Or(s.Resolution, 1), cmp.Or(s.MaxTime, 400)
	err := cmp.Or(
		checkRange("the Reynolds number", s.Re, 10, 500,
			"the solver is laminar and two-dimensional, and its grid suits that range"),
		checkRange("the number of degrees of freedom", float64(s.DOF), 0, 2,
			"0 is fixed, 1 moves across the stream, 2 also along it"),
		checkRange("the resolution", s.Resolution, Coarse, 2, "1 resolves the wake, and the cost grows as the cube"),
		checkRange("the longest time to settle", s.MaxTime, 50, 10000, "a cycle takes about 6"),
	)
	if err != nil || s.DOF == 0 {
		s.Mass, s.Damping, s.Stiffness, s.ReducedVelocity = 0, 0, 0, 0
		return s, err
	}
	if (s.Stiffness == 0) == (s.ReducedVelocity == 0) {
		return s, errors.New("a moving cylinder needs a spring: give either its stiffness or the reduced velocity, not both")
	}
	if s.Stiffness < 0 || s.ReducedVelocity < 0 {
		return s, errors.New("the stiffness or reduced velocity must be positive")
	}
	if s.Stiffness == 0 {
		omega := 2 * math.Pi / s.ReducedVelocity
		s.Stiffness, s.ReducedVelocity = s.Mass*omega*omega, 0
	}
	return s, cmp.Or(
		checkRange("the mass", s.Mass, 0.01, 200, "give it per unit span, in units of density times diameter squared"),
		checkRange("the damping", s.Damping, 0, 1e6, "give it per unit span, in units of density times speed times diameter"),
		checkRange("the natural period with added mass", 2*math.Pi*math.Sqrt((s.Mass+displacedMass)/s.Stiffness), 1, 200,
			"change the stiffness or reduced velocity, or fix the cylinder if the spring is that stiff"),
	)
}

// gridScale is the grid's scale at a resolution. Shear layers thin as the square root of the Reynolds number.
func (s Settings) gridScale(resolution float64) float64 {
	return resolution * math.Sqrt(max(s.Re/150, 1))
}
