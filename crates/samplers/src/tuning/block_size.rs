//! Keeping blocks small enough for the Metropolis-Hastings step to accept them.

use super::constants::TUNING;
use super::window::Window;
use serde::{Deserialize, Serialize};

/// The size of the blocks of one kind of proposal.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct BlockSize {
    /// The share that the Metropolis-Hastings step may reject.
    aim: f64,
    /// The most trees that the Metropolis-Hastings step allows, a tree counting once for each of its turns.
    pub most: usize,
    pub verdicts: Window,
    /// The share that the Metropolis-Hastings step rejected in the last window.
    pub rejection: f64,
}

impl BlockSize {
    pub fn new(aim: f64) -> Self {
        Self { aim, most: TUNING.small_block, verdicts: Window::default(), rejection: 0.0 }
    }

    /// Learns from a window whose blocks had `used` trees.
    pub fn close_window(&mut self, used: usize) {
        let Some(accepted) = self.verdicts.close() else { return };
        self.rejection = 1.0 - accepted;
        // The surrogate's errors add up over the trees, so rejections grow at most as their root.
        let growth = (self.aim / self.rejection)
            .powi(2)
            .clamp(TUNING.block_growth[0], TUNING.block_growth[1]);
        self.most = ((used as f64 * growth).round() as usize).max(1);
    }

    pub fn rejects(&self) -> bool {
        self.rejection > 0.0
    }

    /// How far the rejections were from their aim to all, from 0 to 1.
    pub fn excess_rejection(&self) -> f64 {
        (self.rejection - self.aim).max(0.0) / (1.0 - self.aim)
    }

    /// The chance that a block is followed by a slice of one tree's leaves. It is needed where the
    /// surrogate fails altogether, and where few rows leave the posterior with heavier tails.
    pub fn slice_chance(&self, rows: usize) -> f64 {
        let for_tails = self.rejection * (TUNING.few_rows / rows as f64).min(1.0);
        self.rejection.powi(4).max(for_tails).max(TUNING.rarest_slice)
    }
}
