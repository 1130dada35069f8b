// Package flow reconstructs velocity and pressure from samples of the velocity or of a dye, and infers the forces on
// any bodies, with their bands and a verdict.
//
//	wake := datasets.VIV2DOF()
//	model, err := flow.Fit(ctx, wake.Observations, flow.Settings{})
//	field, err := model.Predict(ctx, wake.Test.Points)
//	forces, err := model.Forces()
//
// Data goes in and comes out in the user's frame and units. The inner frame is dimensionless and moves with the first
// body, whose diameter is 1, in a stream of speed 1 along x.
//
// fit.go has the stages of a fit. regime.go chooses its formulation and its wall model, and term.go lists what it can
// observe.
package flow
