//! Copies a pipe to a temporary file, which can be read twice, and stops one that has no end.

use super::layout::SAMPLE_ROWS;
use super::{Format, ipc};
use crate::{Error, Limit, Result};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};

pub(super) fn copy(pipe: impl Read, format: Format) -> Result<File> {
    let copy = tempfile::tempfile().map_err(Error::Read)?;
    let pipe = pipe.take(Limit::PipeBytes.max() as u64 + 1);
    let mut tee = BufReader::with_capacity(1 << 16, Tee { pipe, copy });
    let checked = match format {
        Format::Text => check_lines(&mut tee),
        Format::ArrowStream => ipc::check_stream(&mut tee, 1),
        // These give their number of rows only at their end.
        Format::Parquet | Format::ArrowFile => Ok(()),
    };
    let copied = checked.and_then(|()| io::copy(&mut tee, &mut io::sink()).map_err(Error::Read));
    let Tee { pipe, copy } = tee.into_inner();
    if pipe.limit() == 0 {
        return Err(Error::TooLarge(Limit::PipeBytes));
    }
    copied.map(|_| copy)
}

/// Takes each line for a row, since the layout of the text is not known yet.
fn check_lines(text: &mut impl BufRead) -> Result<()> {
    let (mut feeds, mut returns, mut line_bytes) = (0, 0, 0);
    while let block @ [_, ..] = text.fill_buf().map_err(Error::Read)? {
        for byte in block {
            match byte {
                b'\n' => (feeds, line_bytes) = (feeds + 1, 0),
                b'\r' => (returns, line_bytes) = (returns + 1, 0),
                _ => line_bytes += 1,
            }
        }
        Limit::Rows.check(usize::max(feeds, returns).saturating_sub(SAMPLE_ROWS))?;
        Limit::RowBytes.check(line_bytes)?;
        let length = block.len();
        text.consume(length);
    }
    Ok(())
}

/// Writes all that is read from `pipe` to `copy`.
struct Tee<R> {
    pipe: R,
    copy: File,
}

impl<R: Read> Read for Tee<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.pipe.read(buffer)?;
        self.copy.write_all(&buffer[..length])?;
        Ok(length)
    }
}
