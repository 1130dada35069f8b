package backend

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// The requirements of CUDA 13, from JAX's installation guide.
const (
	minDriverVersion     = 580
	minComputeCapability = 7.5
)

// probeTimeout limits each external command that inspects the machine.
const probeTimeout = 20 * time.Second

var errNoGPU = errors.New("no NVIDIA GPU is reported by nvidia-smi")

// ErrNoPlugin reports that an XLA plugin was not found.
var ErrNoPlugin = errors.New("the XLA plugin is not installed")

// readCommandOutput returns the standard output of a command, or "" if it fails.
func readCommandOutput(name string, args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	output, err := exec.CommandContext(ctx, name, args...).Output()
	if err != nil {
		return ""
	}
	return string(output)
}

// FindGPU describes the first GPU that can run the CUDA plugin, or returns the reason why there is none.
func FindGPU() (string, error) {
	failure := errNoGPU
	cards := readCommandOutput("nvidia-smi", "--query-gpu=compute_cap,driver_version,name", "--format=csv,noheader")
	for card := range strings.Lines(cards) {
		var capability float64
		var driver int
		_, err := fmt.Sscanf(card, "%f, %d", &capability, &driver)
		switch {
		case err != nil:
		case driver < minDriverVersion:
			failure = fmt.Errorf("the NVIDIA driver is %d, and CUDA needs %d", driver, minDriverVersion)
		case capability < minComputeCapability:
			failure = fmt.Errorf("the GPU has compute capability %g, and CUDA needs %g", capability, minComputeCapability)
		default:
			name := strings.TrimSpace(card[strings.LastIndex(card, ",")+1:])
			return fmt.Sprintf("%s, compute capability %.1f, driver %d", name, capability, driver), nil
		}
	}
	return "", failure
}

// checkCUDA returns nil if there is a usable GPU and its plugin is installed.
var checkCUDA = sync.OnceValue(func() error {
	_, err := FindGPU()
	if err != nil {
		return err
	}
	_, err = FindPlugin("cuda")
	return err
})
