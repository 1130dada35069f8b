package cfd

import (
	"math"
	"math/cmplx"
)

// fft is a complex Fourier transform in Stockham's form, for lengths 2^k and 3·2^k.
// Transforms are most of the solver's time, and BenchmarkFFT compares this one with gonum's.
type fft struct {
	n        int
	twiddles [][][3]complex128 // for each pass of radix four
}

// fftLength returns the shortest supported length that is at least n.
func fftLength(n int) int {
	power := 4
	for power < n {
		power *= 2
	}
	if power/4*3 >= n {
		return power / 4 * 3
	}
	return power
}

func newFFT(n int) *fft {
	f := &fft{n: n}
	for ; n > 6; n /= 4 {
		pass := make([][3]complex128, n/4)
		for p := range pass {
			for k := range 3 {
				pass[p][k] = cmplx.Rect(1, 2*math.Pi*float64(p*(k+1))/float64(n))
			}
		}
		f.twiddles = append(f.twiddles, pass)
	}
	return f
}

// transform finds the sums of x[m] exp(2πi mk/n). It overwrites x and spare, and returns the one that holds them.
func (f *fft) transform(x, spare []complex128) []complex128 {
	x, y := x[:f.n], spare[:f.n]
	stride := 1
	for _, pass := range f.twiddles {
		twiddlePass(y, x, pass, stride)
		x, y, stride = y, x, 4*stride
	}
	lastPass(x, stride)
	return x
}

func butterfly(a, b, c, d complex128) (_, _, _, _ complex128) {
	sum, difference, odd, turned := a+c, a-c, b+d, complex(imag(d)-imag(b), real(b)-real(d))
	return sum + odd, difference + turned, sum - odd, difference - turned
}

func butterfly3(a, b, c complex128) (_, _, _ complex128) {
	const sine = 0.86602540378443864676 // of 120 degrees
	middle, turned := a-times(0.5, b+c), timesI(sine, b-c)
	return a + b + c, middle + turned, middle - turned
}

func twiddlePass(y, x []complex128, pass [][3]complex128, stride int) {
	n := len(x) / 4
	a, b, c, d := x[:n], x[n:][:n], x[2*n:][:n], x[3*n:][:n]
	for p := range pass {
		w, shift := &pass[p], 3*p*stride
		for i := p * stride; i < (p+1)*stride; i++ {
			e, f, g, h := butterfly(a[i], b[i], c[i], d[i])
			k := i + shift
			y[k], y[k+stride], y[k+2*stride], y[k+3*stride] = e, f*w[0], g*w[1], h*w[2]
		}
	}
}

// lastPass needs no twiddles, and works in place.
func lastPass(x []complex128, n int) {
	a, b := x[:n], x[n:][:n]
	switch len(x) / n {
	case 2:
		for i := range a {
			a[i], b[i] = a[i]+b[i], a[i]-b[i]
		}
	case 3:
		c := x[2*n:][:n]
		for i := range a {
			a[i], b[i], c[i] = butterfly3(a[i], b[i], c[i])
		}
	case 6:
		c, d, e, f := x[2*n:][:n], x[3*n:][:n], x[4*n:][:n], x[5*n:][:n]
		for i := range a {
			p0, p1, p2 := butterfly3(a[i], c[i], e[i])
			q0, q1, q2 := butterfly3(d[i], f[i], b[i])
			a[i], b[i], c[i], d[i], e[i], f[i] = p0+q0, p1-q1, p2+q2, p0-q0, p1+q1, p2-q2
		}
	default:
		c, d := x[2*n:][:n], x[3*n:][:n]
		for i := range a {
			a[i], b[i], c[i], d[i] = butterfly(a[i], b[i], c[i], d[i])
		}
	}
}
