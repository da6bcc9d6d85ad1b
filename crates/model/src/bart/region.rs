//! What a node's ancestors leave of each predictor.

use super::predictor::{MISSING_BIN, Predictor};
use super::rule::{Rule, Test};
use rand::{Rng, RngExt};
use std::f64::consts::LN_2;
use std::ops::Range;
use std::sync::LazyLock;

/// The bins of one predictor that are left. It is small, since samplers copy it all the time.
#[derive(Clone, Copy, Debug)]
#[repr(align(8))]
pub(super) struct Reach {
    is_category: bool,
    /// For an ordered predictor the lowest bin left; for a category the number of all its levels.
    start: u16,
    count: u16,
    /// Whether missing values were there in training and still arrive.
    missing: bool,
}

/// The predictors that still have a rule.
#[derive(Clone, Copy, Debug)]
pub(super) struct Available {
    pub count: usize,
    pub probability: f64,
    pub ln_probability: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub column: u32,
    pub reach: Reach,
    pub available: Available,
}

/// The part of predictor space that a node's ancestors leave. The default is the root's.
#[derive(Clone, Debug, Default)]
pub struct Region {
    pub(super) path: Vec<Step>,
    /// For each step on a category, the predictor and the levels that go this way.
    subsets: Vec<(u32, [u64; 4])>,
}

/// The logarithms of the small counts.
static LN_COUNT: LazyLock<[f64; 1024]> =
    LazyLock::new(|| std::array::from_fn(|count| (count as f64).ln()));

pub(super) fn first_levels(count: u16) -> [u64; 4] {
    [0, 64, 128, 192].map(|start| {
        u64::MAX.unbounded_shr(64u32.saturating_sub(count.saturating_sub(start).into()))
    })
}

impl Region {
    /// Returns to the root.
    #[inline]
    pub fn clear(&mut self) {
        self.path.clear();
        self.subsets.clear();
    }

    /// The number of ancestors.
    #[inline]
    pub fn depth(&self) -> usize {
        self.path.len()
    }

    /// Returns to the parent.
    #[inline]
    pub fn ascend(&mut self) {
        if self.path.pop().is_some_and(|step| step.reach.is_category) {
            self.subsets.pop();
        }
    }

    #[inline]
    pub(super) fn push(&mut self, rule: &Rule, left: bool, reach: Reach, available: Available) {
        self.path.push(Step { column: rule.column, reach, available });
        if let (true, Test::Among(levels)) = (reach.is_category, rule.test) {
            self.subsets.push((rule.column, levels.map(|word| if left { word } else { !word })));
        }
    }

    /// What `rule` leaves of `reach` to the left and to the right, if it is available here.
    #[inline]
    pub(super) fn divide(&self, reach: Reach, rule: &Rule) -> Option<[Reach; 2]> {
        let (sent_left, is_missing_or_not) = match rule.test {
            Test::Below(limit) if !reach.is_category => (
                limit.saturating_sub(reach.start).min(reach.count),
                limit == if rule.missing_left { 0 } else { MISSING_BIN },
            ),
            Test::Among(ref chosen) if reach.is_category => {
                let count = self.count_levels(rule.column, reach, chosen);
                (count, count == if rule.missing_left { 0 } else { reach.count })
            }
            _ => return None,
        };
        let left = Reach { count: sent_left, missing: reach.missing && rule.missing_left, ..reach };
        let right = Reach {
            start: reach.start + if reach.is_category { 0 } else { sent_left },
            count: reach.count - sent_left,
            missing: reach.missing && !rule.missing_left,
            ..reach
        };
        let isolates_missing = is_missing_or_not && reach.missing && reach.count > 0;
        ((left.count > 0 && right.count > 0) || isolates_missing).then_some([left, right])
    }

    /// How many of the `chosen` levels are left.
    fn count_levels(&self, column: u32, reach: Reach, chosen: &[u64; 4]) -> u16 {
        let (subsets, all) =
            (self.subsets.iter().filter(|subset| subset.0 == column), first_levels(reach.start));
        let word =
            |i: usize| subsets.clone().fold(all[i] & chosen[i], |word, subset| word & subset.1[i]);
        (0..4).map(|i| word(i).count_ones() as u16).sum()
    }

    /// Draws uniformly from the available rules on a predictor; there must be some.
    #[inline]
    pub(super) fn draw_rule(&self, column: u32, reach: Reach, rng: &mut impl Rng) -> Rule {
        if !reach.is_category {
            let choice =
                rng.random_range(0..2 * (u32::from(reach.count - 1) + u32::from(reach.missing)));
            let (missing_left, step) = (choice % 2 == 1, (choice / 2 + 1) as u16);
            let missing_or_not = if missing_left { 0 } else { MISSING_BIN };
            let limit = if step < reach.count { reach.start + step } else { missing_or_not };
            return Rule { column, missing_left, test: Test::Below(limit) };
        }
        loop {
            let test =
                Test::Among(first_levels(reach.start).map(|word| word & rng.random::<u64>()));
            let rule = Rule { column, missing_left: rng.random(), test };
            if self.divide(reach, &rule).is_some() {
                return rule;
            }
        }
    }
}

impl Reach {
    pub fn whole(predictor: &Predictor) -> Self {
        let (count, is_category) = (predictor.bins() as u16, predictor.levels.is_some());
        Self {
            is_category,
            start: if is_category { count } else { 0 },
            count,
            missing: predictor.missing,
        }
    }

    /// For an ordered predictor, the limits that leave a bin on each side.
    #[inline]
    pub fn cuts(self) -> Range<u16> {
        self.start.saturating_add(1)..self.start.saturating_add(self.count)
    }

    #[inline]
    pub fn has_rule(self) -> bool {
        self.count > 1 || (self.count == 1 && self.missing)
    }

    /// The log probability of each available rule, leaving out the coin for missing values, which
    /// every rule has.
    #[inline]
    pub fn ln_each_rule(self) -> f64 {
        if !self.is_category {
            let rules = usize::from(self.count - 1) + usize::from(self.missing);
            return -LN_COUNT.get(rules).copied().unwrap_or_else(|| (rules as f64).ln());
        }
        // One of 2^count - 2 subsets or "missing or not", and a coin for each level out of reach.
        let excluded = (2.0 - f64::from(self.missing)) * 0.5f64.powi(self.count.into());
        -f64::from(self.start) * LN_2 - (-excluded).ln_1p()
    }
}
