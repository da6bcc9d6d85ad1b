//! What a group holds besides its variables.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Whether a group holds draws or data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A row for each draw, chain by chain.
    Sampled {
        /// The number of chains.
        chains: usize,
        /// The number of draws in each chain.
        draws: usize,
    },
    /// A single row.
    Data,
}

impl Layout {
    pub(super) fn rows(self) -> usize {
        match self {
            Self::Sampled { chains, draws } => chains.saturating_mul(draws),
            Self::Data => 1,
        }
    }
}

/// The labels along one dimension.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Labels {
    /// Names.
    Text(Vec<String>),
    /// Whole numbers.
    Integers(Vec<i64>),
    /// Finite numbers.
    Numbers(Vec<f64>),
}

impl Labels {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Text(labels) => labels.len(),
            Self::Integers(labels) => labels.len(),
            Self::Numbers(labels) => labels.len(),
        }
    }
}

impl From<Vec<String>> for Labels {
    fn from(labels: Vec<String>) -> Self {
        Self::Text(labels)
    }
}

impl From<Vec<&str>> for Labels {
    fn from(labels: Vec<&str>) -> Self {
        Self::Text(labels.into_iter().map(String::from).collect())
    }
}

impl From<Vec<i64>> for Labels {
    fn from(labels: Vec<i64>) -> Self {
        Self::Integers(labels)
    }
}

impl From<Vec<f64>> for Labels {
    fn from(labels: Vec<f64>) -> Self {
        Self::Numbers(labels)
    }
}

/// The value of an attribute. netCDF can store nothing nested, and no flags.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Attr {
    /// Text.
    Text(String),
    /// A count or a seed.
    Unsigned(u64),
    /// Any other finite number.
    Number(f64),
}

impl From<String> for Attr {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Attr {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<u64> for Attr {
    fn from(number: u64) -> Self {
        Self::Unsigned(number)
    }
}

impl From<f64> for Attr {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

/// A group's layout, the labels of its dimensions and its attributes.
#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    /// Whether the group holds draws or data.
    pub layout: Layout,
    /// Labels by dimension. A dimension needs none, and no variable need use a dimension given here.
    pub coords: BTreeMap<String, Labels>,
    /// Attributes by name, such as the seed.
    pub attrs: BTreeMap<String, Attr>,
}

impl Header {
    /// The header of a group with `draws` draws in each of `chains` chains.
    pub fn sampled(chains: usize, draws: usize) -> Self {
        Self { layout: Layout::Sampled { chains, draws }, ..Self::data() }
    }

    /// The header of a group of data.
    pub fn data() -> Self {
        Self { layout: Layout::Data, coords: BTreeMap::new(), attrs: BTreeMap::new() }
    }

    /// Labels a dimension.
    #[must_use]
    pub fn coord(mut self, dim: impl Into<String>, labels: impl Into<Labels>) -> Self {
        self.coords.insert(dim.into(), labels.into());
        self
    }

    /// Sets an attribute.
    #[must_use]
    pub fn attr(mut self, name: impl Into<String>, value: impl Into<Attr>) -> Self {
        self.attrs.insert(name.into(), value.into());
        self
    }
}
