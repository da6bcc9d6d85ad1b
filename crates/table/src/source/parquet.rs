//! A Parquet file, or a folder of them as Spark, Dask and pyarrow write one table.

use super::arrays::guarded;
use super::typed::{Batches, Typed, describe, supported};
use super::{Declared, Description, Format, Input, Order, Source, open_file};
use crate::cell::Token;
use crate::{Error, Limit, Result};
use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions, StringArray};
use arrow_ipc::convert::try_schema_from_ipc_buffer;
use arrow_schema::{ArrowError, DataType, Field, Schema, TimeUnit};
use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ProjectionMask};
use parquet::basic::Type;
use percent_encoding::percent_decode_str;
use std::fs::{self, File};
use std::io;
use std::iter::{once, repeat_n};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How a folder's name spells a missing value.
const NULL_KEY: &str = "__HIVE_DEFAULT_PARTITION__";

pub(super) struct Dataset {
    description: Description,
    parts: Vec<Arc<Part>>,
}

/// One file.
struct Part {
    /// The files of a folder are not held open, since there may be thousands.
    open: Box<dyn Fn() -> io::Result<File> + Send + Sync>,
    metadata: ArrowReaderMetadata,
    /// The positions of the columns that are read.
    columns: Vec<usize>,
    /// Further columns, from the names of folders such as `year=2024`.
    keys: Vec<(String, Option<String>)>,
}

impl Dataset {
    pub(super) fn of_file(file: File) -> Result<Self> {
        let (metadata, description) = inspect(&file)?;
        let (open, columns) =
            (Box::new(move || file.try_clone()), supported(&description.declared));
        let part = Part { open, metadata, columns, keys: Vec::new() };
        Ok(Self { description, parts: vec![part.into()] })
    }

    pub(super) fn of_folder(folder: &Path) -> Result<Self> {
        let (mut whole, mut parts) = (None::<Description>, Vec::new());
        for path in files_in(folder)? {
            let refuse = |problem| Err(Error::Folder { path: path.clone(), problem });
            let (file, start) = open_file(&path)?;
            if !matches!(Format::of(&start), Ok(Format::Parquet)) {
                return refuse("is not a Parquet file");
            }
            let (metadata, mut description) = inspect(&file)?;
            let columns = supported(&description.declared);
            let mut keys = keys_of(path.strip_prefix(folder).unwrap_or(&path));
            keys.retain(|(name, _)| !description.names.contains(name));
            for (name, value) in &keys {
                let is_word = value.as_deref().is_some_and(|value| Token::of(value) == Token::Word);
                description.names.push(name.clone());
                description.declared.push(if is_word { Declared::Strings } else { Declared::Text });
                description.orders.push(Order::new());
            }
            if !unite(whole.get_or_insert_with(|| description.clone()), description) {
                return refuse("has other columns or types than the files before it");
            }
            let open = Box::new(move || File::open(&path));
            parts.push(Arc::new(Part { open, metadata, columns, keys }));
        }
        let empty = || Error::Folder { path: folder.to_owned(), problem: "has none" };
        Ok(Self { description: whole.ok_or_else(empty)?, parts })
    }
}

impl Input for Dataset {
    fn check_shape(&self) -> Result<()> {
        let groups = self.parts.iter().flat_map(|part| part.metadata.metadata().row_groups());
        let rows = groups.map(|group| group.num_rows() as usize).fold(0, usize::saturating_add);
        Limit::check_shape(rows, self.description.names.len())
    }

    fn source(&self) -> Result<Box<dyn Source>> {
        // A batch that spanned two row groups would lose the order of their dictionaries.
        let batches = self.parts.clone().into_iter().flat_map(|part| {
            (0..part.metadata.metadata().num_row_groups()).flat_map(move |group| {
                part.clone().row_group(group).unwrap_or_else(|error| Box::new(once(Err(error))))
            })
        });
        Ok(Box::new(Typed::new(self.description.clone(), Box::new(batches))))
    }
}

impl Part {
    fn row_group(self: Arc<Self>, group: usize) -> Result<Batches, ArrowError> {
        let columns = ProjectionMask::roots(self.metadata.parquet_schema(), self.columns.clone());
        let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(
            (self.open)()?,
            self.metadata.clone(),
        );
        let reader = reader.with_row_groups(vec![group]).with_projection(columns).build()?;
        Ok(Box::new(reader.map(move |batch| self.with_keys(batch?))))
    }

    fn with_keys(&self, batch: RecordBatch) -> Result<RecordBatch, ArrowError> {
        let (schema, mut arrays, rows) = batch.into_parts();
        let mut fields = schema.fields().to_vec();
        for (name, value) in &self.keys {
            fields.push(Field::new(name, DataType::Utf8, true).into());
            arrays
                .push(Arc::new(StringArray::from_iter(repeat_n(value.as_ref(), rows))) as ArrayRef);
        }
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        RecordBatch::try_new_with_options(Schema::new(fields).into(), arrays, &options)
    }
}

/// How to read a file, and what its columns are.
fn inspect(file: &File) -> Result<(ArrowReaderMetadata, Description)> {
    let found = guarded(|| ArrowReaderMetadata::load(file, ArrowReaderOptions::new()))?;
    let mut description = describe(found.schema())?;
    // Parquet has no timestamps in seconds, and the reader drops the zone along with the unit.
    let written = written_schema(&found).unwrap_or_else(Schema::empty);
    for (declared, field) in description.declared.iter_mut().zip(written.fields()) {
        if let (Declared::Dates { zone }, DataType::Timestamp(_, Some(own))) =
            (declared, field.data_type())
        {
            *zone = Some(own.to_string());
        }
    }

    let stored = found.parquet_schema().root_schema().get_fields();
    let fields = found.schema().fields().iter().zip(stored).map(|(field, stored)| {
        let is_int96 = stored.is_primitive() && stored.get_physical_type() == Type::INT96;
        Field::clone(field).with_data_type(match field.data_type() {
            // Nanoseconds wrap around outside the years 1677 to 2262.
            DataType::Timestamp(_, zone) if is_int96 => {
                DataType::Timestamp(TimeUnit::Microsecond, zone.clone())
            }
            // Only those of strings are stored as they were. The reader would make up the others.
            DataType::Dictionary(_, values) if !values.is_string() => DataType::clone(values),
            other => other.clone(),
        })
    });
    let options =
        ArrowReaderOptions::new().with_schema(Schema::new(fields.collect::<Vec<_>>()).into());
    let metadata = guarded(|| ArrowReaderMetadata::try_new(found.metadata().clone(), options))?;
    Ok((metadata, description))
}

/// The Arrow schema that the file's writer had, if it left one.
fn written_schema(metadata: &ArrowReaderMetadata) -> Option<Schema> {
    let entries = metadata.metadata().file_metadata().key_value_metadata()?;
    let entry = entries.iter().find(|entry| entry.key == ARROW_SCHEMA_META_KEY)?;
    let bytes = BASE64_STANDARD.decode(entry.value.as_ref()?).ok()?;
    guarded(|| try_schema_from_ipc_buffer(&bytes)).ok()
}

/// Whether `part` has the columns of `whole`. One that has no type in either takes the other's.
fn unite(whole: &mut Description, part: Description) -> bool {
    let agree = |(whole, part): (&mut Declared, Declared)| {
        if *whole == Declared::Text && part.is_supported() {
            *whole = part.clone();
        }
        *whole == part || part == Declared::Text && whole.is_supported()
    };
    whole.names == part.names && whole.declared.iter_mut().zip(part.declared).all(agree)
}

/// The files in and below a folder, by name, without markers such as `_SUCCESS` and hidden files.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries.map_err(|cause| Error::Open { path: folder.to_owned(), cause })?;
    entries.retain(|entry| !entry.file_name().to_string_lossy().starts_with(['_', '.']));
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for path in entries.iter().map(fs::DirEntry::path) {
        files.extend(if path.is_dir() { files_in(&path)? } else { vec![path] });
    }
    Ok(files)
}

fn keys_of(file: &Path) -> Vec<(String, Option<String>)> {
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let folders = file.parent().into_iter().flatten();
    let keys = folders.filter_map(|folder| folder.to_str()?.split_once('='));
    keys.map(|(name, value)| (decode(name), (value != NULL_KEY).then(|| decode(value)))).collect()
}
