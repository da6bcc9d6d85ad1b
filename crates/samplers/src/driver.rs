//! Running the chains side by side, and reporting on them.

use crate::bart::Workers;
use crate::chain::{Chain, Random};
use crate::error::Error;
use crate::nuts::NutsStats;
use crate::settings::Sampling;
use arboleda_model::{Draw, Graph, Posterior};
use rand::SeedableRng;
use std::hash::{BuildHasher, RandomState};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// The most memory that the draws of a run may be expected to take.
const MAX_GIBIBYTES: usize = 16;
/// Chains take turns on the threads, so that an interruption finds them about equally far.
const TURN: Duration = Duration::from_millis(3);

/// How far one chain has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The chain, from 0.
    pub chain: usize,
    /// The steps it has made, tuning included.
    pub step: usize,
    /// The steps it is to make.
    pub steps: usize,
    /// Whether the last step was one of tuning.
    pub tuning: bool,
    /// Its divergent draws so far.
    pub divergences: usize,
}

/// Watches a run from the sampling threads. Closures that take a [`Progress`] are observers, and
/// `()` is one that does nothing.
pub trait Observer: Sync {
    /// Called after each step of each chain. `Break` stops all chains and keeps their draws.
    fn observe(&self, progress: Progress) -> ControlFlow<()>;
}

impl Observer for () {
    fn observe(&self, _: Progress) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

impl<F: Fn(Progress) -> ControlFlow<()> + Sync> Observer for F {
    fn observe(&self, progress: Progress) -> ControlFlow<()> {
        self(progress)
    }
}

/// What the samplers report with a draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stats {
    /// The log density of the observations and the unconstrained parameters, given the forests.
    pub lp: f64,
    /// `None` if the model has no free variables besides BART.
    pub nuts: Option<NutsStats>,
    /// The most moves that any forest makes for each tree in a draw, as set or as tuning chose.
    /// `None` without trees, and in a fit of format 1.
    pub moves: Option<usize>,
}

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

impl Sampling {
    /// These settings, with a random seed unless they have one. It has 32 bits, to be easy to copy.
    pub fn with_some_seed(self) -> Self {
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(0) >> 32);
        self.seed(seed)
    }

    /// Refuses settings that are out of range, or whose draws of `graph` would not fit in memory.
    pub fn check_for(&self, graph: &Graph) -> Result<(), Error> {
        self.check()?;
        let barts = graph.variables().iter().filter_map(|variable| variable.bart());
        // A typical tree has three leaves and five nodes.
        let forests = barts.map(|bart| {
            bart.trees() * (24 * bart.outputs() + 20 * bart.forests())
                + 8 * bart.forests() * bart.predictors().len()
        });
        let per_draw = 8 * graph.parameter_count() + forests.sum::<usize>();
        match (per_draw, (per_draw + 200).saturating_mul(self.chains * self.draws) >> 30) {
            (0, _) => Err(Error::NothingToSample),
            (_, gibibytes @ MAX_GIBIBYTES..) => {
                Err(Error::TooLarge { gibibytes, limit: MAX_GIBIBYTES })
            }
            _ => Ok(()),
        }
    }
}

/// Samples the posterior of `graph`: its BART variables by particle Gibbs and local moves, and its
/// free variables by NUTS.
pub fn sample(
    graph: &Graph,
    settings: Sampling,
    observer: &impl Observer,
) -> Result<Samples, Error> {
    settings.check_for(graph)?;
    let settings = settings.with_some_seed();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(settings.threads.unwrap_or(0)).build();
    let pool = pool.map_err(|error| Error::Threads(error.to_string()))?;
    let (posterior, threads) = (Posterior::new(graph), pool.current_num_threads());

    let mut stream = Random::seed_from_u64(settings.seed.unwrap_or_default());
    let start = |index| {
        stream.jump();
        Chain::new(
            index,
            &posterior,
            &settings,
            stream.clone(),
            Workers { idle: threads > settings.chains },
        )
    };
    let waiting = Mutex::new((0..settings.chains).map(start).collect::<Result<Vec<_>, _>>()?);
    let cancelled = AtomicBool::new(false);
    let run = || {
        pool.scope(|scope| {
            for _ in 0..threads.min(settings.chains) {
                scope.spawn(|_| take_turns(&waiting, observer, &cancelled));
            }
        })
    };
    // A caller in another rayon pool would take up that pool's jobs while it waited for this one, and
    // so start every fit of a parallel loop at once, on one stack. Waiting for a plain thread does not.
    std::thread::scope(|scope| drop(scope.spawn(run)));

    let mut chains = waiting.into_inner().unwrap_or_else(PoisonError::into_inner);
    chains.sort_by_key(|chain| chain.progress().chain);
    let (mut draws, mut stats): (Vec<_>, Vec<_>) =
        chains.into_iter().map(Chain::into_draws).filter(|(draws, _)| !draws.is_empty()).unzip();
    let kept = draws.iter().map(Vec::len).min().ok_or(Error::Cancelled)?;
    draws.iter_mut().for_each(|draws| draws.truncate(kept));
    stats.iter_mut().for_each(|stats| stats.truncate(kept));
    let interrupted = kept < settings.draws || draws.len() < settings.chains;
    Ok(Samples { draws, stats, settings, interrupted })
}

/// Keeps advancing whichever waiting chain is furthest behind.
fn take_turns(waiting: &Mutex<Vec<Chain<'_>>>, observer: &impl Observer, cancelled: &AtomicBool) {
    let mut rested = None;
    loop {
        let mut chains = waiting.lock().unwrap_or_else(PoisonError::into_inner);
        chains.extend(rested.take());
        let behind = (0..chains.len()).min_by_key(|&i| chains[i].progress().step);
        let has_work =
            |chain: &Chain<'_>| !chain.is_finished() && !cancelled.load(Ordering::Relaxed);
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
