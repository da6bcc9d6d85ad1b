//! Named per-row values: what a model is given, to fit or to predict.

use ndarray::{Array1, Array2, ArrayView2};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// Labels without an order of magnitude, such as a category or a group.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Categories {
    /// The distinct labels.
    pub levels: Vec<String>,
    /// Each row's position in `levels`; `None` is a missing value.
    pub codes: Vec<Option<u32>>,
}

impl Categories {
    /// Codes one label per row. The levels are in order of first appearance.
    pub fn from_labels(labels: impl IntoIterator<Item = impl ToString>) -> Self {
        let mut levels = Vec::new();
        let mut positions = HashMap::new();
        let code = |label: String| {
            Some(*positions.entry(label).or_insert_with_key(|label| {
                levels.push(label.clone());
                levels.len() as u32 - 1
            }))
        };
        let labels = labels.into_iter().map(|label| label.to_string());
        let codes = labels.map(code).collect();
        Self { levels, codes }
    }
}

/// The values of one variable, an entry per row.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// Numbers; NaN is a missing value.
    Numbers(Vec<f64>),
    /// Days since 1970-01-01, with the time of day as a fraction; NaN is a missing value.
    Dates(Vec<f64>),
    /// Labels.
    Categories(Categories),
    /// Several numbers per row, such as a design matrix.
    Matrix(Array2<f64>),
}

/// Which variant a [`Column`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the variants are those of Column")]
pub enum ColumnKind {
    Numbers,
    Dates,
    Categories,
    Matrix,
}

impl Column {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Numbers(values) | Self::Dates(values) => values.len(),
            Self::Categories(categories) => categories.codes.len(),
            Self::Matrix(matrix) => matrix.nrows(),
        }
    }

    /// Which variant this is.
    pub fn kind(&self) -> ColumnKind {
        match self {
            Self::Numbers(_) => ColumnKind::Numbers,
            Self::Dates(_) => ColumnKind::Dates,
            Self::Categories(_) => ColumnKind::Categories,
            Self::Matrix(_) => ColumnKind::Matrix,
        }
    }
}

macro_rules! column_from {
    ($($source:ty => $convert:expr,)*) => {$(
        impl From<$source> for Column {
            fn from(values: $source) -> Self {
                $convert(values)
            }
        }
    )*};
}

column_from! {
    Vec<f64> => Self::Numbers,
    &Vec<f64> => |values: &Vec<f64>| Self::Numbers(values.clone()),
    &[f64] => |values: &[f64]| Self::Numbers(values.to_vec()),
    Array1<f64> => |values: Array1<f64>| Self::Numbers(values.to_vec()),
    Array2<f64> => Self::Matrix,
    Categories => Self::Categories,
}

impl<const N: usize> From<[f64; N]> for Column {
    fn from(values: [f64; N]) -> Self {
        Self::Numbers(values.to_vec())
    }
}

/// Named columns: the predictors of a BART variable, or the rows to predict.
///
/// Lengths and names are checked by whatever takes the data.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Data {
    columns: Vec<(String, Column)>,
}

impl Data {
    /// No columns yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A column for each column of `matrix`, named `{prefix}0`, `{prefix}1` and so on.
    pub fn from_matrix(prefix: &str, matrix: ArrayView2<'_, f64>) -> Self {
        let columns = matrix.columns().into_iter().enumerate();
        columns.map(|(j, column)| (format!("{prefix}{j}"), column.to_vec().into())).collect()
    }

    /// Adds a column.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, column: impl Into<Column>) -> Self {
        self.columns.push((name.into(), column.into()));
        self
    }

    /// The column of this name.
    pub fn get(&self, name: &str) -> Option<&Column> {
        self.iter().find(|(n, _)| *n == name).map(|(_, c)| c)
    }

    /// The names and columns, in the order they were added.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Column)> + Clone {
        self.columns.iter().map(|(n, c)| (n.as_str(), c))
    }
}

impl FromIterator<(String, Column)> for Data {
    fn from_iter<I: IntoIterator<Item = (String, Column)>>(columns: I) -> Self {
        let columns = columns.into_iter().collect();
        Self { columns }
    }
}
