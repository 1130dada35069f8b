package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestInspectShowsHowFilesAreParsed(t *testing.T) {
	for _, c := range []struct {
		text     string
		flags    []string
		expected []string // in the output, the notes or the error, with runs of spaces as one
	}{
		{"X mm;Y mm;U m/s;V m/s;CHC\n1,5;2;3;4;1\n2,5;2;0;0;-1\n", nil,
			[]string{"X mm mm 2 1.5 1.5 2.5 2", "1 samples, 1 invalid", "x m 1 0.0015", "converted length from mm to m"}},
		{"a,b,c,d,e\n1,2,3,4,5\n",
			strings.Fields("--as velocity --columns t=e,x=d,y=c,u=2,v=1 --length-unit cm --velocity-unit m/s"),
			[]string{"t s 1 5", "x m 1 0.04", "v m/s 1 1"}},
		{"t,x,y,u,v\n0,0,0,1,1\n1,0,0,2,1\n1,5,0,9,1\n", strings.Fields("--as velocity --frames 1: --crop -1,1,-1,1"),
			[]string{"1 samples", "u - 1 2"}},
		{"t,y\n0,1\n1,3\n", nil, []string{"flow fit would stop", "--motion-columns x=NAME"}},
		{"t,y\n0,1\n1,3\n", []string{"--motion-columns", "x=none"}, []string{"as motion: 2 times", "y - 2 1 1 3 2"}},
		{"run,\x1b[2Jload\nA,1\nA,oops\n", []string{"--as", "table"},
			[]string{`text, such as "A"`, `\x1b[2Jload`, "failed:", "line 3"}},
	} {
		path := filepath.Join(t.TempDir(), "data.txt")
		err := os.WriteFile(path, []byte(c.text), 0o600)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		err = run(t.Context(), append([]string{"inspect", path}, c.flags...), console{out: &out, log: &out})
		if err != nil {
			out.WriteString("failed: " + err.Error())
		}
		for _, expected := range c.expected {
			if !strings.Contains(strings.Join(strings.Fields(out.String()), " "), expected) {
				t.Errorf("no %q in\n%s", expected, out.String())
			}
		}
	}
}

func TestFlagsPassTheContextToReaders(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, command := range []string{
		"inspect absent.csv",
		"flow fit --velocity absent.csv --re 100 --out run",
		"hyst fit absent.csv --input x --output y --out run",
	} {
		err := run(ctx, strings.Fields(command), console{out: io.Discard, log: io.Discard})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s gave %v", command, err)
		}
	}
}
