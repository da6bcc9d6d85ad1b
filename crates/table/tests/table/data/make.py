"""Write the table of the tests as pandas and polars save it. Run it in this folder."""

from datetime import date

import pandas as pd
import polars as pl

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
