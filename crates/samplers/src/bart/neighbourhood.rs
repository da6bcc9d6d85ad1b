//! Choosing the trees of a block.
//!
//! A cut can move further when the trees that cut near it give way, so most blocks are filled with
//! the trees that cut one predictor within one window. The choice looks only at which trees do, and
//! no move in the block may change that, so it needs no ratio. The other blocks are plainly random,
//! and their moves are free.

use super::state::State;
use super::tree::Node;
use crate::chain::Random;
use arboleda_model::{Region, Test};
use rand::RngExt;
use rand::seq::SliceRandom;

/// The share of blocks that have a neighbourhood.
const LOCAL_SHARE: f64 = 0.8;
/// Half of a window, as a share of the predictor's bins.
const RADIUS: f64 = 0.15;
/// The trees looked at for each place in the block.
const CANDIDATES: usize = 8;

/// The cuts of one predictor within a window. The default has none.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Neighbourhood {
    column: Option<u32>,
    middle: u8,
    radius: u8,
}

impl Neighbourhood {
    /// It depends on the split probabilities, and not on the trees.
    pub fn draw(state: &State<'_>, rng: &mut Random) -> Self {
        let rule =
            state.prior.draw_rule(&Region::default(), rng).filter(|_| rng.random_bool(LOCAL_SHARE));
        rule.map_or_else(Self::default, |rule| Self {
            column: Some(rule.column),
            middle: if let Test::Below(limit) = rule.test { limit } else { 0 },
            radius: (RADIUS * state.bart.predictors()[rule.column as usize].bins() as f64) as u8,
        })
    }

    #[inline]
    pub fn contains(self, nodes: &[Node]) -> bool {
        nodes.iter().flatten().any(|rule| {
            self.column == Some(rule.column)
                && !matches!(rule.test, Test::Below(limit) if limit.abs_diff(self.middle) > self.radius)
        })
    }

    /// Picks `size` of `trees` in a random order, with those it contains taken first.
    pub fn choose<'t>(
        self,
        state: &State<'_>,
        trees: &'t mut [usize],
        size: usize,
        rng: &mut Random,
    ) -> &'t [usize] {
        let (candidates, mut found) = (trees.partial_shuffle(rng, CANDIDATES * size).0, 0);
        for i in 0..candidates.len() {
            if found < size && self.contains(&state.trees[candidates[i]].nodes) {
                candidates.swap(found, i);
                found += 1;
            }
        }
        let block = &mut candidates[..size];
        block.shuffle(rng);
        block
    }
}
