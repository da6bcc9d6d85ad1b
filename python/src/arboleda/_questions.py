"""The questions that a fit answers, each as a data frame or as a picture."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from arboleda._errors import Error, exclusive
from arboleda._options import Label, StrPath, listed, path_of, spelled
from arboleda._tables import TableLike

Result = TypeVar("Result")
Names = str | Iterable[str] | None
Numbers = float | Iterable[float] | None
RowNumbers = int | Iterable[int] | None


@dataclass(frozen=True)
class Question:
    """A command with its options."""

    name: str
    options: dict[str, Any]
    interval: float | None
    data: TableLike = None
    is_by_row: bool = False
    executor: Executor | None = None
    progress: bool = False
    rows_before: int = 0


def _curves(
    columns: Names, link: bool, times: Numbers, points: int | None, at: Iterable[Label] | None
) -> dict[str, object]:
    exclusive(link=link, times=listed(times))
    values = [spelled(value) for value in listed(at)]
    return {
        "columns": listed(columns),
        "link": link,
        "times": listed(times),
        "points": points,
        "at": values,
    }


class Questions(ABC, Generic[Result]):
    """The commands, with their options as keywords and the columns of their CSV.

    Everywhere, ``interval`` is the probability that an interval holds, 0.94 by default.
    ``variable`` picks one, such as ``"sigma"``, in place of the expected response, and ``draws``
    is the most draws to use. Rows count from 1, as in the column ``row``.
    """

    @abstractmethod
    def _answer(self, question: Question) -> Result: ...

    def summary(self, *, per_row: bool = False, interval: float | None = None) -> Result:
        """The estimate, the interval, the ESS and the R-hat of each parameter; or their traces.

        With ``per_row``, how well the variables with a value in each row have converged.
        """
        return self._answer(Question("summary", {"per_row": per_row}, interval))

    def predict(
        self,
        data: TableLike,
        *,
        keep: Names = None,
        total: bool = False,
        by: str | None = None,
        sd: bool = False,
        quantiles: Numbers = None,
        times: Numbers = None,
        variable: str | None = None,
        along: str | None = None,
        out: StrPath | None = None,
        interval: float | None = None,
    ) -> Result:
        """The expected response in each row, its interval, and that of a new observation.

        Args:
            data: The new rows. A Dask data frame is predicted lazily, partition by partition.
            keep: Columns of ``data`` to copy, such as an id.
            total: Give the sum over the rows instead, with joint intervals.
            by: With ``total``, give one for each value of this column.
            sd: Add the standard deviation of a new observation.
            quantiles: Add these quantiles of a new observation.
            times: Give the probability of lasting beyond each of these times instead.
            along: The column that a picture runs along.
            out: A folder to write every draw to, for ArviZ.
        """
        lists = {"keep": listed(keep), "quantiles": listed(quantiles), "times": listed(times)}
        exclusive(total=total, times=lists["times"], quantiles=lists["quantiles"])
        exclusive(total=total, times=lists["times"], sd=sd)
        exclusive(total=total, keep=lists["keep"])
        if by is not None and not total:
            raise Error("by= needs total=True")
        folder = None if out is None else str(path_of(out))
        options = dict(lists, total=total, by=by, sd=sd, variable=variable, along=along, out=folder)
        return self._answer(
            Question("predict", options, interval, needed(data), is_by_row=not total)
        )

    def effect(
        self,
        column: str,
        *,
        from_: Label | None = None,
        to: Label | None = None,
        ratio: bool = False,
        rate: bool = False,
        times: Numbers = None,
        by: str | None = None,
        each_row: bool = False,
        where: Mapping[str, Label] | None = None,
        data: TableLike = None,
        variable: str | None = None,
        draws: int | None = None,
        interval: float | None = None,
    ) -> Result:
        """How much the average expected response changes with a column.

        By default a category or a 0/1 column goes from its reference to each other level, and a
        number from its first quartile to its third.

        Args:
            ratio: Divide the two averages, rather than subtract them.
            rate: Compare totals over the total exposure of an offset.
            times: Compare the survival at these times, and the restricted mean up to them.
            by: Give an effect for each value of this column.
            each_row: Give an effect for each row.
            where: Keep only the rows with these values, such as ``{"treated": 1}``.
            data: Average over these rows, in place of the fitted ones.
        """
        exclusive(by=by, each_row=each_row)
        exclusive(rate=rate, times=listed(times), variable=variable)
        ends = {
            end: spelled(value) for end, value in (("from", from_), ("to", to)) if value is not None
        }
        conditions = [(name, spelled(value)) for name, value in (where or {}).items()]
        options: dict[str, Any] = dict(
            ends, column=column, ratio=ratio, rate=rate, times=listed(times), by=by
        )
        options |= dict(each_row=each_row, conditions=conditions, variable=variable, draws=draws)
        return self._answer(Question("effect", options, interval, data, is_by_row=each_row))

    def shapley(
        self,
        data: TableLike = None,
        *,
        rows: RowNumbers = None,
        variable: str | None = None,
        draws: int | None = None,
        interval: float | None = None,
    ) -> Result:
        """What each column adds to the linear predictor of some ``rows``, fitted or of ``data``."""
        options = {"subject": {"variable": variable, "draws": draws}, "rows": listed(rows)}
        return self._answer(Question("shapley", options, interval, data, is_by_row=True))

    def pdp(
        self,
        columns: Names = None,
        *,
        pair: bool = False,
        link: bool = False,
        times: Numbers = None,
        points: int | None = None,
        at: Iterable[Label] | None = None,
        variable: str | None = None,
        draws: int | None = None,
        interval: float | None = None,
    ) -> Result:
        """The partial dependence: the average prediction as a column is set to each of its values.

        Args:
            columns: By default, every predictor.
            pair: Set two columns together.
            link: Give the linear predictor, before the link is undone.
            times: Give the probability of lasting beyond each of these times.
            points: The number of quantiles for a column with many values, 30 by default.
            at: Set the one column to these values instead.
        """
        subject, curves = (
            {"variable": variable, "draws": draws},
            _curves(columns, link, times, points, at),
        )
        return self._answer(
            Question("pdp", {"subject": subject, "curves": curves, "pair": pair}, interval)
        )

    def ice(
        self,
        columns: Names = None,
        *,
        rows: RowNumbers = None,
        sample: int = 1000,
        centred: bool = False,
        link: bool = False,
        times: Numbers = None,
        points: int | None = None,
        at: Iterable[Label] | None = None,
        variable: str | None = None,
        draws: int | None = None,
        interval: float | None = None,
    ) -> Result:
        """Like ``pdp``, with a curve for each of some ``rows``, or of a ``sample`` of them.

        ``centred`` starts each curve at zero. Curves have intervals only if ``interval`` is given.
        """
        subject, curves = (
            {"variable": variable, "draws": draws},
            _curves(columns, link, times, points, at),
        )
        options = dict(
            subject=subject, curves=curves, rows=listed(rows), sample=sample, centred=centred
        )
        return self._answer(Question("ice", options, interval, is_by_row=True))

    def importance(
        self,
        *,
        method: Literal["count", "backward"] = "count",
        variable: str | None = None,
        draws: int | None = None,
        interval: float | None = None,
    ) -> Result:
        """The predictors from best to worst, by their splits or by backward selection."""
        options = {"subject": {"variable": variable, "draws": draws}, "method": method}
        return self._answer(Question("importance", options, interval))

    def interactions(
        self,
        *,
        variable: str | None = None,
        draws: int | None = None,
        interval: float | None = None,
    ) -> Result:
        """The pairs of predictors that act together, strongest first."""
        options = {"subject": {"variable": variable, "draws": draws}}
        return self._answer(Question("interactions", options, interval))


def needed(data: TableLike) -> TableLike:
    if data is None:
        raise TypeError("data must be a table of rows, and not None")
    return data
