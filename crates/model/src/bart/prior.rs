//! The prior of hard trees.
//!
//! A tree is a slice of nodes in preorder: `Some(rule)` for a split, which its left subtree and
//! then its right subtree follow, and `None` for a leaf.

use super::depths::Depth;
use super::region::{Available, Reach, Region};
use super::rule::Rule;
use super::split_prior::SplitPrior;
use super::trees::Trees;
use super::variable::{BartVariable, TreeKind};
use rand::{Rng, RngExt};
use rand_distr::{Exp1, StandardNormal};
use std::ops::Range;
use std::slice::Iter;

/// The prior of the structures of the hard trees of one forest.
#[derive(Clone, Debug)]
pub struct TreePrior {
    roots: Vec<Reach>,
    /// When a node splits, and on which predictor.
    pub splits: SplitPrior,
}

impl TreePrior {
    /// The prior of trees that split so.
    pub fn new(bart: &BartVariable, splits: SplitPrior) -> Self {
        Self { roots: bart.predictors.iter().map(Reach::whole).collect(), splits }
    }

    /// Draws all hard trees of a forest whose leaves have this scale.
    pub(super) fn draw_trees(
        bart: &BartVariable,
        leaf_sd: Vec<f64>,
        rng: &mut impl Rng,
    ) -> Trees<Rule> {
        let prior = Self::new(bart, SplitPrior::draw(bart, TreeKind::Hard, rng));
        let mut trees = Trees::new(prior.splits.hyperparameters(leaf_sd.clone()));
        for _ in 0..bart.trees {
            let mut nodes = Vec::new();
            prior.draw_subtree(&mut Region::default(), &mut nodes, rng);
            let scales = std::iter::repeat_n(&leaf_sd, nodes.len().div_ceil(2)).flatten();
            let leaves: Vec<f64> =
                scales.map(|sd| sd * rng.sample::<f64, _>(StandardNormal)).collect();
            trees.push(&nodes, &leaves);
        }
        trees.finished()
    }

    /// Moves all that it learns, given the trees.
    pub fn update<'t>(
        &mut self,
        trees: impl IntoIterator<Item = &'t [Option<Rule>]>,
        rng: &mut impl Rng,
    ) {
        let (mut evidence, mut region) = (self.splits.no_evidence(), Region::default());
        for tree in trees {
            self.for_each_node(&mut region, &mut tree.iter(), &mut |region, rule| {
                let available = self.available(region);
                if available.count > 0 {
                    evidence.count(region.depth(), rule.map(|rule| rule.column));
                }
                if rule.is_some() {
                    let latent = rng.sample::<f64, _>(Exp1) / available.probability;
                    if available.count == self.splits.columns.usable {
                        evidence.choices.common += latent;
                    } else {
                        let open = self.open_columns(region);
                        open.for_each(|column| evidence.choices.own[column] += latent);
                    }
                }
            });
        }
        self.splits.update(evidence, rng);
    }

    #[inline]
    fn reach(&self, region: &Region, column: u32) -> Reach {
        let step = region.path.iter().rev().find(|step| step.column == column);
        step.map_or(self.roots[column as usize], |step| step.reach)
    }

    #[inline]
    fn available(&self, region: &Region) -> Available {
        let all =
            Available { count: self.splits.columns.usable, probability: 1.0, ln_probability: 0.0 };
        region.path.last().map_or(all, |step| step.available)
    }

    fn open_columns(&self, region: &Region) -> impl Iterator<Item = usize> {
        let is_open = |&column: &usize| {
            self.splits.columns.is_usable(column) && self.reach(region, column as u32).has_rule()
        };
        (0..self.roots.len()).filter(is_open)
    }

    /// Moves `region` to a child of a node whose rule it allows.
    #[inline]
    pub fn descend(&self, region: &mut Region, rule: &Rule, left: bool) {
        let reach = self.reach(region, rule.column);
        let sides = region.divide(reach, rule).unwrap_or([reach; 2]);
        self.enter(region, rule, left, if left { sides[0] } else { sides[1] });
    }

    #[inline]
    fn enter(&self, region: &mut Region, rule: &Rule, left: bool, reach: Reach) {
        let (column, before) = (rule.column, self.available(region));
        region.push(rule, left, reach, before);
        if !reach.has_rule() {
            let mut probability =
                before.probability - self.splits.columns.probabilities[column as usize];
            // The difference has few correct digits when little is left.
            if probability < 1e-4 {
                probability = self
                    .open_columns(region)
                    .map(|column| self.splits.columns.probabilities[column])
                    .sum();
            }
            let last = region.path.len() - 1;
            region.path[last].available = Available {
                count: before.count - 1,
                probability,
                ln_probability: probability.ln(),
            };
        }
    }

    #[inline]
    fn depth(&self, region: &Region) -> Depth {
        match self.available(region).count {
            0 => Depth { split: 0.0, ln_split: f64::NEG_INFINITY, ln_leaf: 0.0 },
            _ => self.splits.depths.at(region.depth()),
        }
    }

    /// The chance that a node at this depth splits, if it has a rule.
    #[inline]
    pub fn chance_of_split(&self, depth: usize) -> f64 {
        self.splits.depths.at(depth).split
    }

    /// The cuts that `region` leaves of an ordered predictor, "missing or not" aside.
    #[inline]
    pub fn cuts(&self, region: &Region, column: u32) -> Range<u16> {
        self.reach(region, column).cuts()
    }

    /// Draws whether a node splits, and its rule if so.
    #[inline]
    pub fn draw_node(&self, region: &Region, rng: &mut impl Rng) -> Option<Rule> {
        if rng.random::<f64>() < self.depth(region).split {
            self.draw_rule(region, rng)
        } else {
            None
        }
    }

    /// Draws the rule of a split, if any is available.
    #[inline]
    pub fn draw_rule(&self, region: &Region, rng: &mut impl Rng) -> Option<Rule> {
        let available = self.available(region);
        if available.count > 0 && available.probability > 0.1 {
            loop {
                let column = self.splits.columns.draw(rng);
                let reach = self.reach(region, column);
                if reach.has_rule() {
                    return Some(region.draw_rule(column, reach, rng));
                }
            }
        }
        let mut left = rng.random::<f64>() * available.probability;
        let passed = self.open_columns(region).take_while(|&column| {
            let reached = left >= 0.0;
            left -= self.splits.columns.probabilities[column];
            reached
        });
        passed
            .last()
            .map(|column| region.draw_rule(column as u32, self.reach(region, column as u32), rng))
    }

    /// The log probability that [`draw_rule`](Self::draw_rule) gives `rule`, up to a factor common to all rules.
    #[inline]
    pub fn ln_rule(&self, region: &Region, rule: &Rule) -> f64 {
        let reach = self.reach(region, rule.column);
        region
            .divide(reach, rule)
            .map_or(f64::NEG_INFINITY, |_| self.ln_available_rule(region, rule, reach))
    }

    #[inline]
    fn ln_available_rule(&self, region: &Region, rule: &Rule, reach: Reach) -> f64 {
        self.splits.columns.ln_probabilities[rule.column as usize]
            - self.available(region).ln_probability
            + reach.ln_each_rule()
    }

    /// Visits the nodes of the subtree that `nodes` starts with, in preorder.
    fn for_each_node(
        &self,
        region: &mut Region,
        nodes: &mut Iter<'_, Option<Rule>>,
        visit: &mut impl FnMut(&Region, Option<&Rule>),
    ) {
        let node = nodes.next().and_then(Option::as_ref);
        visit(region, node);
        let Some(rule) = node else { return };
        for left in [true, false] {
            self.descend(region, rule, left);
            self.for_each_node(region, nodes, visit);
            region.ascend();
        }
    }

    /// The log probability of the subtree that `nodes` starts with, with rules as in [`ln_rule`](Self::ln_rule).
    #[inline]
    pub fn ln_subtree(&self, region: &mut Region, nodes: &[Option<Rule>]) -> f64 {
        self.ln_next_subtree(region, &mut nodes.iter())
    }

    fn ln_next_subtree(&self, region: &mut Region, nodes: &mut Iter<'_, Option<Rule>>) -> f64 {
        let Some(node) = nodes.next() else { return 0.0 };
        let Some(rule) = node else { return self.depth(region).ln_leaf };
        let reach = self.reach(region, rule.column);
        let Some(sides) = region.divide(reach, rule) else { return f64::NEG_INFINITY };
        let mut total = self.depth(region).ln_split + self.ln_available_rule(region, rule, reach);
        for (left, side) in [true, false].into_iter().zip(sides) {
            // Most nodes are leaves that could have split, which takes no look at their region.
            if side.has_rule() && matches!(nodes.as_slice(), [None, ..]) {
                nodes.next();
                total += self.splits.depths.at(region.depth() + 1).ln_leaf;
            } else if total > f64::NEG_INFINITY {
                self.enter(region, rule, left, side);
                total += self.ln_next_subtree(region, nodes);
                region.ascend();
            }
        }
        total
    }

    /// Appends a subtree drawn from the prior to `nodes`.
    pub fn draw_subtree(
        &self,
        region: &mut Region,
        nodes: &mut Vec<Option<Rule>>,
        rng: &mut impl Rng,
    ) {
        let node = self.draw_node(region, rng);
        nodes.push(node);
        if let Some(rule) = node {
            for left in [true, false] {
                self.descend(region, &rule, left);
                self.draw_subtree(region, nodes, rng);
                region.ascend();
            }
        }
    }
}
