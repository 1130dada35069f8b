package cfd_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pinnlab/pinnlab/pinnlib/cfd"
)

// Below Re = 47 a fixed cylinder sheds no vortices, and a bubble of reversed flow stays behind it.
func ExampleStart() {
	ctx := context.Background()
	flow, err := cfd.Start(ctx, cfd.Settings{Re: 20, Resolution: cfd.Coarse})
	if err != nil {
		log.Fatal(err)
	}
	snapshot, err := flow.At(ctx, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, Cd = %.1f, reversed: %t\n", flow.Summary.Regime, flow.Summary.MeanCd, snapshot.At(1, 0).U < 0)
	// Output: steady, Cd = 2.0, reversed: true
}
