//! Writes batches of columns, handing their vectors to Arrow without copying them.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow::array::{
    ArrayRef, BooleanArray, FixedSizeListArray, Float64Array, Int64Array, RecordBatch,
    RecordBatchOptions, UInt8Array, UInt32Array,
};
use arrow::datatypes::{Field, Schema};
use arrow::error::ArrowError;
use arrow::ipc::writer::FileWriter;
use crc32fast::Hasher;

use super::{CHECKSUMS_KEY, Checksums};
use crate::{Error, Values};

/// One column of one batch.
pub(crate) struct Column {
    pub name: String,
    /// The length of each row's list, or `None` for a single value.
    pub list_len: Option<usize>,
    pub metadata: HashMap<String, String>,
    pub values: Values,
}

/// A file being written. The first batch creates it and fixes its columns.
pub(crate) struct Writer {
    path: PathBuf,
    metadata: HashMap<String, String>,
    file: Option<FileWriter<BufWriter<File>>>,
    checksums: HashMap<String, Hasher>,
}

impl Writer {
    pub fn new(path: &Path, metadata: HashMap<String, String>) -> Self {
        Self { path: path.into(), metadata, file: None, checksums: HashMap::new() }
    }

    pub fn path(&self) -> &Path {
        &self.path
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
            let (field, array) = self.encode(rows, column, checksum)?;
            fields.push(field);
            arrays.push(array);
        }
        let schema = Schema::new(fields);

        let failed = |error| write_error(&self.path, error);
        let file = match &mut self.file {
            Some(file) if file.schema().fields() == schema.fields() => file,
            Some(_) => return Err(self.invalid("a batch has other variables than the first")),
            unopened => {
                let file = File::create(&self.path).map_err(Error::io("write", &self.path))?;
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
        file.finish().map_err(|error| write_error(&self.path, error))
    }

    fn encode(
        &self,
        rows: usize,
        column: Column,
        checksum: &mut Hasher,
    ) -> Result<(Field, ArrayRef), Error> {
        let Column { name, list_len, metadata, values } = column;
        let (found, per_row) = (values.len(), list_len.unwrap_or(1));
        let Ok(size) = i32::try_from(per_row) else {
            let limit = i32::MAX;
            return Err(
                self.invalid(format!("`{name}` has {per_row} elements; the limit is {limit}"))
            );
        };
        if rows.checked_mul(per_row) != Some(found) {
            return Err(
                self.invalid(format!("`{name}` has {found} values, not {rows} × {per_row}"))
            );
        }

        let (mut array, bytes): (ArrayRef, _) = match values {
            Values::F64(values) => (Arc::new(Float64Array::from(values)), found * 8),
            Values::I64(values) => (Arc::new(Int64Array::from(values)), found * 8),
            Values::Bool(values) => (Arc::new(BooleanArray::from(values)), found.div_ceil(8)),
            Values::U8(values) => (Arc::new(UInt8Array::from(values)), found),
            Values::U32(values) => (Arc::new(UInt32Array::from(values)), found * 4),
        };
        checksum.update(&array.to_data().buffers()[0][..bytes]);
        if list_len.is_some() {
            let item = Arc::new(Field::new_list_field(array.data_type().clone(), false));
            let list = FixedSizeListArray::try_new_with_length(item, size, array, None, rows);
            array = Arc::new(list.map_err(|error| self.invalid(error))?);
        }
        Ok((Field::new(name, array.data_type().clone(), false).with_metadata(metadata), array))
    }

    fn invalid(&self, reason: impl ToString) -> Error {
        Error::invalid(&self.path, reason)
    }
}

fn write_error(path: &Path, error: ArrowError) -> Error {
    match error {
        ArrowError::IoError(_, cause) => Error::io("write", path)(cause),
        other => Error::invalid(path, other),
    }
}
