//! The values of the trees of one kind, from selections of rows.

mod interactions;
mod leaves;
mod pruning;
mod router;
mod selector;
mod sweeping;
mod trees;

pub(super) use trees::Part;

use super::values::{ForestValues, Pair, Product, Pruning, Settings, Sweeping};
use arboleda_model::{BartVariable, Draw, Graph};
use rayon::prelude::*;
use router::Router;
use selector::Selector;
use std::ops::Range;
use std::sync::Arc;

impl<'g, R: Router> Part<'g, R> {
    /// That of each forest of `bart`. They have these `positions` in a draw.
    pub fn all(
        graph: &Graph,
        bart: &'g BartVariable,
        positions: Range<usize>,
    ) -> Vec<Arc<dyn ForestValues + 'g>> {
        let (rows, columns) = bart.columns(graph);
        let router = Arc::new(R::of(rows, &columns));
        let part = |(index, position)| Self::new(bart, [index, position], router.clone(), rows);
        positions.enumerate().map(|at| Arc::new(part(at)) as _).collect()
    }
}

impl<R: Router> ForestValues for Part<'_, R> {
    fn split_shares(&self, draws: &[&Draw], _: usize) -> Vec<Vec<f64>> {
        let shares = |draw: &&Draw| {
            let counts = self.trees(draw).splits();
            let total = counts.iter().sum::<usize>().max(1) as f64;
            counts.into_iter().map(|count| count as f64 / total).collect()
        };
        draws.par_iter().map(shares).collect()
    }

    fn values(&self, draw: &Draw, output: usize, values: &mut Vec<f64>) {
        values.clear();
        values.resize(self.router.places(), 0.0);
        match self.center.len() {
            1 => self.router.add_trees(self.trees(draw), values),
            _ => (self.router)
                .for_each_leaf(self.trees(draw), |rows, leaf| R::add(values, rows, leaf[output])),
        }
        values.truncate(self.rows);
    }

    fn products(&self, draw: &Draw, output: usize, visit: &mut dyn FnMut(Product<'_>)) {
        visit(Product { value: self.center[output], factors: &[] });
        // With a selector for each column of a path, neighbouring leaves share most of their factors.
        let (mut leaves, mut selectors) = (leaves::Leaves::new(), Vec::new());
        leaves.load(self.trees(draw));
        for leaf in leaves.iter() {
            selectors
                .resize_with(selectors.len().max(leaf.path.len()), || Selector::new(&*self.router));
            let factors = leaf.columns().zip(&mut selectors).map(|(column, selector)| {
                (column, R::erased(selector.rows(leaf, |other| other == column)))
            });
            visit(Product { value: leaf.values[output], factors: &Vec::from_iter(factors) });
        }
    }

    fn sweeping<'a>(&'a self, grids: &'a [Settings]) -> Box<dyn Sweeping<'a> + 'a> {
        Box::new(sweeping::PartSweep::new(self, grids))
    }

    fn pruning<'a>(&'a self, output: usize) -> Box<dyn Pruning<'a> + 'a> {
        Box::new(pruning::PartPruning::new(self, output))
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
