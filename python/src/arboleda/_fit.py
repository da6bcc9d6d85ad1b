"""Turns a fit folder into the container that the installed ArviZ takes."""

from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import xarray as xr

from arboleda._dataset import Names, to_dataset
from arboleda._format import FitError, read_group

GROUPS = (
    "posterior",
    "sample_stats",
    "log_likelihood",
    "log_prior",
    "posterior_predictive",
    "observed_data",
    "constant_data",
    "prior",
    "prior_predictive",
    "predictions",
)


def load(folder: str | PathLike[str]) -> Any:  # noqa: ANN401 (the type depends on ArviZ's version)
    """Read a saved fit, or a folder of predictions, into memory.

    Returns an ``xarray.DataTree`` with ArviZ 1.x and an ``arviz.InferenceData`` with ArviZ 0.23,
    with a group for each Arrow file in the folder.

    Raises ``FileNotFoundError`` if there is no such folder, and ``FitError`` if it is not a fit,
    has a damaged file or is in a newer format.
    """
    path = Path(folder).expanduser()
    if not path.exists():
        raise FileNotFoundError(f"there is no folder {path}")
    if not path.is_dir():
        raise FitError(f"{path} is a file; give the folder that holds the fit")
    files = {name: path / f"{name}.arrow" for name in GROUPS}
    groups = {name: read_group(file) for name, file in files.items() if file.exists()}
    if not groups and (path / "model" / "arboleda.json").is_file():
        raise FitError(
            f"{path} is the checkpoint of an unfinished run; `arboleda extend {path}` finishes it"
        )
    if not groups:
        raise FitError(
            f"{path} is not a fit: it has no posterior.arrow, prior.arrow or predictions.arrow"
        )

    names = Names(groups.values())
    datasets = {name: to_dataset(group, names) for name, group in groups.items()}
    if version("arviz").startswith("0."):
        # Importing ArviZ takes seconds, and only this version needs it here.
        import arviz

        return arviz.InferenceData(**datasets)
    return xr.DataTree.from_dict(datasets)
