//! A whole run in one call.

use super::driver::{advance, start};
use super::progress::{Observer, Stop};
use super::stats::Stats;
use crate::error::Error;
use crate::settings::Sampling;
use arboleda_model::{Draw, Graph};

/// The result of a run. All chains have the same number of draws, at least one.
#[derive(Clone, Debug, PartialEq)]
pub struct Samples {
    /// By chain, then by draw.
    pub draws: Vec<Vec<Draw>>,
    /// By chain, then by draw.
    pub stats: Vec<Vec<Stats>>,
    /// The settings of the run, with the seed filled in.
    pub settings: Sampling,
    /// Whether an observer stopped the run before it had all its draws.
    pub interrupted: bool,
}

/// Samples the posterior of `graph`, and keeps only the draws that all chains past tuning have made.
pub fn sample(
    graph: &Graph,
    settings: Sampling,
    observer: &impl Observer,
) -> Result<Samples, Error> {
    let settings = settings.with_some_seed();
    let mut chains = start(graph, &settings)?;
    let interrupted = advance(graph, &settings, &mut chains, observer)? == Stop::Interrupted;
    chains.retain(|chain| !chain.draws.is_empty());
    let kept = chains.iter().map(|chain| chain.draws.len()).min().ok_or(Error::Cancelled)?;
    let (mut draws, mut stats): (Vec<_>, Vec<_>) =
        chains.into_iter().map(|chain| (chain.draws, chain.stats)).unzip();
    draws.iter_mut().for_each(|draws| draws.truncate(kept));
    stats.iter_mut().for_each(|stats| stats.truncate(kept));
    Ok(Samples { draws, stats, settings, interrupted })
}
