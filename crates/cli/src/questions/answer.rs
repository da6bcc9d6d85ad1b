//! Where the table, the notes and the picture of a question go.

use anyhow::Result;
use arboleda::{Band, Figure, Plot};
use std::fmt::Display;

/// Takes in the answer to a question.
pub trait Answer {
    /// Names the columns. It comes once, before the rows.
    fn header(&mut self, names: &[&str]) -> Result<()>;

    /// Adds a row.
    fn row(&mut self, values: &[Value<'_>]) -> Result<()>;

    /// Says what a reader should know about the table.
    fn note(&mut self, text: &str);

    /// Whether a picture is wanted.
    fn wants_figure(&self) -> bool;

    /// Takes that picture.
    fn figure(&mut self, figure: Figure) -> Result<()>;

    /// Says that so many of all the rows of a long task are done.
    fn progress(&mut self, _done: usize, _all: usize) {}
}

/// A cell of a table.
#[derive(Clone, Copy, Debug)]
pub enum Value<'v> {
    /// NaN is a missing value.
    Number(f64),
    /// A row, or a step.
    Count(usize),
    /// A name or a label.
    Text(&'v str),
    /// Days since 1970, and the time zone of their column if it had one.
    Date(f64, Option<&'v str>),
}

/// What fills one or more cells.
pub(super) trait Cell {
    fn add_to<'v>(&'v self, row: &mut Vec<Value<'v>>);
}

impl Cell for Value<'_> {
    fn add_to<'v>(&'v self, row: &mut Vec<Value<'v>>) {
        row.push(*self);
    }
}

impl Cell for f64 {
    fn add_to(&self, row: &mut Vec<Value<'_>>) {
        row.push(Value::Number(*self));
    }
}

impl Cell for usize {
    fn add_to(&self, row: &mut Vec<Value<'_>>) {
        row.push(Value::Count(*self));
    }
}

impl Cell for &str {
    fn add_to<'v>(&'v self, row: &mut Vec<Value<'v>>) {
        row.push(Value::Text(self));
    }
}

impl Cell for String {
    fn add_to<'v>(&'v self, row: &mut Vec<Value<'v>>) {
        row.push(Value::Text(self));
    }
}

/// The mean, and the ends of the interval.
impl Cell for Band {
    fn add_to(&self, row: &mut Vec<Value<'_>>) {
        row.extend([self.mean, self.lower, self.upper].map(Value::Number));
    }
}

impl dyn Answer + '_ {
    /// Adds a row, as in `out.line(&[&name, &row, &band])`.
    pub(super) fn line(&mut self, cells: &[&dyn Cell]) -> Result<()> {
        let mut values = Vec::with_capacity(cells.len() + 2);
        cells.iter().for_each(|cell| cell.add_to(&mut values));
        self.row(&values)
    }

    pub(super) fn tell(&mut self, note: impl Display) {
        self.note(&note.to_string());
    }

    /// Draws `result`, if a picture is wanted.
    pub(super) fn draw(&mut self, result: &(impl Plot + ?Sized)) -> Result<()> {
        if self.wants_figure() { self.figure(result.plot()?) } else { Ok(()) }
    }
}
