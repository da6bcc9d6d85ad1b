//! Arrow IPC files whose columns are plain values or fixed-size lists of them, without nulls.

mod column;
mod reader;
mod writer;

pub(crate) use column::Column;
pub(crate) use reader::Reader;
pub(crate) use writer::Writer;

/// The key in a file's footer for a JSON object from column name to the CRC-32 of its values.
/// Other Arrow libraries drop it when they rewrite a file, so it is optional.
const CHECKSUMS_KEY: &str = "crc32";

type Checksums = std::collections::BTreeMap<String, u32>;
