//! The files of a fit's folder in memory, for another process or for ArviZ.

use super::model::{self, Extras};
use crate::record::{Record, Rows};
use crate::{Fit, Result, Run};
use arboleda_trace::{Files, Place};

fn pack(record: &Record, rows: &[Rows<'_>]) -> Result<Files> {
    let folder = Place::in_memory(Files::new());
    model::write(&folder, record, rows, Extras::default())?;
    Ok(folder.into_files())
}

impl Fit {
    /// The files of `model/` that [`save`](Self::save) would write. **They hold the training data.**
    pub fn pack(&self) -> Result<Files> {
        pack(&self.rest, &self.rows())
    }

    /// The fit that was [packed](Self::pack), in this version of arboleda or an earlier one.
    pub fn unpack(files: Files) -> Result<Self> {
        Self::new(model::read_from(&Place::in_memory(files))?)
    }

    /// The files for ArviZ that [`save`](Self::save) would write with these
    /// [options](crate::Destination), but with no limit on their size.
    pub fn groups(&self, keep_rows: bool, with_prior: bool) -> Result<Files> {
        let most_rows = if keep_rows { usize::MAX } else { super::destination::ROWS_KEPT };
        let folder = Place::in_memory(Files::new());
        self.write_groups(&folder, most_rows, with_prior)?;
        Ok(folder.into_files())
    }
}

impl Run<'_> {
    /// Its model and the state of its chains, which it starts if need be.
    pub fn pack(mut self) -> Result<Files> {
        self.start(&())?;
        pack(&self.record, &self.record.rows())
    }

    /// The run that was [packed](Self::pack), to go on in this process.
    pub fn unpack(files: Files) -> Result<Self> {
        Self::of(model::read_from(&Place::in_memory(files))?, 0, None).if_resumable()
    }
}
