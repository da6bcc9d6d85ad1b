//! Writes a group batch by batch.

use std::collections::HashMap;

use serde_json::json;

use super::format::{
    DIMS_KEY, Dimensions, SAMPLE_DIMS, SHAPE_KEY, TRACE_KEY, TraceMetadata, VERSION, element_count,
    sample_labels,
};
use super::{Attr, Header, Labels, Layout, Variable};
use crate::ipc::{Column, Writer};
use crate::{Error, Place, Values};

/// Writes a group a few draws at a time, so that only one batch is ever in memory.
///
/// ```
/// use arboleda_trace::{GroupWriter, Header, Variable};
///
/// # let folder = tempfile::tempdir()?;
/// let mut writer = GroupWriter::new(folder.path().join("predictions.arrow"), Header::sampled(4, 100))?;
/// for _ in 0..8 {
///     writer.append(50, [Variable::array("mu", [("row", 3)], vec![0.0; 50 * 3])])?;
/// }
/// writer.finish()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "the file is incomplete until `finish` is called"]
pub struct GroupWriter {
    writer: Writer,
    layout: Layout,
    dimensions: Dimensions,
    written: usize,
}

impl GroupWriter {
    /// Prepares to write to `place`. The first batch creates the file.
    pub fn new(place: impl Into<Place>, header: Header) -> Result<Self, Error> {
        let place = place.into();
        let path = place.path();
        if header.layout.rows() == 0 {
            return Err(Error::invalid(path, "a sampled group needs at least one draw"));
        }
        if let Some(name) = first_not_finite(&header) {
            return Err(Error::invalid(
                path,
                format!("`{name}` holds a number that is not finite"),
            ));
        }
        let dimensions = Dimensions::new(&header);
        let Header { layout, coords, attrs } = header;
        let sample_dims = match layout {
            Layout::Sampled { .. } => SAMPLE_DIMS.map(String::from).into(),
            Layout::Data => Vec::new(),
        };
        let metadata = json!(TraceMetadata { version: VERSION, sample_dims, coords, attrs });
        let writer = Writer::new(place, [(TRACE_KEY.into(), metadata.to_string())].into());
        Ok(Self { writer, layout, dimensions, written: 0 })
    }

    /// Writes the next `draws` draws, which may run on from one chain into the next.
    ///
    /// Every batch has the same variables in the same order. A group of data is one batch of 1.
    pub fn append(
        &mut self,
        draws: usize,
        variables: impl IntoIterator<Item = Variable>,
    ) -> Result<(), Error> {
        let rows = self.written..self.written.saturating_add(draws);
        if rows.end > self.layout.rows() {
            return Err(self.wrong_length(rows.end));
        }
        let mut columns = Vec::new();
        if let Layout::Sampled { draws, .. } = self.layout {
            for (name, labels) in SAMPLE_DIMS.into_iter().zip(sample_labels(rows.clone(), draws)) {
                columns.push(column(Variable::scalar(name, labels)));
            }
        }
        for variable in variables {
            self.check(&variable).map_err(|reason| Error::invalid(self.writer.path(), reason))?;
            columns.push(column(variable));
        }
        self.writer.write(draws, columns)?;
        self.written = rows.end;
        Ok(())
    }

    /// Completes the file, or fails if draws are missing.
    pub fn finish(self) -> Result<(), Error> {
        if self.written != self.layout.rows() {
            return Err(self.wrong_length(self.written));
        }
        self.writer.finish()
    }

    fn check(&mut self, variable: &Variable) -> Result<(), String> {
        let Variable { name, dims, shape, values } = variable;
        if matches!(values, Values::U8(_) | Values::U32(_)) {
            return Err(format!("`{name}` is unsigned, and a trace holds only f64, i64 and bool"));
        }
        self.dimensions.check(name, dims, shape)
    }

    fn wrong_length(&self, given: usize) -> Error {
        let expected = self.layout.rows();
        Error::invalid(
            self.writer.path(),
            format!("it takes {expected} draws and was given {given}"),
        )
    }
}

fn column(variable: Variable) -> Column {
    let Variable { name, dims, shape, values } = variable;
    if shape.is_empty() {
        return Column { name, list_len: None, metadata: HashMap::new(), values };
    }
    let metadata = [(DIMS_KEY, json!(dims)), (SHAPE_KEY, json!(shape))]
        .map(|(key, value)| (key.into(), value.to_string()));
    Column { name, list_len: Some(element_count(&shape)), metadata: metadata.into(), values }
}

/// JSON has no NaN or infinity, so a header with one could not be read back.
fn first_not_finite(header: &Header) -> Option<&String> {
    let coords = header.coords.iter().filter_map(|(dim, labels)| {
        matches!(labels, Labels::Numbers(all) if all.iter().any(|x| !x.is_finite())).then_some(dim)
    });
    let attrs = (header.attrs.iter()).filter_map(|(name, attr)| {
        matches!(attr, Attr::Number(x) if !x.is_finite()).then_some(name)
    });
    coords.chain(attrs).next()
}
