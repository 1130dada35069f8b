//go:build cgo && !noxla && linux && amd64

package backend

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gomlx/compute"
)

// mockIndex answers in place of the network. It has each pinned wheel, in which the plugin is not a real library.
type mockIndex struct{}

func (mockIndex) RoundTrip(r *http.Request) (*http.Response, error) {
	fmt.Fprintln(os.Stderr, "request for", r.URL)
	var wheel bytes.Buffer
	archive := zip.NewWriter(&wheel)
	for _, name := range []string{"jax_plugins/xla_cuda13/xla_cuda_plugin.so", "nvidia/cu13/bin/ptxas"} {
		_, _ = archive.Create(name)
	}
	_ = archive.Close()
	answer := httptest.NewRecorder()
	if r.URL.Path == "/wheel" {
		answer.Body = &wheel
		return answer.Result(), nil
	}
	for pin := range strings.FieldsSeq(cudaWheels) {
		name, version, _ := strings.Cut(pin, "==")
		if r.URL.Path == "/pypi/"+name+"/json" {
			_, _ = fmt.Fprintf(answer, `{"releases": {%q: [{"filename": "a-manylinux_x86_64.whl",
				"url": "mock://index/wheel", "digests": {"sha256": "%x"}}]}}`, version, sha256.Sum256(wheel.Bytes()))
			return answer.Result(), nil
		}
	}
	return nil, errors.New("not in the mock index")
}

// TestMain is also the program that a user runs, since go-xla reads its settings once in a process.
func TestMain(m *testing.M) {
	if os.Getenv("AS_USER") == "" {
		os.Exit(m.Run())
	}
	http.DefaultTransport = mockIndex{}
	choice, err := Chosen()
	if err != nil {
		fmt.Print("error: ", err)
		return
	}
	_, onGPU := BuildOnGPU(Workload{StepCount: 1e6, StepFLOPs: 1e15}, func(compute.Backend) (int, error) { return 0, nil })
	fmt.Print(choice, ", large workload on the GPU: ", onGPU)
}

// createMachine returns a home directory with an nvidia-smi that reports the given cards.
func createMachine(t *testing.T, cards string) string {
	home := t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\nif [ $# = 0 ]; then echo NVIDIA-SMI; else printf '%s'; fi\n", cards)
	err := os.WriteFile(filepath.Join(home, "nvidia-smi"), []byte(script), 0o755)
	if err != nil {
		t.Fatal(err)
	}
	return home
}

func runChoice(t *testing.T, home, name string) (stdout, stderr string) {
	var out, log strings.Builder
	cmd := exec.Command(os.Args[0])
	cmd.Env = []string{"AS_USER=1", "HOME=" + home, "PATH=" + home, "GOMLX_BACKEND=" + name}
	cmd.Stdout, cmd.Stderr = &out, &log
	err := cmd.Run()
	if err != nil {
		t.Errorf("%v\n%s", err, &log)
	}
	return out.String(), log.String()
}

func TestCUDAIsDownloadedOnlyWhenAskedForAndUsable(t *testing.T) {
	for _, c := range []struct{ cards, name, expected string }{
		{"", "", "fused (the fastest on this CPU)"},
		{`9.0, 580.65.06\n`, "", "`pinnlab doctor --install cuda` downloads"},
		{`6.1, 590.1\n8.6, 590.1\n`, "", "`pinnlab doctor --install cuda` downloads"},
		{`9.0, 550.54.14\n`, "", "fused (the fastest on this CPU; the NVIDIA driver is 550"},
		{`7.0, 580.65.06\n`, "xla:cuda", "error: GOMLX_BACKEND=xla:cuda: the GPU has compute capability 7,"},
		{"", "xla:cuda", "no NVIDIA GPU"},
		{`9.0, 580.65.06\n`, "xla:cpu", "not in the mock index"},
	} {
		got, log := runChoice(t, createMachine(t, c.cards), c.name)
		if !strings.Contains(got, c.expected) || strings.Contains(log, "/pypi/") {
			t.Errorf("%+v: got %q\n%s", c, got, log)
		}
	}
}

func TestParallelTasksDownloadOnceAndABadPluginIsSkipped(t *testing.T) {
	const bad = "an XLA plugin cannot be loaded"
	home := createMachine(t, `9.0, 580.65.06\n`)
	logs := make([]string, 4)
	var tasks sync.WaitGroup
	for i := range logs {
		tasks.Go(func() {
			var got string
			got, logs[i] = runChoice(t, home, "xla:cuda")
			if !strings.HasPrefix(got, "error: GOMLX_BACKEND=xla:cuda: "+bad) {
				t.Errorf("standard output has %q", got)
			}
		})
	}
	tasks.Wait()
	downloads := strings.Count(strings.Join(logs, ""), "request for mock://index/wheel")
	if downloads != len(strings.Fields(cudaWheels)) {
		t.Errorf("%d downloads:\n%s", downloads, logs)
	}
	_, err := os.Stat(filepath.Join(home, ".local/lib/go-xla/nvidia/bin/ptxas"))
	if err != nil {
		t.Error(err)
	}
	got, log := runChoice(t, home, "")
	if !strings.HasPrefix(got, "fused") || !strings.Contains(got, bad) || !strings.Contains(log, cudaPlugin) {
		t.Errorf("got %q\n%s", got, log)
	}
}

func TestPluginOfJAXIsFoundAndAFailureFallsBackToTheCPU(t *testing.T) {
	home := createMachine(t, `9.0, 580.65.06, NVIDIA H100\n`)
	plugin := filepath.Join(home, "site-packages", jaxPlugin)
	python := fmt.Sprintf("#!/bin/sh\nprintf '\\n/missing\\n%s/site-packages\\n'\n", home)
	err := errors.Join(os.MkdirAll(filepath.Dir(plugin), 0o755), os.WriteFile(plugin, nil, 0o644),
		os.WriteFile(filepath.Join(home, "python3"), []byte(python), 0o755))
	if err != nil {
		t.Fatal(err)
	}
	got, log := runChoice(t, home, "xla:cuda")
	if !strings.HasPrefix(got, "error: ") || !strings.Contains(got, plugin) || strings.Contains(log, "request for") {
		t.Errorf("named: got %q\n%s", got, log)
	}
	got, log = runChoice(t, home, "")
	if !strings.HasSuffix(got, "runs on xla:cuda), large workload on the GPU: false") ||
		!strings.Contains(log, "xla:cuda failed") {
		t.Errorf("automatic: got %q\n%s", got, log)
	}
}
