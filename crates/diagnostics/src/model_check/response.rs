//! An observed variable against data sets that the fit simulates: its zeros, its scatter, its shape.

use arboleda_model::{Draw, Family, Graph, Quantity, Variable};
use ndarray::{Array2, ArrayView1, Axis, aview1};

use super::Finding;
use crate::chains::mean;
use crate::convergence::median;
use crate::predictive::{at_entries, checked_entries};
use crate::{Error, PredictiveCheck, Support};

/// A misfit is beyond chance if at most one replicate in this many is as far out.
const RARE: usize = 200;
/// A variance that is off by this factor puts the width of intervals off by 14%.
const VARIANCE_FACTOR: f64 = 1.3;
/// The share of zeros must be off by this much of all rows, and its odds by this factor.
const ZEROS_GAP: f64 = 0.02;
const ZEROS_FACTOR: f64 = 1.25;
/// The share of the rows below some value must be off by this much, at one of this many quantiles.
const SHAPE_GAP: f64 = 0.1;
const QUANTILES: usize = 20;

pub(super) fn check(
    graph: &Graph,
    draws: &[&Draw],
    variable: &Variable,
) -> Result<Vec<Finding>, Error> {
    let name = variable.name();
    // Quantile regression makes no claim that the data have the shape of its likelihood.
    let Some(family) = variable.family().filter(|&family| family != Family::AsymmetricLaplace)
    else {
        return Ok(Vec::new());
    };
    let check = PredictiveCheck::new(graph, draws.iter().copied(), name)?;
    let mut findings = Vec::new();
    match check.support {
        // A probability for each class leaves no shape to get wrong.
        Support::Classes(_) => return Ok(findings),
        Support::Counts => {
            let entries = checked_entries(&graph.observations(variable)?);
            let means = at_entries(graph, draws, Quantity::Mean(name), &entries)?;
            findings.extend(dispersion(&check, &means, family));
            findings.extend(zeros(&check, family));
        }
        Support::Numbers => {}
    }
    if findings.is_empty() {
        findings.extend(shape(&check, family));
    }
    Ok(findings)
}

/// Whether all but the rarest of the data's excesses over a replicate have the same sign.
fn is_beyond_chance(excesses: impl ExactSizeIterator<Item = f64> + Clone) -> bool {
    let tolerated = excesses.len() / RARE;
    let exceptions =
        |sign: f64| excesses.len() - excesses.clone().filter(|excess| sign * excess > 0.0).count();
    exceptions(1.0).min(exceptions(-1.0)) <= tolerated
}

fn is_off_by(ratio: f64, factor: f64) -> bool {
    ratio.max(ratio.recip()) >= factor
}

fn share_up_to(values: ArrayView1<'_, f64>, limit: f64) -> f64 {
    values.iter().filter(|&&value| value <= limit).count() as f64 / values.len() as f64
}

/// The share of the rows that are at most `limit`: in the data, and in each replicate.
fn shares_up_to(check: &PredictiveCheck, limit: f64) -> (f64, Vec<f64>) {
    let replicated = check.replicates.outer_iter().map(|values| share_up_to(values, limit));
    (share_up_to(aview1(&check.observed), limit), replicated.collect())
}

fn zeros(check: &PredictiveCheck, family: Family) -> Option<Finding> {
    let (observed, replicated) = shares_up_to(check, 0.0);
    let (predicted, odds) = (mean(&replicated), |share: f64| share / (1.0 - share));
    let is_found = (observed - predicted).abs() >= ZEROS_GAP
        && is_off_by(odds(observed) / odds(predicted), ZEROS_FACTOR)
        && is_beyond_chance(replicated.iter().map(|share| observed - share));
    is_found.then(|| Finding::Zeros { name: check.name.clone(), family, observed, predicted })
}

/// Compares the data and each replicate by their scatter around that same draw's means, since trees
/// can give the counts as a whole the right variance while they scatter too much around any curve.
/// The scatter is Pearson's, but for a 1 that keeps tiny variances from swamping it.
fn dispersion(check: &PredictiveCheck, means: &Array2<f64>, family: Family) -> Option<Finding> {
    let variances = (&check.replicates - means).pow2().mean_axis(Axis(0))? + 1.0;
    let scatter = |counts: ArrayView1<'_, f64>, means: ArrayView1<'_, f64>| {
        ((&counts - &means).pow2() / &variances).sum()
    };
    let ratios: Vec<f64> = (check.replicates.outer_iter().zip(means.outer_iter()))
        .map(|(replicate, means)| {
            scatter(aview1(&check.observed), means) / scatter(replicate, means)
        })
        .collect();
    let ratio = median(&ratios);
    let is_found = is_off_by(ratio, VARIANCE_FACTOR)
        && is_beyond_chance(ratios.iter().map(|ratio| ratio - 1.0));
    is_found.then(|| Finding::Dispersion { name: check.name.clone(), family, ratio })
}

/// A Kolmogorov-Smirnov distance from the average replicate. The distributions are compared halfway
/// between observed values, so that rounding a measurement is no misfit.
fn shape(check: &PredictiveCheck, family: Family) -> Option<Finding> {
    let mut sorted = check.observed.clone();
    sorted.sort_unstable_by(f64::total_cmp);
    let mut distances = vec![0.0_f64; check.replicates.nrows()];
    let (mut distance, mut finding) = (SHAPE_GAP, None);
    for value in (0..QUANTILES).map(|quantile| sorted[quantile * sorted.len() / QUANTILES]) {
        let Some(next) = sorted.get(sorted.partition_point(|&other| other <= value)) else { break };
        let (observed, replicated) = shares_up_to(check, value.midpoint(*next));
        let predicted = mean(&replicated);
        for (distance, share) in distances.iter_mut().zip(&replicated) {
            *distance = distance.max((share - predicted).abs());
        }
        if (observed - predicted).abs() >= distance {
            distance = (observed - predicted).abs();
            let name = check.name.clone();
            finding = Some(Finding::Shape { name, family, value, observed, predicted });
        }
    }
    let as_far = distances.iter().filter(|&&other| other >= distance).count();
    finding.filter(|_| as_far <= distances.len() / RARE)
}
