"""A picture."""

from arboleda import _core
from arboleda._options import StrPath, path_of


class Figure:
    """A finished picture. It shows itself in a notebook."""

    def __init__(self, figure: _core.Figure) -> None:
        self._figure = figure

    def svg(self) -> str:
        """The picture as one ``<svg>`` element."""
        return self._figure.svg()

    def png(self) -> bytes:
        """The picture as a PNG file."""
        return self._figure.png()

    def save(self, path: StrPath) -> None:
        """Write it to a file whose name ends in ``.svg`` or ``.png``."""
        self._figure.save(path_of(path))

    def _repr_svg_(self) -> str:
        return self.svg()
