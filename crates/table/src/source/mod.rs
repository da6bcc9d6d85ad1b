//! Sources of rows, one for each supported format.

mod arrays;
mod delimited;
mod description;
mod ipc;
mod layout;
mod open;
#[cfg(feature = "parquet")]
mod parquet;
mod pipe;
mod records;
mod typed;

pub(crate) use description::{Declared, Description, Order, Origin};
pub(crate) use open::open;
pub(crate) use typed::Typed;

use crate::store::Store;
use crate::{Error, Result};
use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

/// Rows that are read once, in order.
pub(crate) trait Source: Send {
    fn description(&self) -> &Description;

    /// Puts `max_rows` rows in the empty `columns`, or all that are left, and returns how many.
    fn fill(&mut self, columns: &mut [Store], max_rows: usize) -> Result<usize>;
}

/// An open file or folder that can be read several times, by one source at a time.
pub(crate) trait Input: Send {
    /// Refuses a table that is too large to hold whole, without holding any of it.
    fn check_shape(&self) -> Result<()>;

    /// The rows from the first on.
    fn source(&self) -> Result<Box<dyn Source>>;
}

#[derive(Clone, Copy)]
enum Format {
    Text,
    Parquet,
    ArrowFile,
    ArrowStream,
}

impl Format {
    fn of(start: &[u8]) -> Result<Self> {
        match start {
            // A page header follows the magic, or the footer of a file without rows.
            [b'P', b'A', b'R', b'1', 0x15, ..] => Ok(Self::Parquet),
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => Ok(Self::ArrowFile),
            [0xFF, 0xFF, 0xFF, 0xFF, ..] => Ok(Self::ArrowStream),
            [b'F', b'E', b'A', b'1', ..] => Err(Error::Format("in version 1 of Feather")),
            [b'P', b'K', 3, 4, ..] => Err(Error::Format("a workbook or a zip archive")),
            [0xD0, 0xCF, 0x11, 0xE0, ..] => Err(Error::Format("an Excel workbook")),
            [0x1F, 0x8B, ..] => Err(Error::Format("compressed with gzip")),
            _ => Ok(Self::Text),
        }
    }
}

/// The file, and the first bytes, which have been read from it.
fn open_file(path: &Path) -> Result<(File, Vec<u8>)> {
    let mut start = Vec::new();
    let opened = File::open(path).and_then(|file| {
        (&file).take(8).read_to_end(&mut start)?;
        Ok((file, start))
    });
    opened.map_err(|cause| Error::Open { path: path.to_owned(), cause })
}

/// Another handle on `file`, at its start. Handles share their position.
fn rewound(file: &File) -> Result<File> {
    let mut file = file.try_clone().map_err(Error::Read)?;
    file.rewind().map_err(Error::Read)?;
    Ok(file)
}
