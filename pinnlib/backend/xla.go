//go:build cgo && !noxla && ((linux && (amd64 || arm64)) || (darwin && arm64) || (windows && amd64))

package backend

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/go-xla/compute/xla"
	"github.com/gomlx/go-xla/pjrt"
)

// openXLA takes a plugin's name and options, and downloads that plugin alone if it is missing.
func openXLA(config string) (_ compute.Backend, err error) {
	defer recoverBadPlugin(&err)
	name, options, _ := strings.Cut(config, ",")
	name = cmp.Or(name, "cpu")
	if name == "cpu" || name == "cuda" {
		name, err = resolvePlugin(name)
		if err != nil {
			return nil, err
		}
	}
	if !strings.Contains(options, "tf32") { // TF32 is too coarse for second derivatives.
		options += ",tf32=false"
	}
	return xla.New(name + "," + options)
}

// resolvePlugin installs the named plugin if that is needed and allowed, and returns go-xla's name for it.
func resolvePlugin(name string) (string, error) {
	if name == "cuda" {
		_, err := FindGPU()
		if err != nil {
			return "", err
		}
	}
	path, err := FindPlugin(name)
	_, downloadDisabled := os.LookupEnv(xla.NoAutoInstallEnv)
	_, hasCustomPath := os.LookupEnv(pjrt.PJRTPluginPathsEnv)
	switch {
	case errors.Is(err, ErrNoPlugin) && !downloadDisabled && !hasCustomPath:
		return name, InstallPlugin(name)
	case strings.HasSuffix(path, jaxPlugin):
		return path, configureJAXPlugin(strings.TrimSuffix(path, jaxPlugin))
	}
	return name, err
}

// jaxPlugin is the path of the plugin of jax[cuda13], relative to Python's site-packages. Its RPATH finds NVIDIA's
// libraries in the same environment.
const jaxPlugin = "jax_plugins/xla_cuda13/xla_cuda_plugin.so"

// configureJAXPlugin points XLA at the ptxas and libdevice in sitePackages, as JAX does. A later flag in XLA_FLAGS
// overrides that. It also disables go-xla's check for the directory layout of its own installer.
func configureJAXPlugin(sitePackages string) error {
	flags := fmt.Sprintf("--xla_gpu_cuda_data_dir=%q %s", filepath.Join(sitePackages, "nvidia/cu13"), os.Getenv("XLA_FLAGS"))
	return errors.Join(os.Setenv("XLA_FLAGS", flags), os.Setenv("GOPJRT_CUDA_CHECKS", "0"))
}

// FindPlugin returns the path of the XLA plugin "cpu" or "cuda". It searches go-xla's directories and then, for CUDA,
// the packages of the python3 on PATH. The error is [ErrNoPlugin] if neither has it.
func FindPlugin(name string) (path string, err error) {
	defer recoverBadPlugin(&err)
	// XLA reads its log level once, when the search below loads it.
	err = os.Setenv("TF_CPP_MIN_LOG_LEVEL", cmp.Or(os.Getenv("TF_CPP_MIN_LOG_LEVEL"), "3"))
	if err != nil {
		return "", err
	}
	plugins := pjrt.AvailablePlugins()
	path = cmp.Or(plugins[name], plugins[name+"_"+pjrt.DefaultCPUVersion])
	if path == "" && name == "cuda" {
		path = findJAXPlugin()
	}
	if path == "" {
		return "", fmt.Errorf("%w: `pinnlab doctor --install %s` downloads it", ErrNoPlugin, name)
	}
	return path, nil
}

func findJAXPlugin() string {
	searchPath := readCommandOutput("python3", "-c", `import sys; print(*sys.path, sep="\n")`)
	for directory := range strings.SplitSeq(searchPath, "\n") {
		path := filepath.Join(directory, jaxPlugin)
		_, err := os.Stat(path)
		// A relative entry is the working directory, from which no library may be loaded.
		if err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}

// recoverBadPlugin is deferred around go-xla's search for plugins. In v0.4.50 that dereferences a nil pointer when one of
// them does not load, after it has logged the file and the cause.
func recoverBadPlugin(err *error) {
	switch cause := recover().(type) {
	case nil:
	case runtime.Error:
		*err = errors.New("an XLA plugin cannot be loaded: delete or replace the file that the warning above names")
	default:
		panic(cause)
	}
}
