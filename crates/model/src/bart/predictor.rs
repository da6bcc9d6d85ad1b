//! How trees see the values of a predictor: hard ones as bins between its cuts, and smooth ones as
//! positions from 0 to 1.

use super::variable::MAX_LEVELS;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The bin of a missing value.
pub const MISSING_BIN: u16 = u16::MAX;
const MAX_CUTS: usize = 65_000;
/// More cuts than this are stored as an array of their own, and not as text.
const MOST_INLINE_CUTS: usize = 254;

/// How the trees see one input.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Predictor {
    pub(crate) input: usize,
    /// Bin `b` holds the values above cut `b - 1`, up to and including cut `b`.
    #[serde(default, skip_serializing_if = "are_wide")]
    pub(crate) cuts: Vec<f64>,
    /// Whether the cuts are stored apart.
    #[serde(default)]
    pub(crate) wide: bool,
    /// The least and the greatest value in training.
    #[serde(default)]
    range: [f64; 2],
    /// For a category, the number of levels, which are its bins.
    pub(crate) levels: Option<usize>,
    pub(crate) missing: bool,
}

fn are_wide(cuts: &[f64]) -> bool {
    cuts.len() > MOST_INLINE_CUTS
}

/// How far `value` is from `low` to `high`. Halves keep the differences finite.
fn fraction(value: f64, [low, high]: [f64; 2]) -> f64 {
    let fraction = (0.5 * value - 0.5 * low) / (0.5 * high - 0.5 * low);
    if fraction > 0.0 { fraction.min(1.0) } else { 0.0 }
}

fn cuts_of(values: &[f64]) -> Vec<f64> {
    let mut sorted: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    // Each gap between distinct values is known by the number of rows below it.
    let mut gaps: Vec<usize> = (1..sorted.len()).filter(|&i| sorted[i - 1] < sorted[i]).collect();
    if gaps.len() > MAX_CUTS {
        let nearest = |quantile: usize| {
            let target = (quantile * sorted.len()) as f64 / (MAX_CUTS + 1) as f64;
            let above = gaps.partition_point(|&gap| (gap as f64) < target).clamp(1, gaps.len() - 1);
            let (low, high) = (gaps[above - 1], gaps[above]);
            if target - low as f64 <= high as f64 - target { low } else { high }
        };
        gaps = (1..=MAX_CUTS).map(nearest).collect();
        gaps.dedup();
    }
    // The midpoint of neighbouring floats may round up, which would put both in one bin.
    gaps.iter().map(|&i| sorted[i - 1].midpoint(sorted[i]).min(sorted[i].next_down())).collect()
}

/// Fills the equal parts of `out`, one for each of the `columns`. Long ones are shared among the
/// threads of the caller's pool, and no other pool is started for them.
pub(super) fn fill_columns<T: Send>(
    out: &mut [T],
    columns: &[(&Predictor, &[f64])],
    fill: impl Fn(&Predictor, &[f64], &mut [T]) + Sync,
) {
    const LONG: usize = 1 << 16;
    let Some(len) = out.len().checked_div(columns.len()) else { return };
    let fill = |(out, &(predictor, values))| fill(predictor, values, out);
    if len >= LONG && rayon::current_thread_index().is_some() {
        out.par_chunks_mut(len).zip(columns).for_each(fill);
    } else {
        out.chunks_mut(len).zip(columns).for_each(fill);
    }
}

impl Predictor {
    /// For the `values` of an input, which are positions among its `levels` if it has any.
    pub(crate) fn new(input: usize, values: &[f64], levels: Option<usize>) -> Self {
        let numbers = if levels.is_some() { &[] } else { values };
        let (cuts, present) = (cuts_of(numbers), numbers.iter().filter(|value| !value.is_nan()));
        let range = [f64::min, f64::max].map(|pick| present.clone().copied().reduce(pick));
        let missing = values.iter().filter(|value| value.is_nan()).count();
        Self {
            input,
            wide: are_wide(&cuts),
            cuts,
            range: range.map(Option::unwrap_or_default),
            levels,
            missing: 0 < missing && missing < values.len(),
        }
    }

    /// Whether what a file gave is within the limits, and in order.
    pub(crate) fn is_sound(&self) -> bool {
        self.levels.is_none_or(|levels| levels <= MAX_LEVELS)
            && self.cuts.len() <= MAX_CUTS
            && self.wide == are_wide(&self.cuts)
            && self.cuts.is_sorted()
    }

    /// The cut points, in rising order; none for a category.
    pub fn cuts(&self) -> &[f64] {
        &self.cuts
    }

    /// The number of levels, if it is a category.
    pub fn levels(&self) -> Option<usize> {
        self.levels
    }

    /// The number of bins, besides that of missing values.
    pub fn bins(&self) -> usize {
        self.levels.unwrap_or(self.cuts.len() + 1)
    }

    /// Whether some training rows had a value and some had none.
    pub fn has_missing(&self) -> bool {
        self.missing
    }

    /// The bin of a number, or of a level's position.
    pub fn bin(&self, value: f64) -> u16 {
        match self.levels {
            _ if value.is_nan() => MISSING_BIN,
            Some(_) => value as u16,
            None => self.cuts.partition_point(|&cut| cut < value) as u16,
        }
    }

    /// Whether a tree can split on it at all.
    pub(crate) fn varies(&self) -> bool {
        self.bins() > 1 || (self.bins() == 1 && self.missing)
    }

    /// The values at the two ends of a bin, within the range.
    fn ends(&self, bin: usize) -> [f64; 2] {
        let low = bin.checked_sub(1).map_or(self.range[0], |below| self.cuts[below]);
        [low, self.cuts.get(bin).copied().unwrap_or(self.range[1])]
    }

    /// Where a number is from 0 to 1, by its value and by its rank. Past the range it stays at the
    /// nearer end. A level stays as it is, and so does a missing value.
    ///
    /// Of n cuts the k-th has the rank (k - ½) / n, and other numbers are interpolated between them.
    pub fn positions(&self, value: f64) -> [f32; 2] {
        if value.is_nan() || self.levels.is_some() {
            return [value as f32; 2];
        }
        let (bin, last) = (usize::from(self.bin(value)), self.cuts.len() as f64);
        let [low, high] = [(bin as f64 - 0.5).max(0.0), (bin as f64 + 0.5).min(last)];
        let rank = low + (high - low) * fraction(value, self.ends(bin));
        [fraction(value, self.range), rank / last.max(1.0)].map(|position| position as f32)
    }

    /// A value in this bin.
    pub(super) fn value_in(&self, bin: usize) -> f64 {
        match self.levels {
            Some(_) => bin as f64,
            None if bin == 0 => self.range[0],
            None if bin == self.cuts.len() => self.range[1],
            None => self.cuts[bin - 1].midpoint(self.cuts[bin]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_values_are_cut_at_every_midpoint() {
        assert_eq!(cuts_of(&[3.0, 0.0, f64::NAN, -0.0, 1.0, 3.0]), [0.5, 2.0]);
        assert_eq!(cuts_of(&[1f64.next_down(), 1.0]), [1f64.next_down()]);
    }

    #[test]
    fn many_values_are_cut_at_quantiles_of_the_rows() {
        let values: Vec<f64> = (0..3 * 65_001).map(f64::from).collect();
        let expected: Vec<f64> = (1..=65_000).map(|q| f64::from(q * 3) - 0.5).collect();
        assert_eq!(cuts_of(&values), expected);
    }

    #[test]
    fn positions_go_by_value_and_by_rank_and_stop_at_the_range() {
        let predictor = Predictor::new(0, &[0.0, 2.0, 2.0, 4.0, f64::NAN, 12.0, 16.0], None);
        let positions = [-5.0, 0.0, 2.0, 3.0, 8.0, 16.0, 1e300].map(|x| predictor.positions(x));
        let by_value = [0.0, 0.0, 0.125, 0.1875, 0.5, 1.0, 1.0];
        assert_eq!(positions.map(|[value, _]| value), by_value);
        assert_eq!(positions.map(|[_, rank]| rank), [0.0, 0.0, 0.25, 0.375, 0.625, 1.0, 1.0]);
        assert_eq!(Predictor::new(0, &[3.0, 3.0], None).positions(3.0), [0.0; 2]);
        assert_eq!(Predictor::new(0, &[f64::MIN, f64::MAX], None).positions(0.0), [0.5; 2]);
    }
}
