//! Turns the stored cells of a column into categories.
//!
//! A label is the cell as written. Only in a column of numbers or dates, and only if that merges
//! none, is it the cell's value, so that the `1.0` of one file is the `1` of another.

use crate::cell::{self, Token};
use crate::column::ColumnView;
use crate::source::{Declared, Order};
use crate::store::Cell;
use crate::{CellProblem, Error, Limit, Result};
use arboleda_model::{Categories, ColumnKind};
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

type Label<'a> = Option<Cow<'a, str>>;

impl<'a> ColumnView<'a> {
    pub(crate) fn categories(&self) -> Result<Categories> {
        self.categories_among(&[], self.is_verbatim())
    }

    /// A cell that spells one of the `known` labels is that label, whatever else it could mean.
    pub(crate) fn categories_among(&self, known: &[String], verbatim: bool) -> Result<Categories> {
        let known: HashSet<_> = known.iter().map(String::as_str).collect();
        let mut positions: HashMap<Cow<'_, str>, u32> = HashMap::new();
        let mut codes = Vec::with_capacity(self.rows.len());
        for &row in self.rows {
            let label = match self.cells.written(row as usize) {
                Some(text) if known.contains(&*text) || verbatim && self.is_label(row) => {
                    Some(text)
                }
                _ => self.convert(row, |cell| self.label_of_value(cell))?,
            };
            let next = positions.len() as u32;
            codes.push(label.map(|label| *positions.entry(label).or_insert(next)));
            if positions.len() > Limit::Levels.max() {
                let column = self.name.to_owned();
                return Err(Error::TooManyLevels { column });
            }
        }
        Ok(sort_levels(positions, codes, self.order))
    }

    /// Whether labels are taken as written. All subsets of a table agree on this.
    pub(crate) fn is_verbatim(&self) -> bool {
        if self.meaning.has_words || !self.cells.has_spellings() {
            return self.meaning.has_words;
        }
        let mut spellings = HashMap::new();
        for (row, cell) in self.cells.iter().enumerate() {
            let spelling = self.cells.spelling(row);
            if let Ok(Some(label)) = self.label_of_value(cell)
                && *spellings.entry(label).or_insert(spelling) != spelling
            {
                return true;
            }
            if spellings.len() > Limit::Levels.max() {
                break;
            }
        }
        false
    }

    /// Whether what is written in a row is text, rather than a date's number or a missing value.
    fn is_label(&self, row: u32) -> bool {
        match self.meaning.declared {
            Declared::Strings => true,
            Declared::Dates { .. } | Declared::Periods(_) => false,
            _ => self.cells.get(row as usize) != Cell::Missing,
        }
    }

    fn label_of_value(&self, cell: Cell<'a>) -> Result<Label<'a>, CellProblem> {
        Ok(Some(match cell {
            Cell::Missing => return Ok(None),
            Cell::Number(value) => match self.meaning.declared {
                Declared::Dates { .. } | Declared::Periods(_) => {
                    cell::format_date(self.date(cell)?).into()
                }
                _ => cell::format_number(value).into(),
            },
            Cell::Text(text) => match self.respell(text) {
                Err(_) if self.meaning.kind == ColumnKind::Categories => text.into(),
                label => label?,
            },
        }))
    }

    fn respell(&self, text: &'a str) -> Result<Cow<'a, str>, CellProblem> {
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
            Token::Date { .. } if !is_month(text) => {
                cell::format_date(self.date(Cell::Text(text))?).into()
            }
            _ => text.into(),
        })
    }
}

/// Two labels that may be one label typed in two ways: they differ only in letter case, spacing,
/// character width or a final full stop, or they spell the same number.
pub fn lookalikes(labels: &[String]) -> Option<[&str; 2]> {
    let mut seen = HashMap::new();
    labels.iter().find_map(|label| {
        let plain = label.nfkc().filter(|c| !c.is_whitespace()).collect::<String>().to_lowercase();
        let plain = plain.trim_end_matches('.');
        let plain = cell::plain_number(plain).map_or(plain.to_owned(), cell::format_number);
        Some([seen.insert(plain, label.as_str())?, label])
    })
}

fn is_code(number: &str) -> bool {
    number.ends_with(['-', ')']) || matches!(number.as_bytes(), [b'0', b'0'..=b'9', ..])
}

fn is_month(date: &str) -> bool {
    let parts = date.split(|c: char| !c.is_alphanumeric());
    parts.filter(|part| !part.is_empty()).count() == 2
}

/// The value of a number, or the lower bound of an interval such as `(5, 10]`.
fn magnitude(label: &str) -> Option<f64> {
    match label.strip_prefix(['(', '[']).and_then(|bounds| bounds.split_once(',')) {
        Some((lower, _)) => lower.parse().ok(),
        None => label.parse().ok().filter(|x: &f64| x.is_finite()),
    }
}

/// A label's position in the file's `order`, or else its magnitude.
pub(crate) fn rank(order: &Order, label: &str) -> Option<f64> {
    order.get(label).map(|&at| at as f64).or_else(|| magnitude(label))
}

/// Follows the file's `order`. Without one, puts numbers and intervals first, by value, and then
/// other labels by their characters.
fn sort_levels(
    positions: HashMap<Cow<'_, str>, u32>,
    mut codes: Vec<Option<u32>>,
    order: &Order,
) -> Categories {
    let mut levels: Vec<_> = positions
        .into_iter()
        .map(|(label, code)| (rank(order, &label).unwrap_or(f64::INFINITY), label, code))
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
