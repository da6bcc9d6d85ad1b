"""Fits and predicts with an installed package and its command, outside any checkout."""

import subprocess
import sysconfig
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import arboleda as ab

x = np.linspace(0, 1, 200)
rows = pd.DataFrame({"x": x, "y": np.random.default_rng(0).normal(5.0 * (x > 0.5))})
fit = ab.fit("y ~ bart(x, m=10)", rows, seed=1)
means = fit.predict(rows)["mean"]
assert means[:80].max() < 1 and means[120:].min() > 4, means

with tempfile.TemporaryDirectory() as folder:
    fit.save(Path(folder, "fit"))
    rows.to_csv(Path(folder, "rows.csv"), index=False)
    command = [Path(sysconfig.get_path("scripts"), "arboleda"), "predict", "fit", "rows.csv"]
    lines = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert [float(line.split(",")[1]) for line in lines[1:]] == list(means)
    assert "posterior" in ab.load(Path(folder, "fit"))
print(f"arboleda {ab.__version__} works from {Path(ab.__file__).parent}")
