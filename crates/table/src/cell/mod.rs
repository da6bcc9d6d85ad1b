//! What the text of one cell can mean, whatever the rest of its column holds.

mod date;
mod number;
mod resemblance;
mod token;

pub(crate) use date::{DAY_FIRST, MONTH_FIRST, SECONDS_PER_DAY, days_since_epoch, from_local};
pub use date::{format_date, format_date_in, parse_date, utc_offset};
pub(crate) use number::{
    COMMA, EXACT_BELOW, POINT, format_number, is_shortest, plain_number, whole_digits,
};
pub(crate) use resemblance::Resemblance;
pub(crate) use token::Token;

use std::borrow::Cow;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// A cell's value under each of two conventions, where it has one: a decimal point or comma for
/// numbers, the day or the month first for dates.
pub(crate) type Readings = [Option<f64>; 2];

const MISSING: [&str; 18] = [
    "", "NA", "na", "N/A", "n/a", "N.A.", "n.a.", "#N/A", "<NA>", "NaN", "nan", "NAN", "NaT",
    "NULL", "null", "\\N", ".", "?",
];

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
