"""Turns the groups of a fit into the container that the installed ArviZ takes."""

from importlib.metadata import version
from typing import Any

import xarray as xr

from arboleda._dataset import Names, to_dataset
from arboleda._errors import FitError
from arboleda._format import Group, parse_group, read_group
from arboleda._options import StrPath, path_of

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


def from_folder(folder: StrPath) -> Any:  # noqa: ANN401
    path = path_of(folder)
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
    return _container(groups)


def from_files(files: dict[str, bytes]) -> Any:  # noqa: ANN401
    """Each file is let go of as soon as it has been read."""
    present = [name for name in GROUPS if f"{name}.arrow" in files]
    return _container({name: parse_group(files.pop(f"{name}.arrow")) for name in present})


def _container(groups: dict[str, Group]) -> Any:  # noqa: ANN401
    names = Names(groups.values())
    datasets = {name: to_dataset(group, names) for name, group in groups.items()}
    if version("arviz").startswith("0."):
        # Importing ArviZ takes seconds, and only this version needs it here.
        import arviz

        return arviz.InferenceData(**datasets)
    return xr.DataTree.from_dict(datasets)
