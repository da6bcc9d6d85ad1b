//! The trees of one kind in a forest, with their predictors on some rows.

use super::router::Router;
use arboleda_model::{BartVariable, Draw, Predictor, Trees};
use std::sync::Arc;

pub struct Part<'g, R> {
    pub(super) predictors: &'g [Predictor],
    /// That of each of its outputs, or zeros if another part has it.
    pub(super) center: Vec<f64>,
    pub(super) router: Arc<R>,
    pub(super) rows: usize,
    /// The position of its forest in a draw.
    position: usize,
}

impl<'g, R: Router> Part<'g, R> {
    /// That of forest `index` of `bart`, which has this `position` in a draw.
    pub(super) fn new(
        bart: &'g BartVariable,
        [index, position]: [usize; 2],
        router: Arc<R>,
        rows: usize,
    ) -> Self {
        let is_first = bart.kinds().next() == Some(R::KIND);
        let center = bart.center()[bart.outputs_of(index)].iter();
        let center = center.map(|&center| if is_first { center } else { 0.0 }).collect();
        Self { predictors: bart.predictors(), center, router, rows, position }
    }

    pub(super) fn trees<'d>(&self, draw: &'d Draw) -> &'d Trees<R::Split> {
        R::trees(&draw.forests[self.position]).expect("a draw has the parts of its model")
    }
}
