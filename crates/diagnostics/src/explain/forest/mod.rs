//! What the explainers ask of a forest: its values on the rows, as they are or with some predictors
//! set or pruned away.
//!
//! [`ForestValues`] is that interface. A [`part`] implements it for the trees of either kind, and a
//! [`sum`] for a forest that has both. The tests have the plainest implementation.

mod part;
mod sum;
#[cfg(test)]
mod tests;
mod values;

pub(super) use values::{ForestValues, Pair, Product, Pruning, Selection, Settings, Sweeping};

use crate::Error;
use arboleda_model::{Bins, Graph, Positions, TreeKind, Variable};
use part::Part;
use std::sync::Arc;
use sum::Sum;

/// The forests of a variable on the rows of `graph`, in their order in a draw.
pub(super) fn forests_of<'g>(
    graph: &Graph,
    variable: &'g Variable,
) -> Result<Vec<Arc<dyn ForestValues + 'g>>, Error> {
    let Some(bart) = variable.bart() else { return Ok(Vec::new()) };
    let positions = graph.forests_of(variable.name())?;
    let parts = bart.kinds().map(|kind| match kind {
        TreeKind::Hard => Part::<Bins>::all(graph, bart, positions.clone()),
        TreeKind::Smooth => Part::<Positions>::all(graph, bart, positions.clone()),
    });
    let sum = |(hard, smooth)| Arc::new(Sum { hard, smooth }) as _;
    Ok(parts
        .reduce(|hard, smooth| hard.into_iter().zip(smooth).map(sum).collect())
        .unwrap_or_default())
}
