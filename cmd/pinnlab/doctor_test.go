package main

import (
	"regexp"
	"testing"
)

func TestDoctorPassesWithoutOptionalComponents(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	out, _, err := runLine(t, "doctor")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"version: +pinnlab ", "JupyterLab: +\\S", "GPU: +no NVIDIA GPU", "fused test: +passed", "go test: +passed"} {
		if !regexp.MustCompile("(?m)^" + line).MatchString(out) {
			t.Errorf("no line matches %q in:\n%s", line, out)
		}
	}
}
