//! The effective sample size, by Geyer's initial monotone sequence.

use super::autocovariance::Autocovariance;
use super::moments::CentredChains;

/// The number of independent draws that would estimate the mean as well as these chains do.
pub(super) fn effective_size(chains: &CentredChains, workspace: &mut Autocovariance) -> f64 {
    let (within, pooled) = (chains.within_variance(), chains.pooled_variance());
    if !pooled.is_finite() || pooled == 0.0 {
        return f64::NAN;
    }
    let mut autocovariance = workspace.of(chains);
    let mut correlation = |lag| 1.0 - (within - autocovariance(lag)) / pooled;

    // In a reversible chain the sums of adjacent correlations are positive and decrease, so the
    // first pair that is not positive marks where noise takes over.
    let (mut even, mut odd) = (1.0, correlation(1));
    let (mut sum, mut smallest_pair) = (0.0, f64::INFINITY);
    let mut lag = 2;
    while lag + 2 < chains.chain_length() && even + odd > 0.0 {
        smallest_pair = smallest_pair.min(even + odd);
        sum += smallest_pair;
        (even, odd) = (correlation(lag), correlation(lag + 1));
        lag += 2;
    }
    // Half of the next pair steadies the estimate for antithetic chains, and so does the cap.
    let last = if even + odd >= 0.0 { even } else { even.max(0.0) };
    let draws = chains.total_draws() as f64;
    draws / (2.0 * sum - 1.0 + last).max(1.0 / draws.log10())
}
