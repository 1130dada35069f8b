package series

import (
	"math"
	"math/rand/v2"
	"testing"
)

// multisine is a sum of tones with a period of 1024 samples.
func multisine(samples int) []float64 {
	rng, x := rand.New(rand.NewPCG(1, 1)), make([]float64, samples)
	for tone := 5.0; tone < 100; tone++ {
		phase := 2 * math.Pi * rng.Float64()
		for i := range x {
			x[i] += math.Sin(2*math.Pi*tone*float64(i)/1024 + phase)
		}
	}
	return x
}

func newData(x []float64) Data {
	record := Record{Inputs: [][]float64{x}, Outputs: [][]float64{x}}
	return Data{Inputs: []string{"x"}, Outputs: []string{"y"}, Records: []Record{record}}
}

func TestAWholePeriodIsToldFromACut(t *testing.T) {
	x := multisine(3000)
	period := FindPeriod(x)
	if period != 1024 || FindPeriod(x[:1024]) != 0 {
		t.Errorf("got the period %d", period)
	}
	if !IsContinuation(x[:1024], x[:1024]) || !IsContinuation(x[:700], x[700:]) {
		t.Error("a true sequel was not recognised")
	}
	for cut := 200; cut < 1024; cut++ {
		if IsContinuation(x[:cut], x[:cut]) {
			t.Errorf("the first %d samples were taken for a period", cut)
		}
	}
}

func TestARepeatingDriveIsHeldOutInEveryPeriod(t *testing.T) {
	s, held := NewSplit(newData(multisine(4096)), 0), 0
	train := s.Train.Records[0]
	for i := range 4096 {
		if train.Measured(i) == s.Validation.Records[0].Measured(i) || train.Measured(i) != train.Measured(i%1024) {
			t.Fatalf("sample %d leaks", i)
		}
		if !train.Measured(i) {
			held++
		}
	}
	if held < 600 || held > 1000 {
		t.Errorf("%d samples of 4096 are held out", held)
	}
}

func TestAnAmplitudeIsHeldOutWhole(t *testing.T) {
	const period, repeats = 40, 3
	var x []float64
	for i := range 6 * repeats * period {
		amplitude := math.Pow(1.6, float64(i/period/repeats))
		x = append(x, amplitude*math.Sin(2*math.Pi*float64(i)/period))
	}
	s := NewSplit(newData(x), 0)
	// A stage's second and third falls are alike, so neither may vouch for the other.
	stagesHeld := 0
	for fall := period + period/2; fall < len(x); fall += repeats * period {
		held := s.Validation.Records[0].Measured(fall)
		if held != s.Validation.Records[0].Measured(fall+period) {
			t.Errorf("the amplitude at sample %d is on both sides", fall)
		}
		if held {
			stagesHeld++
		}
	}
	if stagesHeld == 0 {
		t.Errorf("no amplitude is among the %s", s.Description)
	}
}
