// Package backend selects and opens a GoMLX backend, and compiles graphs for it.
//
//	choice, err := backend.Chosen()
//	fmt.Println(choice) // which backend, and why
//
// GOMLX_BACKEND names one: "fused", "xla:cpu", "xla:cuda" or "go". Without it the default is the fused executor, and
// [BuildOnGPU] moves a large workload to a GPU whose plugin is installed. Only naming XLA starts a download.
package backend

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/gomlx/compute"
	_ "github.com/gomlx/compute/gobackend" // registers "go"

	"github.com/pinnlab/pinnlab/pinnlib/backend/fused"
)

// Choice is an open backend and the reason for it.
type Choice struct {
	Backend compute.Backend
	// Name is the backend as GOMLX_BACKEND spells it.
	Name   string
	Reason string
}

func (c Choice) String() string { return fmt.Sprintf("%s (%s)", c.Name, c.Reason) }

// Default returns the backend that GOMLX_BACKEND names, or else the fused executor. It is opened once.
func Default() (compute.Backend, error) { return openDefault() }

var openDefault = sync.OnceValues(func() (compute.Backend, error) {
	name := getConfiguredName()
	if name == "" {
		return Open(fused.Name)
	}
	be, err := Open(name)
	if err != nil {
		return nil, fmt.Errorf("%s=%s: %w; unset it for an automatic choice", compute.ConfigEnvVar, name, err)
	}
	return be, nil
})

func getConfiguredName() string { return os.Getenv(compute.ConfigEnvVar) }

// Chosen returns the [Default] backend, with a reason that also says whether a GPU is available.
func Chosen() (Choice, error) {
	be, err := Default()
	if err != nil {
		return Choice{}, err
	}
	name := getConfiguredName()
	if name != "" {
		return Choice{be, name, "set by " + compute.ConfigEnvVar}, nil
	}
	reason := "the fastest on this CPU"
	if !fused.Supported() {
		reason = "in plain Go, since this CPU has neither AVX2 nor NEON"
	}
	err = checkCUDA()
	switch {
	case err == nil:
		reason += "; a fit that is large enough to gain runs on xla:cuda"
	case !errors.Is(err, errNoGPU):
		reason += "; " + err.Error()
	}
	return Choice{be, fused.Name, reason}, nil
}

// WantsXLA reports whether this process might open XLA without an explicit call to [Open]. It opens no backend.
func WantsXLA() bool {
	name := getConfiguredName()
	return strings.HasPrefix(name, "xla") || name == "" && checkCUDA() == nil
}

// IsXLA reports whether be is XLA, on any device.
func IsXLA(be compute.Backend) bool { return be.Name() == "xla" }

// Open opens a backend by the name that GOMLX_BACKEND would give it. XLA downloads its plugin on first use.
func Open(name string) (be compute.Backend, err error) {
	defer Recover(&err)
	family, config, _ := strings.Cut(name, ":")
	if family == "xla" {
		return openXLA(config)
	}
	if name == "go" {
		name += ":" + fused.StockConfig
	}
	return compute.NewWithConfig(name)
}
