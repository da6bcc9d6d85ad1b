//! A chain between two steps, as bytes.

use crate::error::{Error, decode};
use serde::{Deserialize, Serialize};
use std::fmt;

/// It changes with anything that the bytes hold or that a step does with them. The draws of a fit
/// never depend on it: one with an older checkpoint opens, and only cannot be continued.
const VERSION: u32 = 4;

/// All that it takes to continue a chain exactly, given its model and settings.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub(super) chain: usize,
    pub(super) steps: usize,
    /// Before the first step, that of its [forerunner](Self::forerunner) if it has one.
    pub(super) state: Vec<u8>,
}

impl Checkpoint {
    pub(super) fn start(chain: usize) -> Self {
        Self { chain, steps: 0, state: Vec::new() }
    }

    /// Of a chain that has made no step: its [run on fewer rows](super::warm_start), if that has begun.
    pub(super) fn forerunner(&self) -> Result<Option<Self>, Error> {
        (!self.state.is_empty()).then(|| Self::from_bytes(&self.state)).transpose()
    }

    /// The number of the chain.
    pub fn chain(&self) -> usize {
        self.chain
    }

    /// The steps that it has made, tuning included.
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// Its stored form, which has no checksum of its own.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(&(VERSION, self)).expect("a checkpoint is plain data")
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave, in this version of the sampler.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        match decode(bytes)? {
            VERSION => decode(bytes).map(|(_, checkpoint): (u32, _)| checkpoint),
            _ => Err(Error::Checkpoint("another version of the sampler wrote it".into())),
        }
    }
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checkpoint")
            .field("chain", &self.chain)
            .field("steps", &self.steps)
            .finish_non_exhaustive()
    }
}
