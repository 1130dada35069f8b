// Package browsertest drives JupyterLab in headless Chromium, as a student would.
//
//	go test -C internal/browsertest .
//
// It is a module of its own, so that the library does not depend on a browser driver.
package browsertest
