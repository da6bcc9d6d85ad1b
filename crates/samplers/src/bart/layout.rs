//! Where each row sits in a row set, and what it weighs.
//!
//! Rows of like weight share a word and the word's mean weight, so that the weight of any set of
//! rows takes one population count a word.

use super::tree::Tree;
use super::workers::Workers;
use arboleda_model::{Bins, Rule};
use arboleda_simd::{self as simd, Aligned, WORD};
use std::borrow::Cow;

/// A word's weights stay below its smallest times this, plus some slack.
const RATIO: f64 = 2.0;
/// The slack keeps rows that hardly count from taking many words. It is this share of the mean
/// curvature or of the prior's, whichever is less.
const SLACK: f64 = 0.1;
/// The least weight, as a share of the slack.
const LIGHTEST: f64 = 0.01;
/// The words of a sum that stay in cache while trees are added to them.
const TILE: usize = 64;

pub(super) struct Layout<'p> {
    pub bins: Cow<'p, Bins>,
    /// The place of each row; empty if they are in order.
    places: Vec<u32>,
    pub rows: usize,
    /// The weight of each row of a word, and half of it in single precision.
    pub weights: Aligned<f64>,
    pub half_weights: Vec<f32>,
    pub workers: Workers,
}

/// A row with a number to sort it by.
fn key(order: u32, row: u32) -> u64 {
    u64::from(order) << 32 | u64::from(row)
}

fn row(key: u64) -> usize {
    key as u32 as usize
}

fn halves(weights: &[f64]) -> Vec<f32> {
    weights.iter().map(|weight| (0.5 * weight) as f32).collect()
}

impl<'p> Layout<'p> {
    /// Exchanges the words' weights for `others`.
    pub fn exchange_weights(&mut self, others: &mut Aligned<f64>) {
        std::mem::swap(&mut self.weights, others);
        self.half_weights = halves(&self.weights);
    }

    pub fn uniform(bins: &'p Bins, rows: usize, workers: Workers) -> Self {
        let mut weights = Aligned::zeros(bins.all().len());
        weights.fill(1.0);
        let (bins, half_weights) = (Cow::Borrowed(bins), halves(&weights));
        Self { bins, places: Vec::new(), rows, weights, half_weights, workers }
    }

    /// Equal weights, with the rows in the order of their `positions`.
    pub fn ordered(&self, bins: &'p Bins, positions: &[u32]) -> Self {
        let mut keys: Vec<_> = positions.iter().zip(0..).map(|(&at, row)| key(at, row)).collect();
        keys.sort_unstable();
        self.of_words(bins, keys.chunks(WORD), |_| 1.0)
    }

    /// Weights in proportion to `curvatures`, which are in units of the prior's and not negative.
    /// Rows of like weight are in the order of their `positions`, if they have any.
    pub fn weighted(&self, bins: &'p Bins, curvatures: &[f64], positions: &[u32]) -> Self {
        let rows = curvatures.len();
        let mean = curvatures.iter().sum::<f64>() / rows as f64;
        if !mean.is_normal() {
            return Self::uniform(bins, rows, self.workers);
        }
        let slack = SLACK / mean.max(1.0);
        let weight = |key: u64| (curvatures[row(key)] / mean).max(LIGHTEST * slack);
        // Positive floats order as their bits do.
        let by_weight = |row: u32| key((weight(row.into()) as f32).to_bits(), row);
        let mut keys: Vec<_> = (0..rows as u32).map(by_weight).collect();
        keys.sort_unstable();

        let (mut words, mut rest) = (Vec::new(), &mut keys[..]);
        while let Some(&first) = rest.first() {
            let heaviest = RATIO * weight(first) + slack;
            let mut alike = rest.partition_point(|&key| weight(key) <= heaviest).max(1);
            // What does not fill a word is left for the heavier rows.
            alike -= if alike > WORD { alike % WORD } else { 0 };
            let members;
            (members, rest) = rest.split_at_mut(alike);
            if !positions.is_empty() {
                members.iter_mut().for_each(|old| *old = key(positions[row(*old)], *old as u32));
                members.sort_unstable();
            }
            words.extend(members.chunks(WORD));
        }
        self.of_words(bins, words.into_iter(), weight)
    }

    fn of_words<'k>(
        &self,
        bins: &'p Bins,
        words: impl ExactSizeIterator<Item = &'k [u64]>,
        weight: impl Fn(u64) -> f64,
    ) -> Self {
        let (mut places, mut weights) = (vec![0; self.rows], Aligned::zeros(words.len()));
        for (word, members) in words.enumerate() {
            members.iter().zip(word * WORD..).for_each(|(&key, at)| places[row(key)] = at as u32);
            weights[word] =
                members.iter().map(|&key| weight(key)).sum::<f64>() / members.len() as f64;
        }
        let bins = Cow::Owned(bins.arranged(&places, weights.len()));
        Self { bins, places, half_weights: halves(&weights), weights, ..*self }
    }

    pub fn words(&self) -> usize {
        self.weights.len()
    }

    /// The length of an output's values by place, padding included.
    pub fn places(&self) -> usize {
        self.words() * WORD
    }

    pub fn place(&self, row: usize) -> usize {
        self.places.get(row).map_or(row, |&place| place as usize)
    }

    /// Moves those of `rows` that `rule` sends left to `left`.
    #[inline]
    pub fn split(&self, rule: &Rule, rows: &mut [u64], left: &mut [u64]) {
        let bins = self.bins.column(rule.column as usize);
        self.workers.update_sets(rows, left, |word, rows, left| {
            rule.split(&bins[word * WORD..], rows, left)
        });
    }

    /// Adds `sign` times the `trees` to `fit`, which is by output and place.
    pub fn add_trees(&self, trees: &[Tree], sign: f64, fit: &mut [f64]) {
        let outputs = fit.len() / self.places();
        for (output, fit) in fit.chunks_mut(self.places()).enumerate() {
            self.workers.update(fit, |first, fit| {
                let mut stack = Vec::new();
                for (i, tile) in fit.chunks_mut(TILE * WORD).enumerate() {
                    let words = first + i * TILE..first + i * TILE + tile.len() / WORD;
                    let nodes = trees.iter().flat_map(|tree| &tree.nodes).copied();
                    let mut leaves = trees.iter().flat_map(|tree| tree.values.chunks(outputs));
                    self.bins.for_each_leaf(nodes, words, &mut stack, |rows| {
                        simd::masked_add(
                            tile,
                            rows,
                            leaves.next().map_or(0.0, |leaf| sign * leaf[output]),
                        );
                    });
                }
            });
        }
    }

    /// Copies values by row to their places, output by output.
    pub fn scatter(&self, by_row: &[f64], by_place: &mut [f64]) {
        for (from, to) in by_row.chunks(self.rows).zip(by_place.chunks_mut(self.places())) {
            if self.places.is_empty() {
                to[..self.rows].copy_from_slice(from);
            }
            self.places.iter().zip(from).for_each(|(&place, &value)| to[place as usize] = value);
        }
    }

    /// Writes by row the `center` of each output plus the sum of the trees, `fit`.
    pub fn forest_values(&self, fit: &[f64], center: &[f64], values: &mut [f64]) {
        self.gather(fit, values);
        for (values, &center) in values.chunks_mut(self.rows).zip(center) {
            values.iter_mut().for_each(|value| *value += center);
        }
    }

    /// Copies values by place to their rows, output by output.
    pub fn gather(&self, by_place: &[f64], by_row: &mut [f64]) {
        for (from, to) in by_place.chunks(self.places()).zip(by_row.chunks_mut(self.rows)) {
            if self.places.is_empty() {
                to.copy_from_slice(&from[..self.rows]);
                continue;
            }
            self.workers.update(to, |word, to| {
                let places = self.places[word * WORD..].iter();
                places.zip(to).for_each(|(&place, value)| *value = from[place as usize]);
            });
        }
    }
}
