//! Writes users' labels into CSV so that a spreadsheet shows them as they are.

use crate::cell::{self, Token};
use std::borrow::Cow;

/// A label as one field of a CSV file, quoted where that is needed.
///
/// A label that a spreadsheet would run as a formula, or change into another number or a date,
/// gets a leading apostrophe. Plain numbers and ISO dates are left alone. Write the result as it
/// is, not through a CSV writer that would quote it again.
///
/// ```
/// use arboleda_table::csv_label;
///
/// assert_eq!(csv_label("Paris, TX"), "\"Paris, TX\"");
/// assert_eq!(csv_label("=A1"), "'=A1");
/// assert_eq!(csv_label("007"), "'007");
/// assert_eq!(csv_label("-2.5"), "-2.5");
/// ```
pub fn csv_label(label: &str) -> Cow<'_, str> {
    let field: Cow<'_, str> =
        if would_be_altered(label) { format!("'{label}").into() } else { label.into() };
    if field.contains([',', ';', '\t', '"', '\n', '\r']) {
        format!("\"{}\"", field.replace('"', "\"\"")).into()
    } else {
        field
    }
}

fn would_be_altered(label: &str) -> bool {
    let text = cell::trim(label);
    let is_plain = |x: f64| x.abs() < cell::EXACT_BELOW && cell::format_number(x) == label;
    if label.parse().is_ok_and(is_plain) {
        return false;
    }
    if label.starts_with(['\t', '\r'])
        || text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    {
        return true;
    }
    match Token::of(text) {
        Token::Number { .. } => text.contains(char::is_numeric),
        Token::Date { readings: [days, _], .. } => {
            days.is_none_or(|days| cell::format_date(days) != label)
        }
        // Spreadsheets take 1-2 and 3/4 for days of this year.
        Token::Word => !text.is_empty() && text.bytes().all(|b| b"0123456789-/".contains(&b)),
        Token::Boolean(_) | Token::Placeholder => false,
    }
}
