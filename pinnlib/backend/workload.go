package backend

import (
	"log/slog"
	"math"
	"runtime"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"
)

// Workload is the size of an iterative computation.
type Workload struct {
	StepCount int
	// StepFLOPs counts the floating-point operations in the matrix products of one step.
	StepFLOPs float64
	Float64   bool
}

// costModel estimates run times. coreFLOPS is of the order that `pinnlab bench step` gives. The GPU's values are
// assumptions, which benchmarks/cuda.py can check.
var costModel = struct {
	// coreFLOPS and gpuFLOPS are sustained operations per second, in float32.
	coreFLOPS, gpuFLOPS float64
	// gpuStartupSeconds covers loading the plugin and compiling. gpuStepSeconds is the latency of a step.
	gpuStartupSeconds, gpuStepSeconds float64
}{coreFLOPS: 50e9, gpuFLOPS: 10e12, gpuStartupSeconds: 15, gpuStepSeconds: 1.5e-3}

// isFasterOnGPU compares the estimated run times on a GPU and on coreCount CPU cores.
func (w Workload) isFasterOnGPU(coreCount int) bool {
	flops := float64(w.StepCount) * w.StepFLOPs
	if w.Float64 {
		flops *= 2
	}
	gpuSeconds := costModel.gpuStartupSeconds + float64(w.StepCount)*costModel.gpuStepSeconds + flops/costModel.gpuFLOPS
	return gpuSeconds < flops/(float64(coreCount)*costModel.coreFLOPS)
}

// BuildOnGPU calls build with xla:cuda if GOMLX_BACKEND is unset, the plugin is installed and the GPU is expected to
// finish the workload first. If it reports false, the caller uses the [Default] backend. A failure is only logged.
func BuildOnGPU[T any](w Workload, build func(gpu compute.Backend) (T, error)) (result T, ok bool) {
	if getConfiguredName() != "" || !w.isFasterOnGPU(runtime.GOMAXPROCS(0)) || checkCUDA() != nil {
		return result, false
	}
	gpu, err := openGPU()
	if err == nil {
		result, err = build(gpu)
	}
	if err != nil {
		slog.Warn("xla:cuda failed, so this stage of the fit runs on the CPU", "error", err)
		return result, false
	}
	slog.Info("this stage of the fit runs on xla:cuda")
	return result, true
}

var openGPU = sync.OnceValues(func() (compute.Backend, error) { return Open("xla:cuda") })

// CompileForSteps is [Compile] for a graph that will run stepCount times. If be is nil, [BuildOnGPU] may move it to
// the GPU, and build is then called twice.
func CompileForSteps(
	be compute.Backend, name string, stepCount int, build func(*graph.Graph) []*graph.Node,
) (*Program, error) {
	workload := Workload{StepCount: stepCount}
	program, err := Compile(be, name, func(g *graph.Graph) []*graph.Node {
		outputs := build(g)
		workload.StepFLOPs = countFLOPs(outputs)
		return outputs
	})
	if be != nil || err != nil {
		return program, err
	}
	gpuProgram, ok := BuildOnGPU(workload, func(gpu compute.Backend) (*Program, error) { return Compile(gpu, name, build) })
	if !ok {
		return program, nil
	}
	program.Close()
	return gpuProgram, nil
}

// countFLOPs counts the operations of the matrix products that the outputs depend on. It returns zero for a graph
// with a loop, since a GPU then waits on kernel launches in every iteration.
func countFLOPs(outputs []*graph.Node) (flops float64) {
	for node := range Ancestors(outputs...) {
		switch node.Type() {
		case graph.NodeTypeWhile:
			return 0
		case graph.NodeTypeDotGeneral:
			// The sizes of a product's three matrices multiply to (m k n)².
			sizes := float64(node.Shape().Size())
			for _, input := range node.Inputs() {
				sizes *= float64(input.Shape().Size())
			}
			flops += 2 * math.Round(math.Sqrt(sizes))
		}
	}
	return flops
}

// Ancestors returns the given nodes and all those that they are computed from.
func Ancestors(nodes ...*graph.Node) map[*graph.Node]bool {
	visited := map[*graph.Node]bool{}
	var visit func([]*graph.Node)
	visit = func(nodes []*graph.Node) {
		for _, node := range nodes {
			if !visited[node] {
				visited[node] = true
				visit(node.Inputs())
			}
		}
	}
	visit(nodes)
	return visited
}
