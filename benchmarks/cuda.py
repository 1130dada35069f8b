"""Checks every solver on CUDA against the CPU, and times it beside JAX. Exits with status 1 if any check fails.

It needs `pinnlab` on PATH, and a Python with jax[cuda13], optax and scipy, whose XLA plugin pinnlab then finds.
Times are wall-clock and include start-up and compilation, except those of single steps.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np

from case import Table, read
from ratios import HERE, Figures, fit_flow, read_json_output, read_output, read_table, run_peer

# Both backends draw the same weights and batches, so their first recorded losses differ by rounding alone.
MAX_FIRST_LOSS_DIFFERENCE = 1e-2
# Training amplifies rounding, so the final errors differ as those of two seeds do.
MAX_ERROR_RATIO = 3

Solver: TypeAlias = Callable[[Path], Figures]  # from a run directory to `seconds` and errors


@contextmanager
def use_backend(name: str) -> Iterator[None]:
    os.environ["GOMLX_BACKEND"] = name
    yield
    del os.environ["GOMLX_BACKEND"]


def time_pinnlab(*arguments: object) -> float:
    started = time.perf_counter()
    read_output("pinnlab", *arguments)
    return time.perf_counter() - started


def compute_relative_error(actual: Table, expected: Table) -> float:
    return float(np.linalg.norm(actual - expected) / np.linalg.norm(expected))


def fit_hysteresis(model: str, run: Path) -> Figures:
    """200 steps on the synthetic piezo actuator, scored on its test record."""
    loops, test = run.with_suffix(".loops.csv"), run.with_suffix(".test.csv")
    loops.write_text(read_output("pinnlab", "hyst", "example", "loops"))
    test.write_text(read_output("pinnlab", "hyst", "example", "test"))
    columns = "--time", "t", "--input", "voltage", "--output", "stroke"
    seconds = time_pinnlab("hyst", "fit", loops, *columns, "--model", model, "--steps", 200, "--out", run)
    predicted = read_table("hyst", "predict", run, test)
    return {"seconds": seconds, "rel_l2": compute_relative_error(predicted[:, 0], read(test)[:, 2])}


def solve_lorenz(run: Path) -> Figures:
    """An inverse problem, which trains a network by Gauss-Newton. It is scored on the three learned constants."""
    seconds = time_pinnlab("pde", "solve", HERE / "../gallery/lorenz.toml", "--out", run)
    learned = json.loads((run / "summary.json").read_text())["learned"]
    actual = np.array([learned[name]["value"] for name in ("sigma", "rho", "beta")])
    return {"seconds": seconds, "rel_l2": compute_relative_error(actual, np.array([10, 28, 8 / 3]))}


def solve_kovasznay(run: Path) -> Figures:
    """A forward problem. Its polynomial solver runs on the host with every backend, so only JAX uses the GPU."""
    seconds = time_pinnlab("pde", "solve", HERE / "../gallery/kovasznay.toml", "--out", run)
    points, path = np.random.default_rng(0).uniform([-0.5, -0.5], [1, 1.5], (20_000, 2)), run.with_suffix(".csv")
    np.savetxt(path, points, delimiter=",", header="x,y", comments="")
    exact = 1 - np.exp((10 - np.hypot(10, 2 * np.pi)) * points[:, 0]) * np.cos(2 * np.pi * points[:, 1])
    return {
        "seconds": seconds,
        "u_rel_l2": compute_relative_error(read_table("pde", "predict", run, path)[:, 2], exact),
    }


def read_first_losses(run: Path) -> Table:
    term_count = (run / "history.csv").read_text().partition("\n")[0].count("loss ")
    return np.loadtxt(run / "history.csv", delimiter=",", skiprows=1, max_rows=1, usecols=range(1, 1 + term_count))


def print_rows(name: str, cpu: Figures, device: Figures, peer: Figures) -> None:
    for figure in cpu:
        values = (f"{side[figure]:10.3g}" if figure in side else f"{'-':>10}" for side in (cpu, device, peer))
        print(f"{name:22}{figure:18}{''.join(values)}", flush=True)


def compare_solver(solve: Solver, run_jax: Callable[[Path], Figures], name: str, backend: str) -> bool:
    with tempfile.TemporaryDirectory() as directory:
        cpu_run, device_run = Path(directory) / "cpu", Path(directory) / "device"
        with use_backend("fused"):
            cpu = solve(cpu_run)
        with use_backend(backend):
            device = solve(device_run)
        print_rows(name, cpu, device, run_jax(Path(directory)))
        difference = compute_relative_error(read_first_losses(device_run), read_first_losses(cpu_run))
    errors_agree = all(device[key] <= MAX_ERROR_RATIO * cpu[key] for key in cpu if key != "seconds")
    passed = errors_agree and difference <= MAX_FIRST_LOSS_DIFFERENCE
    print(f"{name:22}{'passed' if passed else 'FAILED'}: the first losses differ by {difference:.1e}", flush=True)
    return passed


def compare_step(model: str, flags: str, name: str, backend: str) -> bool:
    results: list[Figures] = []
    for side in "fused", backend:
        with use_backend(side):
            output = read_json_output("pinnlab", "bench", "step", model, *flags.split())
        results.append({key: output[key] for key in ("mean_ms_per_step", "loss") if key in output})
    peer = {"mean_ms_per_step": run_peer("step_jax.py", *flags.split())["ms_per_step"]} if model == "viv" else {}
    cpu, device = results
    print_rows(name, cpu, device, peer)
    return "loss" not in cpu or device["loss"] <= MAX_ERROR_RATIO * cpu["loss"]


COMPARISONS: dict[str, Callable[[str, str], bool]] = {
    "flow": partial(compare_solver, partial(fit_flow, 0), lambda case: run_peer("flow_jax.py", case)),
    "kovasznay": partial(compare_solver, solve_kovasznay, lambda _: run_peer("equations/gauss_newton.py", "kovasznay")),
    "lorenz": partial(compare_solver, solve_lorenz, lambda _: {}),
    "bwlstm": partial(compare_solver, partial(fit_hysteresis, "bwlstm"), lambda _: {}),
    "phylstm3": partial(compare_solver, partial(fit_hysteresis, "phylstm3"), lambda _: {}),
    "adam-12x64": partial(compare_step, "viv", "--layers 12 --width 64 --batch 400 --steps 200"),
    "adam-6x256": partial(compare_step, "viv", "--layers 6 --width 256 --batch 4096 --steps 40"),
    "gauss-newton-1297": partial(compare_step, "gauss-newton", "--width 24 --batch 4000"),
    "gauss-newton-7561": partial(compare_step, "gauss-newton", "--width 60 --batch 16000 --steps 5"),
}


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("names", nargs="*", metavar="NAME", help=f"all by default: {', '.join(COMPARISONS)}")
    cli.add_argument("--backend", default="xla:cuda", help="xla:cpu tests this script without a GPU")
    args = cli.parse_args()
    if set(args.names) - set(COMPARISONS):
        cli.error(f"the names are {', '.join(COMPARISONS)}")

    started, failures = time.perf_counter(), []
    print(read_output("pinnlab", "doctor"))
    print(f"{'comparison':22}{'figure':18}{'fused':>10}{args.backend:>10}{'JAX':>10}", flush=True)
    for name in args.names or COMPARISONS:
        try:
            passed = COMPARISONS[name](name, args.backend)
        except subprocess.CalledProcessError as error:
            print(f"{name:22}FAILED: {error}", flush=True)
            passed = False
        if not passed:
            failures.append(name)
    print(f"Finished in {time.perf_counter() - started:.0f} s.")
    sys.exit(f"Failed: {', '.join(failures)}" if failures else 0)


if __name__ == "__main__":
    main()
