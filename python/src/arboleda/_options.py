"""Keywords, as the JSON that the extension reads."""

import json
import os
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Any, TypeAlias

StrPath: TypeAlias = str | os.PathLike[str]
Label: TypeAlias = str | float | bool | date
"""A value as a column has it."""


def _plain(value: object) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"{value!r} is no number, text or list")


def encode(options: Mapping[str, object]) -> str:
    """NumPy's numbers and arrays count as Python's own."""
    return json.dumps(options, default=_plain, allow_nan=False)


def listed(values: object) -> list[Any]:
    """One value stands for a list of one, and None for an empty one."""
    if values is None:
        return []
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )


def spelled(value: object) -> str:
    """A value as a table would have it."""
    text = str(value)
    if isinstance(value, str):
        return text
    return text.upper() if text in ("True", "False") else text.removesuffix(".0")


def path_of(path: StrPath) -> Path:
    """As a shell would read it."""
    return Path(path).expanduser()
