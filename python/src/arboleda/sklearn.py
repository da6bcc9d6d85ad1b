"""BART for scikit-learn: ``BartRegressor`` and ``BartClassifier``."""

from numbers import Integral
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import (
    Tags,
    check_array,
    check_consistent_length,
    check_random_state,
    column_or_1d,
)
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from arboleda._errors import quiet
from arboleda._sampling import fit
from arboleda._tables import ArrayLike, TableLike, to_arrow

__all__ = ["BartClassifier", "BartRegressor"]

Floats = NDArray[np.float64]


def _is_categorical(column: pa.ChunkedArray) -> bool:
    kind = column.type
    return bool(
        pa.types.is_dictionary(kind) or kind in (pa.string(), pa.large_string(), pa.string_view())
    )


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The values of a column, in a type that all of Arrow's functions take."""
    if not _is_categorical(column):
        return column
    values = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if values not in (pa.string(), pa.large_string(), pa.string_view()):
        return column.cast(values)
    if pa.types.is_dictionary(column.type):
        column = column.cast(pa.dictionary(pa.int32(), pa.large_string()))
    return column.cast(pa.large_string())


def _distinct(table: pa.Table, weights: Floats) -> tuple[pa.Table, Floats]:
    """Each distinct row once, with its total weight, and in an order that follows from the values.

    So a weight of 2 and a repeated row give the very same fit, as scikit-learn requires.
    """
    ranks = np.array([pc.rank(_plain(column), tiebreaker="dense") for column in table.columns])
    order = np.lexsort(ranks)
    firsts = np.flatnonzero(np.append(True, (np.diff(ranks[:, order]) != 0).any(axis=0)))
    columns = [
        column if pa.types.is_dictionary(column.type) else _plain(column)
        for column in table.columns
    ]
    rows = pa.table(columns, names=table.column_names).take(order[firsts])
    return rows, np.add.reduceat(weights[order], firsts)


def _weights(sample_weight: ArrayLike, y: ArrayLike) -> Floats:
    if sample_weight is None:
        return np.ones(len(y))
    weights: Floats = check_array(
        sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight"
    )
    if weights.shape != (len(y),):
        raise ValueError(f"sample_weight has the shape {weights.shape}, and y has {len(y)} rows")
    if weights.min() < 0 or not weights.any():
        raise ValueError("sample_weight must be 0 or more in each row, and not zero in all")
    return weights


class _Bart(BaseEstimator):  # type: ignore[misc]
    m: int | None
    smooth: int | None
    chains: int
    tune: int
    draws: int
    moves: int | None
    random_state: int | np.random.RandomState | None
    n_jobs: int | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _table(self, X: TableLike, *, reset: bool) -> pa.Table:
        """A data frame keeps the types of its columns, and anything else must be numbers."""
        if hasattr(X, "columns"):
            validate_data(self, X, reset=reset, skip_check_array=True)
            table = to_arrow(X).select(range(self.n_features_in_)).replace_schema_metadata()
        else:
            table = to_arrow(
                validate_data(self, X, reset=reset, dtype=float, ensure_all_finite="allow-nan")
            )
        if reset:
            self._names = list(
                getattr(self, "feature_names_in_", [f"x{at}" for at in range(self.n_features_in_)])
            )
        return table.rename_columns(self._names)

    def _unused(self, name: str) -> str:
        while name in (taken.lower() for taken in self._names):
            name += "_"
        return name

    def _validated(
        self, X: TableLike, y: ArrayLike, sample_weight: ArrayLike, dtype: type | None
    ) -> tuple[pa.Table, NDArray[Any], Floats]:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        table = self._table(X, reset=True)
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=dtype, input_name="y"), warn=True)
        check_consistent_length(np.empty(len(table)), y)
        return table, y, _weights(sample_weight, y)

    def _fit(
        self,
        table: pa.Table,
        y: NDArray[Any],
        weights: Floats,
        family: str,
        quantile: float | None = None,
    ) -> Self:
        response, weight = self._unused("y"), self._unused("weight")
        rows, weights = _distinct(table.append_column(response, [y]), weights)
        rows, weights = rows.take(np.flatnonzero(weights)), weights[weights > 0]
        if len(rows) < 2:
            raise ValueError("1 sample, or copies of it, cannot be fitted")
        if (weights != 1).any():
            rows, response = (
                rows.append_column(weight, [weights]),
                f"{response} | weights({weight})",
            )
        self._levels = {
            name: pc.unique(_plain(rows[name]))
            for name in self._names
            if _is_categorical(rows[name])
        }

        sizes = "".join(
            f", {name}={size}"
            for name, size in [("m", self.m), ("smooth", self.smooth)]
            if size is not None
        )
        state, threads = self.random_state, self.n_jobs
        seed = int(
            state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1)
        )
        with quiet():
            self.fit_ = fit(
                f"{response} ~ bart(.{sizes})",
                rows,
                family,
                quantile=quantile,
                chains=self.chains,
                tune=self.tune,
                draws=self.draws,
                moves=self.moves,
                seed=seed,
                threads=None if threads is None or threads < 0 else threads,
                progress=False,
            )
        # A search that goes on to its next fit would not have heard the Ctrl-C.
        if self.fit_.is_interrupted:
            raise KeyboardInterrupt
        return self

    def _predict(
        self, X: TableLike, *, sd: bool = False, interval: float | None = None
    ) -> pa.Table:
        check_is_fitted(self, "fit_")
        table = self._table(X, reset=False)
        # Any fold may lack a rare category, so one that is new counts as missing.
        for name, levels in self._levels.items():
            labels = _plain(table[name]).cast(levels.type)
            known = pc.if_else(pc.is_in(labels, levels), labels, None)
            table = table.set_column(self._names.index(name), name, known)
        with quiet():
            return self.fit_.predict(table, sd=sd, interval=interval)


class BartRegressor(RegressorMixin, _Bart):  # type: ignore[misc]
    """Regression by Bayesian additive regression trees, which size themselves from the data.

    ``X`` may have missing values and, as a data frame, text, categories and dates. A category that
    is new in ``predict`` counts as missing. ``fit_`` is the ``arboleda.Fit``, with all its methods.

    Args:
        family: The distribution of ``y``, such as ``"student-t"`` or ``"negative-binomial"``.
        quantile: The one that ``"asymmetric-laplace"`` estimates.
        m: The number of hard trees. Giving it means classic BART.
        smooth: The number of smooth trees.
        chains: Independent chains.
        tune: Steps of each chain that are discarded.
        draws: Draws kept from each chain.
        moves: Moves per tree and draw; by default chosen in tuning.
        random_state: Fixes the draws.
        n_jobs: Threads; all cores by default.
    """

    def __init__(
        self,
        family: str = "normal",
        *,
        quantile: float | None = None,
        m: int | None = None,
        smooth: int | None = None,
        chains: int = 4,
        tune: int = 1000,
        draws: int = 1000,
        moves: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.family, self.quantile, self.m, self.smooth = family, quantile, m, smooth
        self.chains, self.tune, self.draws, self.moves = chains, tune, draws, moves
        self.random_state, self.n_jobs = random_state, n_jobs

    def fit(self, X: TableLike, y: ArrayLike, sample_weight: ArrayLike = None) -> Self:
        """Sample. A row counts as often as its weight, so survey weights need a mean of 1."""
        if self.family in ("categorical", "ordinal"):
            raise ValueError(f"the {self.family} family has classes, so it needs BartClassifier")
        return self._fit(*self._validated(X, y, sample_weight, float), self.family, self.quantile)

    def predict(self, X: TableLike, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """The expected response and, with ``return_std``, the sd of a new observation."""
        result = self._predict(X, sd=return_std)
        mean = np.array(result["mean"])
        return (mean, np.array(result["response_sd"])) if return_std else mean

    def predict_interval(self, X: TableLike, interval: float = 0.94) -> Floats:
        """For each row, the ends of an interval that has this chance of a new observation."""
        result = self._predict(X, interval=interval)
        return np.column_stack([result["response_lower"], result["response_upper"]])


class BartClassifier(ClassifierMixin, _Bart):  # type: ignore[misc]
    """Classification by Bayesian additive regression trees; see ``BartRegressor``."""

    def __init__(
        self,
        *,
        m: int | None = None,
        smooth: int | None = None,
        chains: int = 4,
        tune: int = 1000,
        draws: int = 1000,
        moves: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.m, self.smooth = m, smooth
        self.chains, self.tune, self.draws, self.moves = chains, tune, draws, moves
        self.random_state, self.n_jobs = random_state, n_jobs

    def fit(self, X: TableLike, y: ArrayLike, sample_weight: ArrayLike = None) -> Self:
        """Sample the posterior. A row counts as often as its weight."""
        table, y, weights = self._validated(X, y, sample_weight, None)
        check_classification_targets(y)
        self.classes_ = np.unique(y[weights > 0])
        if len(self.classes_) < 2:
            raise ValueError("y has 1 class, and a classifier needs two or more")
        family = "bernoulli" if len(self.classes_) == 2 else "categorical"
        return self._fit(table, np.searchsorted(self.classes_, y), weights, family)

    def predict_proba(self, X: TableLike) -> Floats:
        """The posterior mean of the probability of each of ``classes_``."""
        means = np.array(self._predict(X)["mean"])
        if len(self.classes_) == 2:
            return np.column_stack([1 - means, means])
        return means.reshape(-1, len(self.classes_))

    def predict(self, X: TableLike) -> NDArray[Any]:
        """The most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])
