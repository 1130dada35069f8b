package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// jupyterLabVersion is the oldest that extension.js is tested with. The newest 4.x release is installed.
const jupyterLabVersion = "4.6.4"

// FindJupyter returns the directory of the JupyterLab that [SetUp] would use. It installs nothing.
func FindJupyter(ctx context.Context) (string, error) {
	cache, err := getCacheDirectory()
	if err != nil {
		return "", err
	}
	return findInstalledJupyter(ctx, cache)
}

func findInstalledJupyter(ctx context.Context, cache string) (string, error) {
	_, programs, marker := getJupyterPaths(cache)
	_, err := os.Stat(marker)
	if err == nil {
		return programs, nil
	}
	// A version manager's stub is on PATH whether or not the program behind it is there, so try it.
	own, err := exec.LookPath("jupyter-lab")
	if err == nil && exec.CommandContext(ctx, own, "--version").Run() == nil {
		own, err = filepath.EvalSymlinks(own)
		if err == nil {
			return filepath.Dir(own), nil
		}
	}
	return "", errors.New("not installed: `pinnlab lab` installs it")
}

// getJupyterPaths returns our own environment, its directory of programs, and the file that marks it as complete.
func getJupyterPaths(cache string) (env, programs, marker string) {
	env, programs = filepath.Join(cache, "jupyterlab-"+jupyterLabVersion), "bin"
	if runtime.GOOS == "windows" {
		programs = "Scripts"
	}
	return env, filepath.Join(env, programs), filepath.Join(env, "installed")
}

// findJupyter selects the JupyterLab that we installed before, or the user's own, or else installs one.
func (l *Lab) findJupyter(ctx context.Context) (err error) {
	l.jupyter, err = findInstalledJupyter(ctx, l.cache)
	if err == nil {
		return nil
	}
	env, programs, mark := getJupyterPaths(l.cache)
	l.jupyter = programs
	var failures error
	for _, program := range []string{"micromamba", "mamba", "conda", "python3", "python"} {
		_, err := exec.LookPath(program)
		if err != nil || ctx.Err() != nil {
			continue
		}
		l.notef("Installing JupyterLab in %s with %s.", env, program)
		err = l.installJupyter(ctx, program, env)
		if err == nil {
			return writeFile(mark, nil)
		}
		failures = errors.Join(failures, fmt.Errorf("%s: %w", program, err))
	}
	return errors.Join(ctx.Err(), errors.New("cannot install JupyterLab: that needs the network, "+
		"and micromamba, conda or Python 3 "+
		"with venv on PATH; or install JupyterLab yourself, or use the image in docker/"), failures)
}

func (l *Lab) installJupyter(ctx context.Context, program, env string) error {
	err := os.RemoveAll(env)
	if err != nil {
		return err
	}
	requirement := "jupyterlab>=" + jupyterLabVersion + ",<5"
	if program != "python3" && program != "python" {
		return l.command(ctx, program, "create", "--quiet", "--yes", "--prefix", env,
			"--override-channels", "--channel", "conda-forge", requirement).Run()
	}
	err = l.command(ctx, program, "-m", "venv", env).Run()
	if err != nil {
		return err
	}
	return l.command(ctx, filepath.Join(l.jupyter, "python"), "-m", "pip", "install", "--quiet", requirement).Run()
}

// jupyterCommand prepares one of Jupyter's programs to run among the notebooks, with our kernel in view.
func (l *Lab) jupyterCommand(ctx context.Context, m mode, name string, args ...string) *exec.Cmd {
	cmd := l.command(ctx, filepath.Join(l.jupyter, name), args...)
	cmd.Dir = l.notebooks
	cmd.Env = os.Environ()
	for _, variable := range []string{"JUPYTER_PATH", "JUPYTER_CONFIG_PATH"} {
		cmd.Env = append(cmd.Env, variable+"="+before(variable, l.jupyterPath(m)))
	}
	return cmd
}

// trustOriginals signs the notebooks that are exactly ours, so that their stored sliders work before any cell is run.
func (l *Lab) trustOriginals(ctx context.Context) error {
	if len(l.originals) == 0 {
		return nil
	}
	cmd := l.jupyterCommand(ctx, headless, "jupyter-trust", append([]string{"--log-level=WARN"}, l.originals...)...)
	cmd.Stdout = nil
	err := cmd.Run()
	if err != nil {
		l.notef("Stored sliders will work only once their cells are run: %v", err)
	}
	return ctx.Err()
}
