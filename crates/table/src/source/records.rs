//! Splits text into records, and catches the quote that would swallow the rest of a file.

use crate::cell;
use crate::error::excerpt;
use crate::{Error, Limit, Result};
use csv::StringRecord;
use std::io::{Chain, Read, Take};

/// A last line, of a noncharacter, that is added to the input. The csv crate takes the end of the
/// input for a closing quote; this way an open quote shows, as a cell that ends with the line.
const END: &str = "\n\u{FFFF}";

const BUFFER_BYTES: usize = 1 << 16;

/// The records of UTF-8 text, without the empty ones.
pub(super) struct Records<R> {
    reader: csv::Reader<Take<Chain<R, &'static [u8]>>>,
    record: StringRecord,
}

impl<R: Read> Records<R> {
    pub(super) fn new(text: R, delimiter: u8) -> Self {
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(BUFFER_BYTES)
            .from_reader(text.chain(END.as_bytes()).take(0));
        let record = StringRecord::new();
        Self { reader, record }
    }

    pub(super) fn next(&mut self) -> Result<Option<&StringRecord>> {
        loop {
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
            let last = self.record.iter().next_back().unwrap_or_default();
            if let Some(swallowed) = last.strip_suffix(END) {
                let start = excerpt(swallowed);
                return Err(Error::UnclosedQuote { start });
            }
            if !found {
                return Ok(None);
            }
            // A lone `""` is how a table of one column writes a missing value, so it is a row.
            let is_lone_missing = self.record.len() == 1 && last.is_empty();
            let is_empty = self.record.iter().all(|field| cell::trim(field).is_empty());
            if last != &END[1..] && (is_lone_missing || !is_empty) {
                return Ok(Some(&self.record));
            }
        }
    }
}

/// A field without the quotes that the parser leaves on it when a space comes before them.
pub(super) fn unquote(field: &str) -> &str {
    let inner = || field.strip_prefix(' ')?.trim().strip_prefix('"')?.strip_suffix('"');
    inner().unwrap_or(field)
}
