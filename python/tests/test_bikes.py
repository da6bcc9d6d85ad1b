"""A real ArviZ, of either version, on the fit that the bike example exports."""

import os
import re
from pathlib import Path

import arviz as az
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from conftest import DATA

import arboleda

ARVIZ_0 = az.__version__.startswith("0.")
ROWS = 348

plt.switch_backend("agg")


@pytest.fixture(scope="module")
def folder() -> Path:
    default = Path(__file__).parents[2] / "out" / "bikes"
    folder = Path(os.environ.get("ARBOLEDA_BIKES_FIT", default))
    if not folder.is_dir():
        pytest.fail(
            f"There is no bike fit in {folder}. Run `cargo run --release --example bikes`, "
            "or set ARBOLEDA_BIKES_FIT to its folder.",
            pytrace=False,
        )
    return folder


@pytest.fixture(scope="module")
def fit(folder: Path) -> xr.DataTree:
    return arboleda.load(folder)


def lines_drawn(picture: Path) -> int:
    """Render the current figure, close it, and count its curves."""
    figure = plt.gcf()
    figure.savefig(picture)
    plt.close("all")
    return sum(len(axes.lines) + len(axes.collections) for axes in figure.axes)


def test_the_groups_describe_the_same_draws_and_rows(fit: xr.DataTree) -> None:
    samples = fit.posterior["alpha"].shape
    for variable in (fit.posterior["mu"], fit.log_likelihood["y"], fit.posterior_predictive["y"]):
        assert variable.shape == (*samples, ROWS)
        assert variable.dims[2:] == fit.observed_data["y"].dims
    assert fit.sample_stats["diverging"].shape == samples
    assert fit.sample_stats["diverging"].dtype == bool
    assert "seed" in fit.posterior.attrs


def test_the_log_prior_is_that_of_the_free_variables(fit: xr.DataTree) -> None:
    assert list(fit.log_prior.data_vars) == ["alpha"]
    # The example gives alpha the prior Exponential(1).
    np.testing.assert_allclose(fit.log_prior["alpha"], -fit.posterior["alpha"])


def test_summary(fit: xr.DataTree) -> None:
    summary = az.summary(fit, var_names=["alpha", "mu"], round_to="none")
    assert len(summary) == 1 + ROWS
    assert summary.loc["alpha", "mean"] == pytest.approx(float(fit.posterior["alpha"].mean()))
    assert np.isfinite(summary[["ess_bulk", "ess_tail", "r_hat"]].to_numpy(float)).all()


def test_trace_plot(fit: xr.DataTree, tmp_path: Path) -> None:
    az.plot_trace(fit, var_names=["alpha"])
    assert lines_drawn(tmp_path / "trace.png") >= fit.posterior.sizes["chain"]


def test_predictive_plot(fit: xr.DataTree, tmp_path: Path) -> None:
    if ARVIZ_0:
        az.plot_ppc(fit, num_pp_samples=20, random_seed=1)
    else:
        az.plot_ppc_dist(fit, num_samples=20, kind="ecdf")
    assert lines_drawn(tmp_path / "predictive.png") > 20


def test_loo(fit: xr.DataTree) -> None:
    loo = az.loo(fit, pointwise=True)
    in_sample = float(np.log(np.exp(fit.log_likelihood["y"]).mean(["chain", "draw"])).sum())
    assert loo.pareto_k.size == ROWS
    assert -np.inf < (loo.elpd_loo if ARVIZ_0 else loo.elpd) < in_sample


def test_loo_is_that_of_the_report(fit: xr.DataTree, folder: Path) -> None:
    report = (folder / "report.html").read_text(encoding="utf-8")
    shown = re.search(
        r"density of (\S+) in all \(standard error (\S+)\)\. The fit has (\S+)", report
    )
    assert shown is not None
    loo = az.loo(fit)
    expected = [loo.elpd_loo, loo.se, loo.p_loo] if ARVIZ_0 else [loo.elpd, loo.se, loo.p]
    # The report has one decimal, and ArviZ 0.23 has n for n - 1 in the standard error.
    assert [float(number) for number in shown.groups()] == pytest.approx(expected, abs=0.1)


def test_a_draw_selected_by_label_is_one_draw_of_the_model(fit: xr.DataTree) -> None:
    draw = fit.posterior.sel(chain=1, draw=7)
    assert draw["alpha"] == fit.posterior["alpha"].values[1, 7]
    np.testing.assert_allclose(draw["mu"], np.exp(draw["f"]), rtol=1e-9)


def test_netcdf_round_trip(fit: xr.DataTree, tmp_path: Path) -> None:
    path = str(tmp_path / "bikes.nc")
    fit.to_netcdf(path)
    again = az.from_netcdf(path)
    xr.testing.assert_identical(again.posterior["mu"], fit.posterior["mu"])
    xr.testing.assert_identical(again.sample_stats["diverging"], fit.sample_stats["diverging"])


def test_the_model_in_python_has_the_very_draws_that_it_has_in_rust(folder: Path) -> None:
    bikes, model = pd.read_csv(DATA / "bikes.csv", engine="pyarrow"), arboleda.Model()
    alpha = model.random("alpha", arboleda.Exponential(1))
    f = model.bart("f", bikes[["hour", "temperature", "humidity", "weekday"]], m=50)
    mu = model.deterministic("mu", f.exp())
    model.observe("y", arboleda.NegativeBinomial(mu=mu, alpha=alpha), bikes["count"])
    found, saved = arboleda.sample(model, seed=42, chains=1, draws=20), arboleda.Fit.load(folder)
    for variable in ("alpha", "mu", "y"):
        assert np.array_equal(found.draws(variable), saved.draws(variable)[:1, :20])
