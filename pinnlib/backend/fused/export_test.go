package fused

import "testing"

// TileEverything makes small graphs take the paths of large ones, on a machine with that many cores.
func TileEverything(t *testing.T, pretendCores int) {
	usualWork, usualCores := cheapestWork, cores
	cheapestWork, cores = 1, pretendCores
	t.Cleanup(func() { cheapestWork, cores = usualWork, usualCores })
}
