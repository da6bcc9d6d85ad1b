//! What the explainers ask of a forest: its values on the rows, as they are or with some predictors
//! set or pruned away.
//!
//! A kind of forest implements [`ForestValues`], and [`forests_of`] picks the kind. Nothing outside
//! an implementation knows how its trees split rows. The tests have the plainest one.

mod hard;
#[cfg(test)]
mod tests;
mod values;

pub(super) use values::{ForestValues, Pair, Pruning, Settings, Sweeping};

use crate::Error;
use arboleda_model::{Graph, Variable};
use std::sync::Arc;

/// The forests of a variable on the rows of `graph`, in their order in a draw.
pub(super) fn forests_of<'g>(
    graph: &Graph,
    variable: &'g Variable,
) -> Result<Vec<Arc<dyn ForestValues + 'g>>, Error> {
    let Some(bart) = variable.bart() else { return Ok(Vec::new()) };
    let forests = hard::HardForest::all(graph, bart, graph.forests_of(variable.name())?);
    Ok(forests.map(|forest| Arc::new(forest) as _).collect())
}
