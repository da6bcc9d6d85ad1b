//! From a model to a fit.

use crate::fit::{Chains, Origin};
use crate::{Fit, Model, Observer, Result, Sampling};
use arboleda_model::Graph;

/// Samples the posterior: BART variables by particle Gibbs and local moves, the others by NUTS.
pub fn sample(model: &Model, settings: Sampling) -> Result<Fit> {
    sample_with(model, settings, &())
}

/// Like [`sample`], with an observer that is told of each step and may stop the run.
///
/// A run that is stopped gives the draws made so far, as a fit that
/// [`is_interrupted`](Fit::is_interrupted). It is an error if no chain has finished tuning.
///
/// ```
/// # use {arboleda_fit::*, arboleda_model::{Model, families::*}, arboleda_samplers::{Progress, Sampling}};
/// use std::ops::ControlFlow;
///
/// let model = Model::new();
/// model.random("x", Normal::new(0.0, 1.0))?;
/// let stop_early = |progress: Progress| match progress.step {
///     ..1200 => ControlFlow::Continue(()),
///     _ => ControlFlow::Break(()),
/// };
/// let fit = sample_with(&model, Sampling::default().chains(1), &stop_early)?;
/// assert_eq!(fit.draws_per_chain(), 200);
/// # Ok::<(), Error>(())
/// ```
pub fn sample_with(model: &Model, settings: Sampling, observer: &impl Observer) -> Result<Fit> {
    settings.check()?;
    let graph = model.graph()?;
    let samples = arboleda_samplers::sample(&graph, settings, observer)?;
    let count = samples.draws.len();
    let draws = samples.draws.into_iter().flatten().collect();
    let chains = Chains::new(draws, count, &samples.settings)?;
    Ok(Fit::new(graph, chains, samples.settings, Origin::Posterior(samples.stats.concat())))
}

/// Makes independent draws from the prior, trees included, as many as `settings` ask of the posterior.
///
/// The draws of an observed variable in the resulting fit are the prior predictive.
pub fn sample_prior(model: &Model, settings: Sampling) -> Result<Fit> {
    prior_of(model.graph()?, settings)
}

pub(crate) fn prior_of(graph: Graph, settings: Sampling) -> Result<Fit> {
    settings.check_for(&graph)?;
    let settings = settings.with_some_seed();
    let chains = Chains::from_prior(&graph, &settings)?;
    Ok(Fit::new(graph, chains, settings, Origin::Prior))
}
