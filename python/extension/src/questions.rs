//! The calls that give a table, with notes and a picture.

use crate::data::{Batch, Table};
use crate::error::{options, raise};
use crate::fit::Fit;
use crate::sheet::Sheet;
use crate::work::{Display, Watch, work};
use anyhow::{Result, anyhow};
use arboleda::{CrossValidation, Files, Folds, Plot};
use arboleda_cli::questions::{self as commands, Answer, Asked, Question, Value};
use arrow_pyarrow::PyArrowType;
use pyo3::prelude::*;
use serde::Deserialize;
use std::path::PathBuf;
use std::sync::Arc;

type Reply = (Batch, Vec<String>, Option<Figure>);

#[pyclass(frozen, module = "arboleda._core")]
pub struct Figure(pub arboleda::Figure);

#[pymethods]
impl Figure {
    fn svg(&self) -> &str {
        self.0.svg()
    }

    fn png(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.png()).map_err(raise)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(raise)
    }
}

fn question(name: &str, json: &str) -> PyResult<Box<dyn Question + Send>> {
    Ok(match name {
        "summary" => Box::new(options::<Summary>(json)?),
        "predict" => Box::new(options::<commands::Predict>(json)?),
        "effect" => Box::new(options::<commands::Effect>(json)?),
        "score" => Box::new(options::<commands::Score>(json)?),
        "cv" => Box::new(options::<commands::Cv>(json)?),
        "shapley" => Box::new(options::<commands::Shapley>(json)?),
        "pdp" => Box::new(options::<commands::Pdp>(json)?),
        "ice" => Box::new(options::<commands::Ice>(json)?),
        "importance" => Box::new(options::<commands::Importance>(json)?),
        "interactions" => Box::new(options::<commands::Interactions>(json)?),
        _ => return Err(raise(anyhow!("there is no question named {name}"))),
    })
}

fn reply(
    wants_figure: bool,
    watch: Arc<Watch>,
    fill: impl FnOnce(&mut Sheet) -> Result<()>,
) -> Result<Reply> {
    let mut sheet = Sheet::new(wants_figure, watch);
    fill(&mut sheet)?;
    Ok((PyArrowType(sheet.take_table()?), sheet.notes, sheet.figure.map(Figure)))
}

/// `refit` turns the packed runs of a cross-validation into packed fits.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "it is called from one place in Python")]
pub fn ask(
    py: Python<'_>,
    fit: &Fit,
    name: &str,
    keywords: &str,
    table: Option<&Table>,
    interval: Option<f64>,
    wants_figure: bool,
    progress: Display<'_>,
    refit: Option<Py<PyAny>>,
) -> PyResult<Reply> {
    let (question, table) = (question(name, keywords)?, table.map(|table| table.0.clone()));
    let (threads, fit, watch) = (fit.threads(), fit.0.clone(), Watch::new(&progress));
    watch.clone().work(py, &progress, threads, move || {
        let at_level = interval.map(|level| (*fit).clone().with_interval(level)).transpose()?;
        let fit = at_level.as_ref().unwrap_or(&fit);
        let cross_validate = &|folds: &Folds| match &refit {
            Some(refit) => cross_validate_by(fit, folds, refit),
            None => Ok(fit.cross_validate_with(folds, &*watch)?),
        };
        let asked = Asked { fit, wants_intervals: interval.is_some(), table, cross_validate };
        reply(wants_figure, watch.clone(), |sheet| question.answer(&asked, sheet))
    })
}

fn cross_validate_by(
    fit: &arboleda::Fit,
    folds: &Folds,
    refit: &Py<PyAny>,
) -> Result<CrossValidation> {
    let refits = fit.refits(folds)?;
    let runs = refits.runs().map(|run| run?.pack()).collect::<arboleda::Result<Vec<_>>>()?;
    let fits: Vec<Files> = Python::attach(|py| refit.bind(py).call1((runs,))?.extract())?;
    Ok(refits.score(fits.into_iter().map(arboleda::Fit::unpack))?)
}

#[pyfunction]
pub fn descend(
    py: Python<'_>,
    table: &Table,
    keywords: &str,
    wants_figure: bool,
) -> PyResult<Reply> {
    let (descend, table) = (options::<commands::Descend>(keywords)?, table.0.clone());
    let watch = Watch::new(&Display::OnTerminal(false));
    work(py, None, move || reply(wants_figure, watch, |sheet| descend.answer(&table, sheet)))
}

#[pyfunction]
pub fn compare(
    py: Python<'_>,
    fits: Vec<(String, PyRef<'_, Fit>)>,
    wants_figure: bool,
) -> PyResult<Reply> {
    let fits = Vec::from_iter(fits.into_iter().map(|(name, fit)| (name, fit.0.clone())));
    let watch = Watch::new(&Display::OnTerminal(false));
    let fill = move |sheet: &mut Sheet| {
        let comparison = arboleda::Fit::compare(fits.iter().map(|(name, fit)| (name, &**fit)))?;
        sheet.figure = wants_figure.then(|| comparison.plot()).transpose()?;
        sheet.header(&["fit", "elpd_loo", "se", "p_loo", "elpd_diff", "se_diff", "high_k"])?;
        comparison.fits().iter().try_for_each(|fit| {
            let figures =
                [fit.elpd, fit.se, fit.p_loo, fit.difference, fit.difference_se].map(Value::Number);
            sheet.row(
                &[&[Value::Text(&fit.name)], &figures[..], &[Value::Count(fit.unreliable)]]
                    .concat(),
            )
        })
    };
    work(py, None, move || reply(wants_figure, watch, fill))
}

/// The two tables that `arboleda summary` prints as text.
#[derive(Deserialize)]
struct Summary {
    per_row: bool,
}

impl Question for Summary {
    fn answer(&self, asked: &Asked<'_>, out: &mut dyn Answer) -> Result<()> {
        let (summary, named) =
            (asked.fit.summary(), |out: &mut dyn Answer, name: &str, figures: &[f64]| {
                let figures = figures.iter().copied().map(Value::Number);
                out.row(&Vec::from_iter([Value::Text(name)].into_iter().chain(figures)))
            });
        if out.wants_figure() {
            out.figure(if self.per_row {
                summary.per_row().plot()
            } else {
                asked.fit.traces()?.plot()
            }?)?;
        }
        if self.per_row {
            out.header(&["variable", "min_ess", "median_ess", "max_r_hat", "converged"])?;
            return summary.per_row().iter().try_for_each(|rows| {
                let of = &rows.convergence;
                named(
                    out,
                    &rows.name,
                    &[of.min_ess(), of.median_ess(), of.max_rhat(), of.share_converged()],
                )
            });
        }
        out.header(&[
            "variable",
            "mean",
            "sd",
            "lower",
            "upper",
            "mcse_mean",
            "mcse_sd",
            "ess_bulk",
            "ess_tail",
            "r_hat",
        ])?;
        summary.estimates().iter().try_for_each(|of| {
            let errors = [of.mcse_mean, of.mcse_sd, of.ess_bulk, of.ess_tail, of.rhat];
            named(
                out,
                &of.name,
                &[&[of.mean, of.sd, of.hdi.lower, of.hdi.upper][..], &errors].concat(),
            )
        })
    }
}
