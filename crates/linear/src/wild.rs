//! Telling gross errors from a rare but real signal.

/// A residual is wild if it is this many times as large as all but the tolerated share.
const FENCE: f64 = 10.0;
/// So many rows may be wild however few there are.
const FEWEST_TOLERATED: usize = 2;
/// Large residuals are signal if a predictor holds them together more closely than has this chance.
const COINCIDENCE: f64 = 0.01;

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

    /// The size beyond which a residual is wild, if any is.
    pub(crate) fn fence(self, residuals: &[f64]) -> Option<f64> {
        let rows = residuals.len();
        let tolerated = ((self.share * rows as f64) as usize).max(FEWEST_TOLERATED).min(rows / 4);
        let fence = FENCE * size_below(residuals, tolerated);
        let wild: Vec<_> = (0..rows).filter(|&row| residuals[row].abs() > fence).collect();
        let chance = self.predictors.iter().map(|values| chance_of_huddling(&wild, values));
        let chance = chance.fold(1.0, f64::min) * self.predictors.len().max(1) as f64;
        (fence > 0.0 && !wild.is_empty() && chance > COINCIDENCE).then_some(fence)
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
