"""Predictions for the partitions of a Dask data frame."""

from dataclasses import replace
from itertools import accumulate
from typing import TYPE_CHECKING

import dask
import dask.dataframe as dd

from arboleda._errors import Error
from arboleda._questions import Question
from arboleda._tables import Frame

if TYPE_CHECKING:
    from arboleda._fit import Fit


def _predict(rows: Frame, rows_before: int, fit: "Fit", options: Question, empty: Frame) -> Frame:
    return fit._answer(replace(options, data=rows, rows_before=rows_before)) if len(rows) else empty


def by_partition(fit: "Fit", question: Question) -> Frame:
    """The same lines as for the whole frame. Only its first row is predicted now."""
    frame, options = question.data, replace(question, data=None)
    if question.name != "predict" or question.options["total"] or question.options["out"]:
        raise Error("this needs all rows at once, so compute() the Dask data frame first")
    firsts = (part.head(1) for part in frame.partitions)
    empty = fit._answer(
        replace(options, data=next((row for row in firsts if len(row)), frame._meta))
    )[:0]
    # A row's number fixes its noise, so each partition is told how many rows come before it.
    parts = frame.to_delayed()
    before = accumulate((dask.delayed(len)(part) for part in parts[:-1]), initial=0)
    shared = [dask.delayed(value, traverse=False) for value in (fit, options, empty)]
    tasks = [dask.delayed(_predict)(*own, *shared) for own in zip(parts, before, strict=True)]
    return dd.from_delayed(tasks, meta=empty, divisions=frame.divisions)
