//! What can be computed of a variable at a draw.

use crate::error::Result;
use crate::family::Family;
use crate::graph::{Dim, Graph};

/// Something to compute at each draw, for the variable of this name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quantity<'a> {
    /// Its value; for an observed variable, a fresh draw from its distribution.
    Value(&'a str),
    /// The log density of each of its entries, or of each vector of a multivariate family. An `x`
    /// that only rescales a free `x__` has one too.
    LogDensity(&'a str),
    /// The log density of each entry of an observed variable, times its weight.
    LogLikelihood(&'a str),
    /// The expected value of each entry of an observed variable, computed from its parameters.
    ///
    /// For classes it is the probability of each, along a first axis. Student's t and the Cauchy
    /// families give their median, and the asymmetric Laplace its quantile.
    Mean(&'a str),
    /// The values of an observed variable, with a fresh draw from its span for each censored one.
    Completed(&'a str),
}

impl<'a> Quantity<'a> {
    /// The name of the variable.
    pub fn variable(self) -> &'a str {
        match self {
            Self::Value(name) | Self::Mean(name) | Self::Completed(name) => name,
            Self::LogDensity(name) | Self::LogLikelihood(name) => name,
        }
    }

    /// Its axes in `graph`; its values are row-major in them.
    pub fn dims(self, graph: &Graph) -> Result<Vec<&Dim>> {
        let variable = graph.variable(self.variable())?;
        let mut dims = graph.dims_of(variable);
        match (self, graph.classes_of(variable)) {
            (Self::Mean(_), Some(classes)) => dims.insert(0, &graph.dims[classes]),
            (Self::LogDensity(_) | Self::LogLikelihood(_), _)
                if variable.family().is_some_and(Family::is_multivariate) =>
            {
                dims.pop();
            }
            _ => {}
        }
        Ok(dims)
    }
}
