//! A cut moves, or one level or the missing values change sides. The step depends on the
//! column alone, so the proposal is symmetric.

use super::proposer::{Move, Proposer};
use crate::Random;
use crate::hard::tree::Node;
use arboleda_model::Test;
use rand::RngExt;

pub(super) fn shift(
    proposer: &mut Proposer<'_>,
    old: &[Node],
    new: &mut Vec<Node>,
    rng: &mut Random,
) -> Option<Move> {
    let at = proposer.pick_split(old, 0, rng)?;
    let mut rule = old[at]?;
    let predictor = &proposer.bart.predictors()[rule.column as usize];
    match &mut rule.test {
        _ if predictor.has_missing() && rng.random_ratio(1, 4) => rule.missing_left ^= true,
        Test::Among(levels) => {
            let level = rng.random_range(0..predictor.bins());
            levels[level / 64] ^= 1 << (level % 64);
        }
        Test::Below(limit) => {
            let longest = (predictor.bins() as f64 * proposer.longest_shift) as u8
                >> rng.random_range(0..3u32);
            let step = rng.random_range(1..=longest.max(1));
            *limit = if rng.random() { limit.checked_add(step) } else { limit.checked_sub(step) }?;
        }
    }
    new.extend_from_slice(old);
    new[at] = Some(rule);
    Some(Move { at, ln_ratio: 0.0 })
}
