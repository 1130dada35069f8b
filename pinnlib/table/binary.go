package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/x448/float16"
)

// maxDeflateRatio is the maximum number of bytes that one deflated byte decompresses to.
const maxDeflateRatio = 1032

func wrapCorrupt(cause error) error {
	if errors.Is(cause, errTooLarge) {
		return cause
	}
	return fmt.Errorf("the file is corrupt or truncated (%.200w): save or copy it again", cause)
}

// numberType is how a binary format stores a number. Its code is NumPy's, such as "f8".
type numberType struct {
	code  string
	order binary.ByteOrder
}

// size returns the bytes in a number, or zero for a type that is not read.
func (n numberType) size() int {
	if !slices.Contains([]string{"f2", "f4", "f8", "b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"}, n.code) {
		return 0
	}
	return int(n.code[1] - '0')
}

func (n numberType) decode(b []byte) float64 {
	var bits uint64
	switch len(b) {
	case 1:
		bits = uint64(b[0])
	case 2:
		bits = uint64(n.order.Uint16(b))
	case 4:
		bits = uint64(n.order.Uint32(b))
	default:
		bits = n.order.Uint64(b)
	}
	unused := 64 - 8*len(b)
	switch {
	case n.code[0] == 'i':
		return float64(int64(bits<<unused) >> unused)
	case n.code[0] != 'f':
		return float64(bits)
	case len(b) == 2:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case len(b) == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// appendFrom reads count numbers. It allocates only as they arrive, so a false count costs nothing.
func (n numberType) appendFrom(values []float64, r io.Reader, count int) ([]float64, error) {
	size := n.size()
	if size == 0 {
		return nil, errors.New("unknown type of number")
	}
	for buffer := make([]byte, size*min(count, 1<<12)); count > 0; count -= len(buffer) / size {
		buffer = buffer[:min(len(buffer), size*count)]
		_, err := io.ReadFull(r, buffer)
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(buffer); i += size {
			values = append(values, n.decode(buffer[i:i+size]))
		}
	}
	return values, nil
}

// maxInMemoryBytes limits a file that has to be held whole.
const maxInMemoryBytes = 1 << 30

func (s source) readAll() ([]byte, error) {
	tooLarge := errors.New("a VTK file, or a binary file that is gzipped or piped, is read only up to 1 GiB: " +
		"export a slice, or a shorter interval")
	if s.size > maxInMemoryBytes {
		return nil, tooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, s.size+bytes.MinRead))
	_, err := data.ReadFrom(io.LimitReader(s, maxInMemoryBytes+1))
	if err != nil {
		return nil, err
	}
	if data.Len() > maxInMemoryBytes {
		return nil, tooLarge
	}
	return data.Bytes(), nil
}

// openSeekable returns the whole file for reading in any order.
func (s source) openSeekable() (*io.SectionReader, error) {
	if s.at != nil && s.size > 0 {
		return io.NewSectionReader(s, 0, s.size), nil
	}
	data, err := s.readAll()
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

// expectEnd reads the end of a compressed stream, which is when its checksum is compared.
func expectEnd(r io.Reader) error {
	const padding = 8
	n, err := io.Copy(io.Discard, io.LimitReader(r, padding+1))
	if n > padding {
		return errors.New("more data than its header declares")
	}
	return err
}
