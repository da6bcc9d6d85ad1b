//! The threads of a run: some take the chains in turn, and the others help those with their rows.

use super::progress::Observer;
use super::sampler::Sampler;
use crate::error::Error;
use rayon::{ThreadPool, ThreadPoolBuilder, Yield};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Barrier, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Chains take turns on the threads, so that an interruption finds them about equally far.
const TURN: Duration = Duration::from_millis(3);
/// A helper that has looked for work this often in vain lets other programs have its core.
const PATIENCE: usize = 256;

pub(super) struct Threads(ThreadPool);

/// Counts a thread as done with the chains, even if it panics.
struct Shift<'a>(&'a AtomicUsize);

impl Drop for Shift<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

impl Threads {
    /// With no `count`, one for each core.
    pub fn new(count: Option<usize>) -> Result<Self, Error> {
        let pool = ThreadPoolBuilder::new().num_threads(count.unwrap_or(0)).build();
        pool.map(Self).map_err(|error| Error::Threads(error.to_string()))
    }

    /// Those that can run at once. More helpers than that would only hold each other up.
    pub fn cores(&self) -> usize {
        std::thread::available_parallelism().map_or(1, usize::from).min(self.count())
    }

    fn count(&self) -> usize {
        self.0.current_num_threads()
    }

    /// Runs `task`, and any parallel work in it, on these threads.
    pub fn install<T: Send>(&self, task: impl FnOnce() -> T + Send) -> T {
        // A caller in another rayon pool would take up that pool's jobs while it waited for this one, and
        // so start every fit of a parallel loop at once, on one stack. Waiting for a plain thread does not.
        std::thread::scope(|scope| scope.spawn(|| self.0.install(task)).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// Steps the `samplers`, each with this many `helpers`, until all are finished or the `observer` breaks.
    pub fn run<'p>(
        &self,
        samplers: Vec<Sampler<'p>>,
        helpers: usize,
        observer: &dyn Observer,
    ) -> Vec<Sampler<'p>> {
        let leaders = self.count().min(samplers.len());
        let (waiting, cancelled) = (Mutex::new(samplers), AtomicBool::new(false));
        let (at_work, all_here) = (AtomicUsize::new(leaders), Barrier::new(self.count()));
        self.install(|| {
            rayon::broadcast(|thread| {
                // Otherwise a thread might begin this in the middle of a pass that others wait for.
                all_here.wait();
                if thread.index() < leaders {
                    let _shift = Shift(&at_work);
                    take_turns(&waiting, observer, &cancelled);
                } else if thread.index() < leaders * (1 + helpers) {
                    help(&at_work);
                }
            })
        });
        waiting.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Stays awake for work, since a pass over the rows takes less time than waking a thread does. No
/// chain depends on it: a chain's own thread does whatever no helper has taken.
fn help(at_work: &AtomicUsize) {
    while at_work.load(Relaxed) > 0 {
        if (0..PATIENCE).all(|_| rayon::yield_now() != Some(Yield::Executed)) {
            std::thread::yield_now();
        }
    }
}

/// Keeps advancing whichever waiting chain is furthest behind.
fn take_turns(waiting: &Mutex<Vec<Sampler<'_>>>, observer: &dyn Observer, cancelled: &AtomicBool) {
    let mut rested = None;
    loop {
        let mut chains = waiting.lock().unwrap_or_else(PoisonError::into_inner);
        chains.extend(rested.take());
        let behind = (0..chains.len()).min_by_key(|&i| chains[i].progress().step);
        let has_work = |chain: &Sampler<'_>| !chain.is_finished() && !cancelled.load(Relaxed);
        let Some(behind) = behind.filter(|&i| has_work(&chains[i])) else {
            return;
        };
        let mut chain = chains.swap_remove(behind);
        drop(chains);
        let started = Instant::now();
        while has_work(&chain) && started.elapsed() < TURN {
            chain.step();
            if observer.observe(chain.progress()).is_break() {
                cancelled.store(true, Relaxed);
            }
        }
        rested = Some(chain);
    }
}
