//! The statistics of one series at a time, over buffers that are reused from series to series.

use std::sync::{Arc, OnceLock};

use statrs::distribution::{ContinuousCDF, Normal};

use super::autocovariance::Autocovariance;
use super::ess::effective_size;
use super::moments::{CentredChains, mean, variance};
use super::ranking::Ranking;

/// Each half of a chain needs two draws to have a variance.
pub(crate) const MIN_DRAWS: usize = 4;

/// Bulk ESS and R-hat, which share their sort.
#[derive(Clone, Copy)]
pub(crate) struct Mixing {
    pub ess: f64,
    pub rhat: f64,
}

/// A workspace for series of one shape, given chain after chain. Its clones share their tables.
#[derive(Clone, Default)]
pub(crate) struct Estimator {
    chains: usize,
    draws: usize,
    /// The normal score of each rank, by half steps.
    scores: Arc<OnceLock<Vec<f64>>>,
    /// The halves of the chains; an odd chain's middle draw is left out.
    halves: Vec<f64>,
    centred: CentredChains,
    ranking: Ranking,
    autocovariance: Autocovariance,
}

impl Estimator {
    pub fn new(chains: usize, draws: usize) -> Self {
        Self { chains, draws, ..Self::default() }
    }

    pub fn mixing(&mut self, series: &[f64]) -> Mixing {
        if !self.rank_normalise(series) {
            return Mixing { ess: f64::NAN, rhat: f64::NAN };
        }
        let ess = effective_size(&self.centred, &mut self.autocovariance);
        Mixing { ess, rhat: self.bulk_or_folded_rhat() }
    }

    pub fn rhat(&mut self, series: &[f64]) -> f64 {
        if self.rank_normalise(series) { self.bulk_or_folded_rhat() } else { f64::NAN }
    }

    pub fn ess_bulk(&mut self, series: &[f64]) -> f64 {
        if !self.rank_normalise(series) {
            return f64::NAN;
        }
        effective_size(&self.centred, &mut self.autocovariance)
    }

    pub fn ess_tail(&mut self, series: &[f64]) -> f64 {
        if !self.accepts(series) {
            return f64::NAN;
        }
        let mut values = series.to_vec();
        let [lower, upper] = [5, 95].map(|percent| {
            // An interpolated quantile has the same draws below it as this order statistic.
            let place = (series.len() - 1) * percent / 100;
            let quantile = *values.select_nth_unstable_by(place, f64::total_cmp).1;
            self.ess_of(series, |value| f64::from(value <= quantile))
        });
        if lower.is_nan() || upper.is_nan() { f64::NAN } else { lower.min(upper) }
    }

    pub fn ess_mean(&mut self, series: &[f64]) -> f64 {
        self.ess_of(series, |value| value)
    }

    pub fn mcse_mean(&mut self, series: &[f64]) -> f64 {
        (variance(series) / self.ess_mean(series)).sqrt()
    }

    /// The error of the variance, as a mean of squares, carried to its root by the delta method.
    pub fn mcse_sd(&mut self, series: &[f64]) -> f64 {
        let centre = mean(series);
        let squares: Vec<f64> = series.iter().map(|value| (value - centre).powi(2)).collect();
        let count = squares.len() as f64;
        let spread = variance(&squares) * (count - 1.0) / count;
        (spread / self.ess_mean(&squares) / mean(&squares) / 4.0).sqrt()
    }

    fn accepts(&self, series: &[f64]) -> bool {
        // Without an early exit the loop is vectorised.
        let finite = series.iter().fold(true, |finite, value| finite & value.is_finite());
        self.chains > 0 && self.draws >= MIN_DRAWS && finite
    }

    /// Fills `halves`, unless the series has no statistics.
    fn split(&mut self, series: &[f64], transform: impl Fn(f64) -> f64) -> bool {
        if !self.accepts(series) {
            return false;
        }
        let half = self.draws / 2;
        self.halves.clear();
        for chain in series.chunks_exact(self.draws) {
            for part in [&chain[..half], &chain[self.draws - half..]] {
                self.halves.extend(part.iter().map(|&value| transform(value)));
            }
        }
        true
    }

    fn ess_of(&mut self, series: &[f64], transform: impl Fn(f64) -> f64) -> f64 {
        if !self.split(series, transform) {
            return f64::NAN;
        }
        self.centred.load(&self.halves, self.draws / 2);
        effective_size(&self.centred, &mut self.autocovariance)
    }

    /// Loads `centred` with the normal scores of the ranks, unless the series has no statistics.
    fn rank_normalise(&mut self, series: &[f64]) -> bool {
        if !self.split(series, |value| value) {
            return false;
        }
        let scores = self.scores.get_or_init(|| normal_scores(self.halves.len()));
        self.ranking.sort(&self.halves);
        self.ranking.ranks(|index, rank| self.halves[index] = scores[rank]);
        self.centred.load(&self.halves, self.draws / 2);
        true
    }

    /// Follows `rank_normalise`. Folding can leave a constant, whose NaN `max` passes over.
    fn bulk_or_folded_rhat(&mut self) -> f64 {
        let bulk = self.centred.rhat();
        let scores = self.scores.get_or_init(|| normal_scores(self.halves.len()));
        self.ranking.folded_ranks(|index, rank| self.halves[index] = scores[rank]);
        self.centred.load(&self.halves, self.draws / 2);
        bulk.max(self.centred.rhat())
    }
}

/// Blom's approximation to the expected normal order statistics, for ranks 1, 1.5, 2, …, `count`.
fn normal_scores(count: usize) -> Vec<f64> {
    let normal = Normal::standard();
    let score =
        |step| normal.inverse_cdf((step as f64 / 2.0 + 1.0 - 0.375) / (count as f64 + 0.25));
    (0..2 * count - 1).map(score).collect()
}
