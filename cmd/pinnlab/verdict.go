package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
)

// errUntrusted ends the process with exitUntrusted.
var errUntrusted = errors.New("the result is not trusted")

const exitUntrusted = 3

// strictFlag is for every command that fits.
type strictFlag struct {
	Strict bool `help:"Exit with status 3 if the result is not trusted. The run is saved either way."`
}

// checkTrusted returns errUntrusted under --strict if the report has warnings.
func (f strictFlag) checkTrusted(report diagnostics.Report) error {
	if f.Strict && !report.Trusted() {
		return fmt.Errorf("%w: %s", errUntrusted, strings.Join(report.Causes(), ", "))
	}
	return nil
}

// printWarnings repeats the warnings of a stored run.
func (c console) printWarnings(report diagnostics.Report) {
	for _, warning := range report.Warnings {
		c.notef("Warning: %s", warning.Message)
	}
}
