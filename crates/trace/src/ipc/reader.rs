//! Reads one column at a time, from the file straight into its vector.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use arrow::datatypes::Schema;
use arrow::util::bit_iterator::BitIterator;
use bytemuck::Pod;
use crc32fast::Hasher;

use super::index::{Index, Kind, Span, read_at};
use crate::{Error, Values};

/// An open file whose structure has been checked.
pub(crate) struct Reader {
    path: PathBuf,
    file: File,
    index: Index,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut file = File::open(path).map_err(Error::io("read", path))?;
        let index = Index::read(&mut file, path)?;
        Ok(Self { path: path.into(), file, index })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn schema(&self) -> &Schema {
        &self.index.schema
    }

    pub fn rows(&self) -> usize {
        self.index.rows
    }

    pub fn values_per_row(&self, column: usize) -> usize {
        self.index.columns[column].values_per_row()
    }

    /// All the values of a column, row after row.
    pub fn read(&mut self, column: usize) -> Result<Values, Error> {
        let name = self.index.schema.field(column).name();
        let column = &self.index.columns[column];
        let mut source =
            Source { file: &mut self.file, spans: &column.spans, checksum: Hasher::new() };
        let values = match column.kind {
            Kind::F64 => source.numbers().map(Values::F64),
            Kind::I64 => source.numbers().map(Values::I64),
            Kind::Bool => source.flags().map(Values::Bool),
            Kind::U8 => source.numbers().map(Values::U8),
            Kind::U32 => source.numbers().map(Values::U32),
        }
        .map_err(Error::io("read", &self.path))?;

        let checksums = &self.index.checksums;
        if !checksums.is_empty() && checksums.get(name) != Some(&source.checksum.finalize()) {
            return Err(Error::damaged(
                &self.path,
                format!("`{name}` does not match its checksum"),
            ));
        }
        Ok(values)
    }
}

/// The bytes of one column.
struct Source<'a> {
    file: &'a mut File,
    spans: &'a [Span],
    checksum: Hasher,
}

impl Source<'_> {
    fn numbers<T: Pod>(&mut self) -> io::Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.spans.iter().map(|span| span.count).sum()];
        let mut filled = 0;
        for span in self.spans {
            self.fill(span, bytemuck::cast_slice_mut(&mut values[filled..][..span.count]))?;
            filled += span.count;
        }
        Ok(values)
    }

    fn flags(&mut self) -> io::Result<Vec<bool>> {
        let mut values = Vec::new();
        for span in self.spans {
            let mut bits = vec![0; span.count.div_ceil(8)];
            self.fill(span, &mut bits)?;
            values.extend(BitIterator::new(&bits, 0, span.count));
        }
        Ok(values)
    }

    fn fill(&mut self, span: &Span, bytes: &mut [u8]) -> io::Result<()> {
        read_at(self.file, span.offset, bytes)?;
        self.checksum.update(bytes);
        Ok(())
    }
}
