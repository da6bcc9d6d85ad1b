//! How large a table may be.

use std::fmt;

/// A bound on the size of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Rows held at once. [`Table::chunks`](crate::Table::chunks) streams longer files, though not
    /// from a pipe.
    Rows,
    /// Columns.
    Columns,
    /// Rows times columns held at once.
    Cells,
    /// Distinct labels in a column that is used as categories.
    Levels,
    /// Bytes in one row of a text file.
    RowBytes,
    /// Bytes of text held at once in one column.
    ColumnBytes,
    /// Bytes from a pipe, which are copied to a temporary file.
    PipeBytes,
}

impl Limit {
    /// The most that is accepted.
    pub const fn max(self) -> usize {
        match self {
            Self::Rows => 20_000_000,
            Self::Columns => 50_000,
            Self::Cells => 500_000_000,
            Self::Levels => 1_000_000,
            Self::RowBytes => 16 << 20,
            Self::ColumnBytes => 2 << 30,
            Self::PipeBytes => 4_000_000_000,
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = match self {
            Self::Rows => "rows",
            Self::Columns => "columns",
            Self::Cells => "cells",
            Self::Levels => "distinct labels",
            Self::RowBytes => "bytes in a row",
            Self::ColumnBytes => "bytes of text in a column",
            Self::PipeBytes => "bytes from a pipe",
        };
        write!(f, "{} {unit}", self.max())
    }
}
