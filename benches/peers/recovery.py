"""Default forests on simulated truths, for each family and kind of term.

    python benches/peers/recovery.py target/release/arboleda [--sets 3] [CASE...]

For each case it prints the error of the estimate as a share of the truth's sd, how often 90%
intervals cover the truth, the least share of rows that converged in any variable of any set, and
the seconds of a fit.
"""

import argparse
import io
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special, stats

TREES = "bart(a, b, c)"
PREDICT = ("predict", "fit", "table.csv", "--variable=mu")


@dataclass
class Case:
    """`simulate` takes a table with the function `f`, and gives the truth and the new columns."""

    formula: str
    family: str
    simulate: Callable[[pd.DataFrame, np.random.Generator], tuple[NDArray, dict[str, NDArray]]]
    rows: int = 400
    question: tuple[str, ...] = PREDICT


def censored(
    truth: NDArray, times: NDArray, rng: np.random.Generator
) -> tuple[NDArray, dict[str, NDArray]]:
    """Follows the rows until a random time."""
    end = rng.uniform(0, 3 * np.median(times), len(times))
    return truth, {"y": np.minimum(times, end), "event": (times <= end) * 1}


def hurdle(
    mu: NDArray, law: stats.rv_discrete | stats.rv_continuous, rng: np.random.Generator
) -> tuple[NDArray, dict[str, NDArray]]:
    """Draws positive values, and makes 30% of them 0."""
    return mu, {"y": law.ppf(rng.uniform(law.cdf(0), 1)) * (rng.random(len(mu)) < 0.7)}


def by_group(rows: pd.DataFrame, sd: float, rng: np.random.Generator) -> NDArray:
    """An effect for each of the 20 groups."""
    return rng.normal(0, sd, 20)[rows.g]


def normal(
    mu: NDArray, rng: np.random.Generator, truth: NDArray | None = None
) -> tuple[NDArray, dict[str, NDArray]]:
    """Adds noise."""
    return mu if truth is None else truth, {"y": rng.normal(mu, 0.5)}


def three_classes(
    rows: pd.DataFrame, rng: np.random.Generator
) -> tuple[NDArray, dict[str, NDArray]]:
    """Each class but the first has effects of the groups."""
    sums = np.stack(
        [0 * rows.f, rows.f + by_group(rows, 0.7, rng), 2 * rows.b - 1 + by_group(rows, 0.7, rng)],
        axis=1,
    )
    return special.softmax(sums, axis=1).ravel(), {
        "y": (sums + rng.gumbel(size=sums.shape)).argmax(axis=1)
    }


def ordered(
    rows: pd.DataFrame, noise: stats.rv_continuous, rng: np.random.Generator
) -> tuple[NDArray, dict[str, NDArray]]:
    """Four classes."""
    below = noise.cdf(np.array([-np.inf, -1, 0, 1, np.inf]) - rows.f.to_numpy()[:, None])
    return np.diff(below).ravel(), {
        "y": (rng.random(len(rows))[:, None] > below[:, 1:-1]).sum(axis=1)
    }


def weighted(rows: pd.DataFrame, rng: np.random.Generator) -> tuple[NDArray, dict[str, NDArray]]:
    """The rows of a table of counts: how many of ten said yes, and how many no."""
    pairs = rows.index // 2 * 2
    p = special.expit(rows.f[pairs].to_numpy())
    yes, y = rng.binomial(10, p)[pairs], rows.index % 2
    shared = {name: rows[name][pairs].to_numpy() for name in "abc"}
    return p, shared | {"y": y, "w": np.where(y == 1, yes, 10 - yes)}


def tobit(rows: pd.DataFrame, rng: np.random.Generator) -> tuple[NDArray, dict[str, NDArray]]:
    """A quarter of the values are below the limit."""
    y = rng.normal(rows.f, 0.5)
    return rows.f, {"y": np.maximum(y, -0.7), "side": np.where(y < -0.7, "left", "none")}


def treated(rows: pd.DataFrame, rng: np.random.Generator) -> tuple[NDArray, dict[str, NDArray]]:
    """The treatment goes more often to the rows that would do well without it."""
    z, effect = rng.binomial(1, special.expit(rows.f)), 0.5 + (rows.c > 0.5)
    return effect, {"z": z, "y": rng.normal(rows.f + z * effect, 0.5)}


def shares(p: NDArray, rng: np.random.Generator) -> NDArray:
    """Beta variables with these means."""
    return rng.beta(15 * p, 15 * (1 - p))


def mean(rows: pd.DataFrame) -> NDArray:
    """That of a count or of a time."""
    return np.exp(1 + 0.7 * rows.f)


def chance(rows: pd.DataFrame) -> NDArray:
    """That of a share."""
    return special.expit(rows.f)


CLASSES, EACH_ROW = PREDICT[:3], ("effect", "fit", "z", "--from=0", "--to=1", "--each-row")
CASES = {
    "weibull": Case(
        f"y | event(event) ~ {TREES}",
        "weibull",
        lambda t, rng: censored(mean(t), mean(t) * rng.weibull(1.5, len(t)), rng),
    ),
    "log-normal": Case(
        f"y | event(event) ~ {TREES}",
        "log-normal",
        lambda t, rng: censored(t.f, rng.lognormal(t.f, 0.7), rng),
    ),
    "beta": Case(f"y ~ {TREES}", "beta", lambda t, rng: (chance(t), {"y": shares(chance(t), rng)})),
    "beta-binomial": Case(
        f"y | trials(12) ~ {TREES}",
        "beta-binomial",
        lambda t, rng: (chance(t), {"y": rng.binomial(12, shares(chance(t), rng))}),
    ),
    "hurdle-poisson": Case(
        f"y ~ {TREES}",
        "hurdle-poisson",
        lambda t, rng: hurdle(mean(t), stats.poisson(mean(t)), rng),
    ),
    "hurdle-negative-binomial": Case(
        f"y ~ {TREES}",
        "hurdle-negative-binomial",
        lambda t, rng: hurdle(mean(t), stats.nbinom(4, 4 / (4 + mean(t))), rng),
    ),
    "hurdle-gamma": Case(
        f"y ~ {TREES}",
        "hurdle-gamma",
        lambda t, rng: hurdle(mean(t), stats.gamma(4, scale=mean(t) / 4), rng),
    ),
    "probit": Case(
        f"y ~ {TREES}",
        "bernoulli --link=probit",
        lambda t, rng: (stats.norm.cdf(t.f), {"y": rng.binomial(1, stats.norm.cdf(t.f))}),
    ),
    "cloglog": Case(
        f"y ~ {TREES}",
        "bernoulli --link=cloglog",
        lambda t, rng: (stats.gumbel_l.cdf(t.f), {"y": rng.binomial(1, stats.gumbel_l.cdf(t.f))}),
    ),
    "ordinal": Case(
        f"y ~ {TREES}", "ordinal", lambda t, rng: ordered(t, stats.logistic, rng), question=CLASSES
    ),
    "ordinal-probit": Case(
        f"y ~ {TREES}",
        "ordinal --link=probit",
        lambda t, rng: ordered(t, stats.norm, rng),
        question=CLASSES,
    ),
    "weights": Case(f"y | weights(w) ~ {TREES}", "bernoulli", weighted),
    "left-censored": Case(f"y | cens(side) ~ {TREES}", "normal", tobit),
    "truncated": Case(
        f"y | trunc(lb=-1) ~ {TREES}",
        "normal",
        lambda t, rng: (
            t.f,
            {"y": stats.truncnorm.rvs((-1 - t.f) / 0.5, np.inf, t.f, 0.5, random_state=rng)},
        ),
    ),
    "slopes": Case(
        f"y ~ {TREES} + x + (x | g)",
        "normal",
        lambda t, rng: normal(
            t.f + by_group(t, 0.7, rng) + (0.5 + by_group(t, 0.4, rng)) * t.x, rng
        ),
    ),
    "nested": Case(
        f"y ~ {TREES} + (1 | g/h)",
        "normal",
        lambda t, rng: normal(
            t.f + by_group(t, 0.7, rng) + rng.normal(0, 0.4, 60)[3 * t.g + t.h], rng
        ),
    ),
    "interaction": Case(
        f"y ~ {TREES} + x * factor(h)", "normal", lambda t, rng: normal(t.f + 0.4 * t.x * t.h, rng)
    ),
    "causal": Case(f"y ~ {TREES} + bart(a, b, c, by=z)", "normal", treated, question=EACH_ROW),
    "varying": Case("y ~ bart(a, b, c, by=x)", "normal", lambda t, rng: normal(2 + t.x * t.f, rng)),
    "by-level": Case(
        "y ~ bart(a, b, c, by=factor(h))",
        "normal",
        lambda t, rng: normal(t.h + (t.h - 1) * t.f, rng),
    ),
    "zero-inflated": Case(
        f"y ~ {TREES}",
        "zero-inflated-poisson",
        lambda t, rng: (mean(t), {"y": rng.poisson(mean(t)) * (rng.random(len(t)) < 0.7)}),
        rows=3000,
    ),
    "zero-inflated-two": Case(
        f"y ~ {TREES}; psi ~ {TREES}",
        "zero-inflated-poisson",
        lambda t, rng: (
            mean(t),
            {"y": rng.poisson(mean(t)) * (rng.random(len(t)) < special.expit(3 * t.c - 0.5))},
        ),
        rows=3000,
    ),
    "classes-and-groups": Case(
        f"y ~ {TREES} + (1 | g)", "categorical", three_classes, question=CLASSES
    ),
}


def measure(program: Path, case: Case, seed: int) -> list[float]:
    """The error, the coverage, the share that converged and the seconds of one set."""
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(rng.random((case.rows, 3)), columns=["a", "b", "c"])
    rows = rows.assign(
        x=rng.normal(size=case.rows), g=rows.index % 20, h=rng.integers(3, size=case.rows)
    )
    truth, columns = case.simulate(rows.assign(f=np.sin(5 * rows.a) + 2 * (rows.b - 0.5)), rng)
    with tempfile.TemporaryDirectory() as folder:
        rows.assign(**columns).to_csv(Path(folder, "table.csv"), index=False)

        def run(*arguments: str) -> str:
            return subprocess.run(
                [program, *arguments], cwd=folder, capture_output=True, text=True, check=True
            ).stdout

        start = time.perf_counter()
        summary = run(
            "fit",
            "table.csv",
            *case.formula.split(";"),
            *f"--family={case.family}".split(),
            "--out=fit",
            f"--seed={seed}",
        )
        seconds = time.perf_counter() - start
        found = pd.read_csv(io.StringIO(run(*case.question, "--interval=0.9")))
    truth = np.asarray(truth)
    error = np.sqrt(np.mean((found["mean"] - truth) ** 2)) / truth.std()
    converged = min(int(share) for share in re.findall(r"(\d+)%$", summary, re.MULTILINE))
    return [
        error,
        np.mean((found.lower <= truth) & (truth <= found.upper)),
        converged / 100,
        seconds,
    ]


def main() -> None:
    """Measures the cases that are named, or all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--sets", type=int, default=3)
    arguments = parser.parse_intermixed_args()
    print(f"{'':26}error  covered  converged  seconds")
    for name in arguments.cases or CASES:
        sets = np.array(
            [
                measure(arguments.program.resolve(), CASES[name], seed)
                for seed in range(arguments.sets)
            ]
        )
        error, covered, _, seconds = sets.mean(axis=0)
        print(
            f"{name:26}{error:5.2f}{covered:9.0%}{sets[:, 2].min():11.0%}{seconds:9.0f}", flush=True
        )


if __name__ == "__main__":
    main()
