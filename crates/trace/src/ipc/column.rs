//! A column of a file, and its form in Arrow.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type, UInt8Type, UInt32Type};
use arrow_array::{
    Array, ArrayRef, BooleanArray, FixedSizeListArray, Float64Array, Int64Array, UInt8Array,
    UInt32Array,
};
use arrow_schema::{DataType, Field};
use crc32fast::Hasher;

use crate::Values;

/// The values of one column, row after row.
pub(crate) struct Column {
    pub name: String,
    /// The length of each row's list, or `None` for a single value.
    pub list_len: Option<usize>,
    pub metadata: HashMap<String, String>,
    pub values: Values,
}

impl Column {
    /// The column of `field`, with no rows yet.
    pub(super) fn empty(field: &Field) -> Result<Self, String> {
        let (element, list_len) = match field.data_type() {
            DataType::FixedSizeList(item, len @ 0..) => (item.data_type(), Some(*len as usize)),
            plain => (plain, None),
        };
        let values = match element {
            DataType::Float64 => Values::F64(Vec::new()),
            DataType::Int64 => Values::I64(Vec::new()),
            DataType::Boolean => Values::Bool(Vec::new()),
            DataType::UInt8 => Values::U8(Vec::new()),
            DataType::UInt32 => Values::U32(Vec::new()),
            _ => return Err(format!("`{}` has the type {}", field.name(), field.data_type())),
        };
        let metadata = field.metadata().iter().map(|(key, value)| (key.clone(), value.clone()));
        Ok(Self { name: field.name().clone(), list_len, metadata: metadata.collect(), values })
    }

    /// Appends the rows of `array`, which has the type of this column's field.
    pub(super) fn extend(&mut self, array: &ArrayRef, checksum: &mut Hasher) {
        let flat = array.as_fixed_size_list_opt().map_or(array, FixedSizeListArray::values);
        add_to_checksum(flat, checksum);
        match &mut self.values {
            Values::F64(all) => all.extend_from_slice(flat.as_primitive::<Float64Type>().values()),
            Values::I64(all) => all.extend_from_slice(flat.as_primitive::<Int64Type>().values()),
            Values::Bool(all) => all.extend(flat.as_boolean().values()),
            Values::U8(all) => all.extend_from_slice(flat.as_primitive::<UInt8Type>().values()),
            Values::U32(all) => all.extend_from_slice(flat.as_primitive::<UInt32Type>().values()),
        }
    }

    /// Hands the vector to Arrow without copying it.
    pub(super) fn into_arrow(
        self,
        rows: usize,
        checksum: &mut Hasher,
    ) -> Result<(Field, ArrayRef), String> {
        let Self { name, list_len, metadata, values } = self;
        let (found, per_row) = (values.len(), list_len.unwrap_or(1));
        let size = i32::try_from(per_row)
            .map_err(|_| format!("`{name}` has {per_row} elements; the limit is {}", i32::MAX))?;
        if rows.checked_mul(per_row) != Some(found) {
            return Err(format!("`{name}` has {found} values, not {rows} × {per_row}"));
        }
        let mut array: ArrayRef = match values {
            Values::F64(values) => Arc::new(Float64Array::from(values)),
            Values::I64(values) => Arc::new(Int64Array::from(values)),
            Values::Bool(values) => Arc::new(BooleanArray::from(values)),
            Values::U8(values) => Arc::new(UInt8Array::from(values)),
            Values::U32(values) => Arc::new(UInt32Array::from(values)),
        };
        add_to_checksum(&array, checksum);
        if list_len.is_some() {
            let item = Arc::new(Field::new_list_field(array.data_type().clone(), false));
            let list = FixedSizeListArray::try_new_with_length(item, size, array, None, rows);
            array = Arc::new(list.map_err(|error| error.to_string())?);
        }
        Ok((Field::new(name, array.data_type().clone(), false).with_metadata(metadata), array))
    }
}

/// The checksum is of the values as they lie in the file, without padding. Flags are bits.
fn add_to_checksum(flat: &ArrayRef, checksum: &mut Hasher) {
    let (width, len) = (flat.data_type().primitive_width(), flat.len());
    let bytes = width.map_or(len.div_ceil(8), |width| width * len);
    checksum.update(&flat.to_data().buffers()[0][..bytes]);
}
