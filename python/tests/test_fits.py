"""A fit as an object: its checks, its pictures, its files and its long runs."""

import pickle

import arviz as az
import numpy as np
import pytest
import xarray as xr
from conftest import FORMULA, QUICK

import arboleda as ab


def test_a_failed_check_is_a_warning_at_the_callers_line(sales):
    with pytest.warns(ab.FitWarning) as caught:
        fit = ab.fit("sales ~ 1", sales, family="poisson", **QUICK | {"draws": 60})
    assert [each.category for each in caught] == [ab.ConvergenceWarning, ab.ModelWarning]
    assert caught[0].filename == __file__ and "`fit.extend()`" in str(caught[0].message)
    assert not fit.verdict().is_sound and "negative-binomial" in fit.model_check().text


@pytest.mark.filterwarnings("error")
def test_a_sound_fit_is_quiet(sales):
    fit = ab.fit("sales ~ 1", sales, "negative-binomial", draws=50, until_converged=True, seed=1)
    assert fit.verdict().is_sound and fit.draws_per_chain > 50


def test_the_summary_is_that_of_the_draws(fit):
    summary = fit.summary(interval=0.5).set_index("variable").loc["mu_shop_sd"]
    draws = fit.draws("mu_shop_sd")
    assert summary["mean"] == pytest.approx(draws.mean())
    assert np.mean((summary.lower <= draws) & (draws <= summary.upper)) == pytest.approx(
        0.5, abs=0.02
    )
    assert list(fit.summary(per_row=True).variable) == ["mu_bart", "mu"]


def test_pictures_and_summaries_show_in_a_notebook(fit, sales, tmp_path):
    plot = fit.plot
    figures = [
        plot.pdp(),
        plot.ice(),
        plot.importance(),
        plot.effect("city"),
        plot.summary(),
        plot.predict(sales),
    ]
    figures += [
        plot.shapley(rows=1),
        plot.predictive_check(),
        plot.fitted_curve("price"),
        plot.summary(per_row=True),
    ]
    assert len({figure._repr_svg_() for figure in figures}) == len(figures)
    figures[0].save(tmp_path / "pdp.png")
    assert (tmp_path / "pdp.png").read_bytes() == figures[0].png()
    fit.report(tmp_path / "report.html", title="Sales")
    assert "What was found" in (tmp_path / "report.html").read_text("utf-8")
    marked = ab.fit("sales ~ city", sales.assign(city=["<b>", "<i>"] * 45), "poisson", **QUICK)
    assert "&lt;i&gt;" in marked._repr_html_() and "<i>" not in marked._repr_html_()


def test_arviz_gets_what_a_saved_fit_has(fit, tmp_path):
    direct, saved = (
        fit.to_arviz(with_prior=True),
        ab.load(fit.save(tmp_path / "fit", with_prior=True)),
    )
    assert set(direct) == set(saved) >= {"posterior", "log_likelihood", "prior"}
    for group in saved:
        xr.testing.assert_identical(direct[group], saved[group])
    assert np.array_equal(direct["log_likelihood"]["sales"], fit.log_likelihood())
    assert "mu_shop_sd" in az.summary(direct, var_names=["mu_shop_sd"]).index
    with pytest.raises(FileExistsError):
        fit.save(tmp_path / "fit", replace=False)


def test_the_rows_of_a_large_fit_are_computed_on_request():
    rng = np.random.default_rng(0)
    fit = ab.fit("y ~ x", {"x": rng.random(5001), "y": rng.random(5001)}, **QUICK)
    assert "log_likelihood" not in fit.to_arviz()
    assert fit.to_arviz(keep_rows=True)["log_likelihood"]["y"].shape == (2, 40, 5001)


def test_a_pickle_is_the_same_fit_and_can_go_on(fit, sales):
    again = pickle.loads(pickle.dumps(fit))
    assert again.predict(sales).equals(fit.predict(sales)) and str(again) == str(fit)
    assert again.shapley(rows=2).index.equals(fit.shapley(rows=2).index)
    longer = ab.fit(FORMULA, sales, "poisson", **QUICK | {"draws": 50})
    assert np.array_equal(again.extend(10).draws("sales"), longer.draws("sales"))


def test_a_damaged_pickle_is_refused(fit):
    restore, (files, *rest) = fit.__reduce__()
    with pytest.raises(ab.FitError, match="damaged"):
        restore(files | {"model/draws.arrow": files["model/draws.arrow"][:-20]}, *rest)


def test_runs_are_saved_resumed_merged_and_compared(fit, sales, tmp_path):
    half = QUICK | {"chains": 1, "draws": 20}
    first = ab.fit(FORMULA, sales, "poisson", out=tmp_path / "first", **half)
    with pytest.raises(FileExistsError):
        ab.fit(FORMULA, sales, "poisson", out=tmp_path / "first", **half)
    second = ab.fit(FORMULA, sales, "poisson", first_chain=1, **half).extend()
    assert first.draws_per_chain == 20
    assert np.array_equal(
        ab.merge([second, ab.resume(tmp_path / "first")]).draws("mu"), fit.draws("mu")
    )
    ranking = ab.compare({"flat": ab.fit("sales ~ 1", sales, "poisson", **QUICK), "trees": fit})
    assert list(ranking.fit) == ["trees", "flat"] and ranking.elpd_diff[1] < 0


def test_priors_can_be_set_and_drawn_from(sales):
    prior = ab.fit(
        "sales ~ 1", sales, "poisson", priors="mu_intercept ~ uniform(5, 6)", prior_only=True
    )
    assert (
        prior.is_prior
        and 5 <= prior.draws("mu_intercept").min() < prior.draws("mu_intercept").max() <= 6
    )
