//! Inputs that are computed from earlier ones, and again whenever those change.

use super::{Dim, Graph, Input, NodeId, Variable};
use crate::calendar::DatePart;
use crate::data::{Categories, Column};
use crate::error::{Error, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A missing value in a source gives a missing value.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Derivation {
    /// The numbers at a node.
    Computed(NodeId),
    DatePart {
        dates: usize,
        part: DatePart,
        zone: String,
    },
    /// A category for each combination of the values of some inputs.
    Combination(Vec<usize>),
}

/// The label of a combination. A part with a colon is quoted, so that no two have the same.
pub(crate) fn combined_label(parts: &[String]) -> String {
    let quoted = |part: &String| match parts.len() > 1 && part.contains([':', '"']) {
        true => format!("{part:?}"),
        false => part.clone(),
    };
    parts.iter().map(quoted).collect::<Vec<_>>().join(":")
}

impl Graph {
    pub(crate) fn sources(&self, derivation: &Derivation) -> Vec<usize> {
        match derivation {
            Derivation::Computed(node) => self.inputs_behind(&[*node]).collect(),
            Derivation::DatePart { dates, .. } => vec![*dates],
            Derivation::Combination(parts) => parts.clone(),
        }
    }

    /// Those of an input; none unless it is derived.
    pub(crate) fn sources_of(&self, input: usize) -> Vec<usize> {
        self.inputs[input].derivation.iter().flat_map(|derived| self.sources(derived)).collect()
    }

    /// Whether a part, such as the month, is taken of the dates of this name.
    #[doc(hidden)]
    pub fn has_date_parts(&self, name: &str) -> bool {
        self.inputs.iter().any(|input| {
            matches!(input.derivation, Some(Derivation::DatePart { dates, .. }) if self.inputs[dates].name == name)
        })
    }

    /// For each input, whether it is among `inputs` or they are derived from it.
    pub(crate) fn with_sources(&self, inputs: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut marked = vec![false; self.inputs.len()];
        inputs.into_iter().for_each(|input| marked[input] = true);
        for input in (0..marked.len()).rev() {
            if marked[input] {
                self.sources_of(input).into_iter().for_each(|source| marked[source] = true);
            }
        }
        marked
    }

    /// For each of the [`inputs`](Self::inputs), whether a prediction needs it. The others are
    /// observed values and what comes with them, such as weights.
    #[doc(hidden)]
    pub fn needed_inputs(&self) -> Vec<bool> {
        let operands = Vec::from_iter(self.variables.iter().flat_map(Variable::operands));
        self.with_sources(self.inputs_behind(&operands).chain(self.predictor_inputs()))
    }

    /// The same for the weights of observed values.
    #[doc(hidden)]
    pub fn weight_inputs(&self) -> Vec<bool> {
        let weights = Vec::from_iter(self.variables.iter().filter_map(|v| v.law()?.weights));
        self.with_sources(self.inputs_behind(&weights))
    }

    /// The inputs that hold the values of an observed variable, or that those are computed from.
    #[doc(hidden)]
    pub fn response_inputs(&self, observed: &str) -> Vec<&Input> {
        let own = self.inputs.iter().position(|input| input.observed && input.name == observed);
        let inputs = self.inputs.iter().zip(self.with_sources(own));
        inputs.filter_map(|(input, is_own)| is_own.then_some(input)).collect()
    }

    pub(crate) fn predictor_inputs(&self) -> impl Iterator<Item = usize> {
        let barts = self.variables.iter().filter_map(Variable::bart);
        barts.flat_map(|bart| bart.predictors()).map(|predictor| predictor.input)
    }

    /// The present values of the input `name`. Its sources must have one value in each row.
    pub(crate) fn derive(&self, name: &str, derivation: &Derivation) -> Result<Column> {
        let sources = self.sources(derivation);
        let sources = Vec::from_iter(sources.iter().map(|&source| &self.inputs[source]));
        let row = |row: usize| sources.iter().map(move |source| source.values[row]);
        let is_missing = |at: usize| row(at).any(f64::is_nan);
        let values: Vec<f64> = match derivation {
            Derivation::Computed(node) => self.constant(*node).unwrap_or_default().to_vec(),
            Derivation::DatePart { part, zone, .. } => {
                sources[0].values.iter().map(|&days| part.of(days, zone)).collect()
            }
            Derivation::Combination(_) => {
                let rows = 0..sources[0].values.len();
                // The bits of a float order it, but for the sign.
                let rank = |value: f64| (value.abs().to_bits() as i64) * value.signum() as i64;
                let key = |at: usize| (!is_missing(at)).then(|| Vec::from_iter(row(at).map(rank)));
                let seen: BTreeMap<_, _> =
                    rows.clone().filter_map(|at| Some((key(at)?, at))).collect();
                let label = |&at: &usize| {
                    let parts = sources.iter().zip(row(at)).map(|(source, value)| {
                        let labels = self.levels(source).and_then(Dim::labels);
                        labels.map_or_else(
                            || (value + 0.0).to_string(),
                            |all| all[value as usize].clone(),
                        )
                    });
                    combined_label(&Vec::from_iter(parts))
                };
                let (levels, keys) =
                    (seen.values().map(label).collect(), Vec::from_iter(seen.keys()));
                let code = |at| Some(keys.binary_search(&&key(at)?).ok()? as u32);
                return Ok(Categories { levels, codes: rows.map(code).collect() }.into());
            }
        };
        match (0..values.len()).find(|&at| !values[at].is_finite() && !is_missing(at)) {
            Some(at) => Err(Error::value(name, at, values[at], "a finite number")),
            None => Ok(values.into()),
        }
    }
}
