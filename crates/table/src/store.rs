//! The cells of one column in memory: eight bytes for a number, and text only where it matters.

use crate::{Limit, Result, cell};
use arrow_buffer::ScalarBuffer;
use std::borrow::Cow;
use std::ops::Deref;

/// The value of one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell<'a> {
    Missing,
    Number(f64),
    /// Trimmed and not empty. What it means may depend on the rest of the file.
    Text(&'a str),
}

/// The cells of one column.
#[derive(Clone, Debug, Default)]
pub(crate) struct Store {
    /// An entry per row; NaN unless the cell is a number.
    numbers: Numbers,
    /// Where each row's part of `text` ends, up to the last row that has one.
    ends: Vec<u32>,
    /// The spellings, each followed by a line feed, so that an empty one differs from none.
    text: String,
}

/// Its own, or an Arrow array's until another is added.
#[derive(Clone, Debug, Default)]
struct Numbers {
    own: Vec<f64>,
    shared: Option<ScalarBuffer<f64>>,
}

impl Deref for Numbers {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        self.shared.as_deref().unwrap_or(&self.own)
    }
}

impl Store {
    /// A column of these numbers, which are not copied.
    pub(crate) fn sharing(numbers: ScalarBuffer<f64>) -> Self {
        Self { numbers: Numbers { own: Vec::new(), shared: Some(numbers) }, ..Self::default() }
    }

    /// Adds a number; NaN is a missing value.
    pub(crate) fn push_number(&mut self, value: f64) {
        if let Some(shared) = self.numbers.shared.take() {
            self.numbers.own = shared.to_vec();
        }
        self.numbers.own.push(value);
    }

    /// Adds a cell of a text file.
    pub(crate) fn push_text(&mut self, text: &str) -> Result<()> {
        let text = cell::trim(text);
        match cell::plain_number(text) {
            Some(number) if cell::is_shortest(text) => self.push_number(number),
            None if text.is_empty() => self.push_number(f64::NAN),
            number => self.push_spelled(number, text)?,
        }
        Ok(())
    }

    /// Adds a string, of which every character counts.
    pub(crate) fn push_string(&mut self, text: &str) -> Result<()> {
        self.push_spelled(cell::plain_number(cell::trim(text)), text)
    }

    fn push_spelled(&mut self, number: Option<f64>, text: &str) -> Result<()> {
        let text = cell::compose(text);
        // The limit also keeps the offsets within a u32.
        Limit::ColumnBytes.check(self.text.len() + text.len())?;
        self.ends.resize(self.numbers.len(), self.text.len() as u32);
        self.text.extend([&text, "\n"]);
        self.ends.push(self.text.len() as u32);
        self.push_number(number.unwrap_or(f64::NAN));
        Ok(())
    }

    pub(crate) fn get(&self, row: usize) -> Cell<'_> {
        let number = self.numbers[row];
        if !number.is_nan() {
            return Cell::Number(number);
        }
        let text = self.spelling(row).map(cell::trim);
        text.filter(|text| !cell::is_missing(text)).map_or(Cell::Missing, Cell::Text)
    }

    /// The cell as it was written, unless it is empty or a number in its shortest form.
    pub(crate) fn spelling(&self, row: usize) -> Option<&str> {
        let end = *self.ends.get(row)?;
        let start = row.checked_sub(1).map_or(0, |above| self.ends[above]);
        self.text[start as usize..end as usize].strip_suffix('\n')
    }

    /// The cell as it was written, unless it is empty.
    pub(crate) fn written(&self, row: usize) -> Option<Cow<'_, str>> {
        match (self.spelling(row), self.numbers[row]) {
            (Some(text), _) => Some(text.into()),
            (None, number) => (!number.is_nan()).then(|| cell::format_number(number).into()),
        }
    }

    pub(crate) fn has_spellings(&self) -> bool {
        !self.ends.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.numbers.len()).map(|row| self.get(row))
    }
}
