//! Tables and arrays, from and to Python.

use crate::error::raise;
use crate::work::work;
use anyhow::{Context, ensure};
use arboleda::Column;
use arboleda::ndarray::{Array2, ArrayD};
use arboleda::table::Notation;
use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_array::types::Float64Type;
use arrow_array::{ArrayRef, Float64Array, RecordBatch};
use arrow_pyarrow::PyArrowType;
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

pub type Batch = PyArrowType<RecordBatch>;

pub fn batch_of(values: ArrayRef) -> Batch {
    PyArrowType(RecordBatch::try_from_iter([("values", values)]).expect("one column is a batch"))
}

/// The shape of an array, and its values in row-major order.
pub fn flat(array: ArrayD<f64>) -> (Vec<usize>, Batch) {
    let shape = array.shape().to_vec();
    let values = match array.is_standard_layout() {
        true => array.into_raw_vec_and_offset().0,
        false => Vec::from_iter(array),
    };
    (shape, batch_of(Arc::new(Float64Array::from(values))))
}

/// Cells that are read as a formula or a fit needs them.
#[pyclass(frozen, module = "arboleda._core")]
pub struct Table(pub arboleda::Table);

#[pymethods]
impl Table {
    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        work(py, Some(1), move || Ok(Self(arboleda::Table::read(path)?)))
    }

    #[staticmethod]
    fn from_arrow(
        py: Python<'_>,
        stream: PyArrowType<RecordBatchStreamReader>,
        rows_before: usize,
    ) -> PyResult<Self> {
        let table = py.detach(|| arboleda::Table::from_arrow_stream(stream.0)).map_err(raise)?;
        match table.rows() {
            0 => Err(raise(arboleda::table::Error::NoRows)),
            _ => Ok(Self(table.after(rows_before))),
        }
    }
}

/// Columns that have been given their kinds, for a model.
#[pyclass(frozen, module = "arboleda._core")]
pub struct Data {
    pub columns: arboleda::Data,
    pub notations: Vec<(String, Notation)>,
}

#[pymethods]
impl Data {
    /// All columns of `table`, by their natural kinds or as categories.
    #[staticmethod]
    fn of_table(py: Python<'_>, table: &Table, as_categories: bool) -> PyResult<Self> {
        let table = &table.0;
        let read = || -> anyhow::Result<_> {
            let labels =
                |name: &str| table.categories(name).map(|labels| (name.to_owned(), labels.into()));
            let columns = match as_categories {
                true => table.variables().map(labels).collect::<Result<_, _>>()?,
                false => table.select(table.variables())?,
            };
            let notation =
                |name: &str| table.notation(name).map(|notation| (name.to_owned(), notation));
            Ok(Self {
                columns,
                notations: table.variables().map(notation).collect::<Result<_, _>>()?,
            })
        };
        py.detach(read).map_err(raise)
    }

    #[staticmethod]
    fn of_matrix(name: String, values: Batch, shape: (usize, usize)) -> PyResult<Self> {
        let matrix = || -> anyhow::Result<_> {
            let values = values
                .0
                .columns()
                .first()
                .and_then(|values| values.as_primitive_opt::<Float64Type>());
            Ok(Array2::from_shape_vec(
                shape,
                values.context("a matrix holds floats")?.values().to_vec(),
            )?)
        };
        let columns = arboleda::Data::new().with(name, matrix().map_err(raise)?);
        Ok(Self { columns, notations: Vec::new() })
    }

    #[staticmethod]
    fn join(parts: Vec<PyRef<'_, Self>>) -> Self {
        let columns = parts.iter().flat_map(|part| part.columns.iter());
        let columns = columns.map(|(name, column)| (name.to_owned(), column.clone())).collect();
        Self { columns, notations: parts.iter().flat_map(|part| part.notations.clone()).collect() }
    }
}

impl Data {
    pub fn only_column(&self) -> anyhow::Result<Column> {
        let mut columns = self.columns.iter();
        ensure!(
            columns.len() == 1,
            "one column of values is needed, and these are {}",
            columns.len()
        );
        Ok(columns.next().expect("there is one").1.clone())
    }
}
