"""The caller's tables as Arrow, and results as tables of the caller's kind."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sized
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from arboleda import _core
from arboleda._errors import Error
from arboleda._options import path_of

if TYPE_CHECKING:
    import pyarrow as pa

TableLike: TypeAlias = Any
"""A pandas, polars or pyarrow table, a dict of arrays, a matrix, or the path of a file."""
ArrayLike: TypeAlias = Any
"""A list, a NumPy or Arrow array, or a column of a data frame."""
Frame: TypeAlias = Any
"""A data frame of the kind that the caller gave, or else of pandas."""
Kind: TypeAlias = Literal["pandas", "polars", "pyarrow"]


def is_from(package: str, value: object) -> bool:
    """Whether its class, or a base of that, is from a package. This imports nothing."""
    return any(base.__module__.partition(".")[0] == package for base in type(value).__mro__)


def kind_of(data: TableLike) -> Kind:
    if is_from("polars", data):
        return "polars"
    return (
        "pyarrow"
        if hasattr(data, "__arrow_c_stream__") and not is_from("pandas", data)
        else "pandas"
    )


def _column(values: ArrayLike) -> pa.Array | pa.ChunkedArray:
    import pyarrow as pa

    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if is_from("polars", values):
        return pa.chunked_array(values)
    try:
        # With NaN left as it is, and not made a null, the library can share the numbers too.
        if getattr(getattr(values, "dtype", None), "char", None) == "d":
            return pa.array(getattr(values, "values", values), from_pandas=False)
        return pa.array(values, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, OverflowError):
        # As in a file, such a column is an error only if it is used.
        return pa.nulls(len(values), pa.struct({"mixed or nested Python objects": pa.null()}))


def to_arrow(data: TableLike) -> pa.Table:
    """Numbers are shared, and not copied. The columns of a matrix are x0, x1 and so on."""
    import pyarrow as pa

    index: list[tuple[object, Any]] = []
    if is_from("pandas", data) and hasattr(data, "columns"):
        columns = list(data.items())
        named = [name for name in data.index.names if name is not None and name not in data.columns]
        index = [(name, data.index.get_level_values(name)) for name in named]
    elif isinstance(data, Mapping):
        columns = list(data.items())
        for name, values in columns:
            if isinstance(values, str) or not isinstance(values, Sized):
                raise TypeError(f"`{name}` must be a list or an array, with a value for each row")
    elif hasattr(data, "__arrow_c_stream__") and getattr(data, "ndim", 2) == 2:
        # Unlike pa.table, this does not import pandas.
        return pa.RecordBatchReader.from_stream(data).read_all()
    elif is_from("numpy", data) and data.ndim == 2:
        columns = [(f"x{at}", values) for at, values in enumerate(data.T)]
    else:
        raise TypeError(f"a {type(data).__name__} is no data frame, dict of arrays, matrix or path")
    names = [str(name) for name, _ in columns + index]
    arrays = [_column(values) for _, values in columns + index]
    for name, array in zip(names, arrays, strict=True):
        if len(array) != len(arrays[0]):
            raise Error(f"`{name}` has {len(array)} rows, and `{names[0]}` has {len(arrays[0])}")
    metadata = {"pandas": json.dumps({"index_columns": names[len(columns) :]})}
    return pa.table(arrays, names=names, metadata=metadata if index else None)


@dataclass(frozen=True)
class Origin:
    """What a result keeps of the table that it is about."""

    kind: Kind = "pandas"
    index: Any = None
    rows_before: int = 0

    def frame(self, result: pa.RecordBatch, *, is_by_row: bool) -> Frame:
        if self.kind == "pyarrow":
            import pyarrow as pa

            return pa.Table.from_batches([result])
        if self.kind == "polars":
            import polars as pl

            return pl.DataFrame(result)
        frame = result.to_pandas(use_threads=False)
        if is_by_row and self.index is not None:
            frame.index = self.index[self.positions(result)]
        return frame

    def positions(self, result: pa.RecordBatch) -> ArrayLike:
        """In the table, of the row that each line is about."""
        return result["row"].to_numpy() - 1 - self.rows_before


def read(data: TableLike, rows_before: int = 0) -> tuple[_core.Table, Origin]:
    if isinstance(data, str | os.PathLike):
        return _core.Table.read(path_of(data)), Origin()
    if not len(arrow := to_arrow(data)):
        raise Error("the table has no rows")
    table = _core.Table.from_arrow(arrow, rows_before)
    return table, Origin(
        kind_of(data), data.index if is_from("pandas", data) else None, rows_before
    )


def values_of(name: str, values: ArrayLike, *, as_categories: bool = False) -> _core.Data:
    """One column, or a matrix, for a model."""
    import numpy as np
    import pyarrow as pa

    if hasattr(values, "columns") or np.ndim(values) == 2:
        matrix = np.ascontiguousarray(values, dtype=float)
        return _core.Data.of_matrix(name, pa.record_batch({name: matrix.ravel()}), matrix.shape)
    if np.ndim(values) != 1:
        raise Error(f"`{name}` has {np.ndim(values)} axes, but must be a column or a matrix")
    return _core.Data.of_table(read({name: values})[0], as_categories)
