//! The numbers behind a posterior predictive check.

use arboleda_model::{Dim, Draw, Family, Graph, Observations, Quantity};
use ndarray::Array2;

use crate::replayed::replayed_with;
use crate::{Error, HDI_PROBABILITY, evenly_spaced};

pub(crate) const MAX_REPLICATES: usize = 200;
const MAX_OBSERVATIONS: usize = 50_000;

/// An observed variable beside data sets that the fit simulates for it.
#[derive(Clone, Debug, PartialEq)]
pub struct PredictiveCheck {
    /// The variable.
    pub name: String,
    /// What its values are.
    pub support: Support,
    /// The observations, or 50,000 evenly spaced ones if there are more. Each is repeated in
    /// proportion to its weight, and a censored one is drawn from the fit within its bounds.
    pub observed: Vec<f64>,
    /// Draw × observation values, for up to 200 evenly spaced draws.
    pub replicates: Array2<f64>,
    /// If values are censored, and only on the right: the Kaplan-Meier estimate of the share that
    /// outlasts each observed time. It owes nothing to the fit.
    pub survival: Vec<(f64, f64)>,
    /// The share of the replicates that a picture's intervals hold.
    pub probability: f64,
}

/// What the values of an observed variable are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Support {
    /// Any numbers.
    Numbers,
    /// Whole numbers from 0 up.
    Counts,
    /// Positions among these labels.
    Classes(Vec<String>),
}

impl PredictiveCheck {
    /// Simulates the observed variable `name` at draws of `graph`. The result is the same every time.
    #[doc(hidden)]
    pub fn new<'a>(
        graph: &Graph,
        draws: impl IntoIterator<Item = &'a Draw>,
        name: &str,
    ) -> Result<Self, Error> {
        let family = graph.variable(name)?.family();
        let input = graph.inputs().iter().find(|input| input.is_observed() && input.name() == name);
        let Some((family, input)) = family.zip(input) else {
            return Err(Error::NotObserved { name: name.into() });
        };
        let draws = evenly_spaced(&draws.into_iter().collect::<Vec<_>>(), MAX_REPLICATES);
        let observations = graph.observations(graph.variable(name)?)?;
        let entries = checked_entries(&observations);
        let replicates = at_entries(graph, &draws, Quantity::Value(name), &entries)?;
        let completed =
            at_entries(graph, &draws[..draws.len().min(1)], Quantity::Completed(name), &entries)?;
        let observed = Vec::from_iter(completed);

        let support = match (family, graph.levels(input).and_then(Dim::labels)) {
            (_, Some(labels)) => Support::Classes(labels.to_vec()),
            (Family::Bernoulli | Family::Categorical, None) => {
                let last = observed.iter().chain(&replicates).copied().fold(1.0, f64::max);
                Support::Classes((0..=last as usize).map(|class| class.to_string()).collect())
            }
            _ if family.is_discrete() => Support::Counts,
            _ => Support::Numbers,
        };
        Ok(Self {
            name: name.into(),
            support,
            observed,
            replicates,
            survival: kaplan_meier(&observations),
            probability: HDI_PROBABILITY,
        })
    }
}

/// Entries that are evenly spaced in the running total of their weights.
pub(crate) fn checked_entries(observations: &Observations) -> Vec<usize> {
    let entries = 0..observations.values.len();
    let totals = Vec::from_iter(entries.clone().scan(0.0, |total, entry| {
        *total += observations.weight(entry);
        Some(*total)
    }));
    let whole = totals[totals.len() - 1];
    let count = (whole.round() as usize).max(entries.len()).min(MAX_OBSERVATIONS);
    let at = |k: usize| {
        totals.partition_point(|&total| total <= (k as f64 + 0.5) * whole / count as f64)
    };
    (0..count).map(at).collect()
}

/// Draw × entry values.
pub(crate) fn at_entries(
    graph: &Graph,
    draws: &[&Draw],
    quantity: Quantity<'_>,
    entries: &[usize],
) -> Result<Array2<f64>, Error> {
    let pick = |values: &[f64]| entries.iter().map(|&entry| values[entry]).collect();
    Ok(replayed_with(graph, draws, &[quantity], pick)?.remove(0))
}

fn kaplan_meier(observations: &Observations) -> Vec<(f64, f64)> {
    let (times, mut spans) = (&observations.values, observations.spans.iter().flatten().peekable());
    if spans.peek().is_none() || spans.any(|span| span[1].is_finite()) {
        return Vec::new();
    }
    let mut order = Vec::from_iter(0..times.len());
    order.sort_unstable_by(|&a, &b| times[a].total_cmp(&times[b]));
    let (mut at_risk, mut survival) =
        (order.iter().map(|&row| observations.weight(row)).sum::<f64>(), 1.0);
    let step = |tied: &[usize]| {
        let weight = |&row: &usize| observations.weight(row);
        let events: f64 =
            tied.iter().filter(|&&row| observations.span(row).is_none()).map(weight).sum();
        survival *= (1.0 - events / at_risk).max(0.0);
        at_risk -= tied.iter().map(weight).sum::<f64>();
        (times[tied[0]], survival)
    };
    order.chunk_by(|&a, &b| times[a] == times[b]).map(step).collect()
}
