"""Loading small folders, most of them written by pyarrow."""

import json
import random
import struct
import zlib
from contextlib import suppress
from pathlib import Path

import arviz as az
import numpy as np
import pyarrow as pa
import pytest
import xarray as xr

import arboleda

Column = tuple[pa.Field, pa.Array]


def scalar(name: str, values: list[float | str | None]) -> Column:
    column = pa.array(values)
    return pa.field(name, column.type), column


def array(name: str, dims: list[str], shape: list[int], rows: int = 6) -> Column:
    size = int(np.prod(shape))
    column = pa.FixedSizeListArray.from_arrays(np.arange(float(rows * size)), size)
    metadata = {"dims": json.dumps(dims), "shape": json.dumps(shape)}
    return pa.field(name, column.type, metadata=metadata), column


SAMPLES = [scalar("chain", [0, 0, 0, 1, 1, 1]), scalar("draw", [0, 1, 2, 0, 1, 2])]
ALPHA = scalar("alpha", [0.5, 1.5, 2.5, 3.5, 4.5, 5.5])


def write(path: Path, columns: list[Column], *, checksums: bool = False, **trace: object) -> Path:
    """Write a group in batches of four rows, so that a batch straddles two chains."""
    defaults = {"version": 1, "sample_dims": ["chain", "draw"], "coords": {}, "attrs": {}}
    schema = pa.schema([field for field, _ in columns], {"trace": json.dumps(defaults | trace)})
    table = pa.table([values for _, values in columns], schema=schema)
    footer = None
    if checksums:
        sums = {field.name: zlib.crc32(values.to_numpy()) for field, values in columns}
        footer = {"crc32": json.dumps(sums)}
    with pa.ipc.new_file(path, schema, metadata=footer) as writer:
        writer.write_table(table, max_chunksize=4)
    return path


def test_groups_keep_their_values_labels_types_and_attributes(tmp_path: Path) -> None:
    write(
        tmp_path / "posterior.arrow",
        [*SAMPLES, ALPHA, array("f", ["output", "row"], [2, 3])],
        coords={"output": ["μ", "alpha"], "unused": [1]},
        attrs={"seed": 2**64 - 1},
    )
    write(tmp_path / "sample_stats.arrow", [*SAMPLES, scalar("diverging", [False] * 5 + [True])])
    data = [array("y", ["row"], [3], rows=1), scalar("trials", [7])]
    write(tmp_path / "observed_data.arrow", data, sample_dims=[])

    fit = arboleda.load(str(tmp_path))

    assert isinstance(fit, az.InferenceData if az.__version__.startswith("0.") else xr.DataTree)
    assert fit.posterior["f"].dims == ("chain", "draw", "output", "row")
    assert fit.posterior["f"].sel(chain=1, draw=0, output="alpha", row=2) == 23
    assert fit.posterior["alpha"].values.tolist() == [[0.5, 1.5, 2.5], [3.5, 4.5, 5.5]]
    assert fit.posterior["alpha"].values.flags.writeable
    assert set(fit.posterior.coords) == {"chain", "draw", "output", "row"}
    assert fit.sample_stats["diverging"].dtype == bool
    assert fit.observed_data["y"].dims == ("row",)
    assert fit.observed_data["trials"].dtype == np.int64
    fit.to_netcdf(str(tmp_path / "fit.nc"))
    assert az.from_netcdf(str(tmp_path / "fit.nc")).posterior.attrs["seed"] == 2**64 - 1


def test_a_fit_in_format_2_has_the_statistics_of_its_forests() -> None:
    fit = arboleda.load(Path(__file__).parents[2] / "tests/fits/fixtures/sales_2")
    leaves = fit.sample_stats["mu_bart_leaves"]
    assert leaves.dims == ("chain", "draw")
    assert (leaves == 4 + fit.sample_stats["mu_bart_splits"].sum("mu_bart_predictor")).all()


def test_a_checkpoint_says_how_to_finish_it(tmp_path: Path) -> None:
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "arboleda.json").write_text("{}")
    with pytest.raises(arboleda.FitError, match="arboleda extend"):
        arboleda.load(tmp_path)


def test_a_fit_saved_in_format_1_opens(tmp_path: Path) -> None:
    fit = arboleda.load(Path(__file__).parents[2] / "tests/fits/fixtures/weeds_1")

    shares = fit.posterior["shares"].sel(chain=1, draw=3)
    np.testing.assert_allclose(shares.sum("g_output"), 1)
    crop = fit.observed_data["crop"]
    np.testing.assert_allclose(
        np.log(shares.isel(g_output=crop)), fit.log_likelihood["crop"].sel(chain=1, draw=3)
    )
    assert fit.posterior["effect"].sel(farm="Élm").shape == (2, 4)
    assert fit.sample_stats["g_splits"].sel(g_predictor="sown").max() == 0
    assert fit.constant_data["soil_index"].sel(row=5) == -1
    assert fit.predictions["mu"].shape == (2, 4, 3)
    fit.to_netcdf(str(tmp_path / "fit.nc"))


@pytest.mark.parametrize(("labels", "kind"), [([2020, 2021], "i"), ([0.5, 2.0], "f")])
def test_numeric_levels_are_selected_by_number(
    tmp_path: Path, labels: list[float], kind: str
) -> None:
    columns = [*SAMPLES, array("effect", ["level"], [2])]
    write(tmp_path / "posterior.arrow", columns, coords={"level": labels})
    effect = arboleda.load(tmp_path).posterior["effect"]
    assert effect["level"].dtype.kind == kind
    assert effect.sel(chain=0, draw=0, level=labels[1]) == 1


def test_a_folder_of_predictions_opens(tmp_path: Path) -> None:
    write(tmp_path / "predictions.arrow", [*SAMPLES, array("mu", ["row"], [1])])
    assert arboleda.load(tmp_path).predictions["mu"].shape == (2, 3, 1)


def test_names_that_xarray_cannot_hold_are_changed_alike_in_every_group(tmp_path: Path) -> None:
    columns = [
        scalar("km/h", [1.0] * 6),
        scalar("km_h", [2.0] * 6),
        array("effect", ["city"], [2]),
        array("square", ["side", "side"], [2, 2]),
    ]
    write(tmp_path / "posterior.arrow", SAMPLES + columns, coords={"city": ["Lima", "Oslo"]})
    data = [array("city", ["row"], [3], rows=1), scalar("km/h", [3.0])]
    write(tmp_path / "constant_data.arrow", data, sample_dims=[])

    fit = arboleda.load(tmp_path)

    assert (fit.posterior["km_h_"].max(), fit.posterior["km_h"].max()) == (1, 2)
    assert fit.posterior["effect"].sel(chain=0, draw=0, city_dim="Oslo") == 1
    assert fit.posterior["square"].dims[2:] == ("side", "side_")
    assert set(fit.constant_data.data_vars) == {"city", "km_h_"}
    fit.to_netcdf(str(tmp_path / "fit.nc"))


def test_what_is_not_a_fit_is_named_as_such(tmp_path: Path) -> None:
    with pytest.raises(FileNotFoundError, match="there is no folder"):
        arboleda.load(tmp_path / "absent")
    with pytest.raises(arboleda.FitError, match="is not a fit"):
        arboleda.load(tmp_path)
    pa.ipc.new_file(tmp_path / "posterior.arrow", pa.schema([])).close()
    with pytest.raises(arboleda.FitError, match="no trace metadata"):
        arboleda.load(tmp_path)
    with pytest.raises(arboleda.FitError, match="give the folder"):
        arboleda.load(tmp_path / "posterior.arrow")


@pytest.mark.parametrize(
    ("columns", "trace", "message"),
    [
        ([ALPHA], {"version": 2, "coords": None}, "is in format 2.*upgrade"),
        ([scalar("chain", [0, 0, 1]), scalar("draw", [0, 1, 0])], {}, "equal length"),
        ([scalar("chain", [0, 0]), scalar("draw", [1, 0])], {}, "in order"),
        ([ALPHA], {"sample_dims": []}, "one row of data"),
        ([*SAMPLES, scalar("x", [None, *[1.0] * 5])], {}, "`x` has nulls"),
        ([*SAMPLES, scalar("x", ["a"] * 6)], {}, "`x` has the type string"),
        ([*SAMPLES, array("f", ["row"], [2])], {"coords": {"row": [1]}}, "more than one length"),
    ],
)
def test_a_file_outside_the_format_is_refused(
    tmp_path: Path, columns: list[Column], trace: dict[str, object], message: str
) -> None:
    write(tmp_path / "posterior.arrow", columns, **trace)
    with pytest.raises(arboleda.FitError, match=message):
        arboleda.load(tmp_path)


def test_a_truncated_file_is_named(tmp_path: Path) -> None:
    path = write(tmp_path / "posterior.arrow", [*SAMPLES, ALPHA])
    whole = path.read_bytes()
    for length in range(0, len(whole), 37):
        path.write_bytes(whole[:length])
        with pytest.raises(arboleda.FitError, match=r"posterior\.arrow is truncated"):
            arboleda.load(tmp_path)


def test_a_changed_value_fails_its_checksum(tmp_path: Path) -> None:
    path = write(tmp_path / "posterior.arrow", [*SAMPLES, ALPHA], checksums=True)
    assert arboleda.load(tmp_path).posterior["alpha"].max() == 5.5
    path.write_bytes(path.read_bytes().replace(struct.pack("d", 5.5), struct.pack("d", 9.5)))
    with pytest.raises(arboleda.FitError, match="`alpha` does not match its checksum"):
        arboleda.load(tmp_path)


def test_a_random_byte_is_an_error_or_changes_no_value(tmp_path: Path) -> None:
    path = write(tmp_path / "posterior.arrow", [*SAMPLES, ALPHA], checksums=True)
    whole = path.read_bytes()
    rng = random.Random(1)
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] = rng.randrange(256)
        path.write_bytes(damaged)
        with suppress(arboleda.FitError):
            for values in arboleda.load(tmp_path).posterior.data_vars.values():
                assert values.values.ravel().tolist() == ALPHA[1].to_pylist()
