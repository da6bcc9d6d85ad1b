//! Choosing the trees of a block.
//!
//! A move gets further when trees that do similar work give way, and it is the large trees that
//! cannot move without. So most blocks are filled with the trees of some [`Neighbourhood`]. The
//! choice looks only at which trees are in it, and no move in the block may change that, so it
//! needs no ratio.

use crate::Random;
use crate::hard::state::State;
use crate::hard::tree::Node;
use arboleda_model::{Region, Test};
use rand::RngExt;
use rand::seq::SliceRandom;

/// Half of a window, as a share of the predictor's bins.
const RADIUS: f64 = 0.15;
/// A large tree has this many times the leaves of a typical one.
const LARGE: f64 = 1.5;
/// The trees looked at for each place in the block.
const CANDIDATES: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(in crate::hard) enum Neighbourhood {
    /// No tree, so the block is plainly random and its moves are free.
    Empty,
    /// The trees with at least this many leaves.
    Large(usize),
    /// The trees that cut `column` within a window, and split on `partner`, which may be the same.
    Near { column: u32, middle: u16, radius: u16, partner: u32 },
}

impl Neighbourhood {
    /// It depends on the split probabilities and the leaves of a `typical` tree, not on the trees.
    pub fn draw(state: &State<'_>, typical: f64, rng: &mut Random) -> Self {
        let near = |rng: &mut Random| {
            let mut rule = || state.prior.draw_rule(&Region::default(), rng);
            let (rule, partner) = (rule()?, rule()?.column);
            let bins = state.bart.predictors()[rule.column as usize].bins();
            let middle = if let Test::Below(limit) = rule.test { limit } else { 0 };
            let radius = (RADIUS * bins as f64) as u16;
            Some(Self::Near { column: rule.column, middle, radius, partner })
        };
        match rng.random_range(0..5u32) {
            0 => Self::Empty,
            1 | 2 => Self::Large((LARGE * typical + rng.random::<f64>()) as usize),
            _ => near(rng).unwrap_or(Self::Empty),
        }
    }

    #[inline]
    pub fn contains(self, nodes: &[Node]) -> bool {
        match self {
            Self::Empty => false,
            Self::Large(leaves) => nodes.len().div_ceil(2) >= leaves,
            Self::Near { column, middle, radius, partner } => {
                let is_far =
                    |test| matches!(test, Test::Below(cut) if cut.abs_diff(middle) > radius);
                let mut rules = nodes.iter().flatten();
                rules.clone().any(|rule| rule.column == column && !is_far(rule.test))
                    && rules.any(|rule| rule.column == partner)
            }
        }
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
