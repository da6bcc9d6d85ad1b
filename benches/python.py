"""Each call from Python beside the same in Rust, taking turns in one run.

    pip install ./python
    cargo build --release -p arboleda-python --example calls
    python benches/python.py target/release/examples/calls

A time is the shortest of several. The data are Friedman's function of five of ten columns.
"""

import logging
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import arboleda as ab

# The rows, the formula and the settings of each fit.
CASES: list[tuple[int, str, ab.Sampling]] = [
    (300, "y ~ bart(.)", {}),
    (100_000, "y ~ bart(., m=50)", {"chains": 2, "tune": 100, "draws": 100}),
]
# A call is repeated until it has taken about this long.
SECONDS = 2.0


def friedman(rows: int) -> pd.DataFrame:
    """The columns x0 to x9, and y."""
    rng = np.random.default_rng(0)
    x = rng.random((10, rows))
    mean = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    return pd.DataFrame({f"x{at}": column for at, column in enumerate(x)} | {"y": rng.normal(mean)})


def seconds(call: Callable[[], object]) -> float:
    """Of one call."""
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def compare(program: str, folder: Path, rows: int, formula: str, settings: ab.Sampling) -> None:
    """Prints a line for each call."""
    frame, file, saved = friedman(rows), folder / "table.arrow", folder / "fit"
    frame.to_feather(file)
    fit, first, many = (
        ab.Fit.load(ab.fit(formula, frame, seed=1, **settings).save(saved)),
        frame[:1],
        frame[:2000],
    )
    calls: dict[str, Callable[[], object]] = {
        "fit": lambda: ab.fit(formula, frame, seed=1, **settings),
        "load": lambda: ab.Fit.load(saved),
        "predict one": lambda: fit.predict(first),
        "predict": lambda: fit.predict(many),
        "score": lambda: fit.score(many),
        "effect": lambda: fit.effect("x0", draws=200),
        "pdp": lambda: fit.pdp("x0", draws=200),
        "shapley": lambda: fit.shapley(rows=1),
        "importance": fit.importance,
    }
    with subprocess.Popen(
        [program, file, formula, saved], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as rust:
        assert rust.stdin and rust.stdout
        for name, call in calls.items():
            times: list[list[float]] = []
            while np.sum(times) < SECONDS:
                print(name, file=rust.stdin, flush=True)
                times.append([float(rust.stdout.readline()), seconds(call)])
            in_rust, in_python = 1000 * np.min(times, axis=0)
            print(
                f"{rows:7} {name:12}{in_rust:10.1f}{in_python:10.1f}{in_python / in_rust:7.2f}",
                flush=True,
            )


def main() -> None:
    """Also times the import, less the start of Python."""
    warnings.simplefilter("ignore", ab.FitWarning)
    logging.disable()

    def start(code: str) -> float:
        return min(
            seconds(lambda: subprocess.run([sys.executable, "-c", code], check=True))
            for _ in range(5)
        )

    print(f"import arboleda: {1000 * (start('import arboleda') - start('')):.0f} ms")
    print("   rows call           Rust ms Python ms  ratio")
    for case in CASES:
        with tempfile.TemporaryDirectory() as folder:
            compare(sys.argv[1], Path(folder), *case)


if __name__ == "__main__":
    main()
