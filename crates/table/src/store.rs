//! The cells of one column in memory: eight bytes for a number, and text only where it matters.

use crate::{Limit, Result, cell};

/// One stored cell.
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
    numbers: Vec<f64>,
    /// Where each row's text ends, up to the last row that has any.
    ends: Vec<u32>,
    text: String,
}

impl Store {
    /// Adds a number; NaN is a missing value.
    pub(crate) fn push_number(&mut self, value: f64) {
        self.numbers.push(value);
    }

    /// Adds a cell as it was written.
    pub(crate) fn push_text(&mut self, text: &str) -> Result<()> {
        let text = cell::trim(text);
        let number = cell::plain_number(text);
        if number.is_none() && !cell::is_missing(text) {
            let text = cell::compose(text);
            // The limit also keeps the offsets within a u32.
            Limit::ColumnBytes.check(self.text.len() + text.len())?;
            self.ends.resize(self.numbers.len(), self.text.len() as u32);
            self.text.push_str(&text);
            self.ends.push(self.text.len() as u32);
        }
        self.numbers.push(number.unwrap_or(f64::NAN));
        Ok(())
    }

    pub(crate) fn get(&self, row: usize) -> Cell<'_> {
        let number = self.numbers[row];
        if !number.is_nan() {
            return Cell::Number(number);
        }
        let Some(&end) = self.ends.get(row) else {
            return Cell::Missing;
        };
        let start = row.checked_sub(1).map_or(0, |above| self.ends[above]);
        match &self.text[start as usize..end as usize] {
            "" => Cell::Missing,
            text => Cell::Text(text),
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.numbers.len()).map(|row| self.get(row))
    }
}
