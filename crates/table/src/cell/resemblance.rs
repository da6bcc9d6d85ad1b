//! Words that stand for a number or a date, though no value can be read from them.

use super::{date, number};

/// Those that follow a number without a space. Other letters there make a code, as in "4WD".
const UNITS: [&str; 26] = [
    "mg", "g", "kg", "lb", "lbs", "oz", "mm", "cm", "m", "km", "ft", "mi", "ml", "mL", "ms", "min",
    "h", "hr", "hrs", "yr", "yrs", "mph", "kW", "kWh", "MB", "GB",
];

/// What a word resembles. A column of these is refused, since categories would lose their order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Resemblance {
    /// Such as `<0.1`.
    Bound,
    /// Such as `12 kg`.
    Quantity,
    /// Such as `Jan-24`, in which 24 may be a year or a day.
    PartialDate,
}

impl Resemblance {
    pub(crate) fn of(word: &str) -> Option<Self> {
        if !word.bytes().any(|byte| byte.is_ascii_digit()) {
            None
        } else if is_number(word.trim_start_matches(['<', '>', '=', '≤', '≥', '~', ' '])) {
            Some(Self::Bound)
        } else if date::is_partial(word) {
            Some(Self::PartialDate)
        } else {
            is_quantity(word).then_some(Self::Quantity)
        }
    }
}

fn is_number(text: &str) -> bool {
    number::parse(text).is_some()
}

fn is_quantity(word: &str) -> bool {
    let Some(start) = word.find(|c: char| c.is_alphabetic() || c == '°') else {
        return false;
    };
    let (amount, unit) = word.split_at(start);
    // A capitalised word makes a numbered label, as in "1 Low".
    let is_name = unit.len() > 2
        && unit.starts_with(char::is_uppercase)
        && unit.chars().skip(1).all(char::is_lowercase);
    let stands_apart =
        amount.ends_with(char::is_whitespace) && !unit.contains(char::is_whitespace) && !is_name;
    (stands_apart || unit.starts_with('°') || UNITS.contains(&unit)) && is_number(amount.trim_end())
}
