"""Times each command on small and large fits: on the command line, in Rust and in Python.

    pip install ./python pandas
    cargo build --release -p arboleda-cli -p arboleda-python --bins --example calls
    python benches/speed.py target/release/arboleda --rust target/release/examples/calls [CASE ...]

A command is timed as a whole process, which loads and checks the fit and writes CSV. Rust and
Python have the fit in memory. Each time is the shortest of as many as take two seconds.
"""

import argparse
import contextlib
import logging
import resource
import shutil
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import arboleda as ab

DATA = Path(__file__).resolve().parents[1] / "data"
SECONDS = 2.0
QUESTIONS = "summary predict score effect pdp ice shapley importance interactions compare report"
ON_FOLDERS = "extend merge export"


def friedman(rows: int, columns: int = 10, seed: int = 0) -> pd.DataFrame:
    """Friedman's function of the first five of the columns x0, x1, ..., with noise, as y."""
    rng = np.random.default_rng(seed)
    x = rng.random((columns, rows))
    mean = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    return pd.DataFrame({f"x{at}": column for at, column in enumerate(x)} | {"y": rng.normal(mean)})


def classes() -> pd.DataFrame:
    """The same with y cut into 30 classes."""
    table = friedman(3000)
    return table.assign(y="c" + pd.qcut(table.y, 30, labels=False).astype(str))


def bikes() -> pd.DataFrame:
    """Two years of hourly rentals."""
    return pd.read_csv(DATA / "bikes_full.csv").rename(columns={"count": "y"})


@dataclass(frozen=True)
class Case:
    """A fit of `y`, the calls to time on it, and the rows to predict if not its own."""

    table: Callable[[], pd.DataFrame]
    calls: str
    formula: str = "y ~ bart(., m=50)"
    family: str = "normal"
    sampling: ab.Sampling = field(default_factory=ab.Sampling)
    new: Callable[[], pd.DataFrame] | None = None


CASES = {
    "small": Case(
        partial(friedman, 300),
        f"fit cv predict-one shapley-all {QUESTIONS} {ON_FOLDERS}",
        "y ~ bart(.)",
    ),
    "bikes-full": Case(bikes, f"{QUESTIONS} {ON_FOLDERS}", "y ~ bart(.)", "negative-binomial"),
    "bikes-full-classic": Case(bikes, "report cv", family="negative-binomial"),
    "long": Case(
        partial(friedman, 10_000), "predict compare", new=partial(friedman, 100_000, seed=1)
    ),
    "wide": Case(partial(friedman, 2000, 100), "ice"),
    "classes": Case(classes, "report", family="categorical", sampling={"tune": 100, "draws": 100}),
}


def shortest(call: Callable[[], tuple[float, ...]]) -> tuple[float, ...]:
    """Of a call that returns its seconds first."""
    results = [call()]
    while sum(result[0] for result in results) < SECONDS:
        results.append(call())
    return min(results)


def timed(call: Callable[[], object]) -> tuple[float]:
    """The seconds of one call."""
    start = time.perf_counter()
    call()
    return (time.perf_counter() - start,)


def command(*words: object) -> tuple[float, float]:
    """The seconds of a process, by the clock and on all processors."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    quiet = subprocess.DEVNULL
    (seconds,) = timed(
        lambda: subprocess.run(list(map(str, words)), stdout=quiet, stderr=quiet, check=True)
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def in_rust(process: "subprocess.Popen[str]", call: str) -> tuple[float]:
    """The seconds that the example `calls` reports."""
    assert process.stdin and process.stdout
    print(call, file=process.stdin, flush=True)
    return (float(process.stdout.readline()),)


def measure(name: str, case: Case, program: Path, rust: Path | None) -> None:
    """Prints a line for each call. It writes to the current folder."""
    table = case.table()
    new, column = case.new() if case.new else table, table.columns[2]
    for file, rows in {"table": table, "new": new, "one": new[:1]}.items():
        rows.to_csv(f"{file}.csv", index=False)
    options = [f"--{option}={value}" for option, value in case.sampling.items()]
    fitting = ["fit", "table.csv", case.formula, f"--family={case.family}", "--seed=1", *options]
    seconds, on_processors = command(program, *fitting, "--out=fit")
    has_other = "merge" in case.calls.split()
    if has_other:
        command(program, *fitting, "--first-chain=4", "--chains=1", "--out=other")
    if "fit" not in case.calls.split():
        print(f"| {name} | fit | {seconds:.3f} | {on_processors:.2f} | | |", flush=True)

    def on_fresh_copy(words: list[str]) -> tuple[float, float]:
        shutil.rmtree("copy", ignore_errors=True)
        shutil.copytree("fit", "copy")
        return command(program, *words)

    fit = ab.Fit.load("fit")
    other = ab.Fit.load("other") if has_other else fit
    calls: dict[str, tuple[list[str], Callable[[], object]]] = {
        "fit": ([*fitting, "--out=again", "--force"], lambda: ab.fit(case.formula, table, seed=1)),
        "summary": (["summary", "fit"], lambda: ab.Fit.load("fit").summary()),
        "predict-one": (["predict", "fit", "one.csv"], partial(fit.predict, new[:1])),
        "predict": (["predict", "fit", "new.csv"], partial(fit.predict, new)),
        "score": (["score", "fit", "new.csv"], partial(fit.score, new)),
        "effect": (["effect", "fit", column], partial(fit.effect, column)),
        "pdp": (["pdp", "fit"], fit.pdp),
        "ice": (["ice", "fit"], fit.ice),
        "shapley": (["shapley", "fit", "--rows=1"], partial(fit.shapley, rows=1)),
        "shapley-all": (["shapley", "fit"], fit.shapley),
        "importance": (["importance", "fit"], fit.importance),
        "interactions": (["interactions", "fit"], fit.interactions),
        "compare": (["compare", "fit", "copy"], partial(ab.compare, {"fit": fit, "copy": fit})),
        "report": (["report", "fit"], partial(fit.report, "report.html")),
        "cv": (["cv", "fit", "--folds=2"], partial(fit.cv, 2, progress=False)),
        "extend": (["extend", "copy", "--draws=100"], lambda: fit.extend(100, progress=False)),
        "merge": (
            ["merge", "fit", "other", "--out=copy", "--force"],
            partial(ab.merge, [fit, other]),
        ),
        "export": (["export", "copy"], partial(fit.save, "exported", keep_rows=True)),
    }
    with contextlib.ExitStack() as stack:
        pipe, words = subprocess.PIPE, [str(rust), case.formula, column]
        process = rust and stack.enter_context(
            subprocess.Popen(words, stdin=pipe, stdout=pipe, text=True)
        )
        for call in case.calls.split():
            words, in_python = calls[call]
            seconds, on_processors = shortest(partial(on_fresh_copy, words))
            cells = [f"{seconds:.3f}", f"{on_processors:.2f}", "", ""]
            if process:
                timers = partial(in_rust, process, call), partial(timed, in_python)
                cells[2:] = (f"{shortest(timer)[0]:.3f}" for timer in timers)
            print(f"| {name} | {call} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    """Prints a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the arboleda executable")
    parser.add_argument("cases", nargs="*", help=", ".join(CASES))
    parser.add_argument("--rust", type=Path, help="the example `calls`; without it, commands only")
    args = parser.parse_intermixed_args()
    warnings.simplefilter("ignore", ab.FitWarning)
    logging.disable()
    programs = args.program.resolve(), args.rust and args.rust.resolve()
    print("| Case | Call | Command | CPU | Rust | Python |\n|---|---|---|---|---|---|")
    for name in args.cases or CASES:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            measure(name, CASES[name], *programs)


if __name__ == "__main__":
    main()
