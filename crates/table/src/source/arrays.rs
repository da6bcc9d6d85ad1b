//! What each Arrow type is as a column, and how its values are stored.

use super::Declared;
use crate::cell::{EXACT_BELOW, days_since_epoch};
use crate::period::Period;
use crate::store::Store;
use crate::{Error, Result};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, LargeStringArray, StructArray};
use arrow_cast::cast;
use arrow_schema::{DataType, Field, TimeUnit};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(super) fn declare(field: &Field) -> Declared {
    use DataType::*;
    let (values, is_dictionary) = match field.data_type() {
        Dictionary(_, values) => (&**values, true),
        plain => (plain, false),
    };
    let is_bound = |bound: &DataType| bound.is_numeric() || matches!(bound, Timestamp(_, None));
    match (values, field.extension_type_name()) {
        (Int64, Some("pandas.period")) => {
            let frequency = extension(field, "freq");
            let unsupported = || Declared::Unsupported(format!("period[{frequency}]"));
            Period::of(&frequency).map_or_else(unsupported, Declared::Periods)
        }
        (Struct(bounds), Some("pandas.interval"))
            if bounds.len() == 2 && bounds.iter().all(|bound| is_bound(bound.data_type())) =>
        {
            Declared::Strings
        }
        (Utf8 | LargeUtf8 | Utf8View, _) => Declared::Strings,
        (Date32 | Date64, _) => Declared::Dates { zone: None },
        (Timestamp(_, zone), _) => Declared::Dates { zone: zone.as_deref().map(str::to_owned) },
        (Null, _) => Declared::Text,
        _ if values.is_numeric()
            || matches!(values, Boolean | Time32(_) | Time64(_) | Duration(_)) =>
        {
            if is_dictionary {
                Declared::Factor
            } else {
                Declared::Numbers
            }
        }
        _ => Declared::Unsupported(values.to_string()),
    }
}

/// A setting of one of the extension types of pandas, or nothing.
fn extension(field: &Field, key: &str) -> String {
    let settings = field.extension_type_metadata().unwrap_or_default();
    let settings: serde_json::Value = serde_json::from_str(settings).unwrap_or_default();
    settings[key].as_str().unwrap_or_default().to_owned()
}

/// Stores the values of a field, which is of a supported type.
pub(super) fn append(
    column: &mut Store,
    array: &dyn Array,
    field: &Field,
    declared: &Declared,
) -> Result<()> {
    use DataType::*;
    match array.data_type() {
        Dictionary(_, values) => append(column, &guarded(|| cast(array, values))?, field, declared),
        Struct(_) => append_strings(column, &intervals(array.as_struct(), field)?),
        _ if *declared == Declared::Strings => append_strings(column, &strings(array)?),
        _ if matches!(declared, Declared::Periods(_)) => {
            append_ticks(column, array, 1, |number, _| number as f64)
        }
        Boolean => array.as_boolean().iter().try_for_each(|value| {
            column.push_text(value.map_or("", |value| if value { "TRUE" } else { "FALSE" }))
        }),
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
            strings(array)?.iter().try_for_each(|text| {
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

fn strings(array: &dyn Array) -> Result<LargeStringArray> {
    Ok(guarded(|| cast(array, &DataType::LargeUtf8))?.as_string().clone())
}

/// The intervals of `pd.cut` as pandas writes them, such as `(0, 10]`.
fn intervals(bounds: &StructArray, field: &Field) -> Result<LargeStringArray> {
    let (open, close) = match extension(field, "closed").as_str() {
        "left" => ('[', ')'),
        "both" => ('[', ']'),
        "neither" => ('(', ')'),
        _ => ('(', ']'),
    };
    let (lower, upper) = (strings(bounds.column(0))?, strings(bounds.column(1))?);
    let label = |row| format!("{open}{}, {}{close}", lower.value(row), upper.value(row));
    Ok((0..bounds.len()).map(|row| bounds.is_valid(row).then(|| label(row))).collect())
}

fn append_strings(column: &mut Store, strings: &LargeStringArray) -> Result<()> {
    for string in strings {
        match string {
            Some(string) => column.push_string(string)?,
            None => column.push_number(f64::NAN),
        }
    }
    Ok(())
}

fn append_text(column: &mut Store, array: &dyn Array) -> Result<()> {
    strings(array)?.iter().try_for_each(|text| column.push_text(text.unwrap_or_default()))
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
pub(super) fn guarded<T, E: Display>(decode: impl FnOnce() -> Result<T, E>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(decode)) {
        Ok(result) => result.map_err(|error| Error::Damaged(error.to_string())),
        Err(_) => Err(Error::Damaged("its parts do not fit together".to_owned())),
    }
}
