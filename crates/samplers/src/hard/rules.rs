//! The rules of hard trees, as the moves on a tree's structure see them.

use super::state::State;
use super::tree::{self, Node};
use crate::Random;
use crate::trees::moves::Rules;
use arboleda_model::{Region, Rule, Test};
use rand::RngExt;

/// The longest shift of a cut, as a share of the bins, is this over the root of the number of rows.
const SHIFT: f64 = 3.0;

pub(super) struct HardRules<'a> {
    state: &'a State<'a>,
    region: &'a mut Region,
    longest_shift: f64,
}

impl<'a> HardRules<'a> {
    pub fn new(state: &'a State<'a>, region: &'a mut Region, rows: usize) -> Self {
        Self { state, region, longest_shift: (SHIFT / (rows as f64).sqrt()).min(0.5) }
    }

    /// The log prior of a whole tree.
    pub fn ln_prior(&mut self, nodes: &[Node]) -> f64 {
        self.region.clear();
        self.state.prior.ln_subtree(self.region, nodes)
    }
}

impl Rules for HardRules<'_> {
    type Rule = Rule;

    fn odds(&self) -> [u32; 5] {
        [4, 4, 3, 3, 4]
    }

    fn locate(&mut self, nodes: &[Node], at: usize) {
        tree::locate(&self.state.prior, self.region, nodes, at);
    }

    fn draw(&self, rng: &mut Random) -> Option<Rule> {
        self.state.prior.draw_rule(self.region, rng)
    }

    fn ln_drawn(&self, rule: &Rule) -> f64 {
        self.state.prior.ln_rule(self.region, rule)
    }

    /// A cut moves, or one level or the missing values change sides. The step depends on the column
    /// alone, so the proposal is symmetric.
    fn shift(&self, mut rule: Rule, rng: &mut Random) -> Option<(Rule, f64)> {
        let predictor = &self.state.bart.predictors()[rule.column as usize];
        match &mut rule.test {
            _ if predictor.has_missing() && rng.random_ratio(1, 4) => rule.missing_left ^= true,
            Test::Among(levels) => {
                let level = rng.random_range(0..predictor.bins());
                levels[level / 64] ^= 1 << (level % 64);
            }
            Test::Below(limit) => {
                let longest = (predictor.bins() as f64 * self.longest_shift) as u16
                    >> rng.random_range(0..3u32);
                let step = rng.random_range(1..=longest.max(1));
                *limit =
                    if rng.random() { limit.checked_add(step) } else { limit.checked_sub(step) }?;
            }
        }
        Some((rule, 0.0))
    }
}
