"""What is done with several fits."""

from collections.abc import Iterable, Mapping

from arboleda import _core
from arboleda._figure import Figure
from arboleda._fit import Fit
from arboleda._options import StrPath
from arboleda._tables import Frame


def merge(fits: Iterable[Fit]) -> Fit:
    """Join the chains of fits of one model and the same data, which were sampled apart."""
    parts = list(fits)
    return Fit(_core.Fit.merge([fit._core for fit in parts]), parts[0]._origin)


def compare(fits: Mapping[str, Fit], *, plot: StrPath | None = None) -> Frame:
    """Rank named fits of the same observations by PSIS-LOO. ``plot`` is a file to draw in."""
    named = [(str(name), fit._core) for name, fit in fits.items()]
    result, _, figure = _core.compare(named, plot is not None)
    if figure is not None and plot is not None:
        Figure(figure).save(plot)
    return next(iter(fits.values()))._origin.frame(result, is_by_row=False)
