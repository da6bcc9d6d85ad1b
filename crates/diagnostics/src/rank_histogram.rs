//! The numbers behind trace and rank plots.

use ndarray::{Array2, ArrayView2};

use crate::Error;
use crate::chains::Ranking;

/// The draws of a scalar, or of one element of an array.
#[derive(Clone, Debug, PartialEq)]
pub struct ScalarTrace {
    /// The variable's name, or `name[label]` for an element.
    pub name: String,
    /// Chain × draw values.
    pub draws: Array2<f64>,
}

/// How each chain's draws fall among the ranks of all draws. Chains that agree give flat histograms.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RankHistogram {
    /// Chain × bin counts, from the lowest ranks up. Tied draws are spread evenly over the ranks that
    /// they share, so a count need not be whole and a discrete variable also looks flat.
    pub counts: Array2<f64>,
    /// The count in every bin of a flat histogram.
    pub expected: f64,
}

impl RankHistogram {
    /// Counts chain × draw values into `bins` bins of equal width, or one for each draw of a chain if
    /// that is fewer. Twenty is usual.
    pub fn new(draws: ArrayView2<'_, f64>, bins: usize) -> Result<Self, Error> {
        if bins == 0 {
            return Err(Error::OutOfRange {
                setting: "the number of bins",
                value: 0.0,
                allowed: "at least 1",
            });
        }
        if draws.is_empty() {
            return Err(Error::TooFewDraws { task: "a rank plot", needed: 1, found: 0 });
        }
        let values: Vec<f64> = draws.iter().copied().collect();
        if !values.iter().all(|value| value.is_finite()) {
            return Err(Error::DrawsNotFinite);
        }
        let (chains, length) = draws.dim();
        let bins = bins.min(length);

        let mut ranking = Ranking::default();
        ranking.sort(&values);
        let mut ranked = Vec::with_capacity(values.len());
        ranking.ranks(|index, rank| ranked.push((rank, index / length)));

        // In units of 1 / bins of a rank, both the bins and the runs of ties have whole edges.
        let bin_width = values.len();
        let mut counts = Array2::zeros((chains, bins));
        let mut start = 0;
        for ties in ranked.chunk_by(|a, b| a.0 == b.0) {
            let end = start + ties.len() * bins;
            for bin in start / bin_width..end.div_ceil(bin_width) {
                let overlap = end.min((bin + 1) * bin_width) - start.max(bin * bin_width);
                for &(_, chain) in ties {
                    counts[[chain, bin]] += overlap as f64 / (end - start) as f64;
                }
            }
            start = end;
        }
        Ok(Self { counts, expected: length as f64 / bins as f64 })
    }
}
