"""A table with every kind of column, and a quick fit of it."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import arboleda as ab

DATA = Path(__file__).parents[2] / "data"
FORMULA = "sales ~ bart(price, city, day, m=5) + (1 | shop)"
QUICK = {"chains": 2, "tune": 60, "draws": 40, "moves": 2, "seed": 1}


def command(*arguments, folder=None):
    """Runs the wheel's own `arboleda`."""
    line = [sys.executable, "-m", "arboleda", *map(str, arguments)]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="session")
def sales():
    rng, rows = np.random.default_rng(0), 90
    frame = pd.DataFrame(
        {
            "id": [f"{row:04}" for row in range(rows)],
            "price": rng.uniform(1, 5, rows),
            "city": pd.Categorical(
                rng.choice(["Oslo", "Lima", "=A1"], rows), ["Oslo", "Lima", "=A1"]
            ),
            "day": pd.date_range("2024-01-01", periods=rows, tz="Asia/Tokyo"),
            "shop": rng.integers(6, size=rows),
        },
        index=pd.Index(1000 - np.arange(rows)),
    )
    frame["sales"] = rng.poisson(np.exp(3 - 0.4 * frame.price + 0.5 * (frame.city == "Lima")))
    frame.loc[998, "price"] = np.nan
    return frame


@pytest.fixture(scope="session")
def fit(sales):
    return ab.fit(FORMULA, sales, family="poisson", **QUICK)
