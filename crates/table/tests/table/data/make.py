"""Write the tables of the tests as pandas and polars save them. Run it in this folder."""

from datetime import date, datetime

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

COLUMNS: dict[str, list[object]] = {
    "count": [3, 0, 1250, 7],
    "temp": [1.1, -2.25, 10.0, None],
    "city": ["Málaga", "Paris, TX", None, "Málaga"],
    "day": [date(2024, 1, 15), date(2024, 2, 3), None, date(2024, 12, 1)],
    "sunny": [True, False, True, False],
}

frame = pd.DataFrame(COLUMNS, index=[4, 9, 2, 7])
frame = frame.astype({"temp": "float32", "city": "category", "day": "datetime64[ns]"})
frame.to_parquet("pandas.parquet")
frame.to_feather("pandas.feather")
frame.to_csv("pandas.csv")

other = pl.DataFrame(COLUMNS)
other.write_parquet("polars.parquet")
other.write_ipc("polars.arrow", compression="zstd")
other.cast({"city": pl.Categorical}).write_ipc_stream("polars.arrows")

SIZES = ["small", "medium", "unused", "large"]
FREQUENCIES = ["Y-JUN", "Q-MAR", "2M", "W-WED", "W", "D", "h"]
noon = pd.DatetimeIndex(["2024-07-01 12:00"] * 3)
types = pd.DataFrame(
    {
        "size": pd.Categorical(["large", "small", "medium"], SIZES),
        "flag": pd.Categorical([True, False, True]),
        "dose": pd.Categorical([10, 2, 5]),
        "tokyo": noon.tz_localize("Asia/Tokyo").as_unit("s"),
        "lists": [[1], [2, 3], []],
        "band": pd.cut([15, 7, 99], [5, 10, 20]),
        **{name: [pd.Period("2024-05-15 13:20", name)] * 3 for name in FREQUENCIES},
    },
    index=pd.Index(["a", "b", "c"], name="id"),
)
types.to_feather("types.feather")
# Parquet takes intervals, but not as categories.
types.astype({"band": "interval[float64]"}).to_parquet("types.parquet", row_group_size=2)

ends = pa.table({"x": [datetime(1600, 1, 1), datetime(9999, 12, 31)]})
pq.write_table(ends, "int96.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
