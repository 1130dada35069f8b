package fit

import (
	"math/rand/v2"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/pinnlab/pinnlab/pinnlib/backend"
)

// Every transfer to a device synchronizes with it, so on XLA the batches of many steps are uploaded as one array.
const (
	maxPrefetchSteps  = 8
	maxPrefetchValues = 1 << 22
)

// batchLoader draws each step's batches on the host, and supplies them as device buffers.
type batchLoader struct {
	inputs []Input
	seed   uint64
	source *rand.PCG
	rng    *rand.Rand
	// batches holds the last draw, with one array for each input.
	batches [][]float32

	// splitter slices the uploaded array of prefetchSteps steps into batches. It is nil except on XLA.
	splitter      *backend.Program
	prefetchSteps int
	staged        []float32
	// queue holds the batches of nextStep and of the steps after it.
	queue    []compute.Buffer
	nextStep int
}

func newBatchLoader(inputs []Input, seed uint64, be compute.Backend) (_ *batchLoader, err error) {
	l := &batchLoader{inputs: inputs, seed: seed, source: &rand.PCG{}}
	l.rng = rand.New(l.source)
	valueCount := 0
	for _, input := range inputs {
		l.batches = append(l.batches, make([]float32, input.size()))
		valueCount += input.size()
	}
	if !backend.IsXLA(be) || len(inputs) == 0 {
		return l, nil
	}
	l.prefetchSteps = max(1, min(maxPrefetchSteps, maxPrefetchValues/valueCount))
	l.splitter, err = backend.Compile(be, "split_batches", func(g *graph.Graph) (batches []*graph.Node) {
		staged, start := backend.Input(g, "staged", l.prefetchSteps*valueCount), 0
		for range l.prefetchSteps {
			for _, input := range inputs {
				values := graph.Slice(staged, graph.AxisRange(start, start+input.size()))
				batches, start = append(batches, graph.Reshape(values, input.Dims...)), start+input.size()
			}
		}
		return batches
	})
	return l, err
}

// draw returns a step's batches, in arrays that the next call overwrites.
func (l *batchLoader) draw(step int) [][]float32 {
	seedStep(l.source, l.seed, step)
	for i, input := range l.inputs {
		input.Draw(l.rng, l.batches[i])
	}
	return l.batches
}

// load stores a step's batches in buffers, which are the inputs of program from firstInput on. The caller owns them.
func (l *batchLoader) load(step int, program *backend.Program, firstInput int, buffers []compute.Buffer) (err error) {
	if l.splitter == nil {
		for i, batch := range l.draw(step) {
			buffers[firstInput+i], err = program.Upload(firstInput+i, batch)
			if err != nil {
				return err
			}
		}
		return nil
	}
	if step != l.nextStep || len(l.queue) == 0 {
		err = l.prefetch(step)
		if err != nil {
			return err
		}
	}
	copy(buffers[firstInput:], l.queue[:len(l.inputs)])
	l.queue, l.nextStep = l.queue[len(l.inputs):], step+1
	return nil
}

// prefetch replaces the queue by the batches from firstStep on.
func (l *batchLoader) prefetch(firstStep int) error {
	backend.Free(l.queue...)
	l.queue, l.staged = nil, l.staged[:0]
	for offset := range l.prefetchSteps {
		for _, batch := range l.draw(firstStep + offset) {
			l.staged = append(l.staged, batch...)
		}
	}
	staged, err := l.splitter.Upload(0, l.staged)
	if err != nil {
		return err
	}
	l.queue, err = l.splitter.Executable.Execute([]compute.Buffer{staged}, []bool{true}, 0)
	return err
}

func (l *batchLoader) close() {
	backend.Free(l.queue...)
	l.queue = nil
	if l.splitter != nil {
		l.splitter.Close()
	}
}
