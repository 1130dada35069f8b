// Package cfd simulates two-dimensional flow round a cylinder on springs.
//
//	result, err := cfd.Simulate(ctx, cfd.Settings{Re: 150, DOF: 2, Mass: 2, ReducedVelocity: 5}, cfd.Sampling{})
//	// result.Case holds samples to fit, and the true pressure and forces to score the fit on.
//
// Start gives the limit cycle's amplitudes and forces without a record, and the flow at any point and later time:
//
//	flow, err := cfd.Start(ctx, cfd.Settings{Re: 100, Resolution: cfd.Coarse})
//	fmt.Println(flow.Summary.Frequency)
//	snapshot, err := flow.At(ctx, 1.5)
//	fmt.Println(snapshot.At(2, 0).Vorticity)
//
// The solver steps vorticity and stream function in the cylinder's frame, with Fourier modes round the cylinder,
// sixth-order differences along the radius and third order in time. docs/solver.md has the method and its validation.
package cfd
