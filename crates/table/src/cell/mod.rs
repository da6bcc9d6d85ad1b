//! What the text of one cell can mean, whatever the rest of its column holds.

mod date;
mod number;
mod resemblance;

pub(crate) use date::{DAY_FIRST, MONTH_FIRST, SECONDS_PER_DAY, days_since_epoch, from_local};
pub use date::{format_date, format_date_in, parse_date};
pub(crate) use number::{
    COMMA, EXACT_BELOW, POINT, format_number, is_shortest, plain_number, whole_digits,
};
pub(crate) use resemblance::Resemblance;

use chrono::FixedOffset;
use std::borrow::Cow;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// A cell's value under each of two conventions, where it has one: a decimal point or comma for
/// numbers, the day or the month first for dates.
pub(crate) type Readings = [Option<f64>; 2];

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

const MISSING: [&str; 18] = [
    "", "NA", "na", "N/A", "n/a", "N.A.", "n.a.", "#N/A", "<NA>", "NaN", "nan", "NAN", "NaT",
    "NULL", "null", "\\N", ".", "?",
];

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

/// Whether trimmed text is one of the spellings of a missing value.
pub(crate) fn is_missing(text: &str) -> bool {
    text.len() <= 4 && MISSING.contains(&text)
}

/// Drops the invisible characters around a cell.
pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200B}' | '\u{FEFF}'))
}

/// Joins letters with their accents, which macOS stores apart.
pub(crate) fn compose(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}
