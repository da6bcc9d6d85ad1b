"""Reads and checks the Arrow file of one group."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from arboleda._errors import FitError

FORMAT_VERSION = 1
SAMPLE_DIMS = ["chain", "draw"]
ELEMENT_TYPES = (pa.float64(), pa.int64(), pa.bool_())


@dataclass(frozen=True)
class Array:
    """A variable. Its values have the group's sample dimensions first, then its own."""

    name: str
    dims: list[str]
    values: NDArray[Any]


@dataclass(frozen=True)
class Group:
    """The contents of one file. A group of data has no sample dimensions."""

    sample_sizes: dict[str, int]
    arrays: list[Array]
    coords: dict[str, list[str | float]]
    attrs: dict[str, str | float]


def read_group(path: Path) -> Group:
    """Read a file, copying its values so that the fit can be replaced while they are in use."""
    with pa.memory_map(str(path)) as source:
        try:
            reader = pa.ipc.open_file(source)
            trace = _trace_metadata(reader.schema)
            if trace["version"] <= FORMAT_VERSION:
                return _read_version_1(reader, trace)
        # Arrow reports some faults in a file's structure as OSError.
        except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
            raise FitError(
                f"{path} is truncated, damaged or was not written by arboleda: {error}"
            ) from error
    raise FitError(
        f"{path} is in format {trace['version']}, and this package reads up to format "
        f"{FORMAT_VERSION}; upgrade the arboleda Python package"
    )


def parse_group(file: bytes) -> Group:
    """Read a file that this version of the library has just made."""
    reader = pa.ipc.open_file(pa.BufferReader(file))
    return _read_version_1(reader, _trace_metadata(reader.schema))


def _trace_metadata(schema: pa.Schema) -> dict[str, Any]:
    if b"trace" not in (schema.metadata or {}):
        raise ValueError("it has no trace metadata")
    return dict(json.loads(schema.metadata[b"trace"]))


def _read_version_1(reader: pa.ipc.RecordBatchFileReader, trace: dict[str, Any]) -> Group:
    table = reader.read_all()
    table.validate(full=True)
    checksums = json.loads((reader.metadata or {}).get(b"crc32", "{}"))
    columns = {name: _flat_values(table, name, checksums) for name in table.column_names}

    sample_sizes = {}
    if trace["sample_dims"] == SAMPLE_DIMS:
        sample_sizes = _sample_sizes(columns.pop("chain"), columns.pop("draw"))
    elif trace["sample_dims"] or table.num_rows != 1:
        raise ValueError("it holds neither chains of draws nor one row of data")

    coords = dict(trace["coords"])
    lengths = {dim: len(labels) for dim, labels in coords.items()}
    arrays = []
    for name, values in columns.items():
        metadata = table.field(name).metadata or {}
        dims, shape = (json.loads(metadata.get(key, "[]")) for key in (b"dims", b"shape"))
        for dim, length in zip(dims, shape, strict=True):
            if lengths.setdefault(dim, length) != length:
                raise ValueError(f"the dimension `{dim}` has more than one length")
        arrays.append(Array(name, dims, values.reshape((*sample_sizes.values(), *shape))))
    return Group(sample_sizes, arrays, coords, dict(trace["attrs"]))


def _flat_values(table: pa.Table, name: str, checksums: dict[str, int]) -> NDArray[Any]:
    parts = []
    checksum = 0
    for chunk in table[name].chunks:
        values = chunk.flatten() if pa.types.is_fixed_size_list(chunk.type) else chunk
        if values.type not in ELEMENT_TYPES:
            raise ValueError(f"`{name}` has the type {chunk.type}")
        if chunk.null_count or values.null_count:
            raise ValueError(f"`{name}` has nulls")
        if len(values):
            size = (len(values) * values.type.bit_width + 7) // 8
            checksum = zlib.crc32(values.buffers()[1][:size], checksum)
        parts.append(values.to_numpy(zero_copy_only=False))
    if checksums and checksums.get(name) != checksum:
        raise ValueError(f"`{name}` does not match its checksum")
    return np.concatenate(parts)


def _sample_sizes(chain: NDArray[Any], draw: NDArray[Any]) -> dict[str, int]:
    draws = int(np.count_nonzero(chain == 0))
    rows = np.arange(len(chain))
    if not draws or len(rows) % draws or not np.array_equal(np.divmod(rows, draws), (chain, draw)):
        raise ValueError("its rows are not whole chains of equal length, in order")
    return {"chain": len(rows) // draws, "draw": draws}
