//! Running chains side by side.

use super::chain::Chain;
use super::checkpoint::Checkpoint;
use super::progress::{Observer, Stop};
use super::sampler::Sampler;
use crate::error::Error;
use crate::settings::Sampling;
use crate::surrogate::Workers;
use arboleda_model::{Graph, Posterior};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Chains take turns on the threads, so that an interruption finds them about equally far.
const TURN: Duration = Duration::from_millis(3);

/// The chains that `settings` ask for, before their first step.
pub fn start(graph: &Graph, settings: &Sampling) -> Result<Vec<Chain>, Error> {
    settings.check_for(graph)?;
    let chain = |chain| Chain {
        draws: Vec::new(),
        stats: Vec::new(),
        checkpoint: Checkpoint { chain, steps: 0, state: Vec::new() },
    };
    Ok((settings.first_chain..).take(settings.chains).map(chain).collect())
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
    let pool = rayon::ThreadPoolBuilder::new().num_threads(settings.threads.unwrap_or(0)).build();
    let pool = pool.map_err(|error| Error::Threads(error.to_string()))?;
    let (posterior, threads) = (Posterior::new(graph), pool.current_num_threads());
    let workers = Workers { idle: threads > chains.len() };

    let unfinished = chains.iter_mut().filter(|chain| chain.checkpoint.steps < settings.steps());
    let samplers = unfinished.map(|chain| Sampler::new(chain, &posterior, settings, workers));
    let samplers = samplers.collect::<Result<Vec<_>, _>>()?;
    let (busy, waiting, cancelled) =
        (threads.min(samplers.len()), Mutex::new(samplers), AtomicBool::new(false));
    let run = || {
        pool.scope(|scope| {
            (0..busy).for_each(|_| scope.spawn(|_| take_turns(&waiting, observer, &cancelled)))
        })
    };
    // A caller in another rayon pool would take up that pool's jobs while it waited for this one, and
    // so start every fit of a parallel loop at once, on one stack. Waiting for a plain thread does not.
    std::thread::scope(|scope| drop(scope.spawn(run)));

    let samplers = waiting.into_inner().unwrap_or_else(PoisonError::into_inner);
    let is_finished = samplers.iter().all(Sampler::is_finished);
    samplers.into_iter().for_each(Sampler::finish);
    Ok(if is_finished { Stop::Finished } else { Stop::Interrupted })
}

/// Keeps advancing whichever waiting chain is furthest behind.
fn take_turns(waiting: &Mutex<Vec<Sampler<'_>>>, observer: &impl Observer, cancelled: &AtomicBool) {
    let mut rested = None;
    loop {
        let mut chains = waiting.lock().unwrap_or_else(PoisonError::into_inner);
        chains.extend(rested.take());
        let behind = (0..chains.len()).min_by_key(|&i| chains[i].progress().step);
        let has_work =
            |chain: &Sampler<'_>| !chain.is_finished() && !cancelled.load(Ordering::Relaxed);
        let Some(behind) = behind.filter(|&i| has_work(&chains[i])) else {
            return;
        };
        let mut chain = chains.swap_remove(behind);
        drop(chains);
        let started = Instant::now();
        while has_work(&chain) && started.elapsed() < TURN {
            chain.step();
            if observer.observe(chain.progress()).is_break() {
                cancelled.store(true, Ordering::Relaxed);
            }
        }
        rested = Some(chain);
    }
}
