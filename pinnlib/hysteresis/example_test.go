package hysteresis_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
)

// A gear with a backlash of 0.2 is learned from its motion, and then stepped as a controller would.
func Example() {
	var motor, load []float64
	for i, position := 0.0, 0.0; i < 1000; i++ {
		angle := math.Sin(i/10) * math.Cos(i/73)
		position = min(max(position, angle-0.1), angle+0.1)
		motor, load = append(motor, angle), append(load, position)
	}
	record := hysteresis.Record{Inputs: [][]float64{motor}, Outputs: [][]float64{load}}
	data := hysteresis.Data{Inputs: []string{"motor"}, Outputs: []string{"load"}, Records: []hysteresis.Record{record}}

	ctx := context.Background()
	model, err := hysteresis.Fit(ctx, data, hysteresis.Settings{Model: hysteresis.StateSpace})
	if err != nil {
		log.Fatal(err)
	}
	stepper, err := model.Stepper(ctx, record)
	if err != nil {
		log.Fatal(err)
	}
	for _, angle := range []float64{0.8, 0.7, 0.3} {
		outputs, err := stepper.Step(0, angle)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("motor %.1f, load %.1f\n", angle, outputs[0])
	}
	// Output:
	// motor 0.8, load 0.7
	// motor 0.7, load 0.7
	// motor 0.3, load 0.4
}
