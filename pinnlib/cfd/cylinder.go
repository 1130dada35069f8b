package cfd

// mount is what holds the cylinder.
type mount struct {
	dof                      int
	mass, damping, stiffness float64
	// drive, if set, prescribes the velocity in place of the spring, and leaves the position as it is.
	drive func(t float64) complex128
}

// moveCylinder solves m a + c v + k x = F for the newest state, whose fluid does not yet feel the cylinder's velocity.
// The force is linear in that velocity, so the added mass is implicit and even a massless cylinder is stable.
func (s *solver) moveCylinder() {
	next, m := s.history[0], s.mount
	if m.drive != nil {
		next.position, next.velocity = s.history[1].position, m.drive(s.time)
		return
	}
	// v = rate x + pastVelocity, and a = rate v + pastAcceleration.
	rate := backwardDifference[0] / s.dt
	var pastVelocity, pastAcceleration complex128
	for k := 1; k < levels; k++ {
		pastVelocity += times(backwardDifference[k]/s.dt, s.history[k].position)
		pastAcceleration += times(backwardDifference[k]/s.dt, s.history[k].velocity)
	}
	pressure, viscous := s.wallForces(next.vorticity)
	inertia, resistance := m.mass-displacedMass, s.stokes.resistance()
	load := pressure + viscous + complex(resistance, 0) -
		times(inertia, pastAcceleration) + times(m.stiffness/rate, pastVelocity)
	next.velocity = m.free(times(1/(inertia*rate+m.damping+m.stiffness/rate+resistance), load))
	next.position = m.free(times(1/rate, next.velocity-pastVelocity))
}

// free keeps the parts of a vector along which the cylinder can move.
func (m mount) free(z complex128) complex128 {
	return [...]complex128{0, complex(0, imag(z)), z}[m.dof]
}

// Cylinder is the cylinder's motion, and the force on it per unit span, at one time. Each vector is x + iy, so a
// force is drag + i lift. Force coefficients are twice the forces.
type Cylinder struct {
	Position, Velocity, Acceleration complex128
	PressureForce, ViscousForce      complex128
}

// Force returns the whole fluid force.
func (c Cylinder) Force() complex128 { return c.PressureForce + c.ViscousForce }

// cylinderAt interpolates to a time within the history.
func (s *solver) cylinderAt(t float64) (c Cylinder) {
	value, slope := s.timeWeights(t)
	for k, h := range s.history {
		pressure, viscous := s.wallForces(h.vorticity)
		c.Position += times(value[k], h.position)
		c.Velocity += times(value[k], h.velocity)
		c.Acceleration += times(slope[k], h.velocity)
		c.PressureForce += times(value[k], pressure)
		c.ViscousForce += times(value[k], viscous)
	}
	c.PressureForce += times(displacedMass, c.Acceleration)
	return c
}
