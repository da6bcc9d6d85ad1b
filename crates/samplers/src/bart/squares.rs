//! How far some values lie from the mean of their normal prior.

use super::tree::Tree;

/// The sum of the squares of `count` values, in units of their prior.
#[derive(Clone, Copy, Default)]
pub(super) struct Squares {
    pub sum: f64,
    pub count: usize,
}

impl Squares {
    pub fn with(self, scores: impl Iterator<Item = f64>) -> Self {
        scores.fold(self, |Self { sum, count }, z| Self { sum: sum + z * z, count: count + 1 })
    }

    pub fn with_leaves<'t>(self, trees: impl Iterator<Item = &'t Tree>, leaf_sd: &[f64]) -> Self {
        let values = trees.flat_map(|tree| &tree.values);
        self.with(values.zip(leaf_sd.iter().cycle()).map(|(value, sd)| value / sd))
    }
}
