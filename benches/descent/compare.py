"""Times arboleda-optim against scikit-learn's SGDRegressor and a plain NumPy loop.

    cargo build --release -p arboleda-optim --example time_descent
    python benches/descent/compare.py [--rows N] [--predictors N] [--repeats N]

Every time is the shortest of the repeats and covers the fit alone. The columns are standard
normal, so the peers need no scaling; arboleda's time includes its checks and its history.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import SGDRegressor  # type: ignore[import-untyped]

Array = NDArray[np.float64]

PROGRAM = Path(__file__).parents[2] / "target/release/examples/time_descent"
ITERATIONS = 1000
RATE = 0.1


@dataclass(frozen=True, order=True)
class Run:
    seconds: float
    mse: float


def simulate(rows: int, predictors: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(0)
    x = rng.standard_normal((rows, predictors))
    return x, 2 + x @ rng.uniform(-4, 4, predictors) + rng.standard_normal(rows)


def sgd_regressor(x: Array, y: Array, one_epoch: bool) -> Run:
    length = {"max_iter": 1, "tol": None} if one_epoch else {}
    model = SGDRegressor(penalty=None, random_state=0, **length)
    start = time.perf_counter()
    model.fit(x, y)
    seconds = time.perf_counter() - start
    return Run(seconds, float(np.mean((model.predict(x) - y) ** 2)))


def numpy_loop(x: Array, y: Array) -> Run:
    design = np.column_stack([np.ones(len(y)), x])
    theta = np.zeros(design.shape[1])
    start = time.perf_counter()
    for _ in range(ITERATIONS):
        theta -= RATE * 2 / len(y) * (design.T @ (design @ theta - y))
    seconds = time.perf_counter() - start
    return Run(seconds, float(np.mean((design @ theta - y) ** 2)))


def arboleda(program: Path, data: Path, predictors: int, method: str, epochs: int) -> Run:
    command = [str(part) for part in (program, data, predictors, method, epochs)]
    seconds, mse = subprocess.check_output(command, text=True).split()
    return Run(float(seconds), float(mse))


def fewest_epochs(stochastic: Callable[[int], Run], mse: float) -> int:
    for epochs in range(1, 51):
        if stochastic(epochs).mse <= mse:
            return epochs
    raise SystemExit(f"50 epochs did not reach an MSE of {mse}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--predictors", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    options = parser.parse_args()
    if not options.program.exists():
        parser.error(f"{options.program} is not built; see the top of this script")

    def best(run: Callable[[], Run]) -> Run:
        return min(run() for _ in range(options.repeats))

    def report(peer_name: str, peer: Run, our_name: str, ours: Run) -> None:
        cells = [
            f"{name} | {run.seconds:.3f} | {run.mse:.6f}"
            for name, run in ((peer_name, peer), (our_name, ours))
        ]
        print(f"| {' | '.join(cells)} | {peer.seconds / ours.seconds:.1f} |", flush=True)

    x, y = simulate(options.rows, options.predictors)
    print(f"{options.rows:,} rows, {options.predictors} predictors\n")
    print("| Peer | Seconds | MSE | arboleda | Seconds | MSE | Ratio |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data.f64")
        np.concatenate([x.ravel(), y]).astype("<f8").tofile(data)
        ours = partial(arboleda, options.program, data, options.predictors)
        stochastic = partial(ours, "stochastic")

        default = best(partial(sgd_regressor, x, y, one_epoch=False))
        quickest = best(partial(sgd_regressor, x, y, one_epoch=True))
        for name, peer in (("SGDRegressor", default), ("SGDRegressor, 1 epoch", quickest)):
            epochs = fewest_epochs(stochastic, peer.mse)
            report(name, peer, f"stochastic, epochs({epochs})", best(partial(stochastic, epochs)))
        report("SGDRegressor", default, "stochastic, default", best(partial(stochastic, 0)))
        loop = best(partial(numpy_loop, x, y))
        report("NumPy loop", loop, "batch", best(partial(ours, "batch", ITERATIONS)))


if __name__ == "__main__":
    main()
