package cfd

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"
)

func randomSequence(n int) []complex128 {
	random, x := rand.New(rand.NewPCG(1, uint64(n))), make([]complex128, n)
	for i := range x {
		x[i] = complex(random.NormFloat64(), random.NormFloat64())
	}
	return x
}

func TestFFTMatchesGonumAtEveryLength(t *testing.T) {
	for n := 3; n <= 2048; n = fftLength(n + 1) {
		x := randomSequence(n)
		expected := fourier.NewCmplxFFT(n).Sequence(nil, x)
		actual := newFFT(n).transform(x, make([]complex128, n))
		if !cmplxs.EqualApprox(actual, expected, 1e-11) {
			t.Errorf("length %d differs", n)
		}
	}
}

func BenchmarkFFT(b *testing.B) {
	const n = 384
	input, x, spare := randomSequence(n), make([]complex128, n), make([]complex128, n)
	b.Run("ours", func(b *testing.B) {
		f := newFFT(n)
		for b.Loop() {
			copy(x, input)
			f.transform(x, spare)
		}
	})
	b.Run("gonum", func(b *testing.B) {
		f := fourier.NewCmplxFFT(n)
		for b.Loop() {
			f.Sequence(x, input)
		}
	})
}
