//! Parquet files, Arrow IPC files and record batches as a source of rows.

use super::{Declared, Description, Origin, Source, rewound};
use crate::cell::{EXACT_BELOW, days_since_epoch};
use crate::store::Store;
use crate::{Error, Limit, Result};
use arrow::array::{Array, AsArray, RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Float64Type, Int64Type, TimeUnit};
use arrow::ipc::reader::{FileReader, StreamReader};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use std::fmt::Display;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Values are converted in slices of this many rows, which bounds the temporary arrays.
const SLICE_ROWS: usize = 8192;

type Batches = Box<dyn RecordBatchReader + Send>;

/// The kinds of file that hold Arrow data.
#[derive(Clone, Copy)]
pub(super) enum Container {
    Parquet,
    ArrowFile,
    ArrowStream,
}

impl Container {
    pub(super) fn check_shape(self, file: &File) -> Result<()> {
        let width = Typed::open(file, self)?.description.names.len();
        let file = rewound(file)?;
        // With no column selected, batches have their lengths and nothing is decompressed.
        let mut batches: Batches = match self {
            Self::Parquet => {
                let builder = guarded(|| ParquetRecordBatchReaderBuilder::try_new(file))?;
                let groups = builder.metadata().row_groups().iter();
                let rows = groups.map(|group| group.num_rows() as usize);
                return Limit::check_shape(rows.fold(0, usize::saturating_add), width);
            }
            Self::ArrowFile => Box::new(guarded(|| FileReader::try_new(file, Some(vec![])))?),
            Self::ArrowStream => Box::new(guarded(|| StreamReader::try_new(file, Some(vec![])))?),
        };
        let mut rows = 0_usize;
        while let Some(batch) = guarded(|| batches.next().transpose())? {
            rows = rows.saturating_add(batch.num_rows());
            Limit::check_shape(rows, width)?;
        }
        Ok(())
    }
}

/// The rows of Arrow record batches.
pub(crate) struct Typed {
    description: Description,
    batches: Batches,
    /// What is left of the current batch.
    pending: RecordBatch,
}

impl Typed {
    pub(super) fn open(file: &File, container: Container) -> Result<Self> {
        let file = rewound(file)?;
        Self::new(match container {
            Container::Parquet => {
                Box::new(guarded(|| ParquetRecordBatchReaderBuilder::try_new(file)?.build())?)
            }
            Container::ArrowFile => Box::new(guarded(|| FileReader::try_new_buffered(file, None))?),
            Container::ArrowStream => {
                Box::new(guarded(|| StreamReader::try_new_buffered(file, None))?)
            }
        })
    }

    pub(crate) fn from_batch(batch: &RecordBatch) -> Result<Self> {
        let batches = RecordBatchIterator::new([Ok(batch.clone())], batch.schema());
        Self::new(Box::new(batches))
    }

    fn new(batches: Batches) -> Result<Self> {
        let schema = batches.schema();
        let fields = schema.fields().iter();
        Limit::Columns.check(fields.len())?;
        Ok(Self {
            description: Description {
                names: fields.clone().map(|field| field.name().clone()).collect(),
                declared: fields.map(|field| declare(field.data_type())).collect(),
                origin: Origin::Typed,
            },
            batches,
            pending: RecordBatch::new_empty(arrow::datatypes::Schema::empty().into()),
        })
    }
}

impl Source for Typed {
    fn description(&self) -> &Description {
        &self.description
    }

    fn fill(&mut self, columns: &mut [Store], max_rows: usize) -> Result<usize> {
        let mut filled = 0;
        while filled < max_rows {
            let available = self.pending.num_rows();
            if available == 0 {
                match guarded(|| self.batches.next().transpose())? {
                    Some(batch) => self.pending = batch,
                    None => break,
                }
                Limit::Rows.check(self.pending.num_rows())?;
                continue;
            }
            let rows = available.min(max_rows - filled).min(SLICE_ROWS);
            let arrays = self.pending.columns().iter().zip(&self.description.declared);
            for (column, (array, declared)) in columns.iter_mut().zip(arrays) {
                if !matches!(declared, Declared::Unsupported(_)) {
                    append(column, &array.slice(0, rows))?;
                }
            }
            self.pending = self.pending.slice(rows, available - rows);
            filled += rows;
        }
        Ok(filled)
    }
}

fn declare(data_type: &DataType) -> Declared {
    use DataType::*;
    match data_type {
        Date32 | Date64 | Timestamp(..) => Declared::Dates,
        Dictionary(_, values) => match declare(values) {
            Declared::Nothing => Declared::Categories,
            declared => declared,
        },
        Null | Boolean | Utf8 | LargeUtf8 | Utf8View => Declared::Nothing,
        Time32(_) | Time64(_) | Duration(_) => Declared::Nothing,
        numeric if numeric.is_numeric() => Declared::Nothing,
        other => Declared::Unsupported(other.to_string()),
    }
}

/// Stores values as the same table saved as CSV would be stored.
fn append(column: &mut Store, array: &dyn Array) -> Result<()> {
    use DataType::*;
    match array.data_type() {
        Dictionary(_, values) => append(column, &guarded(|| cast(array, values))?),
        Date32 => append_ticks(column, array, 1, |days, _| days as f64),
        Date64 => append_ticks(column, array, 1000, days_since_epoch),
        Timestamp(unit, _) => append_ticks(column, array, per_second(unit), days_since_epoch),
        Time32(unit) | Time64(unit) | Duration(unit) => {
            let seconds = |whole, nanoseconds| whole as f64 + f64::from(nanoseconds) / 1e9;
            append_ticks(column, array, per_second(unit), seconds)
        }
        data_type if data_type.is_integer() || *data_type == Float64 => {
            let numbers = guarded(|| cast(array, &Float64))?;
            let numbers = numbers.as_primitive::<Float64Type>();
            if data_type.is_integer() && numbers.iter().flatten().any(|x| x.abs() >= EXACT_BELOW) {
                return append_text(column, array);
            }
            numbers.iter().for_each(|x| column.push_number(x.unwrap_or(f64::NAN)));
            Ok(())
        }
        // By way of its shortest decimal, a 32-bit 0.1 is the 0.1 of any other file.
        Float16 | Float32 | Decimal32(..) | Decimal64(..) | Decimal128(..) | Decimal256(..) => {
            let texts = guarded(|| cast(array, &LargeUtf8))?;
            texts.as_string::<i64>().iter().try_for_each(|text| {
                let text = text.unwrap_or_default();
                match text.parse() {
                    Ok(value) if f64::abs(value) < EXACT_BELOW => column.push_number(value),
                    _ => column.push_text(text)?,
                }
                Ok(())
            })
        }
        _ => append_text(column, array),
    }
}

fn append_text(column: &mut Store, array: &dyn Array) -> Result<()> {
    let texts = guarded(|| cast(array, &DataType::LargeUtf8))?;
    let mut texts = texts.as_string::<i64>().iter();
    texts.try_for_each(|text| column.push_text(text.unwrap_or_default()))
}

/// Stores counts of a fraction of a unit, as `value` of the whole units and their billionths.
fn append_ticks(
    column: &mut Store,
    array: &dyn Array,
    per_unit: i64,
    value: impl Fn(i64, u32) -> f64,
) -> Result<()> {
    let ticks = guarded(|| cast(array, &DataType::Int64))?;
    for ticks in ticks.as_primitive::<Int64Type>() {
        column.push_number(ticks.map_or(f64::NAN, |ticks| {
            let billionths = ticks.rem_euclid(per_unit) * (1_000_000_000 / per_unit);
            value(ticks.div_euclid(per_unit), billionths as u32)
        }));
    }
    Ok(())
}

fn per_second(unit: &TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1_000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => 1_000_000_000,
    }
}

/// Runs a decoder. Those of arrow and parquet panic on some damaged files.
fn guarded<T, E: Display>(decode: impl FnOnce() -> Result<T, E>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(decode)) {
        Ok(result) => result.map_err(|error| Error::Damaged(error.to_string())),
        Err(_) => Err(Error::Damaged("its parts do not fit together".to_owned())),
    }
}
