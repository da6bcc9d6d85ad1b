//! Parquet and Arrow.

use crate::{CLEAN, cells, column_of, contents, file, natural, problem, read};
use arboleda_model::ColumnKind;
use arboleda_table::{CellProblem, Error, Table};
use arrow_array::types::Int32Type;
use arrow_array::*;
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
    RecordBatch::try_from_iter_with_nullable([("x", Arc::new(x) as ArrayRef, true)]).unwrap()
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
}

#[test]
fn strings_are_labels_and_only_nulls_are_missing() {
    let strings = ["", " 1", "250.0", "250.00", "NA", "true"].map(Some);
    let plain = StringArray::from_iter(strings.into_iter().chain([None]));
    let coded: DictionaryArray<Int32Type> = plain.iter().collect();
    for batch in [batch(plain), batch(coded)] {
        let table = read(parquet(&batch, "snappy")).unwrap();
        assert_eq!(table.kind("x").unwrap(), ColumnKind::Categories);
        let found = table.categories("x").unwrap();
        let labels = found.codes.iter().map(|code| code.map(|code| &*found.levels[code as usize]));
        assert!(labels.eq(strings.into_iter().chain([None])), "{found:?}");
    }
}

#[test]
fn strings_are_read_as_numbers_for_a_fit_that_took_them_so() {
    let strings = table(StringArray::from(vec!["250.10", " NA", "?!"]));
    let numbers = |table: Table| table.column_as("x", ColumnKind::Numbers);
    assert_eq!(cells(&numbers(strings.filter(|row| row < 2)).unwrap()), ["250.1", "NaN"]);
    assert_eq!(problem(numbers(strings)), (3, CellProblem::NotNumber));
}

#[test]
fn categories_keep_their_order() {
    for (name, lower_band) in [("types.parquet", "(5.0, 10.0]"), ("types.feather", "(5, 10]")] {
        let whole = Table::chunks(file(fixture(name)), 1).unwrap().whole().unwrap();
        for table in [read(fixture(name)).unwrap(), whole] {
            let levels = |column| table.categories(column).unwrap().levels;
            assert_eq!(levels("size"), ["small", "medium", "large"]);
            assert_eq!(natural(&table, "size").unwrap(), ["large", "small", "medium"]);
            assert_eq!(table.order("size").unwrap(), Some(levels("size")));
            assert_eq!(levels("dose"), ["2", "5", "10"]);
            assert_eq!(natural(&table, "flag").unwrap(), ["TRUE", "FALSE", "TRUE"]);
            assert_eq!(levels("band")[0], lower_band);
            assert_eq!(natural(&table, "band").unwrap()[1..], [lower_band, ""]);
        }
    }
}

#[test]
fn periods_are_the_dates_on_which_they_start() {
    let table = read(fixture("types.parquet")).unwrap();
    for (frequency, start) in [
        ("Y-JUN", "2023-07-01"),
        ("Q-MAR", "2024-04-01"),
        ("2M", "2024-05-01"),
        ("W-WED", "2024-05-09"),
        ("W", "2024-05-13"),
        ("D", "2024-05-15"),
        ("h", "2024-05-15T13:00:00"),
    ] {
        assert_eq!(natural(&table, frequency).unwrap()[0], start);
    }
}

#[test]
fn int96_reaches_the_ends_of_the_calendar() {
    let table = read(fixture("int96.parquet")).unwrap();
    assert_eq!(natural(&table, "x").unwrap(), ["1600-01-01", "9999-12-31"]);
}

#[test]
fn a_time_without_a_zone_is_in_that_of_the_fit() {
    let in_utc = |new: &Table, fitted| {
        new.column_like("x", ColumnKind::Dates, fitted).map(|column| cells(&column))
    };
    let times = column_of(&["2024-01-01 12:00", "2024-07-01 12:00", "2024-07-01 12:00Z"]);
    let tokyo = read(fixture("types.parquet")).unwrap().notation("tokyo").unwrap();
    let offset = column_of(&["2020-01-01 10:00+09:00"]).notation("x").unwrap();
    for fitted in [tokyo, offset] {
        let expected = ["2024-01-01T03:00:00", "2024-07-01T03:00:00", "2024-07-01T12:00:00"];
        assert_eq!(in_utc(&times, fitted).unwrap(), expected);
    }

    let epoch = TimestampSecondArray::from(vec![0]);
    let zoned = table(epoch.clone().with_timezone("Europe/Oslo"));
    let oslo = || zoned.notation("x").unwrap();
    assert_eq!(
        in_utc(&times, oslo()).unwrap()[..2],
        ["2024-01-01T11:00:00", "2024-07-01T10:00:00"]
    );
    assert_eq!(in_utc(&table(epoch), oslo()).unwrap(), ["1969-12-31T23:00:00"]);
    assert_eq!(in_utc(&zoned, oslo()).unwrap(), ["1970-01-01"]);
    for time in ["2024-03-31 02:30", "2024-10-27 02:30"] {
        assert_eq!(problem(in_utc(&column_of(&[time]), oslo())), (1, CellProblem::AmbiguousTime));
    }
}

#[test]
fn a_pandas_index_is_no_variable_but_can_be_named() {
    for name in ["types.parquet", "types.feather"] {
        let table = read(fixture(name)).unwrap();
        assert!(table.variables().eq(table.names().filter(|&name| name != "id")));
        assert_eq!(natural(&table, "id").unwrap(), ["a", "b", "c"]);
    }
}

#[test]
fn an_unsupported_type_is_an_error_only_when_asked_for() {
    let lists = table(ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1)])]));
    assert_eq!(lists.rows(), 1);
    assert!(matches!(lists.column("x"), Err(Error::ColumnType { .. })));
    let lists = read(fixture("types.parquet")).unwrap().column("lists");
    assert!(matches!(lists, Err(Error::ColumnType { .. })));
}
