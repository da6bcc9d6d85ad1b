//! Sampling: here, or packed for another process.

use crate::error::{options, raise};
use crate::fit::Fit;
use crate::model::Model;
use crate::work::{Display, Watch, work};
use anyhow::anyhow;
use arboleda::{Destination, Ending, Files, Sampling};
use pyo3::prelude::*;
use serde::Deserialize;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    chains: Option<usize>,
    first_chain: Option<usize>,
    tune: Option<usize>,
    draws: Option<usize>,
    thin: Option<usize>,
    seed: Option<u64>,
    threads: Option<usize>,
    particles: Option<usize>,
    moves: Option<usize>,
    target_accept: Option<f64>,
    max_tree_depth: Option<usize>,
}

fn sampling(keywords: &str) -> PyResult<Sampling> {
    let given: Settings = options(keywords)?;
    let counts: [(_, fn(_, _) -> _); _] = [
        (given.chains, Sampling::chains),
        (given.first_chain, Sampling::first_chain),
        (given.tune, Sampling::tune),
        (given.draws, Sampling::draws),
        (given.thin, Sampling::thin),
        (given.threads, Sampling::threads),
        (given.particles, Sampling::particles),
        (given.moves, Sampling::moves),
        (given.max_tree_depth, Sampling::max_tree_depth),
    ];
    let settings = counts
        .into_iter()
        .fold(Sampling::default(), |all, (count, set)| count.into_iter().fold(all, set));
    let settings = given.seed.into_iter().fold(settings, Sampling::seed);
    let settings = given.target_accept.into_iter().fold(settings, Sampling::target_accept);
    settings.check().map(|()| settings).map_err(raise)
}

/// It is used up by sampling or splitting.
#[pyclass(frozen, module = "arboleda._core")]
pub struct Run(Mutex<Option<arboleda::Run<'static>>>);

impl From<arboleda::Run<'static>> for Run {
    fn from(run: arboleda::Run<'static>) -> Self {
        Self(Mutex::new(Some(run)))
    }
}

impl Run {
    fn take(&self) -> PyResult<arboleda::Run<'static>> {
        let run = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        run.ok_or_else(|| raise(anyhow!("this run has been used")))
    }
}

#[pymethods]
impl Run {
    #[staticmethod]
    fn check_settings(keywords: &str) -> PyResult<()> {
        sampling(keywords).map(drop)
    }

    #[staticmethod]
    fn of_model(py: Python<'_>, model: &Model, keywords: &str) -> PyResult<Self> {
        let (settings, model) = (sampling(keywords)?, model.clone());
        work(py, settings.thread_count(), move || {
            let mut run = arboleda::Run::new(&model.model, settings)?;
            if let Some(description) = &model.description {
                run = run.annotate(arboleda::Fit::DESCRIPTION, description)?;
            }
            Ok(run.into())
        })
    }

    #[staticmethod]
    fn of_prior(py: Python<'_>, model: &Model, keywords: &str) -> PyResult<Fit> {
        let (settings, model) = (sampling(keywords)?, model.clone());
        work(py, settings.thread_count(), move || {
            let mut fit = arboleda::sample_prior(&model.model, settings)?;
            model
                .description
                .iter()
                .try_for_each(|text| fit.annotate(arboleda::Fit::DESCRIPTION, text))?;
            Ok(fit.into())
        })
    }

    #[staticmethod]
    fn of_fit(py: Python<'_>, fit: &Fit) -> PyResult<Self> {
        let fit = fit.0.clone();
        work(py, Some(1), move || Ok(arboleda::Run::resume((*fit).clone())?.into()))
    }

    #[staticmethod]
    fn open(py: Python<'_>, folder: PathBuf) -> PyResult<Self> {
        work(py, Some(1), move || Ok(arboleda::Run::open(folder)?.into()))
    }

    #[staticmethod]
    fn unpack(py: Python<'_>, files: Files) -> PyResult<Self> {
        work(py, Some(1), move || Ok(arboleda::Run::unpack(files)?.into()))
    }

    fn extended(&self, draws: Option<usize>, until_converged: bool) -> PyResult<Self> {
        Ok(self.take()?.extended(draws, until_converged).into())
    }

    fn until_converged(&self, max_draws: Option<usize>) -> PyResult<Self> {
        Ok(max_draws
            .into_iter()
            .fold(self.take()?.until_converged(), arboleda::Run::max_draws)
            .into())
    }

    fn on_threads(&self, threads: Option<usize>) -> PyResult<Self> {
        Ok(threads.into_iter().fold(self.take()?, arboleda::Run::threads).into())
    }

    fn saving_to(&self, folder: PathBuf, replace: bool) -> PyResult<Self> {
        let run = self.take()?.save_to(Destination::new(folder).replace(replace));
        run.check().map(|()| run.into()).map_err(raise)
    }

    /// The fit, why a run until convergence ended, and where it was saved.
    fn sample(
        &self,
        py: Python<'_>,
        progress: Display<'_>,
    ) -> PyResult<(Fit, Option<String>, Option<PathBuf>)> {
        let (run, watch) = (self.take()?, Watch::new(&progress));
        run.settings().check().map_err(raise)?;
        watch.clone().sample(py, &progress, run.settings().thread_count(), move || {
            let outcome = run.sample(&*watch)?;
            let is_plain = matches!(outcome.ending, Ending::Finished | Ending::Interrupted);
            let ending = (!is_plain).then(|| outcome.ending.to_string());
            Ok((outcome.fit.into(), ending, outcome.saved.map(|saved| saved.path)))
        })
    }

    /// A packed run for each chain.
    fn split(&self, py: Python<'_>) -> PyResult<Vec<Files>> {
        let (run, quiet) = (self.take()?, Display::OnTerminal(false));
        let watch = Watch::new(&quiet);
        watch.clone().work(py, &quiet, None, move || {
            Ok(run
                .split(&*watch)?
                .into_iter()
                .map(arboleda::Run::pack)
                .collect::<Result<_, _>>()?)
        })
    }
}
