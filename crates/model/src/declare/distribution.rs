//! A family with its parameters, ready to be given to a model.

use super::{Expr, Model};
use crate::error::{Error, Result};
use crate::family::Family;
use crate::graph::{DimId, Graph, Law, NodeId};

/// The distribution of a free or observed variable. The types in [`families`](crate::families) make them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Distribution<'m> {
    pub(super) family: Family,
    pub(super) parameters: Vec<Expr<'m>>,
    pub(super) discounts: Vec<(usize, f64)>,
    axes: Vec<Axis>,
}

#[derive(Clone, Debug)]
enum Axis {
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

    pub(super) fn dims(&self, graph: &mut Graph, name: &str) -> Result<Vec<DimId>> {
        let dims = self.axes.iter().enumerate().map(|(position, axis)| match *axis {
            Axis::Named(ref dim) => graph.dim(dim),
            Axis::Unnamed(0) => Err(Error::setting(name, "shape", 0, "at least 1")),
            Axis::Unnamed(len) => {
                Ok(graph.add_dim(&[&format!("{name}_dim_{position}")], len, false))
            }
        });
        let dims = dims.collect::<Result<Vec<_>>>()?;
        if (1..dims.len()).any(|i| dims[..i].contains(&dims[i])) {
            let problem = format!("{} repeats an axis", graph.describe(&dims));
            return Err(Error::shape(name, problem));
        }
        Ok(dims)
    }
}

impl Graph {
    /// Adds the nodes that compute the mean of the variable `name`, which follows `law`.
    pub(crate) fn add_mean(&mut self, name: &str, law: &Law) -> Result<NodeId> {
        self.add_expression(name, &law.parameters, |parameters| law.family.mean(parameters))
    }

    /// Adds the nodes of an expression in `operands` to a finished graph. An error cites `name`.
    pub(crate) fn add_expression(
        &mut self,
        name: &str,
        operands: &[NodeId],
        expression: impl for<'m> FnOnce(&[Expr<'m>]) -> Expr<'m>,
    ) -> Result<NodeId> {
        let model = Model { graph: std::mem::take(self).into(), ..Model::default() };
        let operands: Vec<_> = operands.iter().map(|&node| Expr::of(&model, node)).collect();
        let node = expression(&operands).resolve(&model, name);
        *self = model.graph.into_inner();
        node
    }
}
