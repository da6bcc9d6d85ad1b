//! Reads a group's header, and its variables on request.

use std::collections::HashMap;
use std::path::Path;

use arrow::datatypes::Field;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::format::{
    DIMS_KEY, Dimensions, SAMPLE_DIMS, SHAPE_KEY, TRACE_KEY, TraceMetadata, VERSION, element_count,
    sample_labels,
};
use super::{Header, Layout, Variable};
use crate::Error;
use crate::ipc::Reader;

/// An open group. Opening checks the file's structure; a variable's values are read when asked for.
pub struct GroupReader {
    reader: Reader,
    header: Header,
    variables: HashMap<String, Entry>,
}

struct Entry {
    column: usize,
    dims: Vec<String>,
    shape: Vec<usize>,
}

impl GroupReader {
    /// Opens a group's file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut reader = Reader::open(path.as_ref())?;
        let TraceMetadata { sample_dims, coords, attrs, .. } = read_metadata(&reader)?;
        let header = Header { layout: read_layout(&mut reader, &sample_dims)?, coords, attrs };
        let variables = list_variables(&reader, &header, sample_dims.len())
            .map_err(|reason| Error::damaged(reader.path(), reason))?;
        Ok(Self { reader, header, variables })
    }

    /// The numbers of chains and draws, the labels and the attributes.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The names of the variables, in the order of their columns.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let columns = self.reader.schema().fields().iter().map(|field| field.name().as_str());
        columns.filter(|name| self.variables.contains_key(*name))
    }

    /// Reads one variable, and none of the bytes of the others.
    pub fn read(&mut self, name: &str) -> Result<Variable, Error> {
        let entry = self.variables.get(name).ok_or_else(|| Error::Missing {
            path: self.reader.path().into(),
            what: format!("variable `{name}`"),
        })?;
        Ok(Variable {
            name: name.into(),
            dims: entry.dims.clone(),
            shape: entry.shape.clone(),
            values: self.reader.read(entry.column)?,
        })
    }
}

fn read_metadata(reader: &Reader) -> Result<TraceMetadata, Error> {
    /// A later format may change everything else, so the version is read first.
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }

    let path = reader.path();
    let json = (reader.schema().metadata.get(TRACE_KEY))
        .ok_or_else(|| Error::damaged(path, "it has no trace metadata"))?;
    let unreadable =
        |error| Error::damaged(path, format!("its trace metadata is unreadable ({error})"));
    let Versioned { version } = serde_json::from_str(json).map_err(unreadable)?;
    if version > VERSION {
        return Err(Error::NewerVersion { path: path.into(), found: version, supported: VERSION });
    }
    serde_json::from_str(json).map_err(unreadable)
}

fn read_layout(reader: &mut Reader, sample_dims: &[String]) -> Result<Layout, Error> {
    let rows = reader.rows();
    if sample_dims.is_empty() {
        return match rows {
            1 => Ok(Layout::Data),
            _ => Err(Error::damaged(reader.path(), format!("it has {rows} rows of data, not one"))),
        };
    }
    let leading = reader.schema().fields().iter().take(2).map(|field| field.name());
    if sample_dims != SAMPLE_DIMS || !leading.eq(SAMPLE_DIMS) {
        return Err(Error::damaged(reader.path(), "its first columns are not `chain` and `draw`"));
    }
    let labels: [Vec<i64>; 2] =
        [reader.read(0)?, reader.read(1)?].map(|values| values.into_vec().unwrap_or_default());
    let draws = labels[0].iter().take_while(|&&chain| chain == 0).count();
    // The claimed number of rows is compared with real data before anything of that size is made.
    if draws == 0
        || labels[0].len() != rows
        || !rows.is_multiple_of(draws)
        || labels != sample_labels(0..rows, draws)
    {
        return Err(Error::damaged(
            reader.path(),
            "its rows are not whole chains of equal length, in order",
        ));
    }
    Ok(Layout::Sampled { chains: rows / draws, draws })
}

fn list_variables(
    reader: &Reader,
    header: &Header,
    first_column: usize,
) -> Result<HashMap<String, Entry>, String> {
    let mut dimensions = Dimensions::new(header);
    let mut variables = HashMap::new();
    for (column, field) in reader.schema().fields().iter().enumerate().skip(first_column) {
        let name = field.name();
        let (dims, shape) = (field_list(field, DIMS_KEY)?, field_list(field, SHAPE_KEY)?);
        let stored = reader.values_per_row(column);
        if element_count(&shape) != stored {
            return Err(format!("`{name}` claims the shape {shape:?} but has {stored} elements"));
        }
        dimensions.check(name, &dims, &shape)?;
        if variables.insert(name.clone(), Entry { column, dims, shape }).is_some() {
            return Err(format!("the name `{name}` is used twice"));
        }
    }
    Ok(variables)
}

/// A JSON list in a column's metadata, which a scalar leaves out.
fn field_list<T: DeserializeOwned>(field: &Field, key: &str) -> Result<Vec<T>, String> {
    let json = field.metadata().get(key).map_or("[]", String::as_str);
    serde_json::from_str(json)
        .map_err(|_| format!("`{}` has unreadable `{key}` metadata", field.name()))
}
