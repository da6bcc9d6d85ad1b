//! Turns the stored cells of a column into numbers, dates or categories.

use crate::cell::{self, COMMA, DAY_FIRST, MONTH_FIRST, POINT, Readings, Resemblance, Token};
use crate::convention::Convention;
use crate::error::excerpt;
use crate::profile::Meaning;
use crate::source::Declared;
use crate::store::{Cell, Store};
use crate::{CellProblem, Error, Limit, Result};
use arboleda_model::{Categories, Column, ColumnKind};
use std::borrow::Cow;
use std::collections::HashMap;
use unicode_normalization::UnicodeNormalization;

/// Some rows of one column.
pub(crate) struct ColumnView<'a> {
    pub(crate) name: &'a str,
    pub(crate) meaning: &'a Meaning,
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
        if self.meaning.declared == Declared::Dates {
            return Err(self.mismatch("dates", "numbers"));
        }
        self.values(|cell| self.number(cell))
    }

    pub(crate) fn dates(&self) -> Result<Vec<f64>> {
        self.values(|cell| self.date(cell))
    }

    pub(crate) fn categories(&self) -> Result<Categories> {
        let mut positions: HashMap<Cow<'_, str>, u32> = HashMap::new();
        let mut codes = Vec::with_capacity(self.rows.len());
        for &row in self.rows {
            let label = self.convert(row, |cell| self.label(cell))?;
            let next = positions.len() as u32;
            codes.push(label.map(|label| *positions.entry(label).or_insert(next)));
            if positions.len() > Limit::Levels.max() {
                let column = self.name.to_owned();
                return Err(Error::TooManyLevels { column });
            }
        }
        Ok(sort_levels(positions, codes))
    }

    fn values(&self, value: impl Fn(Cell<'a>) -> Result<f64, CellProblem>) -> Result<Vec<f64>> {
        let mut values = Vec::with_capacity(self.rows.len());
        for &row in self.rows {
            values.push(self.convert(row, &value)?);
        }
        Ok(values)
    }

    /// Converts one cell, and says where it is if that fails.
    fn convert<T>(&self, row: u32, f: impl Fn(Cell<'a>) -> Result<T, CellProblem>) -> Result<T> {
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

    fn date(&self, cell: Cell<'_>) -> Result<f64, CellProblem> {
        match cell {
            Cell::Missing => Ok(f64::NAN),
            Cell::Number(days) if self.meaning.declared == Declared::Dates => Ok(days),
            Cell::Number(_) => Err(CellProblem::NotDate),
            Cell::Text(text) => match Token::of(text) {
                Token::Placeholder => Ok(f64::NAN),
                Token::Date(readings) => self.choose_date(readings),
                _ if Resemblance::of(text) == Some(Resemblance::PartialDate) => {
                    Err(CellProblem::PartialDate)
                }
                _ => Err(CellProblem::NotDate),
            },
        }
    }

    /// A value has one label however it is spelled, so that new rows match those of a fit.
    fn label(&self, cell: Cell<'a>) -> Result<Option<Cow<'a, str>>, CellProblem> {
        Ok(match cell {
            Cell::Missing => None,
            Cell::Number(days) if self.meaning.declared == Declared::Dates => {
                Some(cell::format_date(days).into())
            }
            Cell::Number(value) => Some(cell::format_number(value).into()),
            Cell::Text(text) => match self.text_label(text) {
                Err(_) if self.meaning.kind == ColumnKind::Categories => Some(text.into()),
                label => Some(label?),
            },
        })
    }

    fn text_label(&self, text: &'a str) -> Result<Cow<'a, str>, CellProblem> {
        if let Some(digits) = cell::whole_digits(text) {
            return Ok(digits.into());
        }
        Ok(match Token::of(text) {
            Token::Boolean(true) => "TRUE".into(),
            Token::Boolean(false) => "FALSE".into(),
            // Labels such as "1-", "(2)" and "01.1" are codes that only resemble numbers.
            Token::Number { readings, unit: None } if !is_code(text) => {
                match self.choose_number(readings)? {
                    value if value.is_finite() => cell::format_number(value).into(),
                    _ => text.into(),
                }
            }
            // A month such as 2010-11 may be a season, so only whole dates are respelled.
            Token::Date(readings) if !is_month(text) => {
                cell::format_date(self.choose_date(readings)?).into()
            }
            _ => text.into(),
        })
    }

    fn choose_number(&self, readings: Readings) -> Result<f64, CellProblem> {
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

/// Two labels that differ only in letter case, spacing, character width or a final full stop, and
/// so may be one label typed in two ways.
pub fn lookalikes(labels: &[String]) -> Option<[&str; 2]> {
    let mut seen = HashMap::new();
    labels.iter().find_map(|label| {
        let plain = label.nfkc().filter(|c| !c.is_whitespace()).collect::<String>().to_lowercase();
        Some([seen.insert(plain.trim_end_matches('.').to_owned(), label.as_str())?, label])
    })
}

fn is_code(number: &str) -> bool {
    number.ends_with(['-', ')']) || matches!(number.as_bytes(), [b'0', b'0'..=b'9', ..])
}

fn is_month(date: &str) -> bool {
    let parts = date.split(|c: char| !c.is_alphanumeric());
    parts.filter(|part| !part.is_empty()).count() == 2
}

/// Puts numbers first, by value, and then other labels by their characters.
fn sort_levels(positions: HashMap<Cow<'_, str>, u32>, mut codes: Vec<Option<u32>>) -> Categories {
    let rank = |label: &str| label.parse().ok().filter(|x: &f64| x.is_finite());
    let mut levels: Vec<_> = positions
        .into_iter()
        .map(|(label, code)| (rank(&label).unwrap_or(f64::INFINITY), label, code))
        .collect();
    levels.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));

    let mut recoded = vec![0; levels.len()];
    for (position, (_, _, code)) in (0..).zip(&levels) {
        recoded[*code as usize] = position;
    }
    for code in codes.iter_mut().flatten() {
        *code = recoded[*code as usize];
    }
    let levels = levels.into_iter().map(|level| level.1.into()).collect();
    Categories { levels, codes }
}
