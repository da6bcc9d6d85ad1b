//! The share of some proposals that is accepted, window by window.

use crate::kernel::Tally;
use serde::{Deserialize, Serialize};

const FEWEST: usize = 10;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Window {
    open: Tally,
    acceptance: f64,
}

impl Window {
    pub fn add(&mut self, tally: Tally) {
        self.open += tally;
    }

    /// The share accepted in the last window that closed, and 0 before any has.
    pub fn acceptance(&self) -> f64 {
        self.acceptance
    }

    /// Closes the window and returns its share accepted, unless it has too few to tell yet.
    pub fn close(&mut self) -> Option<f64> {
        (self.open.proposed >= FEWEST).then(|| {
            let Tally { proposed, accepted } = std::mem::take(&mut self.open);
            self.acceptance = accepted as f64 / proposed as f64;
            self.acceptance
        })
    }
}
