//! What can go wrong with a table.

use crate::Limit;
use std::{io, path::PathBuf};

/// The result of reading a table or one of its columns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a table or a column cannot be read.
///
/// Rows count from 1, starting below the header. Blank lines are not counted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message describes its variant")]
pub enum Error {
    #[error("cannot open {}: {cause}", path.display())]
    Open { path: PathBuf, cause: io::Error },

    #[error("cannot read the file: {0}")]
    Read(io::Error),

    #[error("the file is {0}; save the table as CSV, TSV, Parquet or Arrow")]
    Format(&'static str),

    #[error("the Parquet or Arrow data is damaged or cannot be decoded: {0}")]
    Damaged(String),

    #[error(
        "this program was built without the Cargo feature `parquet`, so it reads no Parquet file or folder"
    )]
    NoParquet,

    #[error("a folder is read as the Parquet files of one table, but {} {problem}", path.display())]
    Folder { path: PathBuf, problem: &'static str },

    #[error("the file is empty")]
    Empty,

    #[error("the file has no rows below its header")]
    NoRows,

    #[error("the table starts with values ({start:?}); add a header row that names the columns")]
    NoHeader { start: String },

    #[error("the file mixes text encodings or has damaged characters; save it again as UTF-8")]
    Encoding,

    #[error(
        "row {row} has {found} cell(s) but the header has {expected}; the row starts {start:?}. \
         Remove notes below the table, and put quotes around cells that contain the separator"
    )]
    Ragged { row: usize, found: usize, expected: usize, start: String },

    #[error("row {row} holds the totals of the rows above it; remove it")]
    Totals { row: usize },

    #[error("the cell that starts {start:?} opens a quote that is never closed")]
    UnclosedQuote { start: String },

    #[error("the table is past the limit of {0}")]
    TooLarge(Limit),

    #[error("column {column:?} is past the limit of {}", Limit::Levels)]
    TooManyLevels { column: String },

    #[error("there is no column {name:?}; {}", advice(nearest.as_deref(), columns))]
    UnknownColumn { name: String, nearest: Option<String>, columns: Vec<String> },

    #[error("columns {first} and {second} are both named {name:?}; rename one of them")]
    DuplicateColumn { name: String, first: usize, second: usize },

    #[error("column {column:?} holds {found}, which cannot be used as {wanted}")]
    ColumnType { column: String, found: String, wanted: &'static str },

    #[error("column {column:?}, row {row}: {value:?} {problem}")]
    Cell { column: String, row: usize, value: String, problem: CellProblem },
}

/// Why one cell cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message describes its variant")]
pub enum CellProblem {
    #[error(
        "is not a number. Correct it, leave it empty if it is missing, or use the column as \
         categories with factor()"
    )]
    NotNumber,

    #[error(
        "is not a date. Write it like 2024-01-31, leave it empty if it is missing, or use the \
         column as categories with factor()"
    )]
    NotDate,

    #[error("is not finite. Correct it, or leave it empty if it is missing")]
    Infinite,

    #[error(
        "is ambiguous: its mark may separate thousands or decimals, and no other value tells \
         which. Save the numbers without thousands separators, or with another number of decimals"
    )]
    AmbiguousNumber,

    #[error(
        "is ambiguous: row {point} has a decimal point and row {comma} a decimal comma. Use one \
         of them throughout"
    )]
    MixedDecimalMarks { point: usize, comma: usize },

    #[error(
        "is ambiguous: the day or the month may come first, and no other value tells which. \
         Write dates like 2024-01-31"
    )]
    AmbiguousDate,

    #[error(
        "is ambiguous: row {day_first} has the day first and row {month_first} the month. Write \
         dates like 2024-01-31"
    )]
    MixedDateOrders { day_first: usize, month_first: usize },

    #[error(
        "is not in the same unit as other values of the column. Use one unit, or use the column \
         as categories with factor()"
    )]
    MixedUnits,

    #[error(
        "has a unit after its number. Keep only the numbers, all in one unit, or use the column \
         as categories with factor()"
    )]
    WrittenUnit,

    #[error(
        "is not a whole date: its number may be a day or a year. Write it like 2024-01-31 or \
         2024-01, or use the column as categories with factor()"
    )]
    PartialDate,

    #[error(
        "is ambiguous: this file suggests one decimal mark, and the fit's table had the other. \
         Save the numbers without thousands separators, or with another number of decimals"
    )]
    ChangedDecimalMark,

    #[error(
        "is ambiguous: the other dates of this file order the day and the month one way, and \
         the fit's table the other. Write dates like 2024-01-31"
    )]
    ChangedDateOrder,

    #[error(
        "is not one moment in the time zone of the fit's table, as happens when the clocks \
         change. Write it with its offset from UTC, like 2024-10-27 02:30+02:00"
    )]
    AmbiguousTime,

    #[error("is not in the unit of the fit's table, which had {}. Write it that way", values_in(*fitted))]
    ChangedUnit { fitted: Option<char> },
}

fn values_in(unit: Option<char>) -> String {
    match unit {
        None => "plain numbers".into(),
        Some(':') => "times such as 01:30".into(),
        Some(sign) => format!("numbers with {sign}"),
    }
}

fn advice(nearest: Option<&str>, columns: &[String]) -> String {
    const SHOWN: usize = 12;
    if let Some(nearest) = nearest {
        return format!("did you mean {nearest:?}?");
    }
    let shown = columns.iter().take(SHOWN);
    let mut names: Vec<_> = shown.map(|name| format!("{:?}", excerpt(name))).collect();
    if columns.len() > SHOWN {
        names.push(format!("and {} more", columns.len() - SHOWN));
    }
    format!("the header has {}", names.join(", "))
}

/// The start of a text that may be too long for a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

impl Limit {
    pub(crate) fn check(self, size: usize) -> Result<()> {
        if size > self.max() {
            return Err(Error::TooLarge(self));
        }
        Ok(())
    }

    /// Checks a table that is to be held whole.
    pub(crate) fn check_shape(rows: usize, columns: usize) -> Result<()> {
        Self::Rows.check(rows)?;
        Self::Cells.check(rows.saturating_mul(columns))
    }
}
