//! What a source says of its columns, apart from their cells.

use crate::period::Period;
use std::collections::HashMap;

/// The position of each label among the categories that a typed file lists for a column.
pub(crate) type Order = HashMap<String, usize>;

#[derive(Clone, Debug)]
pub(crate) struct Description {
    pub(crate) names: Vec<String>,
    pub(crate) declared: Vec<Declared>,
    /// These are complete only when all rows have been read.
    pub(crate) orders: Vec<Order>,
    /// The names of the columns that hold a pandas index.
    pub(crate) index: Vec<String>,
    pub(crate) origin: Origin,
}

impl Description {
    pub(super) fn new(names: Vec<String>, declared: Vec<Declared>, origin: Origin) -> Self {
        let orders = vec![Order::new(); names.len()];
        Self { names, declared, orders, index: Vec::new(), origin }
    }
}

/// The type of a column.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Declared {
    /// It has none, and its cells have to tell.
    Text,
    Numbers,
    /// The stored numbers are days since 1970, in UTC if there is a time zone.
    Dates {
        zone: Option<String>,
    },
    /// The stored numbers are those of the periods.
    Periods(Period),
    /// Labels, whatever they resemble.
    Strings,
    /// Numbers or booleans that stand for categories.
    Factor,
    /// A type such as a list, by name. No cells are stored.
    Unsupported(String),
}

impl Declared {
    pub(super) fn is_supported(&self) -> bool {
        !matches!(self, Self::Unsupported(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    /// Text with this separator.
    Delimited(u8),
    Typed,
}
