//! The kind of value in a cell, and its readings.

use super::{Readings, date, number};
use chrono::FixedOffset;

/// The meaning of a cell that is not missing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token {
    /// Missing among numbers or dates but a label among labels, such as `None` or `-`.
    Placeholder,
    Boolean(bool),
    /// The unit is a currency sign, `%`, or `:` for a time of day in seconds.
    Number {
        readings: Readings,
        unit: Option<char>,
    },
    /// The readings are in UTC if there is an offset from it, and otherwise as they stand.
    Date {
        readings: Readings,
        offset: Option<FixedOffset>,
    },
    Word,
}

const PLACEHOLDERS: [&str; 11] =
    ["none", "missing", "na", "n/a", "nan", "-nan", "null", "-", "--", "–", "—"];

impl Token {
    pub(crate) fn of(text: &str) -> Self {
        let is = |word: &str| text.eq_ignore_ascii_case(word);
        if let Some((readings, unit)) = number::parse(text) {
            Self::Number { readings, unit }
        } else if is("true") || is("false") {
            Self::Boolean(is("true"))
        } else if PLACEHOLDERS.into_iter().any(is) {
            Self::Placeholder
        } else if let Some((readings, offset)) = date::parse(text) {
            Self::Date { readings, offset }
        } else if let Some(seconds) = date::time_of_day(text) {
            Self::Number { readings: [Some(seconds); 2], unit: Some(':') }
        } else {
            Self::Word
        }
    }
}
