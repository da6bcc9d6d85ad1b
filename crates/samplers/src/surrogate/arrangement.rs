//! Which word of a row set each row is in, and what the words weigh.
//!
//! Rows of like weight share a word and the word's mean weight, so that the weight of any set of
//! rows takes one population count a word.

use arboleda_simd::WORD;
use serde::{Deserialize, Serialize};

/// A word's weights stay below its smallest times this, plus some slack.
const RATIO: f64 = 2.0;
/// The slack keeps rows that hardly count from taking many words. It is this share of the mean
/// curvature or of the prior's, whichever is less.
const SLACK: f64 = 0.1;
/// The least weight, as a share of the slack.
const LIGHTEST: f64 = 0.01;
/// Rows keep their exact weights if the words that this leaves part empty are at most this many, plus
/// this share of all.
const SPARE_WORDS: [f64; 2] = [8.0, 0.25];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Arrangement {
    /// The place of each row; empty if they are in order.
    pub places: Vec<u32>,
    /// The weight of each row of a word.
    pub weights: Vec<f64>,
}

/// A row with a number to sort it by.
fn key(order: u32, row: u32) -> u64 {
    u64::from(order) << 32 | u64::from(row)
}

fn row(key: u64) -> usize {
    key as u32 as usize
}

impl Arrangement {
    /// Equal weights, with the rows in order.
    pub fn uniform(rows: usize) -> Self {
        Self { places: Vec::new(), weights: vec![1.0; rows.div_ceil(WORD)] }
    }

    /// Exactly these `weights`, unless too many of them differ. Rows of one weight are in the order
    /// of their `positions`, if they have any.
    pub fn exact(weights: &[f64], positions: &[u32]) -> Option<Self> {
        let mut keys: Vec<_> = (0..weights.len())
            .map(|row| key(*positions.get(row).unwrap_or(&0), row as u32))
            .collect();
        keys.sort_unstable_by_key(|&key| (weights[row(key)].to_bits(), key));
        let alike = keys.chunk_by(|&a, &b| weights[row(a)] == weights[row(b)]);
        let words: Vec<_> = alike.flat_map(|alike| alike.chunks(WORD)).collect();
        let most = SPARE_WORDS[0] + (1.0 + SPARE_WORDS[1]) * weights.len().div_ceil(WORD) as f64;
        (words.len() as f64 <= most).then(|| Self::of_words(&words, |key| weights[row(key)]))
    }

    /// Weights in proportion to `curvatures`, which are in units of the prior's and not negative.
    /// Rows of like weight are in the order of their `positions`, if they have any.
    pub fn weighted(curvatures: &[f64], positions: &[u32]) -> Self {
        let rows = curvatures.len();
        let mean = curvatures.iter().sum::<f64>() / rows as f64;
        if !mean.is_normal() {
            return Self::uniform(rows);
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
        Self::of_words(&words, weight)
    }

    fn of_words(words: &[&[u64]], weight: impl Fn(u64) -> f64) -> Self {
        let mut places = vec![0; words.iter().map(|members| members.len()).sum()];
        for (word, members) in words.iter().enumerate() {
            members.iter().zip(word * WORD..).for_each(|(&key, at)| places[row(key)] = at as u32);
        }
        let mean = |members: &&[u64]| {
            members.iter().map(|&key| weight(key)).sum::<f64>() / members.len() as f64
        };
        Self { places, weights: words.iter().map(mean).collect() }
    }
}
