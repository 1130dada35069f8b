package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

func (s source) parseParquet(t *Table) (err error) {
	content, err := s.openSeekable()
	if err != nil {
		return err
	}
	defer func() {
		if recover() != nil {
			err = wrapCorrupt(errors.New("malformed Parquet"))
		}
	}()
	file, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return wrapCorrupt(err)
	}
	t.Format, t.rows = Parquet, int(file.NumRows())
	stored := file.Root().Columns()
	var selected []int
	for i, column := range stored {
		t.Columns = append(t.Columns, newColumn(column.Name()))
		if s.selects(t.Columns[i], i) {
			selected = append(selected, i)
		}
	}
	err = checkSize(t.rows, len(selected))
	if err != nil {
		return err
	}
	for _, i := range selected {
		c := t.Columns[i]
		if !stored[i].Leaf() || stored[i].Repeated() {
			c.valueErr = fmt.Errorf("%s: column %.60q holds lists or structs: flatten it, as pandas's explode does",
				t.Name, c.Name)
			continue
		}
		err = c.readParquet(stored[i], t.rows)
		if err != nil {
			return wrapCorrupt(fmt.Errorf("%.60q: %w", c.Name, err))
		}
	}
	return nil
}

func (c *Column) readParquet(stored *parquet.Column, rowCount int) error {
	pages := stored.Pages()
	defer func() { _ = pages.Close() }()
	decode, batch := c.chooseParquetDecoder(stored.Type()), make([]parquet.Value, 1024)
	const maxPreallocated = 1 << 22 // rowCount is not verified yet
	c.Values = make([]float64, 0, min(rowCount, maxPreallocated))
	for len(c.Values) < rowCount {
		page, err := pages.ReadPage()
		if err != nil {
			return err
		}
		for values := page.Values(); err == nil && len(c.Values) <= rowCount; {
			var count int
			count, err = values.ReadValues(batch)
			for _, value := range batch[:count] {
				number := math.NaN()
				if !value.IsNull() {
					number = decode(value)
				}
				c.Values = append(c.Values, number)
			}
		}
		parquet.Release(page)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	if len(c.Values) != rowCount {
		return errors.New("more values than the file has rows")
	}
	return nil
}

// chooseParquetDecoder returns the conversion for a column's type. Times become seconds, as in text.
func (c *Column) chooseParquetDecoder(stored parquet.Type) func(parquet.Value) float64 {
	var logical format.LogicalTypeValue
	if stored.LogicalType() != nil {
		logical = stored.LogicalType().Value
	}
	decodeTime := func(tick time.Duration, dated bool) func(parquet.Value) float64 {
		c.Unit, c.dated = "s", dated
		perSecond := int64(time.Second / tick)
		return func(v parquet.Value) float64 {
			ticks := getParquetInteger(v)
			return float64(ticks/perSecond) + float64(ticks%perSecond)/float64(perSecond)
		}
	}
	isInteger := stored.Kind() == parquet.Int32 || stored.Kind() == parquet.Int64
	switch logical := logical.(type) {
	case *format.TimestampType:
		return decodeTime(logical.Unit.Value.Duration(), true)
	case *format.TimeType:
		return decodeTime(logical.Unit.Value.Duration(), false)
	case *format.DateType:
		c.Unit, c.dated = "s", true
		return func(v parquet.Value) float64 { return float64(v.Int32()) * day }
	case *format.DecimalType:
		if isInteger {
			return func(v parquet.Value) float64 { return float64(getParquetInteger(v)) / math.Pow10(int(logical.Scale)) }
		}
	case *format.IntType:
		if !logical.IsSigned && stored.Kind() == parquet.Int32 {
			return func(v parquet.Value) float64 { return float64(v.Uint32()) }
		}
		if !logical.IsSigned {
			return func(v parquet.Value) float64 { return float64(v.Uint64()) }
		}
	}
	switch {
	case isInteger:
		return func(v parquet.Value) float64 { return float64(getParquetInteger(v)) }
	case stored.Kind() == parquet.Boolean:
		return func(v parquet.Value) float64 { return float64(v.Int32()) }
	case stored.Kind() == parquet.Float:
		return func(v parquet.Value) float64 { return float64(v.Float()) }
	case stored.Kind() == parquet.Double:
		return parquet.Value.Double
	case stored.Kind() == parquet.ByteArray:
		return func(v parquet.Value) float64 {
			c.addText(len(c.Values), v.ByteArray())
			return math.NaN()
		}
	}
	return func(parquet.Value) float64 {
		c.addText(len(c.Values), []byte("a value of type "+stored.String()))
		return math.NaN()
	}
}

func getParquetInteger(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}
