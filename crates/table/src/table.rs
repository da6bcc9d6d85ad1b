//! A table in memory, and the columns that it hands out.

use crate::Notation;
use crate::column::ColumnView;
use crate::header::Header;
use crate::labels::rank;
use crate::profile::Meaning;
use crate::source::{Declared, Order};
use crate::store::Store;
use crate::{Error, Result};
use arboleda_model::{Categories, Column, ColumnKind, Data};
use std::fmt;
use std::sync::Arc;

/// What all chunks and subsets of one file share.
#[derive(Debug)]
pub(crate) struct Schema {
    pub(crate) header: Header,
    pub(crate) meanings: Vec<Meaning>,
    pub(crate) orders: Vec<Order>,
}

/// Named columns from a file or from Arrow. Clones and subsets share the cells.
///
/// A name matches exactly or, failing that, apart from letter case and spaces.
#[derive(Clone)]
pub struct Table {
    schema: Arc<Schema>,
    columns: Arc<[Store]>,
    /// The positions in `columns` of the rows that are kept.
    rows: Arc<[u32]>,
    /// The file's rows before the first in `columns`.
    rows_before: usize,
}

impl Table {
    pub(crate) fn new(
        schema: Arc<Schema>,
        columns: Vec<Store>,
        rows: usize,
        rows_before: usize,
    ) -> Self {
        Self { schema, columns: columns.into(), rows: (0..rows as u32).collect(), rows_before }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// Each row's number in the file, counted from 1 below the header, in a chunk or subset too.
    pub fn row_numbers(&self) -> impl ExactSizeIterator<Item = usize> {
        self.rows.iter().map(|&row| self.rows_before + row as usize + 1)
    }

    /// The names of the columns that have one, in the file's order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.schema.header.names()
    }

    /// The columns that `.` stands for in a formula: all but unnamed ones and row names.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.names().filter(|name| !self.schema.header.is_row_names(name))
    }

    /// A column's name as the header spells it.
    pub fn spelling(&self, name: &str) -> Result<&str> {
        let header = &self.schema.header;
        Ok(header.name(header.position(name)?))
    }

    /// What [`select`](Self::select) takes a column to be.
    pub fn kind(&self, name: &str) -> Result<ColumnKind> {
        Ok(self.view(name)?.meaning.kind)
    }

    /// Columns by their natural kind, under the names given here.
    pub fn select(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Data> {
        let named = |name: &str| {
            let view = self.view(name)?;
            Ok((name.to_owned(), view.read(view.meaning.kind)?))
        };
        names.into_iter().map(|name| named(name.as_ref())).collect()
    }

    /// A column as numbers: TRUE is 1, a date is its days since 1970, and a missing value is NaN.
    pub fn column(&self, name: &str) -> Result<Vec<f64>> {
        let view = self.view(name)?;
        match view.meaning.kind {
            ColumnKind::Dates => view.dates(),
            _ => view.numbers(),
        }
    }

    /// Any column as labels. The levels are those of this table's rows, in the order of a typed
    /// file's categories or else sorted.
    pub fn categories(&self, name: &str) -> Result<Categories> {
        self.view(name)?.categories()
    }

    /// The labels of a column from lowest to highest: in the order of a typed file's categories, or
    /// by the value of numbers, dates and intervals. `None` for other text, and if two labels tie.
    pub fn order(&self, name: &str) -> Result<Option<Vec<String>>> {
        let view = self.view(name)?;
        let Categories { levels, codes } = view.categories()?;
        let mut ranks: Vec<_> = levels.iter().map(|label| rank(view.order, label)).collect();
        if view.meaning.kind != ColumnKind::Categories {
            for (code, value) in codes.into_iter().zip(self.column(name)?) {
                code.into_iter().for_each(|code| ranks[code as usize] = Some(value));
            }
        }
        let ranked = ranks.into_iter().zip(levels).map(|(rank, label)| Some((rank?, label)));
        let Some(mut ranked) = ranked.collect::<Option<Vec<_>>>() else { return Ok(None) };
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let is_strict = ranked.is_sorted_by(|a, b| a.0 < b.0);
        Ok(is_strict.then(|| ranked.into_iter().map(|(_, label)| label).collect()))
    }

    /// A column as the given kind, such as the one that it had in training.
    pub fn column_as(&self, name: &str, kind: ColumnKind) -> Result<Column> {
        self.view(name)?.read(kind)
    }

    /// How the file writes a column, for a [model](arboleda_model::Model::set_notation) to keep.
    pub fn notation(&self, name: &str) -> Result<Notation> {
        let view = self.view(name)?;
        Ok(view.meaning.notation(view.is_verbatim()))
    }

    /// Like [`column_as`](Self::column_as), for a fit whose table had this notation.
    ///
    /// It settles ambiguous cells, unless this file suggests otherwise, which is an error. So is
    /// another unit. A date without a time zone is in that of the fit.
    pub fn column_like(&self, name: &str, kind: ColumnKind, fitted: Notation) -> Result<Column> {
        if kind == ColumnKind::Categories {
            return self.categories_like(name, &[], Some(fitted)).map(Column::Categories);
        }
        let view = self.view(name)?;
        ColumnView { meaning: &view.meaning.after(fitted), ..view }.read(kind)
    }

    /// A column as labels for a fit that has these `levels`, and whose table had this notation.
    ///
    /// A cell that spells a level is that level. Any other is read as the fit's cells were.
    pub fn categories_like(
        &self,
        name: &str,
        levels: &[String],
        fitted: Option<Notation>,
    ) -> Result<Categories> {
        let view = self.view(name)?;
        let Some(fitted) = fitted else {
            return view.categories_among(levels, false);
        };
        let verbatim = fitted.verbatim;
        ColumnView { meaning: &view.meaning.after(fitted), ..view }
            .categories_among(levels, verbatim)
    }

    /// The rows for whose position, counted from 0, `keep` is true.
    ///
    /// Columns keep their kinds, and errors still name the rows of the file.
    #[must_use]
    pub fn filter(&self, mut keep: impl FnMut(usize) -> bool) -> Self {
        let kept = (0..self.rows()).filter(|&position| keep(position));
        Self { rows: kept.map(|position| self.rows[position]).collect(), ..self.clone() }
    }

    /// Consecutive parts of at most this many rows.
    pub fn parts(&self, rows: usize) -> impl Iterator<Item = Self> {
        self.rows.chunks(rows.max(1)).map(|rows| Self { rows: rows.into(), ..self.clone() })
    }

    /// The table as a part of a longer one, in which this many rows come first. That sets the
    /// numbers of its rows, and so the noise of their predictions.
    #[must_use]
    pub fn after(self, rows_before: usize) -> Self {
        Self { rows_before, ..self }
    }

    fn view(&self, name: &str) -> Result<ColumnView<'_>> {
        let position = self.schema.header.position(name)?;
        let name = self.schema.header.name(position);
        let meaning = &self.schema.meanings[position];
        if let Declared::Unsupported(data_type) = &meaning.declared {
            return Err(Error::ColumnType {
                column: name.to_owned(),
                found: format!("values of type {data_type}"),
                wanted: "numbers, dates or labels",
            });
        }
        Ok(ColumnView {
            name,
            meaning,
            order: &self.schema.orders[position],
            cells: &self.columns[position],
            rows: &self.rows,
            rows_before: self.rows_before,
        })
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("names", &self.names().collect::<Vec<_>>())
            .field("rows", &self.rows())
            .finish()
    }
}
