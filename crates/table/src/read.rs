//! Makes tables of a source: all of it at once, or chunk by chunk.

use crate::header::Header;
use crate::profile::{Profile, check_no_totals, interpret};
use crate::source::{self, Description, Input, Origin, Source, Typed};
use crate::store::Store;
use crate::table::Schema;
use crate::{Error, Limit, Result, Table};
use arrow_array::{RecordBatch, RecordBatchReader};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// Chunks of a wide file get fewer rows than were asked for, to stay within this many cells.
const CHUNK_CELLS: usize = 4_000_000;

impl Table {
    /// Reads a CSV, TSV, Parquet or Arrow IPC file, or a folder of Parquet files. The content tells
    /// the format, not the name.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let input = source::open(path.as_ref())?;
        input.check_shape()?;
        let table = Self::collect(&mut *input.source()?)?;
        if table.rows() == 0 {
            return Err(Error::NoRows);
        }
        Ok(table)
    }

    /// Reads a file of any length as tables of at most `rows` rows, in bounded memory.
    ///
    /// The file is read twice. The first pass, made here, checks its structure and settles what
    /// each column means, so every chunk is read as it would be in the whole table.
    pub fn chunks(path: impl AsRef<Path>, rows: usize) -> Result<Chunks> {
        let input = source::open(path.as_ref())?;
        let mut source = input.source()?;
        let width = source.description().names.len();
        let chunk_rows = rows.clamp(1, CHUNK_CELLS / width.max(1));

        let mut profiles = vec![Profile::default(); width];
        let mut total_rows = 0;
        while let (columns, rows @ 1..) = next_rows(&mut *source, chunk_rows)? {
            observe(&mut profiles, &columns);
            total_rows += rows;
        }
        if total_rows == 0 {
            return Err(Error::NoRows);
        }
        Ok(Chunks {
            schema: schema(source.description(), &profiles)?,
            source: Some(input.source()?),
            input,
            chunk_rows,
            rows_before: 0,
            total_rows,
        })
    }

    /// Takes in an Arrow record batch. Columns of 64-bit floats without nulls are shared, and others copied.
    pub fn from_arrow(batch: &RecordBatch) -> Result<Self> {
        Limit::check_shape(batch.num_rows(), batch.num_columns())?;
        Self::collect(&mut Typed::from_batch(batch)?)
    }

    /// Takes in a stream of Arrow record batches.
    pub fn from_arrow_stream(batches: impl RecordBatchReader + Send + 'static) -> Result<Self> {
        Self::collect(&mut Typed::from_reader(batches)?)
    }

    fn collect(source: &mut dyn Source) -> Result<Self> {
        let (columns, rows) = next_rows(source, Limit::Rows.max() + 1)?;
        Limit::check_shape(rows, columns.len())?;
        let mut profiles = vec![Profile::default(); columns.len()];
        observe(&mut profiles, &columns);
        let schema = schema(source.description(), &profiles)?;
        Ok(Self::new(schema, columns, rows, 0))
    }
}

/// The rows of a file as consecutive tables; see [`Table::chunks`]. It ends after an error.
pub struct Chunks {
    input: Box<dyn Input>,
    schema: Arc<Schema>,
    source: Option<Box<dyn Source>>,
    chunk_rows: usize,
    rows_before: usize,
    total_rows: usize,
}

impl Chunks {
    /// The number of rows in the whole file.
    pub fn rows(&self) -> usize {
        self.total_rows
    }

    /// All rows of the file as one table. No chunks follow, until a [`rewind`](Self::rewind).
    pub fn whole(&mut self) -> Result<Table> {
        Limit::check_shape(self.total_rows, self.schema.meanings.len())?;
        self.source = None;
        let (columns, rows) = next_rows(&mut *self.input.source()?, self.total_rows)?;
        Ok(Table::new(self.schema.clone(), columns, rows, 0))
    }

    /// Starts again at the first row, also if the file is a pipe.
    pub fn rewind(&mut self) -> Result<()> {
        (self.source, self.rows_before) = (Some(self.input.source()?), 0);
        Ok(())
    }
}

impl Iterator for Chunks {
    type Item = Result<Table>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut source = self.source.take()?;
        match next_rows(&mut *source, self.chunk_rows) {
            Err(error) => Some(Err(error)),
            Ok((_, 0)) => None,
            Ok((columns, rows)) => {
                let table = Table::new(self.schema.clone(), columns, rows, self.rows_before);
                self.rows_before += rows;
                self.source = Some(source);
                Some(Ok(table))
            }
        }
    }
}

impl fmt::Debug for Chunks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Chunks");
        fields.field("rows", &self.total_rows).finish_non_exhaustive()
    }
}

fn next_rows(source: &mut dyn Source, max_rows: usize) -> Result<(Vec<Store>, usize)> {
    let mut columns = vec![Store::default(); source.description().names.len()];
    let rows = source.fill(&mut columns, max_rows)?;
    Ok((columns, rows))
}

fn observe(profiles: &mut [Profile], columns: &[Store]) {
    for (profile, cells) in profiles.iter_mut().zip(columns) {
        profile.observe(cells);
    }
}

fn schema(description: &Description, profiles: &[Profile]) -> Result<Arc<Schema>> {
    if description.origin != Origin::Typed {
        check_no_totals(profiles)?;
    }
    Ok(Arc::new(Schema {
        header: Header::new(&description.names, &description.index),
        orders: description.orders.clone(),
        meanings: interpret(profiles, &description.declared, description.origin),
    }))
}
