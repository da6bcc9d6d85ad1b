//! An order of the rows in which neighbours tend to share their leaves.
//!
//! Then most words of a leaf's row set are empty, and the sums over it skip them.

use super::state::State;
use arboleda_model::Bins;
use arboleda_simd::WORD;

/// With fewer rows, a word of them spans too much of each predictor to be empty often.
const FEWEST_ROWS: usize = 2048;

/// Each row's position along a curve through the predictors; none if there are few rows.
///
/// Each bit of a position halves one predictor, the one whose pieces the most cuts fall in. The
/// bits are read as a Gray code, so a step along the curve changes one predictor only.
pub(super) fn positions(state: &State<'_>, bins: &Bins, rows: usize) -> Vec<u32> {
    if rows < FEWEST_ROWS {
        return Vec::new();
    }
    let (predictors, shares) = (state.bart.predictors(), state.prior.splits.probabilities());
    let (mut positions, mut pieces) = (vec![0; rows], vec![1; shares.len()]);
    for _ in 0..(rows / WORD).ilog2() + 3 {
        let crowding = |column: usize| shares[column] / pieces[column] as f64;
        let divisible = (0..shares.len()).filter(|&i| pieces[i] < predictors[i].bins());
        let Some(column) = divisible.max_by(|&a, &b| crowding(a).total_cmp(&crowding(b))) else {
            break;
        };
        pieces[column] *= 2;
        let count = predictors[column].bins();
        let half = |bin: usize| {
            let piece = bin * pieces[column] / count;
            (piece ^ piece >> 1) as u32 & 1
        };
        // The last is that of missing values.
        let halves: Vec<_> = (0..=count).map(half).collect();
        for (position, &bin) in positions.iter_mut().zip(bins.column(column)) {
            *position = *position << 1 | (*position & 1 ^ halves[count.min(bin.into())]);
        }
    }
    positions
}
