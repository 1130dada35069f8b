//go:build !(cgo && !noxla && ((linux && (amd64 || arm64)) || (darwin && arm64) || (windows && amd64)))

package backend

import (
	"errors"

	"github.com/gomlx/compute"
)

var errNoXLA = errors.New("this build has no XLA, which needs cgo on Linux, Apple silicon or Windows")

// InstallPlugin fails in a build without XLA.
func InstallPlugin(string) error { return errNoXLA }

// FindPlugin fails in a build without XLA.
func FindPlugin(string) (string, error) { return "", errNoXLA }

func openXLA(string) (compute.Backend, error) { return nil, errNoXLA }
