//! The cuts that a slide may reach.

use crate::Random;
use crate::hard::tree::Node;
use arboleda_model::Test;
use rand::RngExt;
use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) struct Window {
    pub cut: u16,
    pub lowest: u16,
    pub highest: u16,
    /// The first and the last cut that the ancestors leave.
    edges: [u16; 2],
}

impl Window {
    /// A window of `width` cuts, placed at random around `cut` and cut off at those `available`.
    /// There is none around "missing or not".
    #[inline]
    pub fn new(cut: u16, available: Range<u16>, width: i32, rng: &mut Random) -> Option<Self> {
        let edges = available.contains(&cut).then(|| [available.start, available.end - 1])?;
        let width = width.max(2);
        let first = i32::from(cut) - rng.random_range(0..width);
        let [lowest, highest] = [first, first + width - 1]
            .map(|end| end.clamp(edges[0].into(), edges[1].into()) as u16);
        Some(Self { cut, lowest, highest, edges })
    }

    /// Stops short of the cuts that `nodes` have in `column`, and says whether they split on it.
    #[inline]
    pub fn keep_clear_of(&mut self, nodes: &[Node], column: u32) -> bool {
        let mut is_nested = false;
        for rule in nodes.iter().flatten().filter(|rule| rule.column == column) {
            is_nested = true;
            match rule.test {
                Test::Below(other) if other < self.cut => self.lowest = self.lowest.max(other + 1),
                Test::Below(other) => self.highest = self.highest.min(other - 1),
                Test::Among(_) => {}
            }
        }
        is_nested
    }

    pub fn is_at_edge(&self, cut: u16) -> bool {
        self.edges.contains(&cut)
    }
}
