//! A fit: its checks, its draws and its files.

use crate::data::{Batch, Data, Table, flat};
use crate::questions::Figure;
use crate::work::work;
use anyhow::Result;
use arboleda::{Destination, Files, Plot, Purpose};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

#[pyclass(frozen, module = "arboleda._core")]
pub struct Fit(pub Arc<arboleda::Fit>);

impl From<arboleda::Fit> for Fit {
    fn from(fit: arboleda::Fit) -> Self {
        Self(Arc::new(fit))
    }
}

/// New rows, if there are any.
#[derive(FromPyObject)]
enum NewRows<'py> {
    Table(PyRef<'py, Table>),
    Data(PyRef<'py, Data>),
}

impl Fit {
    pub fn threads(&self) -> Option<usize> {
        self.0.settings().thread_count()
    }

    fn work<T: Send + 'static>(
        &self,
        py: Python<'_>,
        task: impl FnOnce(&arboleda::Fit) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let fit = self.0.clone();
        work(py, self.threads(), move || task(&fit))
    }
}

#[pymethods]
impl Fit {
    #[staticmethod]
    fn load(py: Python<'_>, folder: PathBuf) -> PyResult<Self> {
        work(py, None, move || Ok(arboleda::Fit::load(folder)?.into()))
    }

    #[staticmethod]
    fn unpack(py: Python<'_>, files: Files) -> PyResult<Self> {
        work(py, Some(1), move || Ok(arboleda::Fit::unpack(files)?.into()))
    }

    #[staticmethod]
    fn merge(py: Python<'_>, fits: Vec<PyRef<'_, Self>>) -> PyResult<Self> {
        let fits = Vec::from_iter(fits.iter().map(|fit| (*fit.0).clone()));
        work(py, None, move || Ok(arboleda::Fit::merge(fits)?.into()))
    }

    fn save(
        &self,
        py: Python<'_>,
        folder: PathBuf,
        replace: bool,
        keep_rows: bool,
        with_prior: bool,
    ) -> PyResult<(PathBuf, Vec<String>)> {
        let destination =
            Destination::new(folder).replace(replace).keep_rows(keep_rows).with_prior(with_prior);
        self.work(py, move |fit| {
            Ok(fit.save(destination).map(|saved| (saved.path, saved.left_out))?)
        })
    }

    fn pack(&self, py: Python<'_>) -> PyResult<Files> {
        self.work(py, |fit| Ok(fit.pack()?))
    }

    fn groups(&self, py: Python<'_>, keep_rows: bool, with_prior: bool) -> PyResult<Files> {
        self.work(py, move |fit| Ok(fit.groups(keep_rows, with_prior)?))
    }

    fn prior(&self, py: Python<'_>) -> PyResult<Self> {
        self.work(py, |fit| Ok(fit.prior()?.into()))
    }

    #[getter]
    fn chains(&self) -> usize {
        self.0.chains()
    }

    #[getter]
    fn draws_per_chain(&self) -> usize {
        self.0.draws_per_chain()
    }

    #[getter]
    fn seed(&self) -> u64 {
        self.0.seed()
    }

    #[getter]
    fn is_prior(&self) -> bool {
        self.0.is_prior()
    }

    #[getter]
    fn is_interrupted(&self) -> bool {
        self.0.is_interrupted()
    }

    fn describe(&self, py: Python<'_>) -> PyResult<String> {
        self.work(py, |fit| {
            let model = fit
                .annotation(arboleda::Fit::DESCRIPTION)?
                .unwrap_or_else(|| fit.graph().to_string());
            Ok(format!("{model}\n\n{}\n\n{}", fit.provenance(), fit.summary()))
        })
    }

    /// Its text, whether it is sound, and whether predictions, averages and rows can be relied on.
    fn verdict(&self, py: Python<'_>) -> PyResult<(String, bool, [bool; 3])> {
        self.work(py, |fit| {
            let (verdict, purposes) =
                (fit.verdict(), [Purpose::Predictions, Purpose::Averages, Purpose::SingleRows]);
            Ok((
                verdict.to_string(),
                verdict.is_sound(),
                purposes.map(|purpose| verdict.is_reliable_for(purpose)),
            ))
        })
    }

    fn model_check(&self, py: Python<'_>) -> PyResult<(String, bool)> {
        self.work(py, |fit| {
            Ok(fit.model_check().map(|check| (check.to_string(), check.is_passed()))?)
        })
    }

    fn draws(
        &self,
        py: Python<'_>,
        variable: String,
        rows: Option<NewRows<'_>>,
    ) -> PyResult<(Vec<usize>, Batch)> {
        let (table, data) = match rows {
            Some(NewRows::Table(table)) => (Some(table.0.clone()), None),
            Some(NewRows::Data(data)) => (None, Some(data.columns.clone())),
            None => (None, None),
        };
        self.work(py, move |fit| {
            let rows =
                table.as_ref().map(arboleda::NewRows::from).or(data.as_ref().map(Into::into));
            let prediction = rows.map(|rows| fit.predict(rows)).transpose()?;
            Ok(flat(prediction.as_ref().unwrap_or(fit.fitted()).draws(&variable)?))
        })
    }

    fn log_likelihood(
        &self,
        py: Python<'_>,
        variable: Option<String>,
        table: Option<&Table>,
    ) -> PyResult<(Vec<usize>, Batch)> {
        let table = table.map(|table| table.0.clone());
        self.work(py, move |fit| {
            let variable = or_response(fit, variable)?;
            Ok(flat(match table {
                Some(table) => fit.held_out_log_likelihood(&variable, &table)?,
                None => fit.log_likelihood(&variable)?,
            }))
        })
    }

    fn report(
        &self,
        py: Python<'_>,
        title: String,
        file: PathBuf,
        interval: Option<f64>,
    ) -> PyResult<()> {
        self.work(py, move |fit| {
            let at_level = interval.map(|level| fit.clone().with_interval(level)).transpose()?;
            Ok(at_level.as_ref().unwrap_or(fit).save_report(file, &title)?)
        })
    }

    fn predictive_check(&self, py: Python<'_>, variable: Option<String>) -> PyResult<Figure> {
        self.work(py, move |fit| {
            Ok(Figure(fit.predictive_check(&or_response(fit, variable)?)?.plot()?))
        })
    }

    fn fitted_curve(
        &self,
        py: Python<'_>,
        column: String,
        variable: Option<String>,
    ) -> PyResult<Figure> {
        self.work(py, move |fit| {
            Ok(Figure(fit.explainer()?.of(variable).fitted_curve(&column)?.plot()?))
        })
    }
}

fn or_response(fit: &arboleda::Fit, variable: Option<String>) -> arboleda::Result<String> {
    variable.map_or_else(|| Ok(fit.response()?.name().into()), Ok)
}
