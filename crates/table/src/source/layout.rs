//! Finds the separator and the header in the first rows of a text file.

use super::records::{Dialect, Records, unquote};
use crate::cell::{self, Token};
use crate::error::excerpt;
use crate::{Error, Limit, Result};

/// The header is looked for in this many rows.
pub(super) const SAMPLE_ROWS: usize = 100;

/// From the most to the least common inside names and values.
const DELIMITERS: [u8; 4] = *b",;|\t";

/// Where the table is in a text file.
#[derive(Debug)]
pub(super) struct Layout {
    pub(super) dialect: Dialect,
    /// The records before the first row of data: any titles, the header and a rule below it.
    pub(super) records_above: usize,
    pub(super) names: Vec<String>,
}

type Row = Vec<String>;

impl Layout {
    /// `start` is the start of the file, in whole lines.
    pub(super) fn detect(start: &str) -> Result<Self> {
        let line_end = if start.contains("\r\n") { "\r\n" } else { "\n" };
        let delimiter = delimiter(start);
        let dialect = Dialect { delimiter, line_end };
        let rows = sample(start, dialect)?;
        let preamble = match excel_hint(start) {
            Some(_) => 1,
            None => comments(&rows),
        }
        .max(set_off_by_empty_line(start, delimiter, &rows));
        let rows = rows.get(preamble..).unwrap_or_default();
        let position = header_position(rows).ok_or(Error::Empty)?;

        let mut names = rows[position].clone();
        if !is_header(&names) {
            let start = excerpt(&names.join(&char::from(delimiter).to_string()));
            return Err(Error::NoHeader { start });
        }
        if has_row_names(&names, &rows[position + 1..]) {
            names.insert(0, String::new());
        }
        let rules = rows[position + 1..].iter().take_while(|row| is_rule(row));
        Ok(Self { dialect, records_above: preamble + position + 1 + rules.count(), names })
    }
}

fn delimiter(start: &str) -> u8 {
    let lines = start.split(['\n', '\r']).filter(|line| !cell::trim(line).is_empty());
    let lines: Vec<_> = lines.take(SAMPLE_ROWS).collect();
    match excel_hint(start) {
        Some(delimiter) => delimiter,
        None if is_one_column_with_decimal_commas(&lines) => b';',
        None => best_delimiter(lines.join("\n").as_bytes()),
    }
}

/// The separator named by a first line such as `sep=;`.
fn excel_hint(start: &str) -> Option<u8> {
    match start.strip_prefix("sep=")?.as_bytes() {
        [delimiter, b'\r' | b'\n', ..] => Some(*delimiter),
        _ => None,
    }
}

/// A spreadsheet that separates by semicolons writes none for one column, and quotes no comma.
fn is_one_column_with_decimal_commas(lines: &[&str]) -> bool {
    let Some((name, values)) = lines.split_first() else {
        return false;
    };
    let is_value = |line: &&str| {
        let text = cell::trim(line);
        cell::is_missing(text) || matches!(Token::of(text), Token::Number { .. })
    };
    !name.bytes().any(|b| DELIMITERS.contains(&b))
        && values.iter().all(is_value)
        && values.iter().any(|line| line.contains(','))
}

/// The separator that splits the longest run of rows; in a tie, the one that is rarer inside cells.
fn best_delimiter(sample: &[u8]) -> u8 {
    let runs = DELIMITERS.into_iter().map(|mark| (mark, longest_split_run(sample, mark)));
    runs.filter(|&(_, run)| run > 0).max_by_key(|&(_, run)| run).map_or(b',', |(mark, _)| mark)
}

/// In lines, so that a quoted cell of several lines outweighs the separators inside it.
fn longest_split_run(sample: &[u8], delimiter: u8) -> usize {
    let mut records = Records::new(sample, Dialect { delimiter, line_end: "\n" });
    let (mut run, mut longest) = (0, 0);
    while let Ok(Some(record)) = records.next() {
        let lines = 1 + record.as_slice().matches('\n').count();
        run = if record.len() > 1 { run + lines } else { 0 };
        longest = longest.max(run);
    }
    longest
}

fn sample(start: &str, dialect: Dialect) -> Result<Vec<Row>> {
    let mut records = Records::new(start.as_bytes(), dialect);
    let mut rows = Vec::new();
    while rows.len() < SAMPLE_ROWS {
        match records.next() {
            Ok(Some(record)) => {
                Limit::Columns.check(record.len())?;
                let tidy = |field| cell::trim(unquote(field)).to_owned();
                rows.push(record.iter().map(tidy).collect());
            }
            Err(error) if rows.is_empty() => return Err(error),
            // The sample may end inside a quoted cell. A real fault shows when the file is read.
            Ok(None) | Err(_) => break,
        }
    }
    Ok(rows)
}

/// The number of `# comments` above the header. The last may be the header: `# of visits`.
fn comments(rows: &[Row]) -> usize {
    let comments = rows.iter().take_while(|row| row[0].starts_with("# ")).count();
    let is_names = |row: &Row| row.iter().all(|text| text.is_empty() || is_word(text));
    if rows.get(comments).is_some_and(is_names) { comments } else { comments.saturating_sub(1) }
}

/// The number of rows in a preamble that an empty line ends, with names and then values below it.
/// In a narrow table nothing else tells `Source,Lab` from a header.
fn set_off_by_empty_line(start: &str, delimiter: u8, rows: &[Row]) -> usize {
    let is_empty = |line: &str| line.bytes().all(|b| b == delimiter || b.is_ascii_whitespace());
    let lines = start.lines().skip_while(|line| is_empty(line));
    let above = lines.take(SAMPLE_ROWS).take_while(|line| !is_empty(line)).count();
    let Some((preamble, [names, values, ..])) = rows.split_at_checked(above) else {
        return 0;
    };
    let is_value =
        |text: &String| matches!(Token::of(text), Token::Number { .. } | Token::Date { .. });
    // Dropping the first of two stacked tables would lose its rows without a word.
    let repeats = |row: &Row| row.iter().zip(names).any(|(a, b)| a.eq_ignore_ascii_case(b));
    let is_header = names.iter().all(|name| is_word(name)) && !preamble.iter().any(repeats);
    if is_header && values.iter().any(is_value) { above } else { 0 }
}

/// Titles, export details and names of column groups leave cells empty, so the header is no lower
/// than the first full row. Down to there, it is the row with the most words.
fn header_position(rows: &[Row]) -> Option<usize> {
    let is_filled = |text: &str| !text.is_empty();
    let fullest = rows.iter().map(|row| count(row, is_filled)).max()?;
    let first_full = rows.iter().position(|row| count(row, is_filled) == fullest)?;
    let merit = |row: &Row| (count(row, is_word), count(row, is_filled));
    // Among equals the last wins, hence the reversal.
    (0..=first_full).rev().max_by_key(|&at| merit(&rows[at]))
}

/// Counts cells. An empty first cell is counted beside others, as the corner above a row index.
fn count(row: &[String], counts: impl Fn(&str) -> bool) -> usize {
    let found = row.iter().filter(|text| counts(text)).count();
    let has_corner = matches!(row, [first, second, ..] if first.is_empty() && counts(second));
    found + usize::from(has_corner)
}

fn is_word(text: &str) -> bool {
    !cell::is_missing(text) && Token::of(text) == Token::Word
}

/// A header has a word, unless it is the 0, 1, 2 that pandas gives to an array.
fn is_header(row: &[String]) -> bool {
    let names = row.iter().filter(|name| !name.is_empty());
    names.clone().any(|name| is_word(name)) || names.zip(0..).all(|(name, n)| name.parse() == Ok(n))
}

/// Dashes that underline the header. One or two are how a missing value may be written.
fn is_rule(row: &[String]) -> bool {
    row.iter().any(|text| text.len() > 2) && row.iter().all(|text| text.bytes().all(|b| b == b'-'))
}

/// R's `write.table` starts each row with its name or number, and gives that column no header.
fn has_row_names(header: &[String], rows: &[Row]) -> bool {
    let is_named = |(row, number): (&Row, usize)| {
        row.len() == header.len() + 1 && (is_word(&row[0]) || row[0].parse() == Ok(number))
    };
    let mut names: Vec<_> = rows.iter().map(|row| row.first()).collect();
    names.sort_unstable();
    names.dedup();
    rows.len() > 1
        && names.len() == rows.len()
        && rows.iter().zip(1..).all(is_named)
        && rows.iter().any(|row| !row[header.len()].is_empty())
}
