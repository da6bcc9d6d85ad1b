//! Parquet and Arrow.

use crate::{CLEAN, contents, file, natural, problem, read};
use arboleda_model::ColumnKind;
use arboleda_table::{CellProblem, Error, Table};
use arrow::array::*;
use arrow::datatypes::Int32Type;
use parquet::{arrow::ArrowWriter, file::properties::WriterProperties};
use std::{path::Path, sync::Arc};

pub const FIXTURES: [&str; 6] = [
    "pandas.csv",
    "pandas.parquet",
    "pandas.feather",
    "polars.parquet",
    "polars.arrow",
    "polars.arrows",
];

pub fn fixture(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/table/data");
    std::fs::read(folder.join(name)).unwrap()
}

pub fn batch(x: impl Array + 'static) -> RecordBatch {
    RecordBatch::try_from_iter([("x", Arc::new(x) as ArrayRef)]).unwrap()
}

pub fn parquet(batch: &RecordBatch, compression: &str) -> Vec<u8> {
    let settings = WriterProperties::builder().set_compression(compression.parse().unwrap());
    let mut writer = ArrowWriter::try_new(vec![], batch.schema(), Some(settings.build())).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

fn table(x: impl Array + 'static) -> Table {
    Table::from_arrow(&batch(x)).unwrap()
}

#[test]
fn files_of_pandas_and_polars_match_the_clean_csv() {
    for name in FIXTURES {
        assert_eq!(contents(read(fixture(name))), contents(read(CLEAN)), "{name}");
    }
}

#[test]
fn every_usual_compression_is_read_whole_and_in_chunks() {
    let values: Vec<_> = (0..2500).map(f64::from).collect();
    let batch = batch(Float64Array::from(values.clone()));
    for compression in ["uncompressed", "snappy", "gzip(1)", "brotli(1)", "lz4_raw", "zstd(1)"] {
        let file = file(parquet(&batch, compression));
        assert_eq!(Table::read(&file).unwrap().column("x").unwrap(), values);
        let chunks = Table::chunks(&file, 1100).unwrap();
        let chunks: Vec<_> = chunks.map(|chunk| chunk.unwrap().column("x").unwrap()).collect();
        assert_eq!(chunks, values.chunks(1100).collect::<Vec<_>>());
    }
}

#[test]
fn integers_have_the_labels_that_they_have_in_text() {
    let ids = table(Int64Array::from(vec![9_007_199_254_740_993, 1]));
    assert_eq!(ids.categories("x").unwrap().levels, ["1", "9007199254740993"]);
}

#[test]
fn types_keep_their_meaning() {
    let moments = TimestampMillisecondArray::from(vec![-43_200_000]).with_timezone("Europe/Oslo");
    assert_eq!(natural(&table(moments), "x").unwrap(), ["1969-12-31T12:00:00"]);
    let money = Decimal128Array::from(vec![1234]).with_precision_and_scale(9, 3);
    assert_eq!(table(money.unwrap()).column("x").unwrap(), [1.234]);
    assert_eq!(table(DurationMillisecondArray::from(vec![1500])).column("x").unwrap(), [1.5]);
    let factor: DictionaryArray<Int32Type> = ["1", "2"].into_iter().collect();
    assert_eq!(table(factor).kind("x").unwrap(), ColumnKind::Categories);
    let strays = table(StringArray::from(vec!["1", "2", "?!"]));
    assert_eq!(problem(strays.select(["x"])), (3, CellProblem::NotNumber));
}

#[test]
fn an_unsupported_type_is_an_error_only_when_asked_for() {
    let lists = table(ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1)])]));
    assert_eq!(lists.rows(), 1);
    assert!(matches!(lists.column("x"), Err(Error::ColumnType { .. })));
}
