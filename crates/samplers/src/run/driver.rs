//! Running chains side by side.

use super::chain::Chain;
use super::checkpoint::Checkpoint;
use super::progress::{Observer, Stop};
use super::sampler::Sampler;
use super::threads::Threads;
use super::warm_start;
use crate::error::Error;
use crate::settings::Sampling;
use crate::surrogate::Workers;
use arboleda_model::{ForestSite, Graph, Posterior};
use rayon::prelude::*;

/// The chains that `settings` ask for, before their first step.
pub fn start(graph: &Graph, settings: &Sampling) -> Result<Vec<Chain>, Error> {
    settings.check_for(graph)?;
    let numbers = (settings.first_chain..).take(settings.chains);
    Ok(numbers.map(|number| Chain::at(Checkpoint::start(number))).collect())
}

/// Runs `chains` until each has the draws that `settings` ask for, or the `observer` stops them.
///
/// A chain's draws follow from the seed and its number alone, however often it is stopped and
/// wherever it goes on. Only the draws, the thinning and the threads may change between calls.
pub fn advance(
    graph: &Graph,
    settings: &Sampling,
    chains: &mut [Chain],
    observer: &impl Observer,
) -> Result<Stop, Error> {
    settings.check_for(graph)?;
    advance_on(&Threads::new(settings.threads)?, graph, settings, chains, observer)
}

pub(super) fn advance_on(
    threads: &Threads,
    graph: &Graph,
    settings: &Sampling,
    chains: &mut [Chain],
    observer: &dyn Observer,
) -> Result<Stop, Error> {
    if warm_start::advance(threads, graph, settings, chains, observer)? == Stop::Interrupted {
        return Ok(Stop::Interrupted);
    }
    let posterior = Posterior::new(graph);
    let workers = Workers::new(threads.cores(), chains.len(), graph.most_forest_rows());
    let samplers = threads.install(|| {
        posterior.forests().iter().for_each(ForestSite::prepare);
        let chains =
            chains.par_iter_mut().filter(|chain| chain.checkpoint.steps < settings.steps());
        chains.map(|chain| Sampler::new(chain, &posterior, settings, workers)).collect::<Vec<_>>()
    });
    let samplers = samplers.into_iter().collect::<Result<_, _>>()?;
    let samplers = threads.run(samplers, workers.helpers(), observer);
    let is_finished = samplers.iter().all(Sampler::is_finished);
    samplers.into_iter().for_each(Sampler::finish);
    Ok(if is_finished { Stop::Finished } else { Stop::Interrupted })
}
