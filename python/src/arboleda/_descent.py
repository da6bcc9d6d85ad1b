"""Linear regression by gradient descent."""

from typing import Literal, TypedDict, Unpack

from arboleda import _core, _tables
from arboleda._errors import Error, exclusive, tell
from arboleda._figure import Figure
from arboleda._options import StrPath, encode
from arboleda._tables import Frame, TableLike


class Descent(TypedDict, total=False):
    """The options of ``arboleda descend``."""

    method: Literal["batch", "stochastic", "mini-batch"]
    batch_size: int
    validation: float
    seed: int
    rate: float
    exponential_decay: float
    inverse_decay: float
    iterations: int
    epochs: int
    tolerance: float
    patience: int
    raw: bool
    random_start: bool
    history: bool
    picture: Literal["lines", "costs", "path", "all"]


_DEFAULTS = {
    "method": "batch",
    "raw": False,
    "random_start": False,
    "history": False,
    "picture": "all",
}


def descend(
    formula: str, data: TableLike, *, plot: StrPath | None = None, **options: Unpack[Descent]
) -> Frame:
    """Estimate linear terms by gradient descent. ``plot`` is a file to draw the run in."""
    decays = {name: name in options for name in ("exponential_decay", "inverse_decay")}
    exclusive(**decays)
    exclusive(iterations="iterations" in options, epochs="epochs" in options)
    if any(decays.values()) and "rate" not in options:
        raise Error("a decay needs rate=")
    table, origin = _tables.read(data)
    keywords = encode({**_DEFAULTS, **options, "formula": formula})
    result, notes, figure = _core.descend(table, keywords, plot is not None)
    tell(notes)
    if figure is not None and plot is not None:
        Figure(figure).save(plot)
    return origin.frame(result, is_by_row=False)
