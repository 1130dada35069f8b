package hysteresis_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pinnlab/pinnlab/pinnlib/hysteresis"
	"github.com/pinnlab/pinnlab/pinnlib/table"
)

// writeMatrices writes each function of a row and a column as a CSV file in a new directory.
func writeMatrices(t *testing.T, files map[string]matrixFile) (directory string, paths []string) {
	directory = t.TempDir()
	for name, file := range files {
		var text strings.Builder
		for row := range file.rowCount {
			for column := range file.columnCount {
				fmt.Fprint(&text, strings.Repeat(",", min(column, 1)), file.compute(float64(row), float64(column)))
			}
			text.WriteString("\n")
		}
		paths = append(paths, filepath.Join(directory, name))
		err := os.WriteFile(paths[len(paths)-1], []byte(text.String()), 0o600)
		if err != nil {
			t.Fatal(err)
		}
	}
	return directory, paths
}

type matrixFile struct {
	rowCount, columnCount int
	compute               func(row, column float64) float64
}

func computeWaveform(record, sample float64) float64 { return math.Sin(sample*math.Pi/32 + 2*record) }

func expectWaveforms(t *testing.T, data hysteresis.Data, err error, recordCount int) {
	t.Helper()
	if err != nil || len(data.Records) != recordCount {
		t.Fatalf("read %d records, expected %d: %v", len(data.Records), recordCount, err)
	}
	for n, record := range data.Records {
		for i := range 64 {
			expected := computeWaveform(float64(n), float64(i))
			if len(record.Inputs[0]) != 64 ||
				!(math.Abs(record.Inputs[0][i]-expected)+math.Abs(record.Outputs[0][i]-2*expected) < 1e-12) {
				t.Fatalf("record %d is wrong at sample %d", n, i)
			}
		}
	}
}

func TestOneFileForEachSignalAndOneRecordForEachRow(t *testing.T) {
	for _, recordCount := range []int{3, 100} {
		directory, paths := writeMatrices(t, map[string]matrixFile{
			"B_waveform[T].csv":    {recordCount, 64, computeWaveform},
			"H_waveform[Am-1].csv": {recordCount, 64, func(n, i float64) float64 { return 2 * computeWaveform(n, i) }},
			"Frequency[Hz].csv":    {recordCount, 1, func(n, _ float64) float64 { return 1000 * (n + 1) }},
			"Temperature[C].csv":   {recordCount, 1, func(n, _ float64) float64 { return 25 + n }},
			"README.txt":           {},
		})
		source := hysteresis.Source{Inputs: []string{"B_waveform", "Temperature"}, Outputs: []string{"H_waveform"},
			Time: "Frequency"}
		for _, arguments := range [][]string{{directory}, paths} {
			data, resolved, _, err := hysteresis.Read(arguments, source, table.Options{})
			expectWaveforms(t, data, err, recordCount)
			third := data.Records[2]
			if third.Inputs[1][5] != 27 || !(math.Abs(third.Time[32]-0.5/3000) < 1e-15) ||
				resolved.Units["B_waveform[T]"] != "T" {
				t.Errorf("the third record has the temperature %g and is half over at %g s; the units are %v",
					third.Inputs[1][5], third.Time[32], resolved.Units)
			}
		}
	}
}

func TestRecordsMayBeMatrixColumns(t *testing.T) {
	directory, _ := writeMatrices(t, map[string]matrixFile{
		"x.csv": {64, 5, func(i, n float64) float64 { return computeWaveform(n, i) }},
		"F.csv": {64, 5, func(i, n float64) float64 { return 2 * computeWaveform(n, i) }},
		"t.csv": {64, 1, func(i, _ float64) float64 { return i / 10 }},
	})
	for _, time := range []string{"", "t"} {
		source := hysteresis.Source{Inputs: []string{"x"}, Outputs: []string{"F"}, Time: time}
		data, _, _, err := hysteresis.Read([]string{directory}, source, table.Options{})
		expectWaveforms(t, data, err, 5)
	}
}

// records.mat holds 4 records in "input" and "target", 3 in "input_pred" and "target_pred", and a vector "time".
func TestNamedArraysSetTheRecords(t *testing.T) {
	for suffix, recordCount := range map[string]int{"": 4, "_pred": 3} {
		source := hysteresis.Source{Inputs: []string{"input" + suffix}, Outputs: []string{"target" + suffix}, Time: "time"}
		data, _, _, err := hysteresis.Read([]string{"../table/testdata/exports/records.mat"}, source, table.Options{})
		expectWaveforms(t, data, err, recordCount)
	}
}

func TestLaterFileMayRenameItsTimeColumn(t *testing.T) {
	model := hysteresis.Model{Inputs: []string{"x"}, Outputs: []string{"F"}, Rate: 100,
		Source: hysteresis.Source{Time: "time [s]", Units: map[string]string{"time [s]": "s"}}}
	for header, expected := range map[string]string{
		"t [s],x": "[0 0.5]", "T [K],x": "[0 0.01]", "t [ms],x": "convert it", "t,y": "rename the column",
	} {
		path := filepath.Join(t.TempDir(), "next.csv")
		err := os.WriteFile(path, []byte(header+"\n0,1\n0.5,2\n"), 0o600)
		if err != nil {
			t.Fatal(err)
		}
		file, err := model.Read(path, 0, table.Options{})
		actual := fmt.Sprint(err)
		if err == nil {
			actual = fmt.Sprint(file.Records[0].Time)
		}
		if !strings.Contains(actual, expected) {
			t.Errorf("%s gave %s, expected %s", header, actual, expected)
		}
	}
}
