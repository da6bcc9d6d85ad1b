//! The metadata of a group's file, and the rules that its writer and reader both enforce.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::{Attr, Header, Labels, Layout};

pub(super) const VERSION: u64 = 1;
pub(super) const TRACE_KEY: &str = "trace";
pub(super) const DIMS_KEY: &str = "dims";
pub(super) const SHAPE_KEY: &str = "shape";
pub(super) const SAMPLE_DIMS: [&str; 2] = ["chain", "draw"];

/// The JSON under [`TRACE_KEY`] in the schema.
#[derive(Serialize, Deserialize)]
pub(super) struct TraceMetadata {
    pub version: u64,
    pub sample_dims: Vec<String>,
    pub coords: BTreeMap<String, Labels>,
    pub attrs: BTreeMap<String, Attr>,
}

/// The number of elements in one draw, saturating so that an absurd shape matches nothing.
pub(super) fn element_count(shape: &[usize]) -> usize {
    shape.iter().fold(1, |count, &len| count.saturating_mul(len))
}

/// The chain and the draw of each of the given rows.
pub(super) fn sample_labels(rows: std::ops::Range<usize>, draws: usize) -> [Vec<i64>; 2] {
    rows.map(|row| ((row / draws) as i64, (row % draws) as i64)).unzip().into()
}

/// Checks that each dimension has one length throughout a group.
pub(super) struct Dimensions {
    sampled: bool,
    lengths: HashMap<String, usize>,
}

impl Dimensions {
    pub fn new(header: &Header) -> Self {
        let lengths = header.coords.iter().map(|(dim, labels)| (dim.clone(), labels.len()));
        Self { sampled: header.layout != Layout::Data, lengths: lengths.collect() }
    }

    pub fn check(&mut self, name: &str, dims: &[String], shape: &[usize]) -> Result<(), String> {
        let mut names = dims.iter().map(String::as_str).chain([name]);
        if self.sampled
            && let Some(reserved) = names.find(|name| SAMPLE_DIMS.contains(name))
        {
            return Err(format!(
                "`{reserved}` is reserved, and cannot name a variable or dimension"
            ));
        }
        if dims.len() != shape.len() {
            return Err(format!("`{name}` has the dimensions {dims:?} but the shape {shape:?}"));
        }
        for (dim, &len) in dims.iter().zip(shape) {
            let known = *self.lengths.entry(dim.clone()).or_insert(len);
            if known != len {
                return Err(format!(
                    "the dimension `{dim}` has length {len} in `{name}` and {known} elsewhere"
                ));
            }
        }
        Ok(())
    }
}
