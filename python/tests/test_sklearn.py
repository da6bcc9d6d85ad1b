"""The estimators for scikit-learn."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

pytest.importorskip("sklearn")

from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from arboleda.sklearn import BartClassifier, BartRegressor

QUICK = {"m": 10, "chains": 1, "tune": 100, "draws": 50, "moves": 4, "random_state": 0}
ESTIMATORS = [BartRegressor(**QUICK), BartClassifier(**QUICK)]


@parametrize_with_checks(ESTIMATORS)
def test_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_names_of_features_are_kept_and_checked(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


def towns(rows, seed):
    """Its columns have the names that the estimator would give its own."""
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(
        {
            "Y": rng.random(rows),
            "weight": rng.choice(["a", "b", "c"], rows),
            "level": pd.Categorical(rng.choice([10, 20], rows)),
        }
    )
    x.loc[::7, "Y"] = np.nan
    return x, 3 * x.Y.isna() + 2 * (x.weight == "b") + (x.level == 20) + rng.normal(0, 0.5, rows)


@pytest.mark.parametrize(
    "convert",
    [lambda x: x, lambda x: pl.from_pandas(x.astype({"level": str}).astype({"level": "category"}))],
)
def test_the_default_forest_has_honest_intervals_with_gaps_and_categories(convert):
    (x, y), (new_x, new_y) = towns(300, 0), towns(1000, 1)
    model = BartRegressor(chains=2, tune=200, draws=200, moves=8, random_state=0).fit(convert(x), y)
    (mean, sd), (lower, upper) = (
        model.predict(convert(new_x), return_std=True),
        model.predict_interval(convert(new_x), 0.8).T,
    )
    # 300 rows know the noise to 4%, and 1,000 measure it to 2%. Each bound is four such errors.
    assert np.std((new_y - mean) / sd) == pytest.approx(1, abs=0.19)
    assert np.mean((lower < new_y) & (new_y < upper)) == pytest.approx(0.8, abs=0.09)
    assert sd.mean() == pytest.approx(0.5, rel=0.17)


def test_a_weight_is_a_repeated_row_also_with_gaps_and_categories():
    (x, y), weights = towns(60, 0), np.arange(60) % 3
    weighted = BartRegressor(**QUICK).fit(x, y, weights)
    rows = x.index.repeat(weights)[::-1]
    assert np.array_equal(
        BartRegressor(**QUICK).fit(x.loc[rows], y[rows]).predict(x), weighted.predict(x)
    )


def test_a_new_category_counts_as_missing():
    x, y = towns(100, 0)
    model = BartRegressor(**QUICK).fit(x, y)
    assert np.array_equal(model.predict(x.assign(weight="z")), model.predict(x.assign(weight=None)))


def test_a_grid_search_over_a_pipeline_finds_the_better_forest():
    x, y = towns(200, 0)
    labels = np.array(["low", "middle", "high"])[np.digitize(y, [0.5, 2.5])]
    pipeline = make_pipeline(FunctionTransformer(), BartClassifier(**QUICK))
    search = GridSearchCV(
        pipeline,
        {"bartclassifier__tune": [0, 200], "bartclassifier__draws": [2]},
        cv=2,
        scoring="neg_log_loss",
        error_score="raise",
    )
    search.fit(x, labels, bartclassifier__sample_weight=np.linspace(0.5, 1.5, 200))
    assert search.best_params_["bartclassifier__tune"] == 200
    assert set(search.predict(x)) == set(labels)
