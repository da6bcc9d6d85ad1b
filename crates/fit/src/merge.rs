//! Joins the chains of fits that were sampled apart.

use crate::record::Record;
use crate::{Error, Fit, Result};
use arboleda_model::{ColumnKind, Dim, Graph, Input};
use arboleda_samplers::Sampling;
use serde_json::json;
use std::collections::HashMap;

impl Fit {
    /// One fit with all the chains of `fits`, which must be of one model and the same data.
    ///
    /// Runs with one seed and different [`first_chain`](Sampling::first_chain)s merge into exactly
    /// the fit of a single run. Runs with different seeds merge too, but no two chains may have both
    /// the same seed and the same number. The order of the fits does not matter.
    ///
    /// The result is as long as the shortest chain and as thin as the thinnest, and keeps the
    /// [surplus](Self::surplus_draws). All other settings must agree, so that it can be extended.
    ///
    /// ```
    /// # use {arboleda_fit::*, arboleda_model::{Model, families::*}, arboleda_samplers::Sampling};
    /// let model = Model::new();
    /// model.random("x", Normal::new(0.0, 1.0))?;
    /// let half = |first| sample(&model, Sampling::default().seed(1).chains(2).first_chain(first));
    /// let whole = sample(&model, Sampling::default().seed(1).chains(4))?;
    /// assert_eq!(Fit::merge([half(0)?, half(2)?])?.draws("x")?, whole.draws("x")?);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn merge(fits: impl IntoIterator<Item = Self>) -> Result<Self> {
        let mut records = Vec::from_iter(fits.into_iter().map(Self::into_record));
        if let Some(reason) = obstacle(&records) {
            return Err(Error::NotMergeable { reason });
        }
        let thin = thinnest(&records);
        for record in &mut records {
            record.thin(thin / record.settings.thinning());
        }
        records.sort_by_key(|record| record.chains[0].id);
        let merged = records.into_iter().reduce(join).expect("no fits at all are an obstacle");
        merged.settings.check_for(&merged.graph)?;
        Self::new(merged)
    }
}

fn thinnest(records: &[Record]) -> usize {
    records.iter().map(|record| record.settings.thinning()).max().unwrap_or(1)
}

/// Where both have an annotation or a notation of one name, that of `first` stays.
fn join(mut first: Record, second: Record) -> Record {
    first.chains.extend(second.chains);
    first.chains.sort_by_key(|chain| chain.id);
    let draws = first.settings.draw_count().min(second.settings.draw_count());
    Record {
        settings: first.settings.chains(first.chains.len()).draws(draws),
        max_draws: first.max_draws.max(second.max_draws),
        annotations: second.annotations.into_iter().chain(first.annotations).collect(),
        notations: second.notations.into_iter().chain(first.notations).collect(),
        ..first
    }
}

/// Why these records cannot be merged, if they cannot.
fn obstacle(records: &[Record]) -> Option<String> {
    let Some(first) = records.first() else { return Some("there are none".into()) };
    let (thin, mut seen) = (thinnest(records), HashMap::new());
    for (record, place) in records.iter().zip(1..) {
        if record.is_prior {
            return Some(format!("fit {place} has draws from the prior"));
        }
        if record.chains.iter().any(|chain| chain.checkpoint.is_none()) {
            return Some(format!("fit {place} {}", crate::run::NO_CHECKPOINTS));
        }
        if record.chains.iter().any(|chain| chain.draws.is_empty()) {
            return Some(format!("fit {place} has a chain that is still tuning; extend it first"));
        }
        let difference = model_difference(first, record)
            .or_else(|| settings_difference(&first.settings, &record.settings));
        if let Some(difference) = difference {
            return Some(format!("fits 1 and {place} {difference}"));
        }
        if let own = record.settings.thinning()
            && !thin.is_multiple_of(own)
        {
            return Some(format!("fit {place} keeps one draw in {own}, and another one in {thin}"));
        }
        for id in record.chains.iter().map(|chain| chain.id) {
            if let Some(earlier) = seen.insert((id.seed, id.number), place) {
                return Some(format!(
                    "fits {earlier} and {place} both have chain {} of seed {}, so its draws would count \
                     twice; give each run its own chains (`--first-chain`, `Sampling::first_chain`)",
                    id.number, id.seed
                ));
            }
        }
    }
    None
}

/// Priors, cuts and codings follow from the data, so a column that differs is the cause of the rest.
fn model_difference(a: &Record, b: &Record) -> Option<String> {
    fn content<'g>(graph: &'g Graph, input: &'g Input) -> (Option<&'g [String]>, Vec<u64>) {
        let bits = |value: &f64| if value.is_nan() { u64::MAX } else { value.to_bits() };
        (graph.levels(input).and_then(Dim::labels), input.values().iter().map(bits).collect())
    }
    fn key(input: &Input) -> (&str, ColumnKind, bool) {
        (input.name(), input.kind(), input.is_observed())
    }
    let differs = |x: &Input, y: &Input| content(&a.graph, x) != content(&b.graph, y);
    let (of_a, of_b) = (a.graph.inputs(), b.graph.inputs());
    // Other inputs may be computed by a formula, and then differ because the formulas do.
    let is_column = |input: &&Input| input.is_observed() || a.notations.contains_key(input.name());
    let by_key: HashMap<_, _> = of_b.iter().map(|input| (key(input), input)).collect();
    let mut columns = of_a.iter().filter(is_column);
    let input = match columns.find(|x| by_key.get(&key(x)).is_some_and(|y| differs(x, y))) {
        Some(column) => column,
        None if json!(a.graph) == json!(b.graph) => {
            of_a.iter().zip(of_b).find(|(x, y)| differs(x, y))?.0
        }
        None => {
            return Some("are of different models: their terms, families or priors differ, or data that those follow from".into());
        }
    };
    Some(format!("are of different data: `{}` differs", input.name()))
}

fn settings_difference(a: &Sampling, b: &Sampling) -> Option<String> {
    let shared =
        |of: &Sampling| json!(of.clone().chains(1).first_chain(0).draws(1).thin(1).seed(0));
    let (a, b) = (shared(a), shared(b));
    let (name, value) = a.as_object()?.iter().find(|(name, value)| b[name] != **value)?;
    let shown = |value: &serde_json::Value| {
        if value.is_null() { "the default".into() } else { value.to_string() }
    };
    Some(format!(
        "were sampled with different settings: {name} is {} and {}",
        shown(value),
        shown(&b[name])
    ))
}
