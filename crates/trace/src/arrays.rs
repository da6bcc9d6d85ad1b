//! A file of named flat arrays of any lengths.

use std::any::type_name;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use crate::ipc::{Column, Reader, Writer};
use crate::{Element, Error, Place, Values};

/// Named flat arrays, stored as an Arrow IPC file with one row and a fixed-size list for each.
///
/// An array holds up to 2³¹ − 1 elements.
///
/// ```
/// use arboleda_trace::Arrays;
///
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("forest.arrow");
/// Arrays::new().with("cuts", vec![7_u8]).with("leaves", vec![-0.5, 0.5]).write(&path)?;
///
/// let leaves: Vec<f64> = Arrays::read(&path)?.take("leaves")?;
/// assert_eq!(leaves, [-0.5, 0.5]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Arrays {
    arrays: BTreeMap<String, Values>,
    /// The file that the arrays were read from, for messages.
    source: PathBuf,
}

impl Arrays {
    /// No arrays.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an array, in place of any other of that name.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, values: impl Into<Values>) -> Self {
        self.arrays.insert(name.into(), values.into());
        self
    }

    /// The names of the arrays, sorted.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.arrays.keys().map(String::as_str)
    }

    /// Removes an array and returns it, or fails if there is none of that name and type.
    pub fn take<T: Element>(&mut self, name: &str) -> Result<Vec<T>, Error> {
        let matches = self.arrays.get(name).and_then(Values::as_slice::<T>).is_some();
        matches.then(|| self.arrays.remove(name)?.into_vec()).flatten().ok_or_else(|| {
            Error::Missing {
                path: self.source.clone(),
                what: format!("array `{name}` of {}", type_name::<T>()),
            }
        })
    }

    /// Writes the file. The arrays are consumed so that they need not be copied.
    pub fn write(self, place: impl Into<Place>) -> Result<(), Error> {
        let columns = self.arrays.into_iter().map(|(name, values)| Column {
            name,
            list_len: Some(values.len()),
            metadata: HashMap::new(),
            values,
        });
        let mut writer = Writer::new(place.into(), HashMap::new());
        writer.write(1, columns.collect())?;
        writer.finish()
    }

    /// Reads every array in a file.
    pub fn read(place: impl Into<Place>) -> Result<Self, Error> {
        let place = place.into();
        let (path, (rows, columns)) = (place.path(), Reader::open(&place)?.read()?);
        if rows != 1 {
            return Err(Error::damaged(path, format!("it has {rows} rows, not one")));
        }
        let arrays = columns.into_iter().map(|column| (column.name, column.values)).collect();
        Ok(Self { arrays, source: path.into() })
    }
}
