//! Turns the stored cells of a column into numbers or dates.

use crate::cell::{self, COMMA, DAY_FIRST, MONTH_FIRST, POINT, Readings, Resemblance, Token};
use crate::convention::Convention;
use crate::error::excerpt;
use crate::profile::Meaning;
use crate::source::{Declared, Order};
use crate::store::{Cell, Store};
use crate::{CellProblem, Error, Result};
use arboleda_model::{Column, ColumnKind};

/// Some rows of one column.
pub(crate) struct ColumnView<'a> {
    pub(crate) name: &'a str,
    pub(crate) meaning: &'a Meaning,
    pub(crate) order: &'a Order,
    pub(crate) cells: &'a Store,
    /// Positions in `cells`.
    pub(crate) rows: &'a [u32],
    /// The file's rows before the first of `cells`.
    pub(crate) rows_before: usize,
}

impl<'a> ColumnView<'a> {
    pub(crate) fn read(&self, kind: ColumnKind) -> Result<Column> {
        match kind {
            ColumnKind::Numbers => self.numbers().map(Column::Numbers),
            ColumnKind::Dates => self.dates().map(Column::Dates),
            ColumnKind::Categories => self.categories().map(Column::Categories),
            ColumnKind::Matrix => Err(self.mismatch("one value per row", "a matrix")),
        }
    }

    pub(crate) fn numbers(&self) -> Result<Vec<f64>> {
        if matches!(self.meaning.declared, Declared::Dates { .. }) {
            return Err(self.mismatch("dates", "numbers"));
        }
        self.values(|cell| self.number(cell))
    }

    pub(crate) fn dates(&self) -> Result<Vec<f64>> {
        self.values(|cell| self.date(cell))
    }

    fn values(&self, value: impl Fn(Cell<'a>) -> Result<f64, CellProblem>) -> Result<Vec<f64>> {
        let mut values = Vec::with_capacity(self.rows.len());
        for &row in self.rows {
            values.push(self.convert(row, &value)?);
        }
        Ok(values)
    }

    /// Converts one cell, and says where it is if that fails.
    pub(crate) fn convert<T>(
        &self,
        row: u32,
        f: impl Fn(Cell<'a>) -> Result<T, CellProblem>,
    ) -> Result<T> {
        let cell = self.cells.get(row as usize);
        f(cell).map_err(|problem| Error::Cell {
            column: self.name.to_owned(),
            row: self.rows_before + row as usize + 1,
            value: match cell {
                Cell::Missing => String::new(),
                Cell::Number(value) => value.to_string(),
                Cell::Text(text) => excerpt(text),
            },
            problem,
        })
    }

    fn number(&self, cell: Cell<'_>) -> Result<f64, CellProblem> {
        let (value, unit) = match cell {
            Cell::Missing => return Ok(f64::NAN),
            Cell::Number(value) => (value, None),
            Cell::Text(text) => match Token::of(text) {
                Token::Placeholder => return Ok(f64::NAN),
                Token::Boolean(value) if self.meaning.logical => return Ok(value.into()),
                Token::Number { readings, unit } => (self.choose_number(readings)?, unit),
                _ if Resemblance::of(text) == Some(Resemblance::Quantity) => {
                    return Err(CellProblem::WrittenUnit);
                }
                _ => return Err(CellProblem::NotNumber),
            },
        };
        if value.is_infinite() {
            Err(CellProblem::Infinite)
        } else if unit != self.meaning.unit && value != 0.0 {
            Err(match self.meaning.unit_is_fitted {
                true => CellProblem::ChangedUnit { fitted: self.meaning.unit },
                false => CellProblem::MixedUnits,
            })
        } else {
            Ok(value)
        }
    }

    pub(crate) fn date(&self, cell: Cell<'_>) -> Result<f64, CellProblem> {
        match cell {
            Cell::Missing => Ok(f64::NAN),
            Cell::Number(number) => match &self.meaning.declared {
                Declared::Dates { zone: Some(_) } => Ok(number),
                Declared::Dates { zone: None } => self.in_zone(number),
                Declared::Periods(period) => {
                    self.in_zone(period.start(number).ok_or(CellProblem::NotDate)?)
                }
                _ => Err(CellProblem::NotDate),
            },
            Cell::Text(text) => match Token::of(text) {
                Token::Placeholder => Ok(f64::NAN),
                Token::Date { readings, offset: Some(_) } => self.choose_date(readings),
                Token::Date { readings, offset: None } => self.in_zone(self.choose_date(readings)?),
                _ if Resemblance::of(text) == Some(Resemblance::PartialDate) => {
                    Err(CellProblem::PartialDate)
                }
                _ => Err(CellProblem::NotDate),
            },
        }
    }

    /// A date that names no time zone is in that of its column.
    fn in_zone(&self, days: f64) -> Result<f64, CellProblem> {
        let Some(zone) = &self.meaning.zone else {
            return Ok(days);
        };
        cell::from_local(days, zone).ok_or(CellProblem::AmbiguousTime)
    }

    pub(crate) fn choose_number(&self, readings: Readings) -> Result<f64, CellProblem> {
        let convention = self.meaning.decimal_mark;
        convention.choose(readings).ok_or(match convention {
            Convention::Mixed(rows) => {
                CellProblem::MixedDecimalMarks { point: rows[POINT], comma: rows[COMMA] }
            }
            Convention::Disputed | Convention::Doubted(_) => CellProblem::ChangedDecimalMark,
            _ => CellProblem::AmbiguousNumber,
        })
    }

    fn choose_date(&self, readings: Readings) -> Result<f64, CellProblem> {
        let convention = self.meaning.date_order;
        convention.choose(readings).ok_or(match convention {
            Convention::Mixed(rows) => CellProblem::MixedDateOrders {
                day_first: rows[DAY_FIRST],
                month_first: rows[MONTH_FIRST],
            },
            Convention::Disputed => CellProblem::ChangedDateOrder,
            _ => CellProblem::AmbiguousDate,
        })
    }

    fn mismatch(&self, found: &str, wanted: &'static str) -> Error {
        Error::ColumnType { column: self.name.to_owned(), found: found.to_owned(), wanted }
    }
}
