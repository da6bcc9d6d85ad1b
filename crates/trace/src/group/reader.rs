//! Reads a group, and checks that it follows the format.

use std::collections::HashSet;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::format::{
    DIMS_KEY, Dimensions, SAMPLE_DIMS, SHAPE_KEY, TRACE_KEY, TraceMetadata, VERSION, element_count,
    sample_labels,
};
use super::{Group, Header, Layout, Variable};
use crate::ipc::{Column, Reader};
use crate::{Error, Place};

impl Group {
    /// Reads a group's file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let place = Place::from(&path);
        let damaged = |reason| Error::damaged(place.path(), reason);
        let (reader, TraceMetadata { sample_dims, coords, attrs, .. }) = open(&place)?;
        let (rows, mut columns) = reader.read()?;
        let layout = take_layout(&mut columns, rows, &sample_dims).map_err(damaged)?;
        let header = Header { layout, coords, attrs };
        Ok(Self { variables: variables(columns, &header).map_err(damaged)?, header })
    }

    /// Fails if a group's file is truncated or in a later format. It reads none of the values, so
    /// it is quick for a file of any size.
    pub fn check(path: impl AsRef<Path>) -> Result<(), Error> {
        open(&Place::from(&path)).map(drop)
    }
}

fn open(place: &Place) -> Result<(Reader<'_>, TraceMetadata), Error> {
    /// A later format may change everything else, so the version is read first.
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }

    let (path, reader) = (place.path(), Reader::open(place)?);
    let json = (reader.schema.metadata.get(TRACE_KEY))
        .ok_or_else(|| Error::damaged(path, "it has no trace metadata"))?;
    let unreadable =
        |error| Error::damaged(path, format!("its trace metadata is unreadable ({error})"));
    let Versioned { version } = serde_json::from_str(json).map_err(unreadable)?;
    if version > VERSION {
        return Err(Error::NewerVersion { path: path.into(), found: version, supported: VERSION });
    }
    let metadata = serde_json::from_str(json).map_err(unreadable)?;
    Ok((reader, metadata))
}

/// Removes the columns `chain` and `draw`, if the group has them.
fn take_layout(
    columns: &mut Vec<Column>,
    rows: usize,
    sample_dims: &[String],
) -> Result<Layout, String> {
    if sample_dims.is_empty() {
        return match rows {
            1 => Ok(Layout::Data),
            _ => Err(format!("it has {rows} rows of data, not one")),
        };
    }
    let leading = columns.iter().take(2).map(|column| &column.name);
    if sample_dims != SAMPLE_DIMS || !leading.eq(SAMPLE_DIMS) {
        return Err("its first columns are not `chain` and `draw`".into());
    }
    let labels: [Vec<i64>; 2] =
        SAMPLE_DIMS.map(|_| columns.remove(0).values.into_vec().unwrap_or_default());
    let draws = labels[0].iter().take_while(|&&chain| chain == 0).count();
    if draws == 0
        || labels[0].len() != rows
        || !rows.is_multiple_of(draws)
        || labels != sample_labels(0..rows, draws)
    {
        return Err("its rows are not whole chains of equal length, in order".into());
    }
    Ok(Layout::Sampled { chains: rows / draws, draws })
}

fn variables(columns: Vec<Column>, header: &Header) -> Result<Vec<Variable>, String> {
    let (mut dimensions, mut names) = (Dimensions::new(header), HashSet::new());
    let variable = |column: Column| {
        let (dims, shape) = (json_list(&column, DIMS_KEY)?, json_list(&column, SHAPE_KEY)?);
        let (name, stored) = (column.name, column.list_len.unwrap_or(1));
        if element_count(&shape) != stored {
            return Err(format!("`{name}` claims the shape {shape:?} but has {stored} elements"));
        }
        dimensions.check(&name, &dims, &shape)?;
        if !names.insert(name.clone()) {
            return Err(format!("the name `{name}` is used twice"));
        }
        Ok(Variable { name, dims, shape, values: column.values })
    };
    columns.into_iter().map(variable).collect()
}

/// A JSON list in a column's metadata, which a scalar leaves out.
fn json_list<T: DeserializeOwned>(column: &Column, key: &str) -> Result<Vec<T>, String> {
    let json = column.metadata.get(key).map_or("[]", String::as_str);
    serde_json::from_str(json)
        .map_err(|_| format!("`{}` has unreadable `{key}` metadata", column.name))
}
