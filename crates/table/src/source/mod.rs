//! Opens a file of any supported format as a source of rows.

mod delimited;
mod layout;
mod records;
mod typed;

pub(crate) use typed::Typed;

use crate::store::Store;
use crate::{Error, Result};
use delimited::{Delimited, TextFile};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use typed::Container;

/// Rows that are read once, in order.
pub(crate) trait Source: Send {
    fn description(&self) -> &Description;

    /// Appends `max_rows` rows to `columns`, or all that are left, and returns how many.
    fn fill(&mut self, columns: &mut [Store], max_rows: usize) -> Result<usize>;
}

/// What a source knows of its columns before any row is read.
#[derive(Debug)]
pub(crate) struct Description {
    pub(crate) names: Vec<String>,
    pub(crate) declared: Vec<Declared>,
    pub(crate) origin: Origin,
}

/// What a column's type says beyond its cells.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Declared {
    Nothing,
    /// The stored numbers are days since 1970.
    Dates,
    Categories,
    /// A type such as a list, by name. No cells are stored.
    Unsupported(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    /// Text with this separator.
    Delimited(u8),
    Typed,
}

/// An open file that can be read several times, by one source at a time.
pub(crate) struct Input {
    file: File,
    format: Format,
}

enum Format {
    Text(TextFile),
    Typed(Container),
}

impl Input {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let (file, start) =
            open_seekable(path).map_err(|cause| Error::Open { path: path.to_owned(), cause })?;
        let format = match start[..] {
            // A page header follows the magic, or the footer of a file without rows.
            [b'P', b'A', b'R', b'1', 0x15, ..] => Format::Typed(Container::Parquet),
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => Format::Typed(Container::ArrowFile),
            [0xFF, 0xFF, 0xFF, 0xFF, ..] => Format::Typed(Container::ArrowStream),
            [b'F', b'E', b'A', b'1', ..] => return Err(Error::Format("in version 1 of Feather")),
            [b'P', b'K', 3, 4, ..] => return Err(Error::Format("a workbook or a zip archive")),
            [0xD0, 0xCF, 0x11, 0xE0, ..] => return Err(Error::Format("an Excel workbook")),
            [0x1F, 0x8B, ..] => return Err(Error::Format("compressed with gzip")),
            _ => Format::Text(TextFile::inspect(&file, &start)?),
        };
        Ok(Self { file, format })
    }

    /// Refuses a table that is too large to hold whole, without holding any of it.
    pub(crate) fn check_shape(&self) -> Result<()> {
        match &self.format {
            Format::Text(text) => text.check_shape(&self.file),
            Format::Typed(container) => container.check_shape(&self.file),
        }
    }

    /// The rows from the first on.
    pub(crate) fn source(&self) -> Result<Box<dyn Source>> {
        Ok(match &self.format {
            Format::Text(text) => Box::new(Delimited::open(&self.file, text)?),
            Format::Typed(container) => Box::new(Typed::open(&self.file, *container)?),
        })
    }
}

/// The file and its first bytes. A pipe is copied to a temporary file.
fn open_seekable(path: &Path) -> io::Result<(File, Vec<u8>)> {
    let mut file = File::open(path)?;
    if file.rewind().is_err() {
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut file, &mut copy)?;
        copy.rewind()?;
        file = copy;
    }
    let mut start = Vec::new();
    (&file).take(8).read_to_end(&mut start)?;
    Ok((file, start))
}

/// Another handle on `file`, at its start. Handles share their position.
fn rewound(file: &File) -> Result<File> {
    let mut file = file.try_clone().map_err(Error::Read)?;
    file.rewind().map_err(Error::Read)?;
    Ok(file)
}
