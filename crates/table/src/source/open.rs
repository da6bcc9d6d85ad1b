//! Opens a file or a folder with the reader of its format.

use super::delimited::TextFile;
use super::ipc::Ipc;
#[cfg(feature = "parquet")]
use super::parquet::Dataset;
use super::{Format, Input, open_file, pipe};
use crate::Result;
use std::io::Read;
use std::path::Path;

pub(crate) fn open(path: &Path) -> Result<Box<dyn Input>> {
    if path.is_dir() {
        #[cfg(feature = "parquet")]
        return Ok(Box::new(Dataset::of_folder(path)?));
        #[cfg(not(feature = "parquet"))]
        return Err(crate::Error::NoParquet);
    }
    let (mut file, start) = open_file(path)?;
    let format = Format::of(&start)?;
    if !path.is_file() {
        file = pipe::copy(start.chain(file), format)?;
    }
    Ok(match format {
        Format::Text => Box::new(TextFile::inspect(file, &start)?),
        Format::ArrowFile => Box::new(Ipc::File(file)),
        Format::ArrowStream => Box::new(Ipc::Stream(file)),
        #[cfg(feature = "parquet")]
        Format::Parquet => Box::new(Dataset::of_file(file)?),
        #[cfg(not(feature = "parquet"))]
        Format::Parquet => return Err(crate::Error::NoParquet),
    })
}
