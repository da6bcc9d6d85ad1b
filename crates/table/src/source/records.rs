//! Splits text into records, and catches the quote that would swallow the rest of a file.

use crate::cell;
use crate::error::excerpt;
use crate::{Error, Limit, Result};
use csv::StringRecord;
use std::io::{Chain, Read, Take};

/// A last line, of a noncharacter, that is added to the input. The csv crate takes the end of the
/// input for a closing quote; this way an open quote shows, as a cell that ends with the line.
const END: &str = "\u{FFFF}";

type LastLine = Chain<&'static [u8], &'static [u8]>;

const BUFFER_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    pub(super) delimiter: u8,
    pub(super) line_end: &'static str,
}

/// The records of UTF-8 text.
pub(super) struct Records<R> {
    reader: csv::Reader<Take<Chain<R, LastLine>>>,
    record: StringRecord,
    /// Whether `record` has yet to be handed out as a row, after this many blank lines.
    held_after: Option<u64>,
    blank: StringRecord,
}

impl<R: Read> Records<R> {
    pub(super) fn new(text: R, Dialect { delimiter, line_end }: Dialect) -> Self {
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(BUFFER_BYTES)
            .from_reader(text.chain(line_end.as_bytes().chain(END.as_bytes())).take(0));
        Self { reader, record: StringRecord::new(), held_after: None, blank: vec![""].into() }
    }

    /// The next record that is not empty.
    pub(super) fn next(&mut self) -> Result<Option<&StringRecord>> {
        while self.read()? {
            if !is_empty(&self.record) {
                return Ok(Some(&self.record));
            }
        }
        Ok(None)
    }

    /// The next row of a table of this width. Bare separators are a row of missing values, and so
    /// is a blank line within a table of one column, which needs no separators.
    pub(super) fn next_row(&mut self, width: usize) -> Result<Option<&StringRecord>> {
        while self.held_after.is_none() {
            let start = self.reader.position().line();
            if !self.read()? {
                return Ok(None);
            }
            if width == 1 {
                // The parser passes over blank lines, but it counts them.
                let own = 1 + self.record.as_slice().matches('\n').count() as u64;
                self.held_after = Some((self.reader.position().line() - start).saturating_sub(own));
            } else if self.record.len() > 1 || !is_empty(&self.record) {
                self.held_after = Some(0);
            }
        }
        self.held_after = self.held_after.and_then(|blank_lines| blank_lines.checked_sub(1));
        Ok(Some(if self.held_after.is_some() { &self.blank } else { &self.record }))
    }

    /// Reads a record, and says whether there was one.
    fn read(&mut self) -> Result<bool> {
        let allowance = Limit::RowBytes.max() + BUFFER_BYTES;
        self.reader.get_mut().set_limit(allowance as u64);
        let found = self.reader.read_record(&mut self.record);
        if self.reader.get_ref().limit() == 0 {
            return Err(Error::TooLarge(Limit::RowBytes));
        }
        let found = found.map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(cause) => Error::Read(cause),
            _ => Error::Encoding,
        })?;
        match self.record.iter().next_back().and_then(|last| last.strip_suffix(END)) {
            Some(swallowed) if swallowed.ends_with('\n') => {
                Err(Error::UnclosedQuote { start: excerpt(swallowed.trim_end()) })
            }
            _ => Ok(found && self.record.iter().ne([END])),
        }
    }
}

pub(super) fn is_empty(record: &StringRecord) -> bool {
    record.iter().all(|field| cell::trim(field).is_empty())
}

/// A field without the quotes that the parser leaves on it when a space comes before them.
pub(super) fn unquote(field: &str) -> &str {
    let inner = || field.strip_prefix(' ')?.trim().strip_prefix('"')?.strip_suffix('"');
    inner().unwrap_or(field)
}
