//! The predictors of trees, as the inputs of a graph.

use super::{Graph, Input};
use crate::bart::{BartVariable, Bins, Predictor};

impl Predictor {
    /// Its name and values.
    pub fn input<'g>(&self, graph: &'g Graph) -> &'g Input {
        &graph.inputs[self.input]
    }
}

impl Bins {
    /// The predictors of `bart` on the rows of `graph`, in their order.
    pub fn new(graph: &Graph, bart: &BartVariable) -> Self {
        Self::of(&bart.predictors, |predictor| predictor.input(graph).values())
    }
}
