//! Errors, and the places in a formula that they point at.

use crate::names::reported;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use unicode_width::UnicodeWidthStr;

/// The characters shown of a place, and of the text on either side of it.
const SHOWN: usize = 48;

/// A fault in a formula, a prior or the data that they name. Rows are those of the file, from 1.
///
/// It prints as its cause, followed by the formula with the place underlined.
#[derive(Debug)]
pub struct Error {
    cause: Box<Cause>,
    place: Option<Place>,
}

/// What is wrong.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The text is malformed, or does not suit the family or the data.
    #[error("{0}")]
    Formula(String),
    /// A column is absent or cannot be read.
    #[error(transparent)]
    Table(#[from] arboleda_table::Error),
    /// The model refuses a value or a setting.
    #[error(transparent)]
    Model(arboleda_model::Error),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl From<arboleda_model::Error> for Cause {
    fn from(error: arboleda_model::Error) -> Self {
        match error {
            // Formulas make their names from those of columns, so only a column can be the cause.
            arboleda_model::Error::DuplicateName { name } => Self::Formula(format!(
                "two parts of the model would be named `{}`; remove the repeated term, or rename the column",
                reported(&name)
            )),
            error => Self::Model(error),
        }
    }
}

impl From<String> for Cause {
    fn from(message: String) -> Self {
        Self::Formula(message)
    }
}

impl From<&str> for Cause {
    fn from(message: &str) -> Self {
        Self::Formula(message.into())
    }
}

impl Error {
    pub(crate) fn new(cause: impl Into<Cause>) -> Self {
        Self { cause: Box::new(cause.into()), place: None }
    }

    /// What is wrong.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// The formula or prior at fault, and the bytes of it that the error points at.
    pub fn place(&self) -> Option<(&str, Range<usize>)> {
        self.place.as_ref().map(|place| (&*place.source, place.bytes.clone()))
    }
}

impl From<arboleda_model::Error> for Error {
    fn from(error: arboleda_model::Error) -> Self {
        Self::new(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)?;
        self.place.as_ref().map_or(Ok(()), |place| place.underline(f))
    }
}

impl std::error::Error for Error {}

/// A stretch of a formula or a prior.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    source: Arc<str>,
    bytes: Range<usize>,
}

impl Place {
    pub fn whole(source: &str) -> Self {
        Self { source: source.into(), bytes: 0..source.len() }
    }

    pub fn text(&self) -> &str {
        &self.source[self.bytes.clone()]
    }

    /// The stretch at these bytes of [`text`](Self::text).
    pub fn part(&self, bytes: Range<usize>) -> Self {
        let start = self.bytes.start;
        Self { source: self.source.clone(), bytes: start + bytes.start..start + bytes.end }
    }

    /// From the start of this to the end of `last`.
    pub fn through(&self, last: &Self) -> Self {
        Self { source: self.source.clone(), bytes: self.bytes.start..last.bytes.end }
    }

    pub fn error(&self, cause: impl Into<Cause>) -> Error {
        Error { place: Some(self.clone()), ..Error::new(cause) }
    }

    fn underline(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (before, after) = (&self.source[..self.bytes.start], &self.source[self.bytes.end..]);
        let before: String = shortened(before.chars().rev()).chars().rev().collect();
        let (here, after) = (shortened(self.text().chars()), shortened(after.chars()));
        let (indent, carets) = (" ".repeat(before.width()), "^".repeat(here.width().max(1)));
        write!(f, "\n  {before}{here}{after}\n  {indent}{carets}")
    }
}

/// The first characters of a text, on one line.
fn shortened(mut chars: impl Iterator<Item = char>) -> String {
    let visible = |c: char| if c.is_control() { ' ' } else { c };
    let mut text: String = chars.by_ref().take(SHOWN).map(visible).collect();
    text.extend(chars.next().map(|_| '…'));
    text
}
