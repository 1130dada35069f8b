// Package viv analyses vortex-induced vibration: the mount of a body on springs, and its response to the stream.
//
//	wake := datasets.VIV2DOF()
//	model, err := flow.Fit(ctx, wake.Observations, flow.Settings{})
//	mount, err := viv.Identify(model, structure.Body{Mass: 2}) // mount.Damping, mount.Stiffness
//
// [MeasureResponse] gives one point of a response curve, and package campaign the whole curve.
package viv
