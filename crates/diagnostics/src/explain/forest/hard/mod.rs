//! The values of hard trees, from sets of rows and binned predictors.

mod interactions;
mod leaves;
mod pruning;
mod sweeping;
mod trees;

pub(super) use trees::HardForest;

use super::values::{ForestValues, Pair, Pruning, Settings, Sweeping};
use arboleda_model::Draw;
use arboleda_simd as simd;

impl ForestValues for HardForest<'_> {
    fn splits(&self, draw: &Draw) -> Vec<usize> {
        self.trees(draw).splits()
    }

    fn values(&self, draw: &Draw, output: usize, values: &mut Vec<f64>) {
        values.clear();
        values.resize(self.bins.places(), 0.0);
        (self.trees(draw))
            .for_each_leaf(&self.bins, |rows, leaf| simd::masked_add(values, rows, leaf[output]));
        values.truncate(self.rows);
    }

    fn sweeping<'a>(&'a self, grids: &'a [Settings]) -> Box<dyn Sweeping<'a> + 'a> {
        Box::new(sweeping::HardSweep::new(self, grids))
    }

    fn pruning<'a>(&'a self, output: usize) -> Box<dyn Pruning<'a> + 'a> {
        Box::new(pruning::HardPruning::new(self, output))
    }

    fn interactions(
        &self,
        draws: &[&Draw],
        output: usize,
        visit: &mut dyn FnMut(Pair, &mut [f64]),
    ) {
        interactions::visit_pairs(self, draws, output, visit);
    }
}
