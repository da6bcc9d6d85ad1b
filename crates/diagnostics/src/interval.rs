//! Highest-density intervals.

use ndarray::ArrayView3;

use crate::Error;
use crate::chains::{least, map_elements, mean};

/// The probability that an interval holds unless another is asked for.
pub const HDI_PROBABILITY: f64 = 0.94;

/// A closed interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The lower end.
    pub lower: f64,
    /// The upper end.
    pub upper: f64,
}

/// A posterior mean with its highest-density interval, of 94% unless another was asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// The mean.
    pub mean: f64,
    /// The lower end of the interval.
    pub lower: f64,
    /// The upper end of the interval.
    pub upper: f64,
}

impl Band {
    /// The band of each element, from chain × draw × element values.
    pub fn of_each(draws: ArrayView3<'_, f64>) -> Vec<Self> {
        Self::of_each_holding(draws, HDI_PROBABILITY)
    }

    #[doc(hidden)]
    pub fn of_each_holding(draws: ArrayView3<'_, f64>, probability: f64) -> Vec<Self> {
        map_elements(draws, || (), |(), series| Self::of_series(series, probability))
    }

    #[doc(hidden)]
    pub fn of(draws: Vec<f64>, probability: f64) -> Self {
        Self::of_series(&draws, probability)
    }

    pub(crate) fn of_series(draws: &[f64], probability: f64) -> Self {
        let Interval { lower, upper } = narrowest(draws, probability);
        Self { mean: mean(draws), lower, upper }
    }
}

/// The narrowest interval between two draws that holds the given share of them.
///
/// The draws may be a slice, or an array or view of any shape. Both ends are NaN if there are no
/// draws or one is NaN. It is an error unless `probability` is strictly between 0 and 1.
///
/// ```
/// use arboleda_diagnostics::{Interval, hdi};
///
/// assert_eq!(hdi(&[9.0, 1.0, 3.0, 2.0], 0.5)?, Interval { lower: 1.0, upper: 3.0 });
/// # Ok::<(), arboleda_diagnostics::Error>(())
/// ```
pub fn hdi<'a>(
    draws: impl IntoIterator<Item = &'a f64>,
    probability: f64,
) -> Result<Interval, Error> {
    check_probability(probability)?;
    Ok(narrowest(&Vec::from_iter(draws.into_iter().copied()), probability))
}

/// A probability as it is printed: `94%`. Single precision hides the rounding error of the product.
#[doc(hidden)]
pub fn percentage(probability: f64) -> String {
    format!("{}%", (100.0 * probability) as f32)
}

/// For each of some `shares`, the least draw of each element that has at least that share of its
/// draws at or below it.
#[doc(hidden)]
pub fn quantiles_of_each(draws: ArrayView3<'_, f64>, shares: &[f64]) -> Vec<Vec<f64>> {
    map_elements(draws, Vec::new, |sorted, series| {
        series.clone_into(sorted);
        sorted.sort_unstable_by(f64::total_cmp);
        let rank =
            |share: f64| ((share * sorted.len() as f64).ceil() as usize).clamp(1, sorted.len());
        shares.iter().map(|&share| sorted[rank(share) - 1]).collect()
    })
}

#[doc(hidden)]
pub fn check_probability(probability: f64) -> Result<(), Error> {
    if probability > 0.0 && probability < 1.0 {
        return Ok(());
    }
    Err(Error::OutOfRange {
        setting: "the interval's probability",
        value: probability,
        allowed: "above 0 and below 1",
    })
}

pub(crate) fn narrowest(draws: &[f64], probability: f64) -> Interval {
    let undefined = Interval { lower: f64::NAN, upper: f64::NAN };
    if draws.is_empty() || draws.iter().fold(false, |any, draw| any | draw.is_nan()) {
        return undefined;
    }
    let span = ((probability * draws.len() as f64) as usize).min(draws.len() - 1);
    // Only the two tails can hold an end.
    let [lowest, highest] = [1.0, -1.0].map(|sign| least(draws, sign, draws.len() - span));
    // Equal ends have no width even when they are infinite.
    let width = |ends: &Interval| {
        if ends.lower == ends.upper { 0.0 } else { ends.upper - ends.lower }
    };
    (lowest.iter().zip(highest.iter().rev()))
        .map(|(&lower, negated)| Interval { lower, upper: -negated })
        .min_by(|a, b| width(a).total_cmp(&width(b)))
        .unwrap_or(undefined)
}
