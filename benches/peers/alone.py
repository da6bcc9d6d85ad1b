"""Measures arboleda where it has no peer: held-out fit, other likelihoods, and scale.

$(./install) alone.py PROGRAM [folds] [counts] [small] [scale]
"""

import argparse
import filecmp
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import runners
import unseen
from compare import mixing, score
from workloads import Workload, bikes, friedman, hold_out


def compare_forests(name: str, works: list[Workload], program: str) -> None:
    for forest, trees in (("default", None), ("m=50", 50)):
        runs = [(work, runners.arboleda(replace(work, trees=trees), 1, program)) for work in works]
        scores = pd.DataFrame([score(work, run) for work, run in runs])
        figures = (
            f"log density {scores.elpd.sum():.1f}, RMSE {np.sqrt(np.mean(scores.rmse**2)):.4g}"
        )
        print(f"{name}, {forest}: {figures}, {scores.seconds.mean():.1f} s a fit", flush=True)


def folds(program: str, _: Path) -> None:
    """The held-out log density of the bike model, over five folds by row number."""
    compare_forests("bikes", [hold_out(bikes(), fold) for fold in range(5)], program)


def counts(program: str, _: Path) -> None:
    """That of negative binomial models of other real counts, on every fifth row."""
    for source in unseen.COUNTS:
        work = Workload("", "negative-binomial", unseen.table(*source))
        compare_forests(source[1], [hold_out(work)], program)


def small_problems(rows: int = 400) -> Iterator[tuple[str, pd.DataFrame, list[str]]]:
    """Each problem's name, table, and formulas with their family."""
    rng = np.random.default_rng(11)
    x = pd.DataFrame(rng.random((rows, 5)), columns=list("abcde"))
    f = 2 * np.cos(4 * x.a) * x.b + 3 * (x.c - 0.5) ** 2 - (x.d > 0.7)
    trees = "bart(a, b, c, d, e)"
    formula, noise = f"y ~ {trees}", rng.standard_normal(rows)
    chances = 1 / (1 + np.exp(-2 * f))
    yield "Bernoulli", x.assign(y=rng.binomial(1, chances)), [formula, "--family=bernoulli"]
    heavy = f + 0.3 * rng.standard_t(3, rows)
    yield "Student t", x.assign(y=heavy), [formula, "--family=student-t"]
    yield "median", x.assign(y=heavy), [formula, "--family=asymmetric-laplace", "--quantile=0.5"]
    uneven = x.assign(y=f + 0.2 * np.exp(1.5 * x.e) * noise)
    yield "forest for sigma", uneven, [formula, f"sigma ~ {trees}", "--family=normal"]
    group = np.arange(rows) // 10
    counts = rng.poisson(np.exp(1 + f + 0.5 * rng.standard_normal(rows // 10)[group]))
    grouped = x.assign(group=group, y=counts)
    yield "group effects", grouped, [f"{formula} + (1 | group)", "--family=poisson"]


def small(program: str, folder: Path) -> None:
    """How far the default settings converge on a few hundred rows."""
    data, fit, figures = folder / "small.csv", folder / "small", {}
    for name, table, model in small_problems():
        table.to_csv(data, index=False)
        start = time.perf_counter()
        runners.call(program, "fit", data, *model, "--seed=1", "--force", "--out", fit)
        seconds = time.perf_counter() - start
        run = runners.Run(seconds, runners.read_draws(fit / "posterior.arrow", "mu"))
        figures[name] = {"seconds": seconds} | mixing(run)
    print(pd.DataFrame(figures).T.round(3).to_string())


def scale(program: str, folder: Path) -> None:
    """Time, memory and error on many rows, and what an idle core is worth. It needs GNU time."""

    test, new = friedman(1000, 2), folder / "new.csv"
    test.to_csv(new, index=False)

    def fit(rows: int, chains: int, threads: int) -> Path:
        data, out, usage = folder / f"{rows}.csv", folder / f"{chains}-{threads}", folder / "usage"
        if not data.exists():
            friedman(rows, 1).drop(columns="f").to_csv(data, index=False, float_format="%.5f")
        options = f"--family normal --tune 200 --draws 200 --seed 1 --force --chains {chains}"
        command = [program, "fit", data, "y ~ bart(.)", *options.split(), "--threads", threads]
        runners.call("/usr/bin/time", "-o", usage, "-f", "%e %M", *command, "--out", out)
        seconds, kibibytes = usage.read_text().split()
        used = f"{seconds} s, {int(kibibytes) / 1024:.0f} MiB"
        runners.call(program, "predict", out, new, "--out", folder / "new")
        run = runners.Run(0, runners.read_draws(folder / "new" / "predictions.arrow", "mu"))
        figures = score(Workload("", "normal", test, test), run)
        print(f"{rows} rows, {chains} chains, {threads} threads: {used}, {figures}", flush=True)
        return out / "sample_stats.arrow"

    fit(100_000, chains=2, threads=2)
    fit(1_000_000, chains=2, threads=2)
    for rows in (100_000, 400_000):
        one, two = (fit(rows, chains=1, threads=threads) for threads in (1, 2))
        print("the same draws:", filecmp.cmp(one, two, shallow=False))


def main() -> None:
    parts = {part.__name__: part for part in (folds, counts, small, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the arboleda executable")
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in args.parts or parts:
            print(name)
            parts[name](args.program, Path(folder))


if __name__ == "__main__":
    main()
