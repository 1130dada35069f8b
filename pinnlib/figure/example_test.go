package figure_test

import (
	"fmt"
	"log"
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/figure"
)

func Example() {
	period := figure.Range{Min: 0, Max: 2 * math.Pi}
	curves := figure.Plot{X: "t", Y: "signal", Series: []figure.Series{
		figure.Function("sine", period, math.Sin),
		figure.Function("cosine", period, math.Cos).As(figure.Dashed),
	}}

	grid := figure.NewGrid(period, period, 2500)
	values := grid.Sample(func(x, y float64) float64 { return math.Sin(x) * math.Sin(y) })
	field := figure.Map{Title: "sin x sin y", Grid: grid, Values: values, Signed: true}

	img, err := figure.Image(figure.Row(curves, field))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(img.Rect.Dx(), "pixels wide")
	// Output: 950 pixels wide
}
