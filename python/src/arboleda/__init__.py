"""Open arboleda fits in ArviZ: ``arboleda.load(folder)``."""

from arboleda._fit import load
from arboleda._format import FitError

__all__ = ["FitError", "load"]
