//! Starting the chains of a large fit where chains on a share of its rows have ended.
//!
//! On many rows a move is dear, and most moves would go to finding what far fewer rows show as well.
//! So each chain first runs on some evenly spaced rows, which in turn may start from fewer. That only
//! sets where tuning begins, so it has no bearing on exactness.

use super::chain::Chain;
use super::checkpoint::Checkpoint;
use super::driver::advance_on;
use super::progress::{Observer, Progress, Stop};
use super::threads::Threads;
use crate::error::Error;
use crate::settings::Sampling;
use arboleda_model::Graph;

/// The smaller run has one row in this many, if that leaves it this many.
const THINNING: usize = 8;
const FEWEST_ROWS: usize = 8192;
/// It tunes this many times as long, with hard trees alone and with smooth ones, which gain more by
/// it; and for no more steps than this.
const LENGTHENING: [usize; 2] = [1, 4];
const LONGEST: usize = 2000;

/// The smaller model and its settings, if `graph` gains by one.
fn smaller(graph: &Graph, settings: &Sampling) -> Option<(Graph, Sampling)> {
    let rows = graph.most_forest_rows() / THINNING;
    if rows < FEWEST_ROWS || settings.tune == 0 {
        return None;
    }
    let smaller = graph.thinned(rows).into_fitted();
    let is_alike =
        smaller.most_forest_rows() == rows && smaller.parameter_count() == graph.parameter_count();
    let barts = graph.variables().iter().filter_map(|variable| variable.bart());
    let last_kind = barts.flat_map(|bart| bart.kinds()).map(|kind| kind as usize).max()?;
    let tune = (LENGTHENING[last_kind] * settings.tune).min(LONGEST);
    is_alike.then(|| (smaller, Sampling { tune, draws: 1, thin: 1, ..settings.clone() }))
}

/// Takes those of the `chains` that have made no step through their runs on fewer rows.
pub(super) fn advance(
    threads: &Threads,
    graph: &Graph,
    settings: &Sampling,
    chains: &mut [Chain],
    observer: &dyn Observer,
) -> Result<Stop, Error> {
    let checkpoints = chains.iter_mut().map(|chain| &mut chain.checkpoint);
    let fresh = Vec::from_iter(checkpoints.filter(|checkpoint| checkpoint.steps == 0));
    let Some((graph, short)) = fresh.first().and_then(|_| smaller(graph, settings)) else {
        return Ok(Stop::Finished);
    };
    let forerunner = |own: &&mut Checkpoint| {
        Ok(Chain::at(own.forerunner()?.unwrap_or(Checkpoint::start(own.chain))))
    };
    let mut forerunners = fresh.iter().map(forerunner).collect::<Result<Vec<_>, Error>>()?;
    let waiting = |Progress { chain, .. }| observer.observe(Progress::waiting(chain, settings));
    let stop = match advance_on(threads, &graph, &short, &mut forerunners, &waiting) {
        // The whole model finds such a fault too, and names its row rightly.
        Err(Error::Model(_)) => return Ok(Stop::Finished),
        stop => stop?,
    };
    for (checkpoint, forerunner) in fresh.into_iter().zip(forerunners) {
        checkpoint.state = forerunner.checkpoint.to_bytes();
    }
    Ok(stop)
}
