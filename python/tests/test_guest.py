"""Living in another program's process: imports, threads, signals and forks."""

import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from conftest import DATA, FORMULA, QUICK

import arboleda as ab

ENDLESS = QUICK | {"tune": 5, "draws": 1_000_000, "moves": 500}


def python(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True, timeout=120
    ).stdout


def interrupt_soon(seconds):
    """The timer's thread runs only if the GIL is free."""
    threading.Timer(seconds, signal.raise_signal, [signal.SIGINT]).start()


def test_importing_it_imports_nothing_large():
    loaded = python("import sys, arboleda; print(*sys.modules)").split()
    assert not {"numpy", "pandas", "pyarrow", "arviz", "sklearn", "dask"} & set(loaded)


def test_polars_needs_no_pandas():
    code = f"""
import sys, polars, arboleda
rows = polars.read_csv({str(DATA / "bikes.csv")!r})
arboleda.fit("count ~ hour", rows, **{QUICK}).predict(rows)
print(*sys.modules)
"""
    assert "pandas" not in python(code).split()


def test_ctrl_c_keeps_the_draws_and_they_can_go_on(sales):
    interrupt_soon(1.5)
    with pytest.warns(ab.ConvergenceWarning, match="interrupted"):
        fit = ab.fit(FORMULA, sales, "poisson", **ENDLESS)
    assert fit.is_interrupted
    whole = ab.fit(FORMULA, sales, "poisson", **ENDLESS | {"draws": fit.draws_per_chain + 5})
    assert np.array_equal(fit.extend(5).draws("mu_shop"), whole.draws("mu_shop"))


def test_ctrl_c_raises_where_there_is_nothing_to_keep(sales):
    interrupt_soon(0.5)
    with pytest.raises(KeyboardInterrupt):
        ab.fit(FORMULA, sales, "poisson", **QUICK | {"tune": 1_000_000})


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows has no fork")
@pytest.mark.parametrize("threads", [None, 2])
def test_a_fit_works_after_a_fork(threads):
    code = f"""
import os, warnings, arboleda as ab
warnings.simplefilter("ignore")
path = {str(DATA / "bikes.csv")!r}
new = lambda: ab.fit("count ~ bart(hour, m=3)", path, threads={threads}, **{QUICK})
fit = new()
before = fit.predict(path), fit.pdp()
if child := os.fork():
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
else:
    os._exit(0 if new().predict(path).equals(before[0]) and fit.pdp().equals(before[1]) else 1)
"""
    assert python(code) == "0\n"


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal to a process")
def test_the_command_saves_its_draws_on_ctrl_c_and_dies_by_it(tmp_path):
    line = [
        "fit",
        DATA / "bikes.csv",
        "count ~ bart(hour, m=20)",
        "--family=poisson",
        "--tune=10",
        "--moves=100",
        "--draws=1000000",
        "--chains=1",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "arboleda", *line, "--out", tmp_path / "fit"],
        stderr=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
    ) as child:
        next(text for text in child.stderr if b"Priors" in text)
        time.sleep(0.5)
        child.send_signal(signal.SIGINT)
        child.communicate()
    assert child.returncode == -signal.SIGINT and ab.Fit.load(tmp_path / "fit").is_interrupted


def test_a_notebook_gets_a_bar_that_moves_and_goes(sales, monkeypatch):
    shown = []

    class Notebook:
        kernel = None

        def get_ipython(self):
            return self

        @property
        def display(self):
            return type("module", (), {"display": lambda *_, **__: self})

        def update(self, data, raw):
            shown.append(data.get("text/html", ""))
            if "sampling" in shown[-1] and len(set(shown)) > 1:
                raise KeyboardInterrupt

    monkeypatch.setitem(sys.modules, "IPython", Notebook())
    assert ab.fit(FORMULA, sales, "poisson", **ENDLESS).is_interrupted
    assert "<progress" in shown[0] and shown[-1] == ""
