//! Refusals of tables that are too large.

use crate::read;
use crate::typed::batch;
use arboleda_table::{Error, Limit, Result, Table};
use arrow_array::{Int32Array, NullArray};
use arrow_ipc::writer::FileWriter;

#[track_caller]
fn assert_past(result: Result<Table>, limit: Limit) {
    assert!(matches!(result, Err(Error::TooLarge(past)) if past == limit), "{result:?}");
}

fn wide(columns: usize, rows: usize) -> String {
    format!("x,y{}\n{}", ",".repeat(columns - 2), "1,2\n".repeat(rows))
}

#[test]
fn rows() {
    let batch = batch(NullArray::new(Limit::Rows.max() + 1));
    assert_past(Table::from_arrow(&batch), Limit::Rows);
    let mut writer = FileWriter::try_new(vec![], &batch.schema()).unwrap();
    writer.write(&batch).unwrap();
    assert_past(read(writer.into_inner().unwrap()), Limit::Rows);
}

#[test]
fn columns_and_cells() {
    let columns = Limit::Columns.max();
    assert_eq!(read(wide(columns, 1)).unwrap().rows(), 1);
    assert_past(read(wide(columns + 1, 1)), Limit::Columns);
    assert_past(read(wide(columns, Limit::Cells.max() / columns + 1)), Limit::Cells);
}

#[test]
fn a_row_without_end() {
    let rows = "1,2\n".repeat(100_000);
    let endless = "a".repeat(Limit::RowBytes.max() + (1 << 20));
    assert_past(read(format!("x,y\n{rows}3,\"{endless}")), Limit::RowBytes);
}

/// Streams a pipe that gives `start`, and then `rest` again and again.
#[cfg(unix)]
fn stream_endless(start: Vec<u8>, rest: Vec<u8>) -> Result<Table> {
    use std::{io::Write, os::fd::AsRawFd};

    let (reader, mut writer) = std::io::pipe().unwrap();
    std::thread::spawn(move || {
        writer.write_all(&start).unwrap();
        while writer.write_all(&rest).is_ok() {}
    });
    Table::chunks(format!("/dev/fd/{}", reader.as_raw_fd()), 10)?.next().unwrap()
}

#[test]
#[cfg(unix)]
fn a_pipe_without_end() {
    assert_past(stream_endless("x\n".into(), "1\n".repeat(1 << 15).into()), Limit::Rows);
    assert_past(stream_endless("x\n".into(), vec![b'1'; 1 << 16]), Limit::RowBytes);

    let batch = batch(NullArray::new(1 << 16));
    let mut writer = arrow_ipc::writer::StreamWriter::try_new(vec![], &batch.schema()).unwrap();
    let schema = std::mem::take(writer.get_mut());
    writer.write(&batch).unwrap();
    assert_past(stream_endless(schema, writer.get_ref().clone()), Limit::Rows);
}

#[test]
fn levels() {
    let ids = Int32Array::from_iter_values(0..=Limit::Levels.max() as i32);
    let table = Table::from_arrow(&batch(ids)).unwrap();
    assert!(matches!(table.categories("x"), Err(Error::TooManyLevels { .. })));
}
