package backend

import (
	"runtime"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
)

func TestFusedKernelsAreNEONOnlyOnArm(t *testing.T) {
	be, err := Open("fused")
	if err != nil {
		t.Fatal(err)
	}
	kernels := be.Description()
	if strings.Contains(kernels, "NEON") != (runtime.GOARCH == "arm64") {
		t.Errorf("on %s it is the %s", runtime.GOARCH, kernels)
	}
}

func TestOnlyLargeWorkloadsAreFasterOnGPU(t *testing.T) {
	for name, c := range map[string]struct {
		workload Workload
		expected bool
	}{
		"default flow fit":            {Workload{StepCount: 6000, StepFLOPs: 2.5e8}, false},
		"wide network":                {Workload{StepCount: 6000, StepFLOPs: 3e10}, true},
		"wide network, few steps":     {Workload{StepCount: 50, StepFLOPs: 3e10}, false},
		"Gauss-Newton, 1000 by 3000":  {Workload{StepCount: 50, StepFLOPs: 3.3e9, Float64: true}, false},
		"Gauss-Newton, 8000 by 20000": {Workload{StepCount: 50, StepFLOPs: 1.5e12, Float64: true}, true},
	} {
		if c.workload.isFasterOnGPU(8) != c.expected {
			t.Errorf("%s: expected %t", name, c.expected)
		}
	}
}

func TestFLOPCountSkipsUnusedProducts(t *testing.T) {
	var flops float64
	program, err := Compile(nil, "products", func(g *graph.Graph) []*graph.Node {
		a, b := Input(g, "a", 3, 5), Input(g, "b", 5, 7)
		graph.Einsum("ki,kj->ij", b, b)
		outputs := []*graph.Node{graph.Sin(graph.MatMul(a, b))}
		flops = countFLOPs(outputs)
		return outputs
	})
	if err != nil {
		t.Fatal(err)
	}
	program.Close()
	if flops != 2*3*5*7 {
		t.Errorf("counted %g operations", flops)
	}
}
