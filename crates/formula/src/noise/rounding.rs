//! The step to which a response was rounded.
//!
//! Rounding adds noise of the step over the root of 12 (Sheppard 1898). A `sigma` below that would
//! claim to know rows more exactly than they were written, and ties reward such a claim without limit.

use crate::terms::Terms;

/// Values that differ by less than this share of their size, or of a typical size, are equal but for arithmetic.
const PRECISION: f64 = 1e-13;
/// Where at least this share of the rows are tied, at least this share of the gaps are single steps.
const TIED: f64 = 0.25;
/// One over the root of 12.
pub(super) const SD_OF_STEP: f64 = 0.288_675_134_594_812_9;

/// The response less its offsets.
pub(super) fn explained(response: &[f64], terms: &Terms<'_>) -> Vec<f64> {
    let offsets = terms.offsets.iter().chain(std::iter::repeat(&0.0));
    response.iter().zip(offsets).map(|(y, offset)| y - offset).collect()
}

/// The noise of rounding a positive response, whose step cannot exceed its least value.
pub(crate) fn rounding_of_positive(response: &[f64]) -> f64 {
    let values = Values::new(response, response);
    SD_OF_STEP * values.step(&[]).min(values.distinct[0])
}

/// The distinct values of a response less its offsets.
pub(super) struct Values {
    /// In rising order.
    distinct: Vec<f64>,
    /// Each row's position among them.
    pub classes: Vec<u32>,
    /// The least difference that counts between values of a typical size.
    pub precision: f64,
}

impl Values {
    pub fn new(response: &[f64], explained: &[f64]) -> Self {
        let size = |row: usize| response[row].abs().max(explained[row].abs());
        let mut sizes: Vec<_> = (0..response.len()).map(size).collect();
        let typical = *sizes.select_nth_unstable_by(response.len() / 2, f64::total_cmp).1;
        let mut order: Vec<_> = explained.iter().copied().zip(0..).collect();
        order.sort_unstable_by(|a: &(f64, usize), b| a.0.total_cmp(&b.0));
        let (precision, mut distinct, mut classes) =
            (PRECISION * typical, Vec::new(), vec![0; order.len()]);
        let tolerance = |row| precision.max(PRECISION * size(row));
        for equal in order.chunk_by(|a, b| b.0 - a.0 <= tolerance(a.1).max(tolerance(b.1))) {
            equal.iter().for_each(|&(_, row)| classes[row] = distinct.len() as u32);
            distinct.push(equal[0].0);
        }
        Self { distinct, classes, precision }
    }

    /// The step, or 0 if no values are tied, with the `discounts` of copies. With few ties it is the least gap. With
    /// many it is a low quantile of the gaps, which a few values off the grid do not change.
    pub fn step(&self, discounts: &[(usize, f64)]) -> f64 {
        let mut counts = vec![0.0; self.distinct.len()];
        self.classes.iter().for_each(|&class| counts[class as usize] += 1.0);
        discounts
            .iter()
            .for_each(|&(row, weight)| counts[self.classes[row] as usize] -= 1.0 - weight);
        let tied =
            counts.iter().filter(|&&count| count > 1.5).sum::<f64>() / counts.iter().sum::<f64>();
        let mut gaps: Vec<_> =
            self.distinct.array_windows().map(|[low, high]| high - low).collect();
        gaps.sort_unstable_by(f64::total_cmp);
        let rank = if tied < TIED { 0 } else { (TIED * gaps.len() as f64) as usize };
        gaps.get(rank).copied().filter(|_| tied > 0.0).unwrap_or(0.0)
    }
}
