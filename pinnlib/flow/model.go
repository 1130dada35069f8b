package flow

import (
	"fmt"
	"slices"

	"github.com/pinnlab/pinnlab/pinnlib/fit"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/runs"
)

// Model is a reconstructed flow. It survives encoding/json exactly, and is safe for concurrent use.
type Model struct {
	reconstruction
	Preset Preset
	// Regime names the class of flow that the fit assumed. A run of format 1 or 2 has none.
	Regime string
	// Re is the Reynolds number, which differs from GivenRe only if it was learned or corrected.
	Re, GivenRe float64
	// Window is the interrogation window of the observations.
	Window float64
	// Times are the observed times, in the user's clock, and Samples counts those of the velocity and of any dye.
	Times   []float64
	Samples int
	History fit.History
	// HeldOut are the samples that training did not see, in the user's frame and units.
	HeldOut Field
	// Loads are the first body's, and OtherLoads those of the rest. They are nil where the data does not surround it.
	Loads      *Loads
	OtherLoads []*Loads
	// Setup holds the nominal set-up against its calibration.
	Setup   Setup
	Verdict Verdict
	// Units are those of the files that the observations came from, which printed results go back to.
	Units Units
	// LacksDensity says that those files state units, and that no density was given. Pressures and forces are then per
	// unit density in Go, and are left out of printed columns and of the summary.
	LacksDensity bool
}

// The parts of a model that say where its bodies are.
type (
	// Reference converts between the user's frame and units and the inner ones.
	Reference = geometry.Reference
	// Solid is a body in units of the diameter.
	Solid = geometry.Solid
	// Kinematics is a body's centre, velocity and acceleration over time, in the laboratory frame.
	Kinematics = geometry.Kinematics
)

// Kind marks a flow's run directory.
const Kind = "viv"

// Save writes the model into a directory, which must not hold another.
func (m *Model) Save(dir string) error { return runs.SaveModel(dir, Kind, m) }

// Load reads a model from a run directory, or from one that Save wrote.
func Load(dir string) (*Model, error) {
	m := &Model{}
	err := runs.LoadModel(dir, Kind, m)
	if err != nil {
		return nil, err
	}
	return m, nil
}

// Method describes a model's networks.
type Method struct {
	// Sentences give the formulation, the wall model and what was observed.
	Sentences                  []string
	Width, Layers, TimeWindows int
	// HasExactWall says that no-slip is built into the network.
	// AllowsSlip says that the boundary layer is not resolved.
	HasExactWall, AllowsSlip bool
	// Geometry is planar, axisymmetric or three-dimensional.
	Geometry string
	// Pe is the Péclet number of a dye, or zero.
	Pe float64
}

// Method returns the model's.
func (m *Model) Method() Method {
	d := &m.design
	if d.formulation == nil {
		return Method{}
	}
	method := Method{
		Sentences: []string{d.formulation.description, d.wall.description},
		Width:     d.width, Layers: d.layers, TimeWindows: len(m.windows), HasExactWall: d.wall.isExact, AllowsSlip: d.wall.allowsSlip,
	}
	switch method.Geometry = "planar"; {
	case m.IsVolume():
		method.Geometry = "three-dimensional"
	case d.formulation.isAxisymmetric:
		method.Geometry = fmt.Sprintf("axisymmetric about y = %g", *m.Symmetry)
	}
	for _, term := range d.terms {
		method.Sentences = append(method.Sentences, term.description)
	}
	if m.residualWeights.momentum != nil {
		method.Sentences = append(method.Sentences, "The residuals weigh less where the samples show that the equations fail.")
	}
	if m.Symmetry != nil && !d.formulation.isAxisymmetric {
		method.Sentences = append(method.Sentences, fmt.Sprintf("The flow is mirrored about y = %g.", *m.Symmetry))
	}
	if m.Window > 0 {
		method.Sentences = append(method.Sentences, "Each vector is compared with the mean over its interrogation window.")
	}
	if d.diffusivity > 0 {
		method.Pe = 1 / d.diffusivity
	}
	method.Sentences = slices.DeleteFunc(method.Sentences, func(sentence string) bool { return sentence == "" })
	return method
}
