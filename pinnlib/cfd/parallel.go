package cfd

import (
	"runtime"
	"sync"
)

// minModesPerWorker is the number of modes below which waking another core costs more than it saves.
const minModesPerWorker = 8000

// countWorkers returns how many cores a grid can keep busy. The results do not depend on it.
func countWorkers(g *grid) int {
	total := 0
	for _, n := range g.modes {
		total += n
	}
	return max(1, min(runtime.GOMAXPROCS(0), total/minModesPerWorker))
}

// partition divides items among workers: worker w takes items s[w] to s[w+1]-1.
type partition []int

// newPartition gives each worker about the same total cost.
func newPartition(costs []int, workers int) partition {
	total := 0
	for _, cost := range costs {
		total += cost
	}
	s, sum := partition{0}, 0
	for i, cost := range costs {
		if sum*workers >= total*len(s) {
			s = append(s, i)
		}
		sum += cost
	}
	return append(s, len(costs))
}

func (s partition) run(work func(worker, lo, hi int)) {
	var group sync.WaitGroup
	for w := 1; w < len(s)-1; w++ {
		group.Go(func() { work(w, s[w], s[w+1]) })
	}
	work(0, s[0], s[1])
	group.Wait()
}
