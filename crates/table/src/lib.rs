//! Tables from CSV, TSV, Parquet and Arrow files.
