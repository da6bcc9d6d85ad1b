"""Models that are declared in Python."""

import inspect
import math

import numpy as np
import pandas as pd
import pytest
from conftest import QUICK

import arboleda as ab
from arboleda import _core


def test_every_distribution_has_the_librarys_name_and_keywords():
    declared = {
        each.__name__: list(inspect.signature(each).parameters)
        for each in ab.Distribution.__subclasses__()
    }
    assert declared == dict(_core.families())


def test_operators_and_functions_agree_with_numpy():
    model, values = ab.Model(), np.array([[0.5, 1.0], [2.0, 0.25], [1.5, 3.0]])
    x, matrix = model.random("x", ab.Uniform(1, 2), shape=2), model.data("matrix", values)
    cases = {
        "arithmetic": (2 - x * 3 + 1 / x - (-x) / 4, lambda x: 2 - x * 3 + 1 / x + x / 4),
        "powers": (
            x**2 + 2**x + np.float64(3) * abs(1.5 - x),
            lambda x: x**2 + 2**x + 3 * abs(1.5 - x),
        ),
        "functions": (
            x.exp().sqrt() + x.log() + x.sin() * x.cos(),
            lambda x: np.exp(x / 2) + np.log(x) + np.sin(2 * x) / 2,
        ),
        "links": (
            x.sigmoid() + x.softplus() + x.inverse_cloglog(),
            lambda x: 1 / (1 + np.exp(-x)) + np.log1p(np.exp(x)) + 1 - np.exp(-np.exp(x)),
        ),
        "special": (
            x[0].lgamma() + x[1].normal_cdf(),
            lambda x: math.lgamma(x[0]) + math.erfc(-x[1] / 2**0.5) / 2,
        ),
        "shares": (x.softmax(), lambda x: np.exp(x) / np.exp(x).sum()),
        "products": (
            matrix @ x + (matrix * x).transposed().sum(axis=0) + x.sum(),
            lambda x: 2 * values @ x + x.sum(),
        ),
    }
    for name, (expression, _) in cases.items():
        model.deterministic(name, expression)
    prior = ab.sample_prior(model, chains=1, draws=1)
    for name, (_, expected) in cases.items():
        assert prior.draws(name)[0, 0] == pytest.approx(expected(prior.draws("x")[0, 0])), name


def test_weights_and_censoring_give_the_conjugate_posterior():
    times, died, weights = np.array([[2.0, 5, 1, 7], [1, 0, 1, 0], [1, 2, 3, 1]])
    model = ab.Model()
    rate = model.random("rate", ab.Gamma(shape=2, rate=1))
    law = (
        ab.Exponential(rate)
        .with_events(model.data("died", died))
        .weighted(model.data("w", weights))
    )
    model.observe("time", law.at_least(0.5), times)
    found = ab.sample(model, seed=1).summary().iloc[0]
    assert (
        abs(found["mean"] - (2 + weights @ died) / (1 + weights @ (times - 0.5)))
        < 4 * found.mcse_mean
    )


def test_trees_groups_and_labels_predict_new_rows(sales):
    model = ab.Model()
    shop = model.groups("shop", sales.shop)
    own = model.random("own", ab.Normal(0, model.random("sd", ab.HalfNormal(1))), dims=shop.dim)
    f = model.bart(
        "f", sales[["price", "day"]], m=4, outputs=["a", "b"], beta="learned", spread=[1, 2]
    )
    model.observe(
        "sales", ab.NegativeBinomial(mu=(f[0] + own[shop]).exp(), alpha=f[1].exp()), sales.sales
    )
    assert "BART(price, day, m=4" in repr(model)
    fit = ab.sample(model, **QUICK)
    assert fit.draws("f").shape == (2, 40, 2, 90)
    assert fit.predict(sales)["mean"].to_numpy() == pytest.approx(
        np.exp(fit.draws("f")[:, :, 0] + fit.draws("own")[..., sales.shop]).mean(axis=(0, 1))
    )
    # A time without a zone is in that of the fit.
    assert fit.predict(sales.assign(day=sales.day.dt.tz_localize(None))).equals(fit.predict(sales))

    classes = ab.Model()
    shares = classes.bart(
        "g", sales[["shop"]].to_numpy(), m=3, outputs=sales.city.cat.categories
    ).softmax()
    classes.observe("city", ab.Categorical(shares), sales.city)
    assert list(ab.sample(classes, **QUICK).predict(np.array([[2]]))["class"]) == [
        "Oslo",
        "Lima",
        "=A1",
    ]


def test_matrices_correlations_and_potentials():
    model = ab.Model()
    model.dimension("term", ["a", "b"])
    law = ab.MvNormal.with_correlation(0, 1, model.lkj("r", "term", 2))
    beta = model.random("beta", law.over("term"))
    model.potential("pull", -50 * (beta - model.stack("term", [1.0, -1.0])) ** 2)
    model.deterministic("mu", model.data("x", pd.DataFrame(np.eye(3, 2))) @ beta)
    fit = ab.sample(model, seed=1)
    assert fit.draws("beta").mean(axis=(0, 1)) == pytest.approx([1, -1], abs=0.05)
    assert fit.draws("mu", {"x": [[2.0, 0.0]]})[..., 0] == pytest.approx(
        2 * fit.draws("beta")[..., 0]
    )


def test_mistakes_are_named_and_leave_the_model_as_it_was():
    model, other = ab.Model(), ab.Model()
    x = model.random("x", ab.Normal(0, 1), shape=2)
    before = repr(model)
    for call, error, words in [
        (lambda: model.observe("y", ab.Poisson(2), [4, 2.5]), ab.Error, "2.5 in row 2"),
        (lambda: model.random("x", ab.Normal(0, 1)), ab.Error, "`x`"),
        (lambda: model.deterministic("z", x[5]), ab.Error, "`z`"),
        (lambda: other.deterministic("z", x), ab.Error, "another model"),
        (lambda: np.ones(2) * x, TypeError, "model.data"),
        (lambda: pd.Series([1, 2]) + x, TypeError, "model.data"),
        (lambda: list(x), TypeError, "index it"),
        (lambda: model.bart("f", {"a": [1, 2]}, beta="steep"), ab.Error, "`beta`"),
        (lambda: model.bart("f", {"a": [1, 2]}, alpha=2), ab.Error, "alpha"),
    ]:
        with pytest.raises(error, match=words):
            call()
    assert repr(model) == before
