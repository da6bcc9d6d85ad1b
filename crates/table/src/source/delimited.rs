//! CSV and TSV files as a source of rows.

use super::layout::Layout;
use super::records::{Records, is_empty, unquote};
use super::{Declared, Description, Input, Origin, Source, rewound};
use crate::error::excerpt;
use crate::store::Store;
use crate::{Error, Limit, Result, cell};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};

/// The layout is found in the lines that begin within this many bytes.
const SAMPLE_BYTES: u64 = 1 << 18;

/// The encoding is found in this many bytes, from the first block that is not plain ASCII.
const ENCODING_BYTES: u64 = 1 << 18;

type Decoded = DecodeReaderBytes<File, Vec<u8>>;

/// A text file, and what a first look at it shows.
pub(super) struct TextFile {
    file: File,
    encoding: &'static Encoding,
    layout: Layout,
}

impl TextFile {
    pub(super) fn inspect(file: File, first_bytes: &[u8]) -> Result<Self> {
        let encoding = match Encoding::for_bom(first_bytes) {
            Some((encoding, _)) => encoding,
            None => guess_encoding(&file)?,
        };
        let start = first_lines(&file, encoding)?;
        if start.chars().take_while(|&c| c != '\n' && c != '\r').any(|c| c == '\0') {
            return Err(Error::Format("not text, or is UTF-16 without a byte-order mark"));
        }
        Ok(Self { file, encoding, layout: Layout::detect(&start)? })
    }
}

impl Input for TextFile {
    fn source(&self) -> Result<Box<dyn Source>> {
        Ok(Box::new(Delimited::open(self)?))
    }

    fn check_shape(&self) -> Result<()> {
        let width = self.layout.names.len();
        let mut line_ends = 0;
        skip_blocks(&self.file, |block| {
            line_ends += block.iter().filter(|&&b| b == b'\n' || b == b'\r').count();
            Limit::check_shape(line_ends, width).is_ok()
        })?;
        if Limit::check_shape(line_ends, width).is_ok() {
            return Ok(());
        }
        // Not every line end ends a row, so it takes a count of the rows to be sure.
        let mut source = Delimited::open(self)?;
        while source.records.next_row(width)?.is_some() {
            source.rows += 1;
            Limit::check_shape(source.rows, width)?;
        }
        Ok(())
    }
}

/// The rows of a text file.
struct Delimited {
    description: Description,
    records: Records<Decoded>,
    /// A row must reach the last column that has a name.
    named_width: usize,
    rows: usize,
}

impl Delimited {
    fn open(text: &TextFile) -> Result<Self> {
        let Layout { dialect, records_above, ref names } = text.layout;
        let mut records = Records::new(decode(&text.file, text.encoding)?, dialect);
        for _ in 0..records_above {
            records.next()?;
        }
        let last_named = names.iter().rposition(|name| !name.is_empty());
        let (declared, origin) =
            (vec![Declared::Text; names.len()], Origin::Delimited(dialect.delimiter));
        Ok(Self {
            description: Description::new(names.clone(), declared, origin),
            records,
            named_width: last_named.map_or(0, |last| last + 1),
            rows: 0,
        })
    }
}

impl Source for Delimited {
    fn description(&self) -> &Description {
        &self.description
    }

    fn fill(&mut self, columns: &mut [Store], max_rows: usize) -> Result<usize> {
        for filled in 0..max_rows {
            let Some(record) = self.records.next_row(columns.len())? else {
                return Ok(filled);
            };
            self.rows += 1;
            let mut surplus = (columns.len()..record.len()).map(|at| cell::trim(&record[at]));
            let is_short = record.len() < self.named_width && !is_empty(record);
            if is_short || surplus.any(|field| !field.is_empty()) {
                return Err(Error::Ragged {
                    row: self.rows,
                    found: record.len(),
                    expected: columns.len(),
                    start: excerpt(&record[0]),
                });
            }
            for (at, column) in columns.iter_mut().enumerate() {
                column.push_text(unquote(record.get(at).unwrap_or_default()))?;
            }
        }
        Ok(max_rows)
    }
}

/// The file as UTF-8. A byte-order mark overrides `encoding`.
fn decode(file: &File, encoding: &'static Encoding) -> Result<Decoded> {
    // UTF-8 passes through unchanged, so that a bad byte is an error and is not replaced.
    Ok(DecodeReaderBytesBuilder::new()
        .encoding((encoding != UTF_8).then_some(encoding))
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(rewound(file)?))
}

fn guess_encoding(file: &File) -> Result<&'static Encoding> {
    // ASCII says nothing of the encoding, and the first other letter may come late.
    let rest = skip_blocks(file, |block| block.is_ascii() && !block.contains(&0))?;
    let mut sample = Vec::new();
    rest.take(ENCODING_BYTES).read_to_end(&mut sample).map_err(Error::Read)?;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, false);
    // A Western European domain makes Windows-1252 the answer unless the text speaks against it.
    Ok(detector.guess(Some(b"fr"), Utf8Detection::Allow))
}

fn first_lines(file: &File, encoding: &'static Encoding) -> Result<String> {
    let mut text = BufReader::new(decode(file, encoding)?);
    let mut bytes = Vec::new();
    text.by_ref().take(SAMPLE_BYTES).read_to_end(&mut bytes).map_err(Error::Read)?;
    let rest_of_line = text.bytes().take(Limit::RowBytes.max());
    for byte in rest_of_line.take_while(|byte| !matches!(byte, Ok(b'\n' | b'\r'))) {
        bytes.push(byte.map_err(Error::Read)?);
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The file from the first block for which `skip` is false.
fn skip_blocks(file: &File, mut skip: impl FnMut(&[u8]) -> bool) -> Result<BufReader<File>> {
    let mut reader = BufReader::with_capacity(1 << 16, rewound(file)?);
    loop {
        let block = reader.fill_buf().map_err(Error::Read)?;
        let length = block.len();
        if length == 0 || !skip(block) {
            return Ok(reader);
        }
        reader.consume(length);
    }
}
