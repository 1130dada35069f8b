package backend

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/pinnlab/pinnlab/pinnlib/backend/fused"
)

// Program is a compiled graph from arrays to arrays, of float32 or of float64.
type Program struct {
	// Executable runs on buffers, for callers that keep their arrays on the device.
	Executable compute.Executable

	backend compute.Backend
	builder compute.Builder
	graph   *graph.Graph
	inputs  []shapes.Shape
	outputs []shapes.Shape
}

// Input adds a float32 input to a graph that [Compile] is building. Inputs count in the order they are made.
func Input(g *graph.Graph, name string, dims ...int) *graph.Node {
	return graph.Parameter(g, name, shapes.Make(dtypes.Float32, dims...))
}

// Input64 is [Input] for float64.
func Input64(g *graph.Graph, name string, dims ...int) *graph.Node {
	return graph.Parameter(g, name, shapes.Make(dtypes.Float64, dims...))
}

// Compile compiles the outputs that build returns, for be or, if that is nil, the [Default] backend.
func Compile(be compute.Backend, name string, build func(*graph.Graph) []*graph.Node) (_ *Program, err error) {
	defer Recover(&err)
	if be == nil {
		be, err = Default()
		if err != nil {
			return nil, err
		}
	}
	p := &Program{backend: be}
	p.graph = graph.NewGraph(capturingBackend{be, p}, name).WithAnnotations(false)
	err = p.graph.Compile(build(p.graph)...)
	if err != nil {
		return nil, err
	}
	why := fused.Fallback(p.Executable)
	if be.Name() == fused.Name && why != "" {
		slog.Warn("the fused executor lacks kernels for this graph, which may make it slow",
			"graph", name, "reason", why)
	}
	_, p.inputs = p.Executable.Inputs()
	p.outputs = p.Executable.Outputs()
	return p, nil
}

// AllowRounding applies [fused.AllowRounding] to a graph that [Compile] is building.
func AllowRounding(g *graph.Graph, allowed bool) { fused.AllowRounding(builderOf(g), allowed) }

// AllowSplitting applies [fused.AllowSplitting] to a graph that [Compile] is building.
func AllowSplitting(g *graph.Graph, allowed bool) { fused.AllowSplitting(builderOf(g), allowed) }

func builderOf(g *graph.Graph) compute.Builder {
	graph.ScalarZero(g, dtypes.Float32) // a graph makes its builder for its first node
	return g.Backend().(capturingBackend).into.builder
}

// A graph keeps its executable to itself and wraps every output in a tensor at every run.
// These two wrappers get hold of the executable, so that a training step need not pay for that.
type (
	capturingBackend struct {
		compute.Backend
		into *Program
	}
	capturingBuilder struct {
		compute.Builder
		into *Program
	}
)

func (b capturingBackend) Builder(name string) compute.Builder {
	b.into.builder = b.Backend.Builder(name)
	return capturingBuilder{b.into.builder, b.into}
}

func (b capturingBuilder) Compile() (executable compute.Executable, err error) {
	b.into.Executable, err = b.Builder.Compile()
	return b.into.Executable, err
}

// Upload copies the values of the given input to the device.
func (p *Program) Upload(input int, values []float32) (compute.Buffer, error) {
	return upload(p, input, values)
}

// Run evaluates a float32 program on arrays of the host.
func (p *Program) Run(inputs ...[]float32) ([][]float32, error) { return run(p, nil, inputs) }

// Run64 is [Program.Run] for float64.
func (p *Program) Run64(inputs ...[]float64) ([][]float64, error) { return run(p, nil, inputs) }

// Run64Into is [Program.Run64] that fills the caller's arrays, which saves allocating a large Jacobian at each step.
func (p *Program) Run64Into(outputs [][]float64, inputs ...[]float64) error {
	if len(outputs) != len(p.outputs) {
		return fmt.Errorf("%s has %d outputs, not %d", p.graph.Name(), len(p.outputs), len(outputs))
	}
	_, err := run(p, outputs, inputs)
	return err
}

// RunResident64 runs a float64 program whose first inputs are resident on the device, and stay valid. It downloads the
// first output. The others stay on the device, until the caller passes them to [Free].
func (p *Program) RunResident64(resident []compute.Buffer, inputs ...[]float64) ([]float64, []compute.Buffer, error) {
	results, err := execute(p, resident, inputs)
	if err != nil {
		return nil, nil, err
	}
	first := make([]float64, p.outputs[0].Size())
	return first, results[1:], errors.Join(results[0].ToFlatData(first), results[0].Finalize())
}

// Free releases device buffers without waiting for the garbage collector, which does not see device memory.
// It skips nil ones.
func Free(buffers ...compute.Buffer) {
	for _, buffer := range buffers {
		if buffer != nil {
			_ = buffer.Finalize() // it fails only for a buffer that is already released
		}
	}
}

func check[T float32 | float64](p *Program, kind string, i int, values []T, shape shapes.Shape) error {
	if len(values) != shape.Size() || shape.DType != dtypes.FromGenericsType[T]() {
		return fmt.Errorf("%s: %s %d has %d values of %T but the shape %s", p.graph.Name(), kind, i, len(values), T(0), shape)
	}
	return nil
}

func upload[T float32 | float64](p *Program, input int, values []T) (compute.Buffer, error) {
	err := check(p, "input", input, values, p.inputs[input])
	if err != nil {
		return nil, err
	}
	return p.backend.BufferFromFlatData(0, values, p.inputs[input])
}

// execute uploads the inputs that follow the resident ones, and runs the program.
func execute[T float32 | float64](p *Program, resident []compute.Buffer, inputs [][]T) ([]compute.Buffer, error) {
	if len(resident)+len(inputs) != len(p.inputs) {
		return nil, fmt.Errorf("%s takes %d inputs, not %d", p.graph.Name(), len(p.inputs), len(resident)+len(inputs))
	}
	buffers, donate := slices.Clone(resident), make([]bool, len(p.inputs))
	for _, values := range inputs {
		buffer, err := upload(p, len(buffers), values)
		if err != nil {
			return nil, err
		}
		donate[len(buffers)] = true
		buffers = append(buffers, buffer)
	}
	return p.Executable.Execute(buffers, donate, 0)
}

// run allocates the outputs if they are nil.
func run[T float32 | float64](p *Program, outputs, inputs [][]T) (_ [][]T, err error) {
	for i, shape := range p.outputs {
		if i == len(outputs) {
			outputs = append(outputs, make([]T, shape.Size()))
		}
		err = check(p, "output", i, outputs[i], shape)
		if err != nil {
			return nil, err
		}
	}
	results, err := execute(p, nil, inputs)
	if err != nil {
		return nil, err
	}
	for i, result := range results {
		err = errors.Join(err, result.ToFlatData(outputs[i]), result.Finalize())
	}
	return outputs, err
}

// Describe writes every operation and constant of the program, for a hash that changes when an equation does.
func (p *Program) Describe(w io.Writer) error {
	for _, node := range p.graph.Nodes() {
		var constant any
		if node.Type() == graph.NodeTypeConstant && node.ConstantValue() != nil {
			constant = node.ConstantValue().Value()
		}
		_, err := fmt.Fprintln(w, node, constant)
		if err != nil {
			return err
		}
	}
	return nil
}

// Backend returns the backend that the program was compiled for.
func (p *Program) Backend() compute.Backend { return p.backend }

// Plan describes how the fused executor runs the program: see [fused.Plan].
func (p *Program) Plan() string { return fused.Plan(p.Executable) }

// Close frees the program's memory.
func (p *Program) Close() { p.graph.Finalize() }

// Recover is deferred to turn the panic by which GoMLX reports a bad graph into *err. Faults of the code still panic.
func Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case runtime.Error:
		panic(cause)
	case error:
		*err = cause
	default:
		*err = fmt.Errorf("%v", cause)
	}
}
