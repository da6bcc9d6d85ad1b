//! Tests of the table reader through its public API.

mod columns;
mod folders;
mod labels;
mod limits;
mod properties;
mod saved;
mod typed;

use arboleda_model::Column;
use arboleda_table::{CellProblem, Error, Result, Table, format_date};
use std::fmt::Debug;
use tempfile::NamedTempFile;

/// The table that `data/make.py` also writes.
const CLEAN: &str = "\
count,temp,city,day,sunny
3,1.1,Málaga,2024-01-15,TRUE
0,-2.25,\"Paris, TX\",2024-02-03,FALSE
1250,10,,,TRUE
7,,Málaga,2024-12-01,FALSE
";

fn file(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Table> {
    Table::read(file(bytes))
}

/// A table whose column `x` holds these cells.
fn column_of(cells: &[&str]) -> Table {
    let rows: String = cells.iter().map(|cell| format!("1,\"{cell}\"\n")).collect();
    read(format!("one,x\n{rows}")).unwrap()
}

/// Each row as text, so that missing values compare equal.
fn cells(column: &Column) -> Vec<String> {
    match column {
        Column::Numbers(values) => values.iter().map(f64::to_string).collect(),
        Column::Dates(days) => days.iter().map(|&days| format_date(days)).collect(),
        Column::Categories(labels) => {
            let label = |code: &Option<u32>| code.map(|code| labels.levels[code as usize].clone());
            labels.codes.iter().map(|code| label(code).unwrap_or_default()).collect()
        }
        Column::Matrix(_) => unreachable!("a table has no matrix columns"),
    }
}

fn natural(table: &Table, name: &str) -> Result<Vec<String>> {
    Ok(cells(table.select([name])?.get(name).unwrap()))
}

/// All that a formula with `.` would see, or the first error.
fn contents(table: Result<Table>) -> String {
    let data = table.and_then(|table| table.select(table.variables().map(str::to_lowercase)));
    format!("{data:?}")
}

#[track_caller]
fn problem<T: Debug>(result: Result<T>) -> (usize, CellProblem) {
    match result {
        Err(Error::Cell { row, problem, .. }) => (row, problem),
        other => panic!("expected a problem in a cell, got {other:?}"),
    }
}
