"""Turns a group into an xarray dataset, under names that xarray can hold."""

from collections.abc import Collection

import numpy as np
import xarray as xr

from arboleda._format import Group


class Names:
    """The name in xarray of each variable and dimension, the same in every group.

    A slash would be read as a path in a tree or a netCDF file. A variable named like a dimension
    would be taken for its labels. And no variable may have the same dimension twice.
    """

    def __init__(self, groups: Collection[Group]) -> None:
        arrays = [array for group in groups for array in group.arrays]
        self._variable_names = {array.name for array in arrays}
        self._taken = self._variable_names | {dim for array in arrays for dim in array.dims}
        self._variables: dict[str, str] = {}
        self._dims: dict[tuple[str, int], str] = {}

    def variable(self, name: str) -> str:
        if name not in self._variables:
            self._variables[name] = self._unused(name) if "/" in name else name
        return self._variables[name]

    def dim(self, name: str, earlier_uses: int) -> str:
        key = (name, earlier_uses)
        if key not in self._dims:
            if name in self._variable_names:
                self._dims[key] = self._unused(f"{name}_dim")
            else:
                self._dims[key] = self._unused(name) if "/" in name or earlier_uses else name
        return self._dims[key]

    def _unused(self, name: str) -> str:
        name = name.replace("/", "_")
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name


def to_dataset(group: Group, names: Names) -> xr.Dataset:
    """Every dimension gets coordinates: its labels, or else 0, 1, 2 and so on."""
    coords = {dim: np.arange(length) for dim, length in group.sample_sizes.items()}
    variables = {}
    for array in group.arrays:
        dims = list(group.sample_sizes)
        for axis, dim in enumerate(array.dims):
            name = names.dim(dim, array.dims[:axis].count(dim))
            if name not in coords:
                length = array.values.shape[len(dims)]
                coords[name] = np.asarray(group.coords.get(dim, np.arange(length)))
            dims.append(name)
        variables[names.variable(array.name)] = (dims, array.values)
    return xr.Dataset(variables, coords, group.attrs)
