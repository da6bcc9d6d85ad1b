//! One ArviZ group: named variables with their dimensions, labels and attributes.

mod format;
mod header;
mod reader;
mod writer;

pub use header::{Attr, Header, Labels, Layout};
pub use writer::GroupWriter;

use crate::{Error, Place, Values};

/// A named scalar or array, with its values in every draw.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// The name of its column.
    pub name: String,
    /// The name of each dimension, apart from chain and draw. A scalar has none.
    pub dims: Vec<String>,
    /// The length of each dimension.
    pub shape: Vec<usize>,
    /// `f64`, `i64` or `bool` values: chain by chain, draw by draw, and row-major within a draw.
    pub values: Values,
}

impl Variable {
    /// A variable with one value a draw.
    pub fn scalar(name: impl Into<String>, values: impl Into<Values>) -> Self {
        Self { name: name.into(), dims: Vec::new(), shape: Vec::new(), values: values.into() }
    }

    /// A variable with the given dimensions, each a name and a length.
    pub fn array(
        name: impl Into<String>,
        dims: impl IntoIterator<Item = (impl Into<String>, usize)>,
        values: impl Into<Values>,
    ) -> Self {
        let (dims, shape) = dims.into_iter().map(|(dim, len)| (dim.into(), len)).unzip();
        Self { name: name.into(), dims, shape, values: values.into() }
    }
}

/// A whole group in memory, such as `posterior` or `observed_data`.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// The numbers of chains and draws, the labels and the attributes.
    pub header: Header,
    /// The variables, in the order of their columns.
    pub variables: Vec<Variable>,
}

impl Group {
    /// A group with no variables yet.
    pub fn new(header: Header) -> Self {
        Self { header, variables: Vec::new() }
    }

    /// Adds a variable.
    #[must_use]
    pub fn with(mut self, variable: Variable) -> Self {
        self.variables.push(variable);
        self
    }

    /// The variable of that name.
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    /// Writes the group as an Arrow IPC file. It is consumed so that its values need not be copied.
    pub fn write(self, place: impl Into<Place>) -> Result<(), Error> {
        let rows = self.header.layout.rows();
        let mut writer = GroupWriter::new(place, self.header)?;
        writer.append(rows, self.variables)?;
        writer.finish()
    }
}
