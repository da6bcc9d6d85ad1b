//! A forest of hard trees, with its predictors binned.

use arboleda_model::{BartVariable, Bins, Draw, Forest, Graph, Predictor};
use std::ops::Range;
use std::sync::Arc;

pub struct HardForest<'g> {
    pub(super) predictors: &'g [Predictor],
    /// That of each of its outputs.
    pub(super) center: &'g [f64],
    pub(super) bins: Arc<Bins>,
    pub(super) rows: usize,
    /// Its position in a draw.
    position: usize,
}

impl<'g> HardForest<'g> {
    /// The forests of `bart`, which have these `positions` in a draw.
    pub fn all(
        graph: &Graph,
        bart: &'g BartVariable,
        positions: Range<usize>,
    ) -> impl Iterator<Item = Self> {
        let (predictors, bins) = (bart.predictors(), Arc::new(Bins::new(graph, bart)));
        let rows = predictors[0].input(graph).values().len();
        positions.enumerate().map(move |(index, position)| {
            let center = &bart.center()[bart.outputs_of(index)];
            Self { predictors, center, bins: bins.clone(), rows, position }
        })
    }

    pub(super) fn trees<'d>(&self, draw: &'d Draw) -> &'d Forest {
        &draw.forests[self.position]
    }
}
