//! Numbers, names and tables as text for a terminal.

use std::fmt;

use unicode_width::UnicodeWidthStr;

/// A number with a fixed count of decimals, or a dash if it is undefined.
pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    if value.is_nan() { "-".into() } else { format!("{value:.decimals$}") }
}

/// A number with as many digits as show `scale`, its uncertainty, to three.
#[doc(hidden)]
pub fn to_scale(value: f64, scale: f64) -> String {
    let exponent = |number: f64| number.abs().log10().floor() as i32;
    let Some(scale) = [scale, value].into_iter().find(|number| number.is_normal()) else {
        return fixed(value, 0);
    };
    let decimals = 2 - exponent(scale);
    if value.is_normal() && (decimals > 8 || value.abs() >= 1e9) {
        let digits = (exponent(value) + decimals).clamp(1, 15) as usize;
        return format!("{value:.digits$e}");
    }
    fixed(value, decimals.clamp(0, 8) as usize)
}

/// A share as a whole percentage that is 100% only when nothing is missing.
pub(crate) fn percent(part: usize, whole: usize) -> String {
    (100 * part).checked_div(whole).map_or("-".into(), |percent| format!("{percent}%"))
}

/// A user's name with its control characters escaped, so that it cannot break a line or drive a terminal.
pub(crate) fn printable(name: &str) -> String {
    let escape = |c: char| {
        if c.is_control() { c.escape_default().to_string() } else { c.into() }
    };
    name.chars().map(escape).collect()
}

/// A sentence, and the list that it leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Passage {
    /// The sentence.
    pub lead: &'static str,
    /// The items of the list, if there is one.
    pub items: Vec<String>,
}

impl Passage {
    pub(crate) fn new(lead: &'static str, items: &[impl ToString]) -> Self {
        Self { lead, items: items.iter().map(ToString::to_string).collect() }
    }

    pub(crate) fn unless_empty(lead: &'static str, items: &[impl ToString]) -> Option<Self> {
        (!items.is_empty()).then(|| Self::new(lead, items))
    }
}

/// A line for each lead and each item, with no final line break.
pub(crate) fn write_passages(out: &mut fmt::Formatter<'_>, passages: &[Passage]) -> fmt::Result {
    for (index, Passage { lead, items }) in passages.iter().enumerate() {
        write!(out, "{}{lead}", if index == 0 { "" } else { "\n" })?;
        items.iter().try_for_each(|item| write!(out, "\n  - {item}"))?;
    }
    Ok(())
}

/// A table whose numbers are already rounded. It prints as aligned columns, with no final line break.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextTable {
    /// The names of the columns.
    pub header: Vec<String>,
    /// The cells of each row: a name, and then numbers.
    pub rows: Vec<Vec<String>>,
}

impl TextTable {
    #[doc(hidden)]
    pub fn new<'a>(
        header: impl IntoIterator<Item = &'a str>,
        rows: impl Iterator<Item = impl AsRef<[String]>>,
    ) -> Self {
        let rows = rows.map(|row| row.as_ref().iter().map(|cell| printable(cell)).collect());
        Self { header: header.into_iter().map(String::from).collect(), rows: rows.collect() }
    }
}

impl fmt::Display for TextTable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = || std::iter::once(&self.header).chain(&self.rows);
        let widest = |column| {
            lines().filter_map(|line| line.get(column)).map(|cell: &String| cell.width()).max()
        };
        let widths: Vec<usize> = (0..).map_while(widest).collect();
        for (number, line) in lines().enumerate() {
            if number > 0 {
                writeln!(out)?;
            }
            for (column, (cell, width)) in line.iter().zip(&widths).enumerate() {
                let padding = " ".repeat(width - cell.width());
                match column {
                    0 => write!(out, "{cell}{padding}")?,
                    _ => write!(out, "  {padding}{cell}")?,
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::to_scale;

    #[test]
    fn digits_follow_the_uncertainty() {
        let cases = [
            (7.31234, 0.6, "7.312"),
            (100_012.3, 2500.0, "100012"),
            (1000.001234, 0.002, "1000.00123"),
            (1.2341e-9, 2e-10, "1.234e-9"),
            (3.21e12, 1e12, "3.21e12"),
            (1.5, 0.0, "1.50"),
            (0.0, 0.0, "0"),
            (f64::NAN, 1.0, "-"),
            (f64::INFINITY, f64::NAN, "inf"),
        ];
        for (value, scale, expected) in cases {
            assert_eq!(to_scale(value, scale), expected);
        }
    }
}
