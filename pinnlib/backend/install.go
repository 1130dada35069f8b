//go:build cgo && !noxla && ((linux && (amd64 || arm64)) || (darwin && arm64) || (windows && amd64))

package backend

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/gomlx/go-xla/installer"
	"github.com/gomlx/go-xla/pjrt"
)

// cudaWheels are JAX's plugin and then NVIDIA's libraries, on PyPI. go-xla's own installer takes whatever is newest.
const cudaWheels = `
	jax-cuda13-pjrt==0.10.2
	nvidia-cublas==13.10.0.20 nvidia-cuda-crt==13.5.37 nvidia-cuda-cupti==13.4.92 nvidia-cuda-nvcc==13.5.37
	nvidia-cuda-nvrtc==13.5.37 nvidia-cuda-runtime==13.5.37 nvidia-cudnn-cu13==9.27.0.42 nvidia-cufft==12.4.0.43
	nvidia-cusolver==12.4.1.2 nvidia-cusparse==12.9.4.2 nvidia-nccl-cu13==2.32.3 nvidia-nvjitlink==13.5.37
	nvidia-nvshmem-cu13==3.8.0 nvidia-nvvm==13.5.37
`

const cudaPlugin = "nvidia/pjrt_c_api_cuda_plugin.so"

// InstallPlugin downloads the pinned XLA plugin, "cpu" or "cuda", to the user's home directory unless it is there.
// Processes may call it together: one downloads, and none sees a part of a plugin.
func InstallPlugin(name string) error {
	libraries, err := installer.DefaultHomeLibPath()
	if err != nil {
		return err
	}
	directory := filepath.Join(libraries, "go-xla")
	switch {
	case name == "cpu":
		return install(directory, cpuPlugin(), fetchCPU)
	case name == "cuda" && runtime.GOOS == "linux" && runtime.GOARCH == "amd64":
		return install(directory, cudaPlugin, fetchCUDA)
	}
	return fmt.Errorf("there is no XLA plugin %q for %s/%s", name, runtime.GOOS, runtime.GOARCH)
}

func cpuPlugin() string {
	if runtime.GOOS == "windows" {
		return "pjrt_c_api_cpu_" + pjrt.DefaultCPUVersion + "_plugin.dll"
	}
	return "pjrt_c_api_cpu_" + pjrt.DefaultCPUVersion + "_plugin.so"
}

// install has fetch fill a staging directory, and then moves its contents into place.
func install(directory, plugin string, fetch func(staging, directory string) error) (err error) {
	err = os.MkdirAll(directory, 0o755)
	if err != nil {
		return err
	}
	lock := flock.New(filepath.Join(directory, "pinnlab.lock"))
	err = lock.Lock()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	_, err = os.Stat(filepath.Join(directory, plugin))
	if !errors.Is(err, os.ErrNotExist) {
		return err
	}

	slog.Info("downloading an XLA plugin", "to", filepath.Join(directory, plugin))
	// go-xla prints its progress, and standard output may be the user's table.
	stdout := os.Stdout
	os.Stdout = os.Stderr
	defer func() { os.Stdout = stdout }()

	staging := filepath.Join(directory, "unfinished")
	defer func() { err = errors.Join(err, os.RemoveAll(staging)) }()
	err = errors.Join(os.RemoveAll(staging), os.Mkdir(staging, 0o755))
	if err != nil {
		return err
	}
	err = fetch(staging, directory)
	if err != nil {
		return fmt.Errorf("downloading the XLA plugin: %w", err)
	}
	return moveAll(staging, directory)
}

// moveAll goes in reverse order of names, so that the CPU plugin arrives before the link to it.
func moveAll(from, to string) error {
	entries, err := os.ReadDir(from)
	for _, entry := range slices.Backward(entries) {
		target := filepath.Join(to, entry.Name())
		err = errors.Join(err, os.RemoveAll(target), os.Rename(filepath.Join(from, entry.Name()), target))
	}
	return err
}

func fetchCPU(staging, _ string) error {
	return installer.CPUInstall(runtime.GOOS+"_"+runtime.GOARCH, pjrt.DefaultCPUVersion, staging, false, installer.Normal)
}

// fetchCUDA lays the files out as go-xla's installer does.
func fetchCUDA(staging, directory string) error {
	nvidia := filepath.Join(staging, "nvidia")
	err := os.MkdirAll(filepath.Join(nvidia, "bin"), 0o755)
	if err != nil {
		return err
	}
	for i, pin := range strings.Fields(cudaWheels) {
		wheel, err := fetchWheel(pin)
		if err != nil {
			return fmt.Errorf("%s: %w", pin, err)
		}
		if i == 0 {
			err = installer.ExtractFileFromZip(wheel, "xla_cuda_plugin.so", filepath.Join(staging, cudaPlugin))
		} else {
			err = installer.ExtractDirFromZip(wheel, "nvidia", nvidia)
		}
		err = errors.Join(err, os.Remove(wheel))
		if err != nil {
			return err
		}
	}
	err = os.Symlink("../cu13/bin/ptxas", filepath.Join(nvidia, "bin", "ptxas"))
	for _, library := range []string{"libcublasLt.so.13", "libcublas.so.13"} {
		link := filepath.Join(filepath.Dir(directory), library)
		err = errors.Join(err, os.RemoveAll(link), os.Symlink("go-xla/nvidia/cu13/lib/"+library, link))
	}
	return err
}

// fetchWheel returns a temporary file whose checksum is the published one.
func fetchWheel(pin string) (string, error) {
	name, version, _ := strings.Cut(pin, "==")
	info, err := installer.GetPipInfo(name)
	if err != nil {
		return "", err
	}
	release, err := installer.PipSelectRelease(info.Releases[version], installer.PipPackageLinuxAMD64(), true)
	if err != nil {
		return "", err
	}
	checksum := release.Digests["sha256"]
	file, _, err := installer.DownloadURLToTemp(release.URL, name+".whl", checksum, false, installer.Normal)
	return file, err
}
