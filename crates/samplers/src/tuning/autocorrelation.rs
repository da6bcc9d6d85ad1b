//! How many steps the entries of a vector take to forget themselves, by the means of batches of steps.

use crate::moments::Moments;
use serde::{Deserialize, Serialize};

/// The fewest and the most steps in a batch. In between, the last window of tuning has just enough
/// batches.
const BATCH: [usize; 2] = [3, 20];
const FEWEST_BATCHES: usize = 4;
const MOST_ENTRIES: usize = 256;
/// Past this share of the variance between batches, all that is known is that the time is long.
const LARGEST_SHARE: f64 = 0.85;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Autocorrelation {
    /// Evenly spaced entries stand for all.
    spacing: usize,
    batch_steps: usize,
    values: Vec<f64>,
    batch: Vec<f64>,
    steps: Moments,
    batches: Moments,
}

impl Autocorrelation {
    /// For vectors of `len` entries, in windows of up to `longest_window` steps.
    pub fn new(len: usize, longest_window: usize) -> Self {
        let spacing = len.div_ceil(MOST_ENTRIES).max(1);
        let len = len.div_ceil(spacing);
        Self {
            spacing,
            batch_steps: (longest_window / FEWEST_BATCHES).clamp(BATCH[0], BATCH[1]),
            values: vec![0.0; len],
            batch: vec![0.0; len],
            steps: Moments::new(len),
            batches: Moments::new(len),
        }
    }

    pub fn observe(&mut self, vector: &[f64]) {
        for ((value, batch), &now) in
            self.values.iter_mut().zip(&mut self.batch).zip(vector.iter().step_by(self.spacing))
        {
            (*value, *batch) = (now, *batch + now / self.batch_steps as f64);
        }
        self.steps.add(&self.values);
        if self.steps.count().is_multiple_of(self.batch_steps) {
            self.batches.add(&self.batch);
            self.batch.fill(0.0);
        }
    }

    /// The autocorrelation times since the last call, unless that was too few steps ago: a root
    /// mean square over the entries, and the longest.
    pub fn close(&mut self) -> Option<[f64; 2]> {
        let len = self.values.len();
        let fresh =
            Self { spacing: self.spacing, batch_steps: self.batch_steps, ..Self::new(len, 0) };
        let window = std::mem::replace(self, fresh);
        let shares = window.batches.variances().zip(window.steps.variances());
        let shares: Vec<_> =
            shares.map(|(between, total)| (between / total).min(LARGEST_SHARE)).collect();
        let typical =
            (shares.iter().map(|share| share * share).sum::<f64>() / len.max(1) as f64).sqrt();
        // The share is about time over the steps of a batch for a short time, and levels off at 1.
        let time = |share: f64| window.batch_steps as f64 * share / (1.0 - share);
        (window.batches.count() >= FEWEST_BATCHES)
            .then(|| [typical, shares.into_iter().fold(0.0, f64::max)].map(time))
    }
}
