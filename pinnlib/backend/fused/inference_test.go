package fused_test

import (
	"testing"

	"github.com/pinnlab/pinnlab/datasets"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

// BenchmarkInference times whole calls on the fast preset's model. Forces come from the graph that Diagnose runs.
func BenchmarkInference(b *testing.B) {
	wake := datasets.OpenFOAM()
	model := must(flow.Fit(b.Context(), wake.Observations, flow.Settings{Steps: 20}))
	points := wake.Test.Points
	for name, call := range map[string]func(){
		"values":      func() { must(model.Predict(b.Context(), points)) },
		"derivatives": func() { must(model.Diagnose(b.Context(), points)) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				call()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*points.Len()), "ns/point")
		})
	}
}
