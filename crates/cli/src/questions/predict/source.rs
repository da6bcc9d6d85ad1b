//! The rows to predict, a part at a time.

use anyhow::Result;
use arboleda::Table;
use arboleda::table::Chunks;
use std::path::Path;

/// The rows of a part.
const PART_ROWS: usize = 16_384;

pub enum Source {
    /// Only one part of it is held at once.
    File(Chunks),
    Memory(Table),
}

impl Source {
    pub fn new(table: Option<Table>, file: &Path) -> Result<Self> {
        Ok(match table {
            Some(table) => Self::Memory(table),
            None => Self::File(Table::chunks(file, PART_ROWS)?),
        })
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::File(chunks) => chunks.rows(),
            Self::Memory(table) => table.rows(),
        }
    }

    pub fn whole(&mut self) -> Result<Table> {
        match self {
            Self::File(chunks) => Ok(chunks.whole()?),
            Self::Memory(table) => Ok(table.clone()),
        }
    }

    pub fn for_each_part(&mut self, mut task: impl FnMut(Table) -> Result<()>) -> Result<()> {
        match self {
            Self::File(chunks) => {
                chunks.rewind()?;
                chunks.try_for_each(|part| task(part?))
            }
            Self::Memory(table) => table.parts(PART_ROWS).try_for_each(task),
        }
    }
}
