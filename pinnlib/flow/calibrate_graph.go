package flow

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/pinnlab/pinnlab/pinnlib/jet"
	"github.com/pinnlab/pinnlab/pinnlib/network"
)

// setupParameter is a deviation of the set-up that changes the equations or the wall.
type setupParameter int

const (
	shiftX      setupParameter = iota // of the bodies
	shiftY                            //
	clockOffset                       // of the motion, in the middle of the window
	clockDrift                        // of that clock
	logTimeScale
	logSize
	logViscosity
	setupParameterCount
)

func (s setupParameter) isOfClock() bool { return s == clockOffset || s == clockDrift }

// setupName is the parameter that holds them, each in its unit.
const setupName = "setup"

// setupUnits let a typical deviation be reached in some hundred steps, and be steady by the end.
var setupUnits = [setupParameterCount]float64{0.05, 0.05, 0.1, 0.02, 0.03, 0.05, 0.5}

// calibrationNodes has a node for each setupParameter. It is nil except during calibration.
//
// The network's inputs stay those of the nominal set-up, and only the walls and the equations follow the parameters.
// One can then change without the whole flow having to move with it, and so converges in few steps.
type calibrationNodes []*graph.Node

func newCalibrationNodes(nodes network.Nodes, free []float64) (s calibrationNodes) {
	for i, isFree := range free {
		s = append(s, graph.MulScalar(jet.Columns(nodes[setupName], i, i+1), setupUnits[i]*isFree))
	}
	return s
}

func (s calibrationNodes) scaleViscosity(nominal *graph.Node) *graph.Node {
	if s == nil {
		return nominal
	}
	return graph.Mul(nominal, graph.Exp(s[logViscosity]))
}

// buildClocks returns how far the motion's clock is ahead of the samples', and the rate of each in true time.
func (s calibrationNodes) buildClocks(c columnNodes) (lead, sampleRate, motionRate *graph.Node) {
	lead = graph.Add(s[clockOffset], graph.Mul(s[clockDrift], c[columnTime]))
	sampleRate = graph.Exp(s[logTimeScale])
	return lead, sampleRate, graph.Mul(sampleRate, graph.OnePlus(s[clockDrift]))
}

// extrapolate returns a value some time later, given its rate.
func extrapolate(value, rate, time *graph.Node) *graph.Node {
	return graph.Add(value, graph.Mul(time, rate))
}

// locateWithBody reads rows that were drawn round the body, at times of the motion's clock.
func (s calibrationNodes) locateWithBody(d *design, nominal columnNodes) coordinates {
	if s == nil {
		return d.newCoordinates(nominal)
	}
	lead, sampleRate, motionRate := s.buildClocks(nominal)
	lag, size, c := graph.Neg(lead), graph.Exp(s[logSize]), slices.Clone(nominal)
	for _, column := range []int{columnProgress, columnPhase} {
		c[column], c[column+1] = extrapolate(c[column], c[column+1], lag), graph.Mul(sampleRate, c[column+1])
	}
	for column := columnPoses; column < d.posesEnd(); column += 2 {
		c[column+1] = graph.Mul(motionRate, c[column+1])
	}
	var offsets [2]jet.Jet
	for axis := range offsets {
		column := columnVelocity + 2*axis
		velocity, acceleration := c[column], c[column+1]
		c[columnX+axis] = graph.Mul(size, c[columnX+axis])
		c[column], c[column+1] = graph.Mul(motionRate, velocity), graph.Mul(graph.Square(motionRate), acceleration)
		offset := extrapolate(s[axis], extrapolate(velocity, acceleration, graph.MulScalar(lag, 0.5)), lead)
		offsetRate := graph.Sub(c[column], graph.Mul(sampleRate, extrapolate(velocity, acceleration, lag)))
		offsets[axis] = c.newTimeJet(offset, offsetRate)
	}
	at := d.newCoordinates(c)
	at.nominal, at.size = [2]jet.Jet{jet.Add(at.x, offsets[0]), jet.Add(at.y, offsets[1])}, size
	return at
}

// locateSample reads rows that were measured in the nominal set-up. The jets are right only in x and y.
// frameVelocityError is the true frame's velocity less the nominal one's, or nil.
func (s calibrationNodes) locateSample(d *design, nominal columnNodes) (at coordinates, frameVelocityError *graph.Node) {
	if s == nil {
		return d.newCoordinates(nominal), nil
	}
	lead, _, motionRate := s.buildClocks(nominal)
	c := slices.Clone(nominal)
	for column := columnPoses; column < d.posesEnd(); column += 2 {
		c[column] = extrapolate(c[column], c[column+1], lead)
	}
	var errors [2]*graph.Node
	for axis := range errors {
		column := columnVelocity + 2*axis
		velocity, acceleration := c[column], c[column+1]
		offset := extrapolate(s[axis], extrapolate(velocity, acceleration, graph.MulScalar(lead, 0.5)), lead)
		c[columnX+axis] = graph.Sub(c[columnX+axis], offset)
		c[column] = graph.Mul(motionRate, extrapolate(velocity, acceleration, lead))
		errors[axis] = graph.Sub(c[column], velocity)
	}
	at = d.newCoordinates(c)
	at.nominal, at.size = d.newCoordinates(nominal).nominal, graph.Exp(s[logSize])
	return at, graph.Concatenate(errors[:], 1)
}
