//! The cuts of a predictor, which reduce each of its values to a byte.

use serde::{Deserialize, Serialize};

/// The bin of a missing value.
pub const MISSING_BIN: u8 = 255;
pub(crate) const MAX_CUTS: usize = 254;

/// How the trees see one input.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Predictor {
    pub(crate) input: usize,
    /// Bin `b` holds the values above cut `b - 1`, up to and including cut `b`.
    pub(crate) cuts: Vec<f64>,
    /// For a category, the number of levels, which are its bins.
    pub(crate) levels: Option<usize>,
    pub(crate) missing: bool,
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

impl Predictor {
    /// For the `values` of an input, which are positions among its `levels` if it has any.
    pub(crate) fn new(input: usize, values: &[f64], levels: Option<usize>) -> Self {
        let cuts = if levels.is_some() { Vec::new() } else { cuts_of(values) };
        let missing = values.iter().filter(|value| value.is_nan()).count();
        Self { input, cuts, levels, missing: 0 < missing && missing < values.len() }
    }

    /// The cut points, in rising order; none for a category.
    pub fn cuts(&self) -> &[f64] {
        &self.cuts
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
    pub fn bin(&self, value: f64) -> u8 {
        match self.levels {
            _ if value.is_nan() => MISSING_BIN,
            Some(_) => value as u8,
            None => self.cuts.partition_point(|&cut| cut < value) as u8,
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
        let values: Vec<f64> = (0..2550).map(f64::from).collect();
        let expected: Vec<f64> = (1..255).map(|q| f64::from(q * 10) - 0.5).collect();
        assert_eq!(cuts_of(&values), expected);
    }
}
