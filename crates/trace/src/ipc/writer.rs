//! Writes batches of columns.

use std::collections::{HashMap, HashSet};
use std::io::{BufWriter, Write};
use std::path::Path;

use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_ipc::writer::FileWriter;
use arrow_schema::{ArrowError, Schema};
use crc32fast::Hasher;

use super::{CHECKSUMS_KEY, Checksums, Column};
use crate::{Error, Place};

/// A file being written. The first batch creates it and fixes its columns.
pub(crate) struct Writer {
    place: Place,
    metadata: HashMap<String, String>,
    file: Option<FileWriter<BufWriter<Box<dyn Write + Send>>>>,
    checksums: HashMap<String, Hasher>,
}

impl Writer {
    pub fn new(place: Place, metadata: HashMap<String, String>) -> Self {
        Self { place, metadata, file: None, checksums: HashMap::new() }
    }

    pub fn path(&self) -> &Path {
        self.place.path()
    }

    pub fn write(&mut self, rows: usize, columns: Vec<Column>) -> Result<(), Error> {
        let mut names = HashSet::new();
        if let Some(column) = columns.iter().find(|column| !names.insert(&column.name)) {
            return Err(self.invalid(format!("the name `{}` is used twice", column.name)));
        }
        // A refused batch must leave the checksums as they were.
        let mut checksums = self.checksums.clone();
        let (mut fields, mut arrays) = (Vec::new(), Vec::new());
        for column in columns {
            let checksum = checksums.entry(column.name.clone()).or_default();
            let (field, array) =
                column.into_arrow(rows, checksum).map_err(|reason| self.invalid(reason))?;
            fields.push(field);
            arrays.push(array);
        }
        let schema = Schema::new(fields);

        let failed = |error| write_error(self.place.path(), error);
        let file = match &mut self.file {
            Some(file) if file.schema().fields() == schema.fields() => file,
            Some(_) => return Err(self.invalid("a batch has other variables than the first")),
            unopened => {
                let file = self.place.create().map_err(Error::io("write", self.place.path()))?;
                let schema = schema.with_metadata(self.metadata.clone());
                unopened.insert(FileWriter::try_new_buffered(file, &schema).map_err(failed)?)
            }
        };
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        RecordBatch::try_new_with_options(file.schema().clone(), arrays, &options)
            .and_then(|batch| file.write(&batch))
            .map_err(failed)?;
        self.checksums = checksums;
        Ok(())
    }

    pub fn finish(self) -> Result<(), Error> {
        let Some(mut file) = self.file else {
            return Err(self.invalid("nothing was written"));
        };
        let checksums: Checksums =
            self.checksums.into_iter().map(|(name, sum)| (name, sum.finalize())).collect();
        file.write_metadata(CHECKSUMS_KEY, serde_json::json!(checksums).to_string());
        file.finish().map_err(|error| write_error(self.place.path(), error))
    }

    fn invalid(&self, reason: impl ToString) -> Error {
        Error::invalid(self.path(), reason)
    }
}

fn write_error(path: &Path, error: ArrowError) -> Error {
    match error {
        ArrowError::IoError(_, cause) => Error::io("write", path)(cause),
        other => Error::invalid(path, other),
    }
}
