//! Telling gross errors from a rare but real signal.

/// A residual is wild if it is this many times as large as all but the tolerated share.
const FENCE: f64 = 10.0;
/// So many rows may be wild however few there are.
const FEWEST_TOLERATED: usize = 2;
/// Large residuals are signal if a predictor holds them together more closely than has this chance.
const COINCIDENCE: f64 = 0.01;
/// A value that repeats is a code, such as -9999, if its residuals are this many times as large as
/// all but this share. Codes are wild wherever they lie, and beyond the tolerated share.
const CODE_FENCE: f64 = 1e3;
const MOST_CODES: f64 = 0.3;
/// Sums with a value this many times as far from the median as most would lose the digits of the rest.
const REACH: f64 = 1e9;

/// What a likelihood with heavy tails may set aside.
#[derive(Clone, Copy, Debug)]
pub struct Outliers<'p> {
    /// The greatest share of the rows.
    pub share: f64,
    /// Those of the trees, which may explain what looks wild without them.
    pub predictors: &'p [&'p [f64]],
}

impl<'p> Outliers<'p> {
    /// Up to a tenth of the rows.
    pub fn beside(predictors: &'p [&'p [f64]]) -> Self {
        Self { share: 0.1, predictors }
    }

    /// The wild rows, each with the share of its residual that lies within the fence.
    pub(crate) fn find(self, response: &[f64], residuals: &[f64]) -> Vec<(usize, f64)> {
        let (rows, codes) = (residuals.len(), codes(response, residuals));
        let tolerated = ((self.share * rows as f64) as usize).max(FEWEST_TOLERATED).min(rows / 4);
        let fence = FENCE * size_below(residuals, tolerated + codes.len());
        let beyond = (0..rows).filter(|&row| fence > 0.0 && residuals[row].abs() > fence);
        let (mut wild, others): (Vec<_>, Vec<_>) =
            beyond.partition(|row| codes.binary_search(row).is_ok());
        let chance = self.predictors.iter().map(|values| chance_of_huddling(&others, values));
        if chance.fold(1.0, f64::min) * self.predictors.len().max(1) as f64 > COINCIDENCE {
            wild.extend(others);
            wild.sort_unstable();
        }
        wild.into_iter().map(|row| (row, fence / residuals[row].abs())).collect()
    }
}

/// The rows that hold codes, in order. A code has no noise: no other value lies near it.
fn codes(response: &[f64], residuals: &[f64]) -> Vec<usize> {
    let size = size_below(residuals, (MOST_CODES * residuals.len() as f64) as usize);
    let is_far = |&row: &usize| size > 0.0 && residuals[row].abs() > CODE_FENCE * size;
    let mut far: Vec<_> = (0..residuals.len()).filter(is_far).collect();
    far.sort_unstable_by(|&a, &b| response[a].total_cmp(&response[b]));
    let clusters = far.chunk_by(|&a, &b| response[b] - response[a] <= FENCE * size);
    let is_code = |rows: &&[usize]| matches!(**rows, [a, .., b] if response[a] == response[b]);
    let mut codes = clusters.filter(is_code).collect::<Vec<_>>().concat();
    codes.sort_unstable();
    codes
}

/// The `values`, with any that are too far out to be added to the rest brought nearer.
pub(crate) fn within_reach(values: &[f64]) -> Vec<f64> {
    let median = *values.to_vec().select_nth_unstable_by(values.len() / 2, f64::total_cmp).1;
    let deviations: Vec<_> = values.iter().map(|value| value - median).collect();
    match REACH * size_below(&deviations, (MOST_CODES * values.len() as f64) as usize) {
        0.0 => values.to_vec(),
        reach => values.iter().map(|value| value.max(median - reach).min(median + reach)).collect(),
    }
}

/// The largest absolute value once this many `larger` ones are left out.
pub(crate) fn size_below(values: &[f64], larger: usize) -> f64 {
    let mut sizes: Vec<_> = values.iter().map(|value| value.abs()).collect();
    *sizes.select_nth_unstable_by(larger, |a, b| b.total_cmp(a)).1
}

/// A bound on the chance that as many random rows as `chosen` span no more of `values` than they do.
fn chance_of_huddling(chosen: &[usize], values: &[f64]) -> f64 {
    let own = chosen.iter().map(|&row| values[row]);
    let ends = own.clone().min_by(f64::total_cmp).zip(own.max_by(f64::total_cmp));
    let Some((least, greatest)) = ends else { return 1.0 };
    let is_spanned =
        |value: &&f64| value.total_cmp(&least).is_ge() && value.total_cmp(&greatest).is_le();
    let share = values.iter().filter(is_spanned).count() as f64 / values.len() as f64;
    chosen.len() as f64 * share.powf(chosen.len() as f64 - 1.0)
}
