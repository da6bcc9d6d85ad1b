//! From a model to a fit.

use crate::record::Record;
use crate::{Fit, Result, Run};
use arboleda_model::Model;
use arboleda_samplers::{Observer, Sampling};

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
    Ok(Run::new(model, settings)?.sample(observer)?.fit)
}

/// Makes independent draws from the prior, trees included, as many as `settings` ask of the posterior.
///
/// The draws of an observed variable in the resulting fit are the prior predictive.
pub fn sample_prior(model: &Model, settings: Sampling) -> Result<Fit> {
    let mut record = Record::of_model(model, settings)?;
    record.graph.choose_trees(|_, _, guess| guess);
    Fit::of_prior(record)
}

impl Fit {
    /// The fit with `draws` more draws in each chain, as if all had been asked for at the start.
    ///
    /// The chains go on from their checkpoints, with no new tuning. A [`Run`] has more options.
    ///
    /// ```
    /// # use {arboleda_fit::*, arboleda_model::{Model, families::*}, arboleda_samplers::Sampling};
    /// let model = Model::new();
    /// model.random("x", Normal::new(0.0, 1.0))?;
    /// let settings = Sampling::default().seed(1);
    /// let extended = sample(&model, settings.clone().draws(20))?.extend(40)?;
    /// assert_eq!(extended.draws("x")?, sample(&model, settings.draws(60))?.draws("x")?);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn extend(&self, draws: usize) -> Result<Self> {
        Ok(Run::resume(self.clone())?.more_draws(draws).sample(&())?.fit)
    }
}
