//! When tuning does what.

use serde::{Deserialize, Serialize};

/// The fewest steps in which dual averaging settles on a step size for a new metric.
const STEP_SIZE_STEPS: usize = 20;

/// What a step may do besides sampling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Phase {
    /// The first quarter of tuning, which looks for the posterior and need not leave it invariant.
    Search,
    /// The rest of tuning: exact steps, whose settings still change.
    Adaptation,
    Sampling,
}

/// The timetable of a chain with `tune` steps of tuning. Steps count from 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    pub tune: usize,
}

impl Schedule {
    pub fn phase(self, step: usize) -> Phase {
        match step {
            _ if step < self.tune / 4 => Phase::Search,
            _ if step < self.tune => Phase::Adaptation,
            _ => Phase::Sampling,
        }
    }

    /// Whether smooth trees have `step` to themselves. Hard trees that got to a smooth function first
    /// would keep it for a long time, and fit it worse.
    pub fn is_head_start(self, step: usize) -> bool {
        step < self.tune / 8
    }

    /// Whether NUTS adopts a new metric after `step`. The windows double, and leave the last
    /// fifth of tuning to the step size.
    pub fn closes_metric_window(self, step: usize) -> bool {
        let last = self.tune.saturating_sub((self.tune / 5).max(STEP_SIZE_STEPS));
        ends(last, |end| end / 2).take_while(|&end| end >= 8).any(|end| end == step + 1)
    }

    /// The steps in the last window of the forests, which is the longest.
    pub fn last_forest_window(self) -> usize {
        self.tune.div_ceil(3)
    }

    /// Whether the forests adapt after `step`. Each window of the search is one Newton step for the
    /// surrogate, so those are short; later ones grow by half.
    pub fn closes_forest_window(self, step: usize) -> bool {
        self.forest_windows().any(|end| end == step + 1)
    }

    /// Whether the rows then take a new order, which costs as much as several steps. Every third
    /// window is enough to follow the trees.
    pub fn reorders_rows(self, step: usize) -> bool {
        self.forest_windows().step_by(3).any(|end| end == step + 1)
    }

    fn forest_windows(self) -> impl Iterator<Item = usize> {
        ends(self.tune, move |end| end - end.div_ceil(if end > self.tune / 4 { 3 } else { 12 }))
    }
}

/// The ends of windows, from the last one backwards.
fn ends(last: usize, previous: impl Fn(usize) -> usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(last), move |&end| Some(previous(end))).take_while(|&end| end > 0)
}
