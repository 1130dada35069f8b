package dense

import (
	"context"

	"gonum.org/v1/gonum/floats"
)

// Eliminate takes count steps of the Cholesky factorisation of a symmetric matrix, on one core. It reads the upper
// triangle of a, and overwrites it with count rows of U and then the Schur complement. It returns false at a pivot
// that is not positive, or once ctx is done.
func Eliminate(ctx context.Context, a Matrix, count int) (ok bool) {
	a.mustBe(a.Rows, a.Rows)
	// An identity pads the pivots to whole tiles, so that the rest starts on a tile.
	pivotPanels := tiles(count)
	gap, panels := pivotPanels*tile-count, pivotPanels+tiles(a.Rows-count)
	store := stores.Get().(*[]float64)
	defer stores.Put(store)
	c := Cholesky{packed: aligned(store, tile*tile*panels*(panels+1)/2)}
	ok = true
	each(1, func(w *worker, _ int) {
		for q := 0; q < panels && ok; q++ {
			panel, first, end := c.panel(q), q*tile, min(count, (q+1)*tile)
			if q >= pivotPanels {
				first, end = first-gap, min(a.Rows, (q+1)*tile-gap)
			}
			// findRow returns the upper triangle's part of row i in this panel, in a and as packed.
			findRow := func(i int) (plain, packed []float64) {
				from, padded := max(i, first), i
				if i >= count {
					padded += gap
				}
				return a.Row(i)[from:end], panel[padded*tile+from-first:][:end-from]
			}
			clear(panel)
			for i := range end {
				plain, packed := findRow(i)
				floats.ScaleTo(packed, -1, plain)
			}
			for i := end; q < pivotPanels && i < first+tile; i++ {
				panel[i*tile+i-first] = -1
			}
			for p := range q + 1 {
				if p < pivotPanels {
					ok = c.eliminate(w, p, q) && ctx.Err() == nil
				} else {
					w.addProduct(panel[p*tile*tile:], tile, tile, tile, c.panel(p), panel, pivotPanels*tile)
				}
			}
			for i := range end {
				plain, packed := findRow(i)
				if i < count {
					copy(plain, packed)
				} else {
					floats.ScaleTo(plain, -1, packed)
				}
			}
		}
	})
	return ok
}
