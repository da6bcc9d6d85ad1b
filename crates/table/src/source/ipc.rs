//! Arrow IPC files and streams.

use super::arrays::guarded;
use super::typed::Typed;
use super::{Input, Source, rewound};
use crate::{Limit, Result};
use arrow_array::RecordBatchReader;
use arrow_ipc::reader::{FileReader, StreamReader};
use std::fs::File;
use std::io::Read;

pub(super) enum Ipc {
    File(File),
    Stream(File),
}

impl Input for Ipc {
    fn check_shape(&self) -> Result<()> {
        let width = self.source()?.description().names.len();
        match self {
            Self::File(file) => {
                let file = rewound(file)?;
                check_batches(guarded(|| FileReader::try_new(file, Some(vec![])))?, width)
            }
            Self::Stream(file) => check_stream(rewound(file)?, width),
        }
    }

    fn source(&self) -> Result<Box<dyn Source>> {
        let (Self::File(file) | Self::Stream(file)) = self;
        let file = rewound(file)?;
        Ok(Box::new(match self {
            Self::File(_) => {
                Typed::from_reader(guarded(|| FileReader::try_new_buffered(file, None))?)?
            }
            Self::Stream(_) => {
                Typed::from_reader(guarded(|| StreamReader::try_new_buffered(file, None))?)?
            }
        }))
    }
}

/// Refuses a stream that has too many rows for a table of this width.
pub(super) fn check_stream(stream: impl Read, width: usize) -> Result<()> {
    // With no column selected, batches have their lengths and nothing is decompressed.
    check_batches(guarded(|| StreamReader::try_new(stream, Some(vec![])))?, width)
}

fn check_batches(mut batches: impl RecordBatchReader, width: usize) -> Result<()> {
    let mut rows = 0_usize;
    while let Some(batch) = guarded(|| batches.next().transpose())? {
        rows = rows.saturating_add(batch.num_rows());
        Limit::check_shape(rows, width)?;
    }
    Ok(())
}
