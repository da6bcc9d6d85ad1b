//! Splitting rules.

use super::predictor::MISSING_BIN;
use serde::{Deserialize, Serialize};

/// Which rows of a node go to its left child.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    /// The predictor.
    pub column: u32,
    /// The side of missing values.
    pub missing_left: bool,
    /// The side of the others.
    pub test: Test,
}

/// The bins that go left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Test {
    /// Those below this one. "Missing or not" is 0 with the missing values on the left, or
    /// [`MISSING_BIN`] with them on the right.
    Below(u16),
    /// The levels whose bits are set. Levels that cannot reach the node have a fair coin each.
    Among([u64; 4]),
}

impl Rule {
    /// Whether a row in this bin goes left.
    pub fn sends_left(&self, bin: u16) -> bool {
        match self.test {
            _ if bin == MISSING_BIN => self.missing_left,
            Test::Below(limit) => bin < limit,
            Test::Among(levels) => levels[usize::from(bin / 64)] >> (bin % 64) & 1 == 1,
        }
    }

    /// The `levels` that go left, with the side of missing values at the low byte of their bin.
    pub(super) fn with_missing(&self, mut levels: [u64; 4]) -> [u64; 4] {
        levels[3] = levels[3] & (u64::MAX >> 1) | u64::from(self.missing_left) << 63;
        levels
    }
}
