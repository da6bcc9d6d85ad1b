//! A family with its parameters, ready to be given to a model.

use super::Family;
use crate::expr::Expr;

/// The distribution of a free or observed variable. The types in [`families`](crate::families) make them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Distribution<'m> {
    pub(crate) family: Family,
    pub(crate) parameters: Vec<Expr<'m>>,
    pub(crate) discounts: Vec<(usize, f64)>,
    pub(crate) axes: Vec<Axis>,
}

#[derive(Clone, Debug)]
pub(crate) enum Axis {
    Named(String),
    Unnamed(usize),
}

impl<'m> Distribution<'m> {
    pub(crate) fn of(family: Family, parameters: Vec<Expr<'m>>) -> Self {
        Self { family, parameters, discounts: Vec::new(), axes: Vec::new() }
    }

    /// Adds an axis: the dimension of this name.
    pub fn over(mut self, dim: impl Into<String>) -> Self {
        self.axes.push(Axis::Named(dim.into()));
        self
    }

    /// Adds an axis of this length, without labels.
    pub fn shape(mut self, len: usize) -> Self {
        self.axes.push(Axis::Unnamed(len));
        self
    }

    /// Makes some observed values count less than once: each entry is a position from 0, and the
    /// weight from 0 to 1 of that value's log density in the posterior. Predictions and the
    /// pointwise log likelihood treat these values like the others.
    pub fn discounted(self, discounts: Vec<(usize, f64)>) -> Self {
        Self { discounts, ..self }
    }
}
