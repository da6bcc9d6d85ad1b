//! One tree's turn: a move at each of its nodes.
//!
//! Forwards, a node may be regrown, then its cut slides, and then its children take their turns, or
//! it is relaxed if it has none. Backwards, the same happens in the opposite order. Two children
//! share no rows, so their own order does not matter. What happens at a node depends only on its
//! ancestors and on what that move leaves as it is, so no choice needs a ratio.

use super::particle_gibbs::ParticleGibbs;
use super::residuals::Residuals;
use super::slide::Slider;
use super::subtree::Subtree;
use crate::Random;
use crate::hard::state::State;
use crate::hard::tree::Tree;
use crate::kernel::{Counts, Sweep};
use arboleda_model::Region;
use rand::RngExt;

/// A cut slides within this share of its predictor's bins, over the root of the number of rows.
const WINDOW: f64 = 16.0;

/// The buffers that outlive a walk.
pub(super) struct Tools {
    particle_gibbs: ParticleGibbs,
    slider: Slider,
    region: Region,
    spare_sets: Vec<Vec<u64>>,
}

impl Tools {
    pub fn new(particles: usize) -> Self {
        Self {
            particle_gibbs: ParticleGibbs::new(particles),
            slider: Slider::default(),
            region: Region::default(),
            spare_sets: Vec::new(),
        }
    }

    pub fn forget_layout(&mut self) {
        self.slider.sorted.clear();
    }
}

pub(super) struct Walk<'a> {
    tools: &'a mut Tools,
    residuals: Residuals<'a>,
    state: &'a State<'a>,
    is_forwards: bool,
    regrowth: [f64; 3],
    overrelaxation: f64,
    /// As a share of the bins, if cuts slide.
    window: Option<f64>,
    rng: &'a mut Random,
    pub counts: Counts,
}

impl<'a> Walk<'a> {
    pub fn new(
        tools: &'a mut Tools,
        residuals: Residuals<'a>,
        state: &'a State<'a>,
        sweep: Sweep,
        is_forwards: bool,
        rng: &'a mut Random,
    ) -> Self {
        Self {
            regrowth: sweep.regrowth,
            overrelaxation: sweep.overrelaxation,
            window: sweep.has_slides.then(|| WINDOW / (residuals.layout().rows as f64).sqrt()),
            counts: Counts::default(),
            tools,
            residuals,
            state,
            is_forwards,
            rng,
        }
    }

    pub fn turn(&mut self, tree: &mut Tree) {
        let (mut rows, mut region) = (self.spare_set(), std::mem::take(&mut self.tools.region));
        rows.copy_from_slice(self.residuals.layout().bins.all());
        let prior = &self.state.prior;
        self.visit(&mut Subtree {
            tree,
            at: 0,
            leaf: 0,
            rows: &mut rows,
            region: &mut region,
            prior,
        });
        self.tools.spare_sets.push(rows);
        self.tools.region = region;
    }

    fn spare_set(&mut self) -> Vec<u64> {
        let mut set = self.tools.spare_sets.pop().unwrap_or_default();
        set.resize(self.residuals.layout().words(), 0);
        set
    }

    /// Returns the number of nodes that the subtree ends up with.
    fn visit(&mut self, node: &mut Subtree<'_>) -> usize {
        if self.is_forwards {
            self.regrow(node);
            self.slide(node);
            self.descend(node)
        } else {
            let len = self.descend(node);
            self.slide(node);
            self.regrow(node).unwrap_or(len)
        }
    }

    #[inline]
    fn regrow(&mut self, node: &mut Subtree<'_>) -> Option<usize> {
        let depth = node.region.depth();
        if self.rng.random::<f64>() >= self.regrowth[depth.min(self.regrowth.len() - 1)] {
            return None;
        }
        let rule = node.tree.nodes[node.at];
        let len = self.tools.particle_gibbs.regrow(node, &mut self.residuals, self.rng);
        if depth == 0 {
            self.counts.roots.count(node.tree.nodes[0] != rule);
        }
        len
    }

    #[inline]
    fn slide(&mut self, node: &mut Subtree<'_>) {
        if let Some((rule, window)) = node.tree.nodes[node.at].as_ref().zip(self.window) {
            let bins = self.state.bart.predictors()[rule.column as usize].bins();
            let moved =
                self.tools.slider.slide(node, &mut self.residuals, (window, bins), self.rng);
            self.counts.slides.count(moved.is_some());
        }
    }

    fn descend(&mut self, node: &mut Subtree<'_>) -> usize {
        let Some(rule) = node.tree.nodes[node.at] else {
            let outputs = self.state.outputs();
            let values = &mut node.tree.values[node.leaf * outputs..][..outputs];
            self.residuals.relax(node.rows, values, self.overrelaxation, self.rng);
            return 1;
        };
        let (mut left, mut len) = (self.spare_set(), 1);
        self.residuals.layout().split(&rule, node.rows, &mut left);
        for (is_left, rows) in [(true, &mut *left), (false, &mut *node.rows)] {
            node.prior.descend(node.region, &rule, is_left);
            let (at, leaf) = (node.at + len, node.leaf + len / 2);
            let (tree, region, prior) = (&mut *node.tree, &mut *node.region, node.prior);
            len += self.visit(&mut Subtree { tree, at, leaf, rows, region, prior });
            node.region.ascend();
        }
        node.rows.iter_mut().zip(&left).for_each(|(rows, left)| *rows |= left);
        self.tools.spare_sets.push(left);
        len
    }
}
