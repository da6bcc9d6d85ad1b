//! The prior of one tree's structure, given the probabilities of splitting on each predictor.
//!
//! A tree is a slice of nodes in preorder: `Some(rule)` for a split, which its left subtree and
//! then its right subtree follow, and `None` for a leaf.

use super::region::{Available, Reach, Region};
use super::rule::Rule;
use super::variable::BartVariable;
use rand::{Rng, RngExt};
use rand_distr::{Exp1, Gamma};
use std::ops::Range;
use std::slice::Iter;

/// From this depth on the chance of a split no longer falls. No tree of the prior gets near it.
const DEEPEST: usize = 255;
/// Keeps the ratios of split probabilities finite under a very sparse `split_prior`.
const SMALLEST_PROBABILITY: f64 = 1e-200;

#[derive(Clone, Copy, Debug)]
struct Depth {
    split: f64,
    ln_split: f64,
    ln_leaf: f64,
}

/// The prior of the trees of one forest.
#[derive(Clone, Debug)]
pub struct TreePrior {
    roots: Vec<Reach>,
    /// `split_prior`, with zeros for the predictors that have no rule at all.
    concentration: Vec<f64>,
    usable: usize,
    depths: Vec<Depth>,
    probabilities: Vec<f64>,
    ln_probabilities: Vec<f64>,
    cumulative: Vec<f64>,
}

/// The logarithm of a gamma variable, which itself would underflow for a small shape.
fn ln_gamma_draw(shape: f64, rng: &mut impl Rng) -> f64 {
    let boosted = Gamma::new(shape + 1.0, 1.0).map_or(shape, |gamma| rng.sample(gamma));
    boosted.ln() - rng.sample::<f64, _>(Exp1) / shape.max(SMALLEST_PROBABILITY)
}

impl TreePrior {
    /// The prior with the split probabilities at their mean.
    pub fn new(bart: &BartVariable) -> Self {
        let roots: Vec<_> = bart.predictors.iter().map(Reach::whole).collect();
        let weights = roots.iter().zip(&bart.split_prior);
        let concentration: Vec<_> =
            weights.map(|(root, &weight)| if root.has_rule() { weight } else { 0.0 }).collect();
        let depths = (0..=DEEPEST).map(|depth| bart.split_probability(depth));
        let mut prior = Self {
            usable: concentration.iter().filter(|&&weight| weight > 0.0).count(),
            depths: depths
                .map(|split| Depth { split, ln_split: split.ln(), ln_leaf: (-split).ln_1p() })
                .collect(),
            probabilities: vec![0.0; roots.len()],
            ln_probabilities: concentration.iter().map(|weight| weight.ln()).collect(),
            cumulative: vec![0.0; roots.len()],
            roots,
            concentration,
        };
        prior.normalize();
        prior
    }

    /// The probability of each predictor at the root.
    pub fn split_probabilities(&self) -> &[f64] {
        &self.probabilities
    }

    /// Their logarithms, from which [`with_ln_split_probabilities`](Self::with_ln_split_probabilities)
    /// restores them to the last bit.
    pub fn ln_split_probabilities(&self) -> &[f64] {
        &self.ln_probabilities
    }

    /// This prior, with split probabilities that it had before.
    #[must_use]
    pub fn with_ln_split_probabilities(mut self, ln_probabilities: Vec<f64>) -> Self {
        self.ln_probabilities = ln_probabilities;
        self.accumulate();
        self
    }

    fn normalize(&mut self) {
        let largest = self.ln_probabilities.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let ln_total =
            largest + self.ln_probabilities.iter().map(|ln| (ln - largest).exp()).sum::<f64>().ln();
        for (ln, _) in self
            .ln_probabilities
            .iter_mut()
            .zip(&self.concentration)
            .filter(|(_, weight)| **weight > 0.0)
        {
            *ln = (*ln - ln_total).max(SMALLEST_PROBABILITY.ln());
        }
        self.accumulate();
    }

    fn accumulate(&mut self) {
        let mut running = 0.0;
        for (column, ln) in self.ln_probabilities.iter().enumerate() {
            self.probabilities[column] = ln.exp();
            running += self.probabilities[column];
            self.cumulative[column] = running;
        }
    }

    /// A Gibbs update of the split probabilities `s` given the trees; with none, a draw from their prior.
    ///
    /// A split on predictor `v` contributes `s[v]` over the sum of `s` for the predictors available
    /// there, which is not conjugate. But write `s` as independent gamma variables `g` over their
    /// total, and give each split an exponential variable whose rate is the sum of the available
    /// `g`: the denominators cancel, and given these variables the `g` are gamma again.
    pub fn update_split_probabilities<'t>(
        &mut self,
        trees: impl IntoIterator<Item = &'t [Option<Rule>]>,
        rng: &mut impl Rng,
    ) {
        if self.usable < 2 {
            return;
        }
        let mut shapes = self.concentration.clone();
        let mut rates = vec![0.0; shapes.len()];
        // All rates are multiplied by the total of `g`, which cancels in `s`.
        let mut common_rate =
            ln_gamma_draw(shapes.iter().sum(), rng).exp().max(SMALLEST_PROBABILITY);
        let mut region = Region::default();
        for tree in trees {
            self.for_each_split(&mut region, &mut tree.iter(), &mut |region, rule| {
                let available = self.available(region);
                let latent = rng.sample::<f64, _>(Exp1) / available.probability;
                shapes[rule.column as usize] += 1.0;
                if available.count == self.usable {
                    common_rate += latent;
                } else {
                    self.open_columns(region).for_each(|column| rates[column] += latent);
                }
            });
        }
        for (column, ln) in
            self.ln_probabilities.iter_mut().enumerate().filter(|(column, _)| shapes[*column] > 0.0)
        {
            *ln = ln_gamma_draw(shapes[column], rng) - (common_rate + rates[column]).ln();
        }
        self.normalize();
    }

    #[inline]
    fn reach(&self, region: &Region, column: u32) -> Reach {
        let step = region.path.iter().rev().find(|step| step.column == column);
        step.map_or(self.roots[column as usize], |step| step.reach)
    }

    #[inline]
    fn available(&self, region: &Region) -> Available {
        let all = Available { count: self.usable, probability: 1.0, ln_probability: 0.0 };
        region.path.last().map_or(all, |step| step.available)
    }

    fn open_columns(&self, region: &Region) -> impl Iterator<Item = usize> {
        let is_open = |&column: &usize| {
            self.concentration[column] > 0.0 && self.reach(region, column as u32).has_rule()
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
            let mut probability = before.probability - self.probabilities[column as usize];
            // The difference has few correct digits when little is left.
            if probability < 1e-4 {
                probability =
                    self.open_columns(region).map(|column| self.probabilities[column]).sum();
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
            _ => self.depths[region.path.len().min(DEEPEST)],
        }
    }

    /// The chance that a node at this depth splits, if it has a rule.
    #[inline]
    pub fn chance_of_split(&self, depth: usize) -> f64 {
        self.depths[depth.min(DEEPEST)].split
    }

    /// The cuts that `region` leaves of an ordered predictor, "missing or not" aside.
    #[inline]
    pub fn cuts(&self, region: &Region, column: u32) -> Range<u8> {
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
                let target = rng.random::<f64>() * self.cumulative[self.cumulative.len() - 1];
                let column = self.cumulative.partition_point(|&sum| sum <= target) as u32;
                let reach = self.reach(region, column);
                if reach.has_rule() {
                    return Some(region.draw_rule(column, reach, rng));
                }
            }
        }
        let mut left = rng.random::<f64>() * available.probability;
        let passed = self.open_columns(region).take_while(|&column| {
            let reached = left >= 0.0;
            left -= self.probabilities[column];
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
        self.ln_probabilities[rule.column as usize] - self.available(region).ln_probability
            + reach.ln_each_rule()
    }

    /// Visits the splits of the subtree that `nodes` starts with, in preorder.
    fn for_each_split(
        &self,
        region: &mut Region,
        nodes: &mut Iter<'_, Option<Rule>>,
        visit: &mut impl FnMut(&Region, &Rule),
    ) {
        let Some(Some(rule)) = nodes.next() else { return };
        visit(region, rule);
        for left in [true, false] {
            self.descend(region, rule, left);
            self.for_each_split(region, nodes, visit);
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
                total += self.depths[(region.path.len() + 1).min(DEEPEST)].ln_leaf;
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
