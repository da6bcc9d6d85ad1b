"""Causal forests beside stochtree's BCF, on the ten ACIC 2016 sets of causallib.

    pip install causallib stochtree
    python benches/peers/causal.py target/release/arboleda [--sets 1 2] [RUN...]

The data are from Dorie, Hill, Shalit, Scott and Cervone (2019). Each package estimates its own
propensity score, and its time includes that and the effect of each row. The error is the root mean
square over the rows, and the interval is the 95% one of the average effect on these rows.
"""

import argparse
import io
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from causallib.datasets import load_acic16
from numpy.typing import NDArray
from stochtree import BCFModel

# The effect of each row, and the two ends of the interval of their average.
Found = tuple[NDArray, float, float]
SHORT = ["--tune=200", "--draws=100", "--moves=32"]
# Only the mean of the propensity is needed.
ROUGH = ["--chains=2", "--tune=200", "--draws=100", "--moves=8"]


def by_arboleda(program: Path, options: list[str], table: pd.DataFrame) -> Found:
    """Fits the propensity, and then the two forests."""
    with tempfile.TemporaryDirectory() as folder:

        def run(*arguments: str) -> str:
            done = subprocess.run(
                [program, *arguments], cwd=folder, capture_output=True, text=True, check=True
            )
            return done.stdout

        def answer(*arguments: str) -> pd.DataFrame:
            return pd.read_csv(io.StringIO(run(*arguments)))

        def fit(rows: pd.DataFrame, formula: str, *rest: str) -> None:
            rows.to_csv(Path(folder, "table.csv"), index=False)
            run("fit", "table.csv", formula, "--out=fit", "--force", "--seed=1", *rest)

        fit(table, "z ~ bart(. - y, m=50)", "--family=bernoulli", *ROUGH)
        scored = table.assign(propensity=answer("predict", "fit", "table.csv")["mean"])
        fit(scored, "y ~ bart(.) + bart(. - propensity, by=z)", "--family=normal", *options)
        average = answer("effect", "fit", "z", "--interval=0.95").iloc[0]
        return answer("effect", "fit", "z", "--each-row")["mean"], average.lower, average.upper


def by_stochtree(table: pd.DataFrame) -> Found:
    """At its defaults: 100 draws, after five sweeps that grow the trees from the root."""
    x = table.drop(columns=["y", "z"])
    x = x.astype(dict.fromkeys(x.select_dtypes(exclude="number"), "category"))
    model, settings = BCFModel(), {"random_seed": 1, "num_threads": 2}
    model.sample(
        x,
        table.z.to_numpy(float),
        table.y.to_numpy(),
        general_params=settings,
    )
    effects = np.squeeze(model.tau_hat_train)
    lower, upper = np.quantile(effects.mean(axis=0), [0.025, 0.975])
    return effects.mean(axis=1), lower, upper


def main() -> None:
    """Prints a line for each set and run, and then each run's means."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("runs", nargs="*")
    parser.add_argument("--sets", type=int, nargs="+", default=range(1, 11))
    arguments = parser.parse_intermixed_args()
    runs: dict[str, Callable[[pd.DataFrame], Found]] = {
        "stochtree": by_stochtree,
        "arboleda-short": partial(by_arboleda, arguments.program.resolve(), SHORT),
        "arboleda": partial(by_arboleda, arguments.program.resolve(), []),
    }
    lines = []
    for number in arguments.sets:
        x, known = load_acic16(number, raw=True)
        table = x.assign(z=known.z, y=known.y1.where(known.z == 1, known.y0))
        truth = (known.mu1 - known.mu0).to_numpy()
        for name in arguments.runs or runs:
            start = time.perf_counter()
            effects, lower, upper = runs[name](table)
            seconds, error = time.perf_counter() - start, np.sqrt(np.mean((effects - truth) ** 2))
            lines.append([name, error, lower <= truth.mean() <= upper, upper - lower, seconds])
            print(
                f"{number:2} {name:15} error {error:.3f}, {seconds:5.1f} s,",
                f"average {truth.mean():.3f} in [{lower:.3f}, {upper:.3f}]",
                flush=True,
            )
    results = pd.DataFrame(lines, columns=["run", "error", "covered", "width", "seconds"])
    print(results.groupby("run", sort=False).mean().round(3))


if __name__ == "__main__":
    main()
