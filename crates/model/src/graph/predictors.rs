//! The predictors of trees, as the inputs of a graph.

use super::{Graph, Input};
use crate::bart::{BartVariable, Bins, Features, Positions, Predictor};

impl Predictor {
    /// Its name and values.
    pub fn input<'g>(&self, graph: &'g Graph) -> &'g Input {
        &graph.inputs[self.input]
    }
}

impl BartVariable {
    /// The number of rows in `graph`, and each predictor with its values there.
    pub fn columns<'g>(&'g self, graph: &'g Graph) -> (usize, Vec<(&'g Predictor, &'g [f64])>) {
        let with_values = |predictor: &'g Predictor| (predictor, predictor.input(graph).values());
        let columns = Vec::from_iter(self.predictors.iter().map(with_values));
        (columns[0].1.len(), columns)
    }
}

impl Bins {
    /// The predictors of `bart` on the rows of `graph`, in their order.
    pub fn new(graph: &Graph, bart: &BartVariable) -> Self {
        let (rows, columns) = bart.columns(graph);
        Self::of(rows, &columns)
    }
}

impl Positions {
    /// The predictors of `bart` on the rows of `graph`, in their order.
    pub fn new(graph: &Graph, bart: &BartVariable) -> Self {
        let (rows, columns) = bart.columns(graph);
        Self::of(rows, &columns)
    }
}

impl Features {
    pub fn new(graph: &Graph, bart: &BartVariable) -> Self {
        Self {
            bins: (bart.trees > 0).then(|| Bins::new(graph, bart)),
            positions: (bart.smooth > 0).then(|| Positions::new(graph, bart)),
        }
    }
}
