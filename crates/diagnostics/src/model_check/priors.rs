//! Free variables that the data drive far into the tail of their prior, or against its bound.

use arboleda_model::{Draw, Family, Graph, Quantity, Role, Variable};
use ndarray::{Array2, Axis, aview1};
use rayon::prelude::*;
use statrs::distribution::{Beta, Cauchy, ContinuousCDF, Exp, Gamma, Laplace, Normal, StudentsT};

use super::Finding;
use super::limits::is_at_bound;
use crate::chains::{mean, variance};
use crate::replayed::replayed;
use crate::{Error, ess_bulk};

/// The chance of a false alarm for data from the prior, shared among all entries that are checked.
const FALSE_ALARMS: f64 = 0.001;
/// A conflict matters if the prior holds the estimate back by this many posterior standard
/// deviations, or if the estimate is this many of the prior's out.
const PULL: f64 = 0.5;
const FAR_OUT: f64 = 4.0;
/// Longer arrays are left out, for time.
const MAX_ENTRIES: usize = 1000;

/// Checks the free variables but those in `explained`, for which something else was found.
pub(super) fn check(
    graph: &Graph,
    draws: &[&Draw],
    explained: &[&str],
) -> Result<Vec<Finding>, Error> {
    let free: Vec<_> = graph.variables().iter().filter(|v| v.role() == Role::Free).collect();
    let size = |variable: &Variable| {
        graph.dims_of(variable).iter().map(|dim| dim.size()).product::<usize>()
    };
    let is_prior_of = |source: &Variable, other: &Variable| {
        source.name() != other.name() && graph.depends_on(other, source)
    };
    // The prior of group effects is learned from them, so it cannot be set against them.
    let is_checked = |variable: &&Variable| match size(variable) {
        _ if explained.contains(&variable.name()) || has_rows(graph, variable) => false,
        1 => true,
        size => size <= MAX_ENTRIES && !free.iter().any(|source| is_prior_of(source, variable)),
    };
    let checked: Vec<_> = free.iter().copied().filter(is_checked).collect();

    let mut exposed = graph.clone();
    let mut names = Vec::new();
    for variable in &checked {
        names.push(variable.name().to_owned());
        names.extend(exposed.expose_parameters(variable.name())?);
    }
    let quantities: Vec<_> = names.iter().map(|name| Quantity::Value(name)).collect();
    let values = replayed(&exposed, draws, &quantities, MAX_ENTRIES)?;
    let entries: usize = checked.iter().map(|variable| size(variable)).sum();
    let limit = -Normal::standard().inverse_cdf(FALSE_ALARMS / 2.0 / entries.max(1) as f64);

    let (mut findings, mut values) = (Vec::new(), &values[..]);
    for (variable, family) in checked.iter().filter_map(|&v| Some((v, v.family()?))) {
        let own = values.split_off(..=family.parameters().len()).expect("each was asked for");
        let (draws, parameters) = (&own[0], &own[1..]);
        if family == Family::Uniform {
            // The spread of effects can well be 0, and can go no lower.
            let is_natural =
                |bound: f64| bound == 0.0 && free.iter().any(|other| is_prior_of(variable, other));
            let bound = pressed_bound(draws, parameters).filter(|&bound| !is_natural(bound));
            findings.extend(
                bound.map(|bound| Finding::AtBound { names: known_as(graph, variable), bound }),
            );
        } else if let Some(distance) = worst_conflict(family, draws, parameters, limit) {
            findings.push(Finding::PriorConflict { names: known_as(graph, variable), distance });
        }
    }
    Ok(findings)
}

fn has_rows(graph: &Graph, variable: &Variable) -> bool {
    graph.dims_of(variable).iter().any(|dim| dim.is_rows())
}

/// The names that the user knows a variable by: its own, or those of what is computed from it.
fn known_as(graph: &Graph, variable: &Variable) -> Vec<String> {
    let plain = variable.name().strip_suffix("__").filter(|&name| graph.variable(name).is_ok());
    let shown = graph.variables().iter().filter(|other| {
        other.is_reported() && !has_rows(graph, other) && graph.depends_on(other, variable)
    });
    let shown: Vec<_> = shown.map(|other| other.name().to_owned()).collect();
    match plain {
        Some(name) => vec![name.into()],
        None if variable.is_reported() || shown.is_empty() => vec![variable.name().into()],
        None => shown,
    }
}

/// The draws of one entry, each with the parameters of its prior at that draw. A parameter is a
/// single value or has one for each entry of the last axes.
fn with_parameters(
    draws: &Array2<f64>,
    parameters: &[Array2<f64>],
    entry: usize,
) -> impl Iterator<Item = (f64, [f64; 3])> {
    (0..draws.nrows()).map(move |draw| {
        let parameter = |index| {
            parameters
                .get(index)
                .map_or(f64::NAN, |of: &Array2<f64>| of[[draw, entry % of.ncols()]])
        };
        (draws[[draw, entry]], std::array::from_fn(parameter))
    })
}

fn pressed_bound(draws: &Array2<f64>, parameters: &[Array2<f64>]) -> Option<f64> {
    let mut ends = (0..draws.ncols()).flat_map(|entry| [(entry, 0), (entry, 1)]);
    ends.find_map(|(entry, end)| {
        let distance = |(value, bounds): (f64, [f64; 3])| {
            (value - bounds[end]).abs() / (bounds[1] - bounds[0])
        };
        let draws = || with_parameters(draws, parameters, entry);
        is_at_bound(draws().map(distance))
            .then(|| mean(&Vec::from_iter(draws().map(|(_, bounds)| bounds[end]))))
    })
}

fn worst_conflict(
    family: Family,
    draws: &Array2<f64>,
    parameters: &[Array2<f64>],
    limit: f64,
) -> Option<f64> {
    let of_entry = |entry| {
        let scores = with_parameters(draws, parameters, entry);
        let scores = scores.map(|(value, parameters)| normal_score(family, parameters, value));
        conflict(family, &scores.collect::<Option<Vec<_>>>()?)
            .filter(|distance| distance.abs() > limit)
    };
    let distances: Vec<_> = (0..draws.ncols()).into_par_iter().filter_map(of_entry).collect();
    distances.into_iter().max_by(|a, b| a.abs().total_cmp(&b.abs()))
}

/// How many standard deviations the data are from what the prior expects, if that matters, from
/// draws on a scale where the prior is standard normal.
///
/// A tight prior holds the draws back, so their mean understates the conflict. If prior and
/// likelihood are normal, the data's own estimate lies `mean / sqrt(1 - variance)` standard
/// deviations out in its prior predictive distribution. The root is padded by three Monte Carlo
/// errors of the variance, since it vanishes where the data say nothing.
fn conflict(family: Family, scores: &[f64]) -> Option<f64> {
    let (mean, variance) = (mean(scores), variance(scores));
    let ess = ess_bulk(aview1(scores).insert_axis(Axis(0)));
    let learned = (1.0 - variance).abs() + 3.0 * variance * (2.0 / ess).sqrt();
    // Less noise than the prior expected is good news, unless the prior then holds it up.
    let is_scale = matches!(
        family,
        Family::HalfNormal
            | Family::HalfCauchy
            | Family::Exponential
            | Family::Gamma
            | Family::LogNormal
    );
    let surprise = if is_scale { mean } else { mean.abs() };
    let matters = mean.abs() * variance.sqrt() >= PULL || surprise >= FAR_OUT;
    matters.then(|| mean / learned.sqrt())
}

/// The standard normal value with the same share of its distribution below it.
fn normal_score(family: Family, [a, b, c]: [f64; 3], value: f64) -> Option<f64> {
    fn tails(law: impl ContinuousCDF<f64, f64>, value: f64) -> (f64, f64) {
        (law.cdf(value), law.sf(value))
    }
    let folded = |(_, above): (f64, f64)| (1.0 - 2.0 * above, 2.0 * above);
    // Past this, statrs may meet an infinity, on which it panics.
    if [value, a, b, c].iter().any(|number| number.abs() > 1e150) || value.is_nan() {
        return None;
    }
    let (below, above) = match family {
        Family::Normal => return Some((value - a) / b),
        Family::LogNormal => return Some((value.ln() - a) / b),
        Family::HalfNormal => folded(tails(Normal::new(0.0, a).ok()?, value)),
        Family::HalfCauchy => folded(tails(Cauchy::new(0.0, a).ok()?, value)),
        Family::StudentT => tails(StudentsT::new(b, c, a).ok()?, value),
        Family::Cauchy => tails(Cauchy::new(a, b).ok()?, value),
        Family::Laplace => tails(Laplace::new(a, b).ok()?, value),
        Family::Exponential => tails(Exp::new(a).ok()?, value),
        Family::Gamma => tails(Gamma::new(a, 1.0).ok()?, b * value),
        Family::Beta => tails(Beta::new(a, b).ok()?, value),
        Family::AsymmetricLaplace if value < a => {
            let below = c * ((1.0 - c) * (value - a) / b).exp();
            (below, 1.0 - below)
        }
        Family::AsymmetricLaplace => {
            let above = (1.0 - c) * (-c * (value - a) / b).exp();
            (1.0 - above, above)
        }
        _ => return None,
    };
    let tail = below.min(above);
    let score = || Normal::standard().inverse_cdf(tail.clamp(f64::MIN_POSITIVE, 0.5));
    (!tail.is_nan()).then(|| score().copysign(below - above))
}
