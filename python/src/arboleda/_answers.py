"""Putting a question to the extension, for a data frame or a picture."""

from __future__ import annotations

from contextlib import ExitStack
from typing import TYPE_CHECKING

from arboleda import _core, _progress, _tables
from arboleda._errors import Error, tell
from arboleda._executor import Tasks
from arboleda._figure import Figure
from arboleda._options import encode
from arboleda._questions import Question, Questions
from arboleda._tables import Frame, Origin, TableLike

if TYPE_CHECKING:
    import pyarrow as pa


class Plots(Questions[Figure]):
    """The pictures of a fit."""

    def __init__(self, core: _core.Fit) -> None:
        self._core = core

    def predictive_check(self, variable: str | None = None) -> Figure:
        """The observations beside data sets that the fit simulates."""
        return Figure(self._core.predictive_check(variable))

    def fitted_curve(self, column: str, *, variable: str | None = None) -> Figure:
        """The expected response along a column, with its bands and the data."""
        return Figure(self._core.fitted_curve(column, variable))

    def _answer(self, question: Question) -> Figure:
        _, _, figure = _ask(self._core, question, wants_figure=True)
        if figure is None:
            raise Error("there is nothing to draw")
        return Figure(figure)


def as_frame(core: _core.Fit, question: Question, fitted: Origin) -> Frame:
    """It is like the table of the question or, if that has none, like the fitted one."""
    result, origin, _ = _ask(core, question, wants_figure=False)
    origin = origin or fitted
    frame = origin.frame(result, is_by_row=question.is_by_row)
    # Kept columns come as labels, so they are taken again with the types that they had.
    for name, kept in zip(question.options.get("keep", []), result.column_names[1:], strict=False):
        frame = _with_original(frame, kept, question.data, name, origin.positions(result))
    return frame


def _ask(
    core: _core.Fit, question: Question, *, wants_figure: bool
) -> tuple[pa.RecordBatch, Origin | None, _core.Figure | None]:
    table, origin = (
        (None, None) if question.data is None else _tables.read(question.data, question.rows_before)
    )
    with ExitStack() as stack:
        display = stack.enter_context(
            _progress.display(question.progress and not question.executor)
        )
        refit = stack.enter_context(Tasks(question.executor)).sample if question.executor else None
        options = encode(question.options)
        batch, notes, figure = _core.ask(
            core, question.name, options, table, question.interval, wants_figure, display, refit
        )
    tell(notes)
    return batch, origin, figure


def _with_original(
    frame: Frame, kept: str, data: TableLike, name: str, positions: _tables.ArrayLike
) -> Frame:
    if _tables.is_from("pandas", data) and name in data.columns:
        frame[kept] = data[name].array.take(positions)
    elif _tables.is_from("polars", data) and name in data.columns:
        return frame.with_columns(data[name].gather(positions).alias(kept))
    elif _tables.is_from("pyarrow", data) and name in getattr(data, "column_names", []):
        return frame.set_column(frame.column_names.index(kept), kept, data[name].take(positions))
    return frame
