package flow

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/pinnlab/pinnlab/pinnlib/fit"
	"github.com/pinnlab/pinnlab/pinnlib/flow/internal/geometry"
	"github.com/pinnlab/pinnlab/pinnlib/jet"
	"github.com/pinnlab/pinnlab/pinnlib/shape"
)

// wallModel says how the bodies enter a fit.
type wallModel struct {
	// name is stored in runs, and description is a sentence for the report.
	name, description string
	// isExact says that the wall condition is built into the network. hasRadialBases says that it is a loss term.
	isExact, hasRadialBases bool
	// allowsSlip says that the boundary layer is not modelled, so the friction is only estimated.
	allowsSlip bool
	// featureCount counts the inputs that buildGraph adds, apart from radial bases.
	featureCount int
	buildGraph   func(*design, coordinates) wallGraph
	// newInput and buildLoss, if set, impose the wall condition. newInput returns nothing if no wall is in the region.
	newInput  func(*sampler) []fit.Input
	buildLoss func(lossGraph) *graph.Node
	// weighResiduals, if set, replaces the weights of a no-slip wall. whitenResiduals, if set, rescales the residuals.
	weighResiduals  func(collocator, geometry.State, shape.Point, geometry.WallDistance) (momentum, continuity float64)
	whitenResiduals func(g flowGraph, divergence, momentum *graph.Node) (_, _ *graph.Node)
	// nearWallDepth, if set, replaces that of tuning.
	nearWallDepth float64

	// These are as in a regime.
	limitFactor  float64
	errorFloor   errorFloor
	weightBounds weightBounds
}

// wallGraph builds a wall into the graph of a flow.
type wallGraph interface {
	listFeatures() []jet.Jet
	constrainStreamFunction(psi jet.Jet) jet.Jet
	constrainVelocity(components []jet.Jet) []jet.Jet
	// addPressure adds a known part, given the frame's acceleration.
	addPressure(p jet.Jet, ax, ay *graph.Node) jet.Jet
}

// wallModels lists them all, for stored runs. Source of their numbers: the studies promises and bodies.
var wallModels = []*wallModel{&noBody, &hiddenWall, &exactWall, &penaltyWall, &unresolvedWall}

var (
	// The data of noBody may still end at undeclared walls.
	noBody = wallModel{
		name: "no-body", buildGraph: buildRadialBases, limitFactor: 1, weightBounds: weightBounds{noiseFactor: 0.2, ceiling: 0.15},
	}
	// hiddenWall is a single circle outside the region.
	hiddenWall = wallModel{
		name: "hidden", buildGraph: buildRadialBases, limitFactor: 1, weightBounds: weightBounds{noiseFactor: 1, ceiling: math.Inf(1)},
	}
)

func chooseWallModel(d *geometry.Domain, r *regime) *wallModel {
	switch {
	case r.wall != nil:
		return r.wall
	case len(d.Solids) == 0:
		return &noBody
	case !d.IsSingleCircle():
		return &penaltyWall
	case d.Solids[0].Sectors == 0:
		return &hiddenWall
	}
	return &exactWall
}

// resolvesWall reports whether the flow can be accurate up to every wall. It cannot where the wall condition is a loss
// term, nor in the thin boundary layer of a turbulent flow.
func (d *design) resolvesWall() bool { return !d.wall.hasRadialBases && !d.formulation.isTurbulent() }
