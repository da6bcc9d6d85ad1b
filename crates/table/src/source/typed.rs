//! Arrow record batches, from whatever file, as a source of rows.

use super::arrays::{append, declare, guarded};
use super::{Declared, Description, Origin, Source};
use crate::store::Store;
use crate::{Limit, Result};
use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow_schema::{ArrowError, Schema};

/// Values are converted in slices of this many rows, which bounds the temporary arrays.
const SLICE_ROWS: usize = 8192;

/// Polars marks categories that have no order, and lists them as they first appear.
const UNORDERED: &str = "_PL_CATEGORICAL2";

pub(super) type Batches = Box<dyn Iterator<Item = Result<RecordBatch, ArrowError>> + Send>;

/// The rows of Arrow record batches.
pub(crate) struct Typed {
    description: Description,
    /// These hold only the columns of supported types.
    batches: Batches,
    /// What is left of the current batch.
    pending: RecordBatch,
}

/// What a schema says of its columns.
pub(super) fn describe(schema: &Schema) -> Result<Description> {
    let fields = schema.fields().iter();
    Limit::Columns.check(fields.len())?;
    let names = fields.clone().map(|field| field.name().clone()).collect();
    let declared = fields.map(|field| declare(field)).collect();

    let pandas = schema.metadata.get("pandas").and_then(|json| serde_json::from_str(json).ok());
    let pandas: serde_json::Value = pandas.unwrap_or_default();
    let index = pandas["index_columns"].as_array().into_iter().flatten();
    let index = index.filter_map(|name| Some(name.as_str()?.to_owned())).collect();
    Ok(Description { index, ..Description::new(names, declared, Origin::Typed) })
}

/// The positions of the columns that are read.
pub(super) fn supported(declared: &[Declared]) -> Vec<usize> {
    (0..declared.len()).filter(|&at| declared[at].is_supported()).collect()
}

impl Typed {
    pub(super) fn new(description: Description, batches: Batches) -> Self {
        Self { description, batches, pending: RecordBatch::new_empty(Schema::empty().into()) }
    }

    pub(crate) fn from_reader(reader: impl RecordBatchReader + Send + 'static) -> Result<Self> {
        let description = describe(&reader.schema())?;
        let supported = supported(&description.declared);
        Ok(Self::new(description, Box::new(reader.map(move |batch| batch?.project(&supported)))))
    }

    pub(crate) fn from_batch(batch: &RecordBatch) -> Result<Self> {
        Self::from_reader(RecordBatchIterator::new([Ok(batch.clone())], batch.schema()))
    }

    /// Takes in the categories that the dictionaries of the next batch list.
    fn learn_orders(&mut self, batch: &RecordBatch) -> Result<()> {
        for (slot, at) in supported(&self.description.declared).into_iter().enumerate() {
            let (field, declared) =
                (batch.schema_ref().field(slot), &self.description.declared[at]);
            let listed = |batch: &RecordBatch| {
                Some(batch.columns().get(slot)?.as_any_dictionary_opt()?.values().to_data())
            };
            let Some(values) = listed(batch) else { continue };
            let is_known = listed(&self.pending).is_some_and(|last| last.ptr_eq(&values));
            if is_known || field.metadata().contains_key(UNORDERED) {
                continue;
            }
            let (mut labels, order) = (Store::default(), &mut self.description.orders[at]);
            append(&mut labels, batch.column(slot).as_any_dictionary().values(), field, declared)?;
            for label in (0..values.len()).filter_map(|row| labels.written(row)) {
                let next = order.len();
                // A column with more is refused as categories, and streaming must not hold them.
                if next <= Limit::Levels.max() {
                    order.entry(label.into()).or_insert(next);
                }
            }
        }
        Ok(())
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
                let Some(batch) = guarded(|| self.batches.next().transpose())? else { break };
                Limit::Rows.check(batch.num_rows())?;
                self.learn_orders(&batch)?;
                self.pending = batch;
                continue;
            }
            let rows = available.min(max_rows - filled);
            let declared = &self.description.declared;
            for (slot, at) in supported(declared).into_iter().enumerate() {
                let (array, field) =
                    (self.pending.column(slot), self.pending.schema_ref().field(slot));
                let floats = array.as_primitive_opt::<Float64Type>();
                if let Some(floats) =
                    floats.filter(|floats| filled == 0 && floats.null_count() == 0)
                {
                    columns[at] = Store::sharing(floats.values().slice(0, rows));
                    continue;
                }
                for first in (0..rows).step_by(SLICE_ROWS) {
                    let slice = array.slice(first, SLICE_ROWS.min(rows - first));
                    append(&mut columns[at], &slice, field, &declared[at])?;
                }
            }
            self.pending = self.pending.slice(rows, available - rows);
            filled += rows;
        }
        Ok(filled)
    }
}
