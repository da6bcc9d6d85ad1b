"""Tables in, and tables out."""

import io
import logging

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import FORMULA, QUICK, command

import arboleda as ab
from arboleda import _tables


@pytest.fixture(scope="module")
def desk(sales, tmp_path_factory):
    """A folder with the table, and the fit that the command makes of it."""
    folder = tmp_path_factory.mktemp("desk")
    sales.to_parquet(folder / "sales.parquet", index=False)
    options = [f"--{name}={value}" for name, value in QUICK.items()]
    command(
        "fit", "sales.parquet", FORMULA, "--family=poisson", "--out=fit", *options, folder=folder
    )
    return folder


@pytest.mark.parametrize(
    ("line", "ask"),
    [
        (
            "predict fit sales.parquet --sd --quantiles 0.1,0.9",
            lambda fit, rows: fit.predict(rows, sd=True, quantiles=[0.1, 0.9]),
        ),
        (
            "predict fit sales.parquet --total --by shop",
            lambda fit, rows: fit.predict(rows, total=True, by="shop"),
        ),
        (
            "effect fit price --from 2 --to 4 --ratio --by shop --interval 0.8",
            lambda fit, _: fit.effect(
                "price", from_=2, to=4.0, ratio=True, by="shop", interval=0.8
            ),
        ),
        (
            "effect fit price --each-row --where city=Lima",
            lambda fit, _: fit.effect("price", each_row=True, where={"city": "Lima"}),
        ),
        ("score fit sales.parquet", lambda fit, rows: fit.score(rows)),
        ("cv fit --folds 2 --group shop", lambda fit, _: fit.cv(2, group="shop")),
        ("shapley fit --rows 3,14", lambda fit, _: fit.shapley(rows=np.array([3, 14]))),
        (
            "pdp fit price --at 1.5,3 --link",
            lambda fit, _: fit.pdp("price", at=[1.5, 3], link=True),
        ),
        (
            "pdp fit price shop --pair --points 3",
            lambda fit, _: fit.pdp(["price", "shop"], pair=True, points=3),
        ),
        (
            "ice fit price --rows 2 --centred --interval 0.9",
            lambda fit, _: fit.ice("price", rows=2, centred=True, interval=0.9),
        ),
        ("importance fit --method backward", lambda fit, _: fit.importance(method="backward")),
        ("interactions fit", lambda fit, _: fit.interactions()),
        (
            "descend sales.parquet sales~shop --method stochastic",
            lambda _, rows: ab.descend("sales ~ shop", rows, method="stochastic"),
        ),
    ],
)
def test_one_seed_gives_the_very_table_that_the_command_does(line, ask, fit, sales, desk):
    written = pd.read_csv(
        io.BytesIO(command(*line.split(), folder=desk).encode()), engine="pyarrow"
    )
    found = ask(fit, sales).reset_index(drop=True)
    pd.testing.assert_frame_equal(found, written, check_dtype=False, check_exact=True)


@pytest.mark.parametrize(
    ("convert", "kind"),
    [
        (pa.Table.from_pandas, pa.Table),
        (lambda frame: pa.concat_tables([pa.table(frame[:7]), pa.table(frame[7:])]), pa.Table),
        (
            lambda frame: pl.from_pandas(frame).with_columns(
                pl.col("city").cast(pl.String).cast(pl.Enum(frame.city.cat.categories))
            ),
            pl.DataFrame,
        ),
        (lambda frame: dict(frame.items()), pd.DataFrame),
    ],
)
def test_each_kind_of_table_gives_the_same_fit_and_gets_its_own_kind_back(
    convert, kind, fit, sales
):
    rows = convert(sales)
    other = ab.fit(FORMULA, rows, family="poisson", **QUICK)
    predicted = other.predict(rows, keep="id")
    assert isinstance(predicted, kind) and isinstance(other.pdp(), kind)
    assert list(np.asarray(predicted["id"])) == list(sales.id)
    assert np.array_equal(predicted["mean"], fit.predict(sales)["mean"])


def test_a_path_is_read_and_a_saved_fit_opens(fit, sales, desk):
    from_path = ab.fit(FORMULA, desk / "sales.parquet", family="poisson", **QUICK)
    for other in (from_path, ab.Fit.load(desk / "fit")):
        assert np.array_equal(other.draws("mu"), fit.draws("mu"))
        assert np.array_equal(other.predict(str(desk / "sales.parquet")), fit.predict(sales))


def test_a_row_alone_has_the_very_draws_that_it_has_among_others(sales):
    fit = ab.fit("shop ~ bart(price, city, m=3, smooth=3)", sales, "categorical", **QUICK)
    for rows in (sales[:1], sales[1:3]):
        assert np.array_equal(
            fit.draws("mu_bart", rows), fit.draws("mu_bart")[..., 1000 - rows.index]
        )


def test_the_index_and_the_types_of_kept_columns_stay(fit, sales):
    rows = sales.iloc[[5, 2, 2]]
    predicted = fit.predict(rows, keep=["id", "day", "city"])
    pd.testing.assert_frame_equal(predicted[["id", "day", "city"]], rows[["id", "day", "city"]])
    assert list(fit.predict(rows, times=[3, 9]).index) == list(rows.index.repeat(2))
    assert fit.pdp("day", at=[sales.day.iloc[3]]).value.item() == sales.day.iloc[3]
    assert list(fit.pdp("city").value) == ["Oslo", "Lima", "=A1"]


def test_fitted_rows_keep_their_index_when_some_are_left_out(sales, caplog):
    gaps = sales.assign(sales=sales.sales.where(sales.index != 999))
    with caplog.at_level(logging.WARNING, "arboleda"):
        fit = ab.fit("sales ~ shop", gaps, family="poisson", **QUICK)
    assert "left out" in caplog.text
    assert list(fit.effect("shop", each_row=True).index) == list(gaps.dropna(subset="sales").index)


def test_a_named_index_is_a_column_only_where_it_is_named(sales):
    rows = sales[["sales", "shop"]].rename_axis("serial")
    variables = [
        set(ab.fit(formula, rows, "poisson", **QUICK).summary().variable)
        for formula in ("sales ~ .", "sales ~ . + serial")
    ]
    assert variables[1] - variables[0] == {"mu_serial"}


def test_floats_are_shared_with_the_frame_and_not_copied(fit, sales):
    prices = sales.price.to_numpy(copy=True)
    table, _ = _tables.read(dict(sales.items()) | {"price": prices})
    before = fit._core.draws("mu", table)[1]
    prices += 1
    assert fit._core.draws("mu", table)[1] != before


def test_a_column_of_mixed_objects_is_refused_only_if_it_is_used(fit, sales):
    rows = sales.assign(notes=[1, "a", {}] * 30)
    assert len(fit.predict(rows)) == len(rows)
    with pytest.raises(ab.Error, match=r"notes.*mixed"):
        ab.fit("sales ~ notes", rows, **QUICK)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda _, rows: ab.fit("sales ~ prize", rows), ab.Error, "prize"),
        (lambda _, rows: ab.fit("sales ~ 1", rows, family="poison"), ab.Error, "poisson"),
        (lambda _, rows: ab.fit("sales ~ 1", rows, drawz=3), ab.Error, "drawz"),
        (lambda _, rows: ab.fit("sales ~ 1", rows, draws=-3), ab.Error, "`draws`"),
        (lambda _, rows: ab.fit("sales ~ 1", rows, chains=0), ab.Error, "chains"),
        (lambda _, rows: ab.fit("sales ~ 1", rows[:0]), ab.Error, "no rows"),
        (lambda *_: ab.fit("y ~ x", {"y": [1, 2], "x": [1]}), ab.Error, "`x` has 1 rows"),
        (lambda *_: ab.fit("y ~ x", [1, 2]), TypeError, "no data frame"),
        (lambda *_: ab.fit("y ~ x", "nowhere.csv"), FileNotFoundError, "nowhere.csv"),
        (lambda *_: ab.Fit.load("nowhere"), FileNotFoundError, "nowhere"),
        (lambda fit, rows: fit.predict(rows.drop(columns="price")), ab.Error, "price"),
        (lambda fit, rows: fit.predict(rows.assign(city="Rome")), ab.Error, "Rome"),
        (
            lambda fit, rows: fit.predict(rows, total=True, keep="id"),
            ab.Error,
            "total= cannot be used with keep=",
        ),
        (lambda fit, rows: fit.predict(rows, interval=95), ab.Error, "95"),
        (lambda fit, _: fit.pdp(at=[1]), ab.Error, "at= takes"),
        (lambda fit, _: fit.shapley(rows=0), ab.Error, "`rows`"),
    ],
)
def test_bad_input_is_an_exception_that_names_its_cause(call, error, words, fit, sales):
    with pytest.raises(error, match=words):
        call(fit, sales)
