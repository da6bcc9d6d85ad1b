//! Watching a run, and stopping it.

use crate::settings::Sampling;
use std::ops::ControlFlow;

/// How far one chain has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The chain's number.
    pub chain: usize,
    /// The steps it has made, tuning included. It is 0 while a pilot chooses the numbers of trees,
    /// and while a large fit first runs on a share of its rows.
    pub step: usize,
    /// The steps it is to make.
    pub steps: usize,
    /// Whether the last step was one of tuning.
    pub tuning: bool,
    /// Its divergent draws so far.
    pub divergences: usize,
}

impl Progress {
    /// That of a chain whose first step is yet to come.
    pub(super) fn waiting(chain: usize, settings: &Sampling) -> Self {
        Self { chain, step: 0, steps: settings.steps(), tuning: true, divergences: 0 }
    }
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

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Every chain has all its draws.
    Finished,
    /// An observer asked it to.
    Interrupted,
}
