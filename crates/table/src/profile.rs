//! Decides what each column means from all of its cells, in constant memory.

use crate::Notation;
use crate::cell::{COMMA, DAY_FIRST, MONTH_FIRST, POINT, Resemblance, Token};
use crate::convention::{Convention, Evidence};
use crate::source::{Declared, Origin};
use crate::store::{Cell, Store};
use crate::{Error, Result};
use arboleda_model::ColumnKind;
use chrono::FixedOffset;

/// Words make a column of categories in spite of some numbers or dates only if they are the
/// majority, this varied, and as varied as the values. Otherwise, like "ND" and "trace", they are
/// notes among measurements.
const VARIED_WORDS: usize = 4;
/// Words of this many kinds are as varied as any values.
const MOST_DISTINCT: usize = 16;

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
    /// Whether `unit` is instead that of a fit's table.
    pub(crate) unit_is_fitted: bool,
    /// Whether TRUE and FALSE stand for 1 and 0, rather than being strays among other numbers.
    pub(crate) logical: bool,
    /// Whether some cells are neither numbers nor dates, as no string of a typed file is.
    pub(crate) has_words: bool,
    /// The time zone of its dates, or of those of a fit's table.
    pub(crate) zone: Option<String>,
}

impl Meaning {
    pub(crate) fn notation(&self, verbatim: bool) -> Notation {
        Notation {
            decimal_comma: self.decimal_mark.side().map(|side| side == COMMA),
            month_first: self.date_order.side().map(|side| side == MONTH_FIRST),
            unit: self.unit,
            zone: self.zone.clone(),
            verbatim,
        }
    }

    /// The meaning in new rows for a fit whose table had this notation.
    pub(crate) fn after(&self, fitted: Notation) -> Self {
        let mark = fitted.decimal_comma.map(|comma| if comma { COMMA } else { POINT });
        let order = fitted.month_first.map(|month| if month { MONTH_FIRST } else { DAY_FIRST });
        Self {
            decimal_mark: self.decimal_mark.after(mark),
            date_order: self.date_order.after(order),
            unit: fitted.unit,
            unit_is_fitted: true,
            zone: fitted.zone,
            ..self.clone()
        }
    }
}

/// Counts different values, up to [`MOST_DISTINCT`].
#[derive(Clone, Debug, Default)]
struct Distinct<T>(Vec<T>);

impl<T> Distinct<T> {
    fn insert<V: Copy + Into<T>>(&mut self, value: V)
    where
        T: PartialEq<V>,
    {
        if self.count() < MOST_DISTINCT && !self.0.iter().any(|seen| *seen == value) {
            self.0.push(value.into());
        }
    }

    fn count(&self) -> usize {
        self.0.len()
    }
}

/// A summary of the cells of one column.
#[derive(Clone, Debug, Default)]
pub(crate) struct Profile {
    rows: usize,
    numbers: usize,
    booleans: usize,
    dates: usize,
    words: usize,
    /// Cells of each [`Resemblance`], which are not among `words`.
    bounds: usize,
    quantities: usize,
    partial_dates: usize,
    distinct_words: Distinct<String>,
    distinct_values: Distinct<f64>,
    beyond_zero_and_one: bool,
    unit: Option<Option<char>>,
    decimal_mark: Evidence,
    date_order: Evidence,
    utc_offsets: Distinct<Option<FixedOffset>>,
    last_filled_row: usize,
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
                Cell::Missing => continue,
                Cell::Number(value) => {
                    self.count_number(value, None);
                    if value != (value as i64) as f64 {
                        self.decimal_mark.prove(POINT, self.rows);
                    }
                }
                Cell::Text(text) => self.observe_text(text),
            }
            self.last_filled_row = self.rows;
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
            Token::Date { readings, offset } => {
                self.utc_offsets.insert(offset);
                self.dates += 1;
                self.distinct_values.insert(readings[0].or(readings[1]).unwrap_or(0.0));
                self.date_order.observe(readings, self.rows);
            }
            Token::Word => match Resemblance::of(text) {
                Some(Resemblance::Bound) => self.bounds += 1,
                Some(Resemblance::Quantity) => self.quantities += 1,
                Some(Resemblance::PartialDate) => self.partial_dates += 1,
                None => self.count_word(text),
            },
        }
    }

    fn count_word(&mut self, word: &str) {
        self.words += 1;
        self.distinct_words.insert(word);
        if TOTAL_LABELS.iter().any(|label| word.trim_end_matches(':').eq_ignore_ascii_case(label)) {
            self.total_label_row = self.rows;
        }
    }

    fn count_number(&mut self, value: f64, unit: Option<char>) {
        self.numbers += 1;
        self.distinct_values.insert(value);
        self.sum += value;
        self.last_number = (value, self.rows);
        if value != 0.0 {
            self.beyond_zero_and_one |= value != 1.0;
            self.unit.get_or_insert(unit);
        }
    }

    /// Whether `last_row` holds the sum of the rows above it, allowing for rounding.
    fn ends_with_sum(&self, last_row: usize) -> bool {
        let (last, row) = self.last_number;
        let above = self.sum - last;
        row == last_row && self.numbers > 2 && (above - last).abs() < 0.005 * last.abs()
    }

    fn kind(&self) -> ColumnKind {
        // Without any number beside them, "<18" and ">65" name bands.
        let (bands, bounds) = if self.numbers == 0 { (self.bounds, 0) } else { (0, self.bounds) };
        let numbers = self.numbers + self.booleans + self.quantities + bounds;
        let dates = self.dates + self.partial_dates;
        let values = numbers + dates;
        let is_varied =
            self.distinct_words.count() >= self.distinct_values.count().max(VARIED_WORDS);
        if self.words + bands > values && (values == 0 || is_varied) {
            ColumnKind::Categories
        } else if dates > numbers {
            ColumnKind::Dates
        } else {
            ColumnKind::Numbers
        }
    }
}

/// Refuses a last row of totals, which would be fitted as one more observation.
pub(crate) fn check_no_totals(profiles: &[Profile]) -> Result<()> {
    let row = profiles.iter().map(|profile| profile.last_filled_row).max().unwrap_or(0);
    let is_labelled = profiles.iter().any(|profile| profile.total_label_row == row);
    if is_labelled && profiles.iter().any(|profile| profile.ends_with_sum(row)) {
        return Err(Error::Totals { row });
    }
    Ok(())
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
        (Some(side), _) => Convention::Borrowed(side),
        (None, Origin::Delimited(b';')) => Convention::Usual(COMMA),
        (None, _) => Convention::Usual(POINT),
    };
    let date_order = order.map_or(Convention::Unknown, Convention::Borrowed);

    let meaning = |(profile, declared): (&Profile, &Declared)| Meaning {
        declared: declared.clone(),
        kind: match declared {
            Declared::Text => profile.kind(),
            Declared::Numbers | Declared::Unsupported(_) => ColumnKind::Numbers,
            Declared::Dates { .. } | Declared::Periods(_) => ColumnKind::Dates,
            Declared::Strings | Declared::Factor => ColumnKind::Categories,
        },
        decimal_mark: profile.decimal_mark.verdict().unwrap_or(decimal_mark),
        date_order: profile.date_order.verdict().unwrap_or(date_order),
        unit: profile.unit.flatten(),
        unit_is_fitted: false,
        logical: !profile.beyond_zero_and_one,
        has_words: *declared == Declared::Strings || profile.words > 0,
        zone: match (declared, &profile.utc_offsets.0[..]) {
            (Declared::Dates { zone }, _) => zone.clone(),
            (_, [Some(offset)]) => Some(offset.to_string()),
            _ => None,
        },
    };
    profiles.iter().zip(declared).map(meaning).collect()
}
