"""Scores held-out predictions at each package's defaults: error, log density, coverage and mixing.

    $(./install) accuracy.py [--tables DIR] [--program PATH] [--peers] [--term 'bart(., m=50)']
        [--splits N] [SET ...]

A set is `friedman-ROWS`, `steps-ROWS`, or a CSV file in DIR whose response is `y`.
A set of under 2,000 rows is split 90/10 five times, a larger one once. `rmse` is against the
true function where that is known. ESS and convergence are those of `mu` in the held-out rows.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import runners
from arviz_stats.base import array_stats
from compare import rhat_limit
from scipy import special, stats
from workloads import friedman

SIMULATED = ["friedman-1000", "friedman-10000", "steps-1000"]

# Seconds to fit; mu as chain x draw x row; sigma, which broadcasts against mu.
Result = tuple[float, np.ndarray, np.ndarray]
Contender = Callable[[pd.DataFrame, pd.DataFrame], Result]


def steps(rows: int, seed: int) -> pd.DataFrame:
    """Three boxes in five of ten inputs, and unit noise."""
    rng = np.random.default_rng(seed)
    x = rng.random((rows, 10))
    f = 4.0 * (x[:, 0] > 0.3) * (x[:, 1] < 0.6) + 3 * (x[:, 2] > 0.7)
    f -= 3 * (x[:, 3] > 0.5) * (x[:, 0] < 0.8) * (x[:, 4] > 0.2)
    return pd.DataFrame(x).add_prefix("x").assign(f=f, y=f + rng.standard_normal(rows))


def splits(name: str, folder: Path) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    kind, _, rows = name.partition("-")
    table = None if rows.isdigit() else pd.read_csv(folder / f"{name}.csv")
    size = int(rows) if table is None else len(table)
    for seed in range(5 if size < 2000 else 1):
        if table is None:
            make = {"friedman": friedman, "steps": steps}[kind]
            yield make(size, 1000 + seed).drop(columns="f"), make(1000, 2)
        else:
            shuffled = table.iloc[np.random.default_rng(seed).permutation(size)]
            train, test = shuffled[size // 10 :], shuffled[: min(size // 10, 2000)]
            # arboleda refuses to predict for a level that it has not seen.
            for column in train.select_dtypes(exclude="number"):
                test = test[test[column].isin(train[column])]
            yield train, test


def arboleda(program: str, term: str, train: pd.DataFrame, new: pd.DataFrame) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        a, b, fit, out = (Path(folder, n) for n in ("train.csv", "new.csv", "fit", "new"))
        train.to_csv(a, index=False)
        new.to_csv(b, index=False)
        start = time.perf_counter()
        options = ["--family=normal", "--seed=1", "--threads=2"]
        runners.call(program, "fit", a, f"y ~ {term}", *options, "--out", fit)
        seconds = time.perf_counter() - start
        runners.call(program, "predict", fit, b, "--out", out)
        sigma = runners.read_draws(fit / "posterior.arrow", "sigma")
        return seconds, runners.read_draws(out / "predictions.arrow", "mu"), sigma[..., None]


DBARTS = """
a <- commandArgs(TRUE); d <- read.csv(a[1]); new <- as.matrix(read.csv(a[2]))
t <- system.time(fit <- dbarts::bart(as.matrix(d[names(d) != "y"]), d$y, new, nchain = 4,
  nskip = 500, ndpost = 500, seed = 1, nthread = 2, combinechains = FALSE, keeptrainfits = FALSE,
  verbose = FALSE))
writeBin(c(as.numeric(t(fit$sigma)), as.numeric(aperm(fit$yhat.test, 3:1))), a[3]); cat(t[3])
"""


def dbarts(train: pd.DataFrame, new: pd.DataFrame) -> Result:
    """Its default 200 trees, in 4 chains of 500 + 500, with a column for each level."""
    both = pd.get_dummies(pd.concat([train, new])).astype(float)
    train, new = both[: len(train)], both[len(train) :].drop(columns="y")
    with tempfile.TemporaryDirectory() as folder:
        script, a, b, out = (
            Path(folder, n) for n in ("run.R", "train.csv", "new.csv", "draws.bin")
        )
        script.write_text(DBARTS)
        train.to_csv(a, index=False)
        new.to_csv(b, index=False)
        seconds = runners.call(Path(sys.executable).with_name("Rscript"), script, a, b, out)
        draws = np.fromfile(out)
    return float(seconds), draws[2000:].reshape(4, 500, -1), draws[:2000].reshape(4, 500, 1)


def catboost(train: pd.DataFrame, new: pd.DataFrame) -> Result:
    """A fifth of the rows choose the number of rounds and give sigma; then all are fitted."""
    from catboost import CatBoostRegressor

    start, held = time.perf_counter(), np.arange(len(train)) % 5 == 0
    x, y = train.drop(columns="y"), train.y
    fixed: dict[str, Any] = {
        "learning_rate": 0.05,
        "thread_count": 2,
        "verbose": False,
        "allow_writing_files": False,
    }
    fixed["cat_features"] = list(x.select_dtypes(exclude="number"))
    trial = CatBoostRegressor(iterations=5000, early_stopping_rounds=100, **fixed)
    trial.fit(x[~held], y[~held], eval_set=(x[held], y[held]))
    sigma = np.sqrt(np.mean((trial.predict(x[held]) - y[held]) ** 2))
    final = CatBoostRegressor(iterations=trial.tree_count_, **fixed).fit(x, y)
    return time.perf_counter() - start, final.predict(new)[None, None], np.full((1, 1, 1), sigma)


def score(contender: Contender, train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    seconds, mu, sigma = contender(train, test[train.columns.drop("y")])
    y = test.y.to_numpy()
    truth = test.f.to_numpy() if "f" in test else y
    below = stats.norm.cdf(y, mu, sigma).mean((0, 1))
    figures = {
        "seconds": seconds,
        "rmse": np.sqrt(np.mean((mu.mean((0, 1)) - truth) ** 2)),
        "nll": -np.mean(
            special.logsumexp(stats.norm.logpdf(y, mu, sigma), (0, 1)) - np.log(sigma.size)
        ),
        "y_cover_90": np.mean(np.abs(below - 0.5) <= 0.45),
    }
    if len(mu) > 1:
        rows = mu[..., :1000]
        ess = array_stats.ess(rows, chain_axis=0, draw_axis=1, method="bulk")
        rhat = array_stats.rhat(rows, chain_axis=0, draw_axis=1)
        figures["ess_median"] = np.median(ess)
        figures["rows_converged"] = np.mean(
            (ess >= 100 * len(mu)) & (rhat <= rhat_limit(len(rhat)))
        )
        if "f" in test:
            low, high = np.quantile(mu, [0.05, 0.95], axis=(0, 1))
            figures["f_cover_90"] = np.mean((low <= truth) & (truth <= high))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", help=f"by default all tables, and {SIMULATED}")
    parser.add_argument("--tables", type=Path, help="a folder of CSV files")
    parser.add_argument("--program", help="the arboleda executable")
    parser.add_argument("--term", default="bart(.)")
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--splits", type=int, default=5, help="at most this many")
    args = parser.parse_args()
    contenders: dict[str, Contender] = (
        {"dbarts": dbarts, "catboost": catboost} if args.peers else {}
    )
    if args.program:
        contenders["arboleda"] = partial(arboleda, args.program, args.term)
    real = sorted(file.stem for file in args.tables.glob("*.csv")) if args.tables else []
    for name in args.sets or real + SIMULATED:
        pairs = list(splits(name, args.tables or Path()))[: args.splits]
        rows = {
            who: pd.DataFrame([score(run, *pair) for pair in pairs]).mean()
            for who, run in contenders.items()
        }
        print(
            f"{name}\n{pd.DataFrame(rows).T.to_string(float_format='{:.4g}'.format)}\n", flush=True
        )


if __name__ == "__main__":
    main()
