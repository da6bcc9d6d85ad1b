//! Decides what each column means from all of its cells, in constant memory.

use crate::cell::{COMMA, POINT, Token};
use crate::convention::{Convention, Evidence};
use crate::source::{Declared, Origin};
use crate::store::{Cell, Store};
use crate::{Error, Result};
use arboleda_model::ColumnKind;

/// Words make a column of categories in spite of some numbers or dates only if they are the
/// majority and this varied. Fewer, such as "ND" and "<0.1", are notes among measurements.
const VARIED_WORDS: usize = 4;

const TOTAL_LABELS: [&str; 4] = ["total", "totals", "grand total", "sum"];

/// How to read the cells of a column. It holds for the whole file, so for every chunk and subset.
#[derive(Clone, Debug)]
pub(crate) struct Meaning {
    pub(crate) declared: Declared,
    pub(crate) kind: ColumnKind,
    pub(crate) decimal_mark: Convention,
    pub(crate) date_order: Convention,
    /// The unit of the first number that is not zero.
    pub(crate) unit: Option<char>,
    /// Whether TRUE and FALSE stand for 1 and 0, rather than being strays among other numbers.
    pub(crate) logical: bool,
}

/// A summary of the cells of one column.
#[derive(Clone, Debug, Default)]
pub(crate) struct Profile {
    rows: usize,
    numbers: usize,
    booleans: usize,
    dates: usize,
    words: usize,
    /// At most [`VARIED_WORDS`] of them.
    distinct_words: Vec<String>,
    beyond_zero_and_one: bool,
    unit: Option<Option<char>>,
    decimal_mark: Evidence,
    date_order: Evidence,
    sum: f64,
    /// The latest number and its row.
    last_number: (f64, usize),
    /// The latest row that says "Total" or the like.
    total_label_row: usize,
}

impl Profile {
    /// Takes in the next rows of the column.
    pub(crate) fn observe(&mut self, cells: &Store) {
        for cell in cells.iter() {
            self.rows += 1;
            match cell {
                Cell::Missing => {}
                Cell::Number(value) => {
                    self.count_number(value, None);
                    if value != (value as i64) as f64 {
                        self.decimal_mark.prove(POINT, self.rows);
                    }
                }
                Cell::Text(text) => self.observe_text(text),
            }
        }
    }

    fn observe_text(&mut self, text: &str) {
        match Token::of(text) {
            Token::Placeholder => {}
            Token::Boolean(_) => self.booleans += 1,
            Token::Number { readings, unit } => {
                self.count_number(readings[POINT].or(readings[COMMA]).unwrap_or(0.0), unit);
                self.decimal_mark.observe(readings, self.rows);
            }
            Token::Date(readings) => {
                self.dates += 1;
                self.date_order.observe(readings, self.rows);
            }
            Token::Word => {
                self.words += 1;
                if TOTAL_LABELS
                    .iter()
                    .any(|label| text.trim_end_matches(':').eq_ignore_ascii_case(label))
                {
                    self.total_label_row = self.rows;
                }
                let seen = &mut self.distinct_words;
                if seen.len() < VARIED_WORDS && !seen.iter().any(|word| word == text) {
                    seen.push(text.to_owned());
                }
            }
        }
    }

    fn count_number(&mut self, value: f64, unit: Option<char>) {
        self.numbers += 1;
        self.sum += value;
        self.last_number = (value, self.rows);
        if value != 0.0 {
            self.beyond_zero_and_one |= value != 1.0;
            self.unit.get_or_insert(unit);
        }
    }

    /// Whether the last row holds the sum of the rows above it, allowing for rounding.
    fn ends_with_sum(&self) -> bool {
        let (last, row) = self.last_number;
        let above = self.sum - last;
        row == self.rows && self.numbers > 2 && (above - last).abs() < 0.005 * last.abs()
    }

    fn kind(&self) -> ColumnKind {
        let values = self.numbers + self.booleans + self.dates;
        if self.words > values && (values == 0 || self.distinct_words.len() == VARIED_WORDS) {
            ColumnKind::Categories
        } else if self.dates > self.numbers + self.booleans {
            ColumnKind::Dates
        } else {
            ColumnKind::Numbers
        }
    }
}

/// Refuses a last row of totals, which would be fitted as one more observation.
pub(crate) fn check_no_totals(profiles: &[Profile]) -> Result<()> {
    match profiles.iter().find(|p| p.total_label_row == p.rows) {
        Some(label) if profiles.iter().any(Profile::ends_with_sum) => {
            Err(Error::Totals { row: label.rows })
        }
        _ => Ok(()),
    }
}

/// The meaning of each column. One that proves no convention itself follows the other columns.
pub(crate) fn interpret(
    profiles: &[Profile],
    declared: &[Declared],
    origin: Origin,
) -> Vec<Meaning> {
    // The columns of a typed file were not written under one locale, so they prove nothing of
    // each other.
    let peers = |kind| {
        let is_peer = move |profile: &&Profile| origin != Origin::Typed && profile.kind() == kind;
        profiles.iter().filter(is_peer)
    };
    let mark = Evidence::consensus(peers(ColumnKind::Numbers).map(|p| p.decimal_mark));
    let order = Evidence::consensus(peers(ColumnKind::Dates).map(|p| p.date_order));
    let decimal_mark = match (mark, origin) {
        // Between commas, a quoted "1,2" may as well be a list.
        (Some(COMMA), Origin::Delimited(b',')) => Convention::Unknown,
        (Some(side), _) => Convention::Proven(side),
        (None, Origin::Delimited(b';')) => Convention::Usual(COMMA),
        (None, _) => Convention::Usual(POINT),
    };
    let date_order = order.map_or(Convention::Unknown, Convention::Proven);

    let meaning = |(profile, declared): (&Profile, &Declared)| Meaning {
        declared: declared.clone(),
        kind: match declared {
            Declared::Dates => ColumnKind::Dates,
            Declared::Categories => ColumnKind::Categories,
            Declared::Nothing | Declared::Unsupported(_) => profile.kind(),
        },
        decimal_mark: profile.decimal_mark.verdict().unwrap_or(decimal_mark),
        date_order: profile.date_order.verdict().unwrap_or(date_order),
        unit: profile.unit.flatten(),
        logical: !profile.beyond_zero_and_one,
    };
    profiles.iter().zip(declared).map(meaning).collect()
}
