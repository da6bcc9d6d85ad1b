//! The binned predictors in the places of a layout, and trees applied to them.

use super::tree::Tree;
use crate::surrogate::Layout;
use arboleda_model::{Bins, Rule};
use arboleda_simd::{self as simd, WORD};
use std::ops::Deref;

/// The words of a sum that stay in cache while trees are added to them.
const TILE: usize = 128;

#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub layout: &'a Layout,
    pub bins: &'a Bins,
}

impl Deref for Rows<'_> {
    type Target = Layout;

    #[inline]
    fn deref(&self) -> &Layout {
        self.layout
    }
}

impl Rows<'_> {
    /// Moves those of `rows` that `rule` sends left to `left`.
    #[inline]
    pub fn split(&self, rule: &Rule, rows: &mut [u64], left: &mut [u64]) {
        self.workers
            .fine()
            .update_sets(rows, left, |word, rows, left| self.bins.split(rule, word, rows, left));
    }

    /// Adds `sign` times the `trees` to `fit`, which is by output and place.
    pub fn add_trees(&self, trees: &[Tree], sign: f64, fit: &mut [f64]) {
        let outputs = fit.len() / self.places();
        for (output, fit) in fit.chunks_mut(self.places()).enumerate() {
            self.workers.coarse().update(fit, |first, fit| {
                let mut stack = Vec::new();
                for (i, tile) in fit.chunks_mut(TILE * WORD).enumerate() {
                    let words = first + i * TILE..first + i * TILE + tile.len() / WORD;
                    let nodes = trees.iter().flat_map(|tree| &tree.nodes).copied();
                    let mut leaves = trees.iter().flat_map(|tree| tree.values.chunks(outputs));
                    let levels = &mut [0.0; TILE][..words.len()];
                    self.bins.for_each_leaf(nodes, words, &mut stack, |rows| {
                        let amount = leaves.next().map_or(0.0, |leaf| sign * leaf[output]);
                        simd::masked_add_or_level(tile, levels, rows, amount);
                    });
                    for (values, &level) in
                        tile.chunks_mut(WORD).zip(&*levels).filter(|(_, level)| **level != 0.0)
                    {
                        values.iter_mut().for_each(|value| *value += level);
                    }
                }
            });
        }
    }
}
