//! Splitting rules, and what they leave of a predictor.

use super::bins::{MISSING_BIN, Predictor};
use arboleda_simd as simd;
use rand::{Rng, RngExt};
use std::f64::consts::LN_2;
use std::sync::LazyLock;

/// Which rows of a node go to its left child.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    /// The predictor.
    pub column: u32,
    /// The side of missing values.
    pub missing_left: bool,
    /// The side of the others.
    pub test: Test,
}

/// The bins that go left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// Those below this one. "Missing or not" is 0 with the missing values on the left, or 255
    /// with them on the right.
    Below(u8),
    /// The levels whose bits are set. Levels that cannot reach the node have a fair coin each.
    Among([u64; 4]),
}

impl Rule {
    /// Whether a row in this bin goes left.
    pub fn sends_left(&self, bin: u8) -> bool {
        match self.test {
            _ if bin == MISSING_BIN => self.missing_left,
            Test::Below(limit) => bin < limit,
            Test::Among(levels) => levels[usize::from(bin / 64)] >> (bin % 64) & 1 == 1,
        }
    }

    /// Moves those of `rows` that go left to `left`, given the predictor's `bins`.
    #[inline]
    pub fn split(&self, bins: &[u8], rows: &mut [u64], left: &mut [u64]) {
        match self.test {
            // Adding one wraps the bin of missing values round to the bottom.
            Test::Below(limit) if self.missing_left => {
                simd::split_below(rows, left, bins, 1, limit)
            }
            Test::Below(0) => left.fill(0),
            Test::Below(limit) => simd::split_below(rows, left, bins, 0, limit - 1),
            Test::Among(mut levels) => {
                levels[3] = levels[3] & (u64::MAX >> 1) | u64::from(self.missing_left) << 63;
                simd::split_by_table(rows, left, bins, &levels);
            }
        }
    }
}

/// The bins of one predictor that a node's ancestors leave.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reach {
    /// For a category, the levels that are left.
    levels: Option<[u64; 4]>,
    /// For an ordered predictor the lowest bin left; for a category the number of all its levels.
    start: u8,
    count: u8,
    /// Whether missing values were there in training and still arrive.
    missing: bool,
}

static LN_COUNT: LazyLock<[f64; 256]> =
    LazyLock::new(|| std::array::from_fn(|count| (count as f64).ln()));

fn first_levels(count: u8) -> [u64; 4] {
    [0, 64, 128, 192].map(|start| {
        u64::MAX.unbounded_shr(64u32.saturating_sub(count.saturating_sub(start).into()))
    })
}

impl Reach {
    pub fn whole(predictor: &Predictor) -> Self {
        let count = predictor.bins() as u8;
        let levels = predictor.levels.map(|_| first_levels(count));
        Self {
            levels,
            start: if levels.is_some() { count } else { 0 },
            count,
            missing: predictor.missing,
        }
    }

    #[inline]
    pub fn has_rule(&self) -> bool {
        self.count > 1 || (self.count == 1 && self.missing)
    }

    #[inline]
    pub fn narrowed(mut self, rule: &Rule, left: bool) -> Self {
        self.missing &= rule.missing_left == left;
        match (rule.test, &mut self.levels) {
            (Test::Among(chosen), Some(levels)) => {
                *levels =
                    [0, 1, 2, 3].map(|i| levels[i] & if left { chosen[i] } else { !chosen[i] });
                self.count = levels.iter().map(|word| word.count_ones() as u8).sum();
            }
            (Test::Below(limit), None) => {
                let below = limit.saturating_sub(self.start).min(self.count);
                (self.start, self.count) = if left {
                    (self.start, below)
                } else {
                    (self.start + below, self.count - below)
                };
            }
            _ => self.count = 0,
        }
        self
    }

    #[inline]
    pub fn allows(&self, rule: &Rule) -> bool {
        let left = self.narrowed(rule, true).count;
        let isolates_missing = self.missing
            && self.count > 0
            && left == if rule.missing_left { 0 } else { self.count };
        let is_canonical = match rule.test {
            Test::Below(limit) => limit == if rule.missing_left { 0 } else { MISSING_BIN },
            Test::Among(_) => true,
        };
        (0 < left && left < self.count) || (isolates_missing && is_canonical)
    }

    /// The log probability of each rule that it allows, leaving out the coin for missing values,
    /// which every rule has.
    #[inline]
    pub fn ln_each_rule(&self) -> f64 {
        if self.levels.is_none() {
            return -LN_COUNT[usize::from(self.count - 1) + usize::from(self.missing)];
        }
        // One of 2^count - 2 subsets or "missing or not", and a coin for each level out of reach.
        let excluded = (2.0 - f64::from(self.missing)) * 0.5f64.powi(self.count.into());
        -f64::from(self.start) * LN_2 - (-excluded).ln_1p()
    }

    /// Draws uniformly from the rules that it allows; there must be some.
    #[inline]
    pub fn draw(&self, column: u32, rng: &mut impl Rng) -> Rule {
        if self.levels.is_none() {
            let choice =
                rng.random_range(0..2 * (u32::from(self.count - 1) + u32::from(self.missing)));
            let (missing_left, step) = (choice % 2 == 1, (choice / 2 + 1) as u8);
            let missing_or_not = if missing_left { 0 } else { MISSING_BIN };
            let limit = if step < self.count { self.start + step } else { missing_or_not };
            return Rule { column, missing_left, test: Test::Below(limit) };
        }
        loop {
            let test = Test::Among(first_levels(self.start).map(|word| word & rng.random::<u64>()));
            let rule = Rule { column, missing_left: rng.random(), test };
            if self.allows(&rule) {
                return rule;
            }
        }
    }
}
