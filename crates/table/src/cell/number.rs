//! Numbers as programs, spreadsheets and accountants write them.

use super::Readings;
use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

/// The position in [`Readings`] of the value under a decimal point.
pub(crate) const POINT: usize = 0;
/// The position in [`Readings`] of the value under a decimal comma.
pub(crate) const COMMA: usize = 1;

/// Whole numbers below this keep every digit in an `f64`, and in a spreadsheet.
pub(crate) const EXACT_BELOW: f64 = 1e15;

const UNITS: [char; 8] = ['%', '$', '€', '£', '¥', '₹', '₩', '₽'];

/// The value of a number whose spelling need not be kept: it has one meaning, and as a label it
/// loses no digit.
pub(crate) fn plain_number(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
    match unsigned {
        [b'+', ..] | [b'0', b'0'..=b'9', ..] => None,
        [b'1'..=b'9', .., b'.', _, _, _] if unsigned.len() <= "123.456".len() => None,
        _ => text.parse().ok().filter(|x: &f64| x.abs() < EXACT_BELOW),
    }
}

/// Whether a [plain number](plain_number) is spelled as [`format_number`] would spell it.
pub(crate) fn is_shortest(number: &str) -> bool {
    let digits = number.strip_prefix('-').unwrap_or(number);
    let is_padded = digits.contains('.') && digits.ends_with(['0', '.']);
    !(is_padded || digits.starts_with('.') || digits.contains(['e', 'E']) || number == "-0")
}

/// The canonical label of a number.
pub(crate) fn format_number(value: f64) -> String {
    // Adding zero turns -0 into 0.
    (value + 0.0).to_string()
}

/// The sign and digits of a whole number, as written, without an empty fraction.
pub(crate) fn whole_digits(text: &str) -> Option<&str> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    let whole = whole.strip_prefix('+').unwrap_or(whole);
    let digits = whole.strip_prefix('-').unwrap_or(whole);
    let may_be_thousands = fraction.len() == 3 && digits.len() <= 3;
    let is_whole = !digits.is_empty()
        && digits.bytes().all(|b| b.is_ascii_digit())
        && fraction.bytes().all(|b| b == b'0');
    (is_whole && !may_be_thousands).then_some(whole)
}

/// The values that `text` can have as a number, and its unit.
pub(super) fn parse(text: &str) -> Option<(Readings, Option<char>)> {
    let text = to_ascii_forms(text);
    let (mut sign, mut body) = split_sign(&text);
    let unit = [body.chars().next(), body.chars().next_back()]
        .into_iter()
        .find_map(|end| end.filter(|c| UNITS.contains(c)));
    if let Some(unit) = unit {
        body = body.strip_prefix(unit).or(body.strip_suffix(unit))?.trim();
        if sign > 0.0 {
            (sign, body) = split_sign(body);
        }
    }
    let divisor = if unit == Some('%') { 100.0 } else { 1.0 };
    let readings = [b'.', b','].map(|mark| Some(sign * magnitude(body, mark)? / divisor));
    (readings != [None; 2]).then_some((readings, unit))
}

/// Maps full-width digits, narrow spaces and typographic signs to ASCII.
fn to_ascii_forms(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let mut ascii = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '−' | '–' => ascii.push('-'),
            '’' => ascii.push('\''),
            '∞' => ascii.push_str("inf"),
            // Only these: the compatibility form of 10² would be 102.
            '\u{FF01}'..='\u{FF5E}' => ascii.extend(c.nfkc()),
            _ if c.is_whitespace() => ascii.push(' '),
            _ => ascii.push(c),
        }
    }
    ascii.into()
}

fn split_sign(text: &str) -> (f64, &str) {
    let negated = text
        .strip_prefix('-')
        .or_else(|| text.strip_suffix('-'))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    match negated {
        Some(rest) => (-1.0, rest),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// The value of an unsigned number whose decimal mark is `mark`.
fn magnitude(text: &str, mark: u8) -> Option<f64> {
    if text.eq_ignore_ascii_case("inf") || text.eq_ignore_ascii_case("infinity") {
        return Some(f64::INFINITY);
    }
    let bytes = text.as_bytes();
    let is_separator = |b: u8| b != mark && matches!(b, b'.' | b',' | b' ' | b'\'');
    let in_whole = |&&b: &&u8| b.is_ascii_digit() || is_separator(b);
    let (whole, rest) = bytes.split_at(bytes.iter().take_while(in_whole).count());
    if whole.is_empty() && rest.first() != Some(&mark) {
        return None;
    }
    if let Some(&separator) = whole.iter().find(|b| !b.is_ascii_digit())
        && !is_grouped(whole, separator)
    {
        return None;
    }
    if rest.iter().any(|&b| is_separator(b)) {
        return None;
    }

    // Decimal commas come here for every cell of a file, so nothing is allocated.
    let mut buffer = [0; 64];
    let mut length = 0;
    for &b in whole.iter().filter(|b| b.is_ascii_digit()).chain(rest) {
        *buffer.get_mut(length)? = if b == mark { b'.' } else { b };
        length += 1;
    }
    str::from_utf8(&buffer[..length]).ok()?.parse().ok()
}

/// Whether digits are grouped like 1,234,567 or, in India, 12,34,567.
fn is_grouped(whole: &[u8], separator: u8) -> bool {
    let mut groups = whole.split(|&b| b == separator);
    let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else {
        return false;
    };
    let middle = |size: usize| groups.clone().all(|group| group.len() == size);
    matches!(first, [b'1'..=b'9', more @ ..] if more.len() < 3)
        && last.len() == 3
        && (middle(3) || separator == b',' && first.len() < 3 && middle(2))
        && whole.iter().all(|&b| b == separator || b.is_ascii_digit())
}
