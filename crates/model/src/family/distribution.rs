//! A family with its parameters, ready to be given to a model.

use super::Family;
use crate::expr::Expr;
use serde::{Deserialize, Serialize};

/// The distribution of a free or observed variable. The types in [`families`](crate::families) make them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Distribution<'m> {
    pub(crate) family: Family,
    pub(crate) parameters: Vec<Expr<'m>>,
    pub(crate) discounts: Vec<(usize, f64)>,
    pub(crate) weights: Option<Expr<'m>>,
    pub(crate) censoring: Option<Censoring<Expr<'m>>>,
    pub(crate) truncation: [Option<Expr<'m>>; 2],
    pub(crate) axes: Vec<Axis>,
}

/// Which observed values are only bounds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Censoring<Data> {
    pub coding: Flags,
    pub flags: Data,
    /// The upper end of an interval.
    pub upper: Option<Data>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Flags {
    /// Those of [`Distribution::with_events`].
    Events,
    /// Those of [`Distribution::censored`].
    Sides,
}

#[derive(Clone, Debug)]
pub(crate) enum Axis {
    Named(String),
    Unnamed(usize),
}

impl Family {
    /// The member with these [`parameters`](Self::parameters), if they are as many as it takes.
    pub fn with<'m>(self, parameters: Vec<Expr<'m>>) -> Option<Distribution<'m>> {
        (parameters.len() == self.parameters().len()).then(|| Distribution::of(self, parameters))
    }
}

impl<'m> Distribution<'m> {
    pub(crate) fn of(family: Family, parameters: Vec<Expr<'m>>) -> Self {
        Self {
            family,
            parameters,
            discounts: Vec::new(),
            weights: None,
            censoring: None,
            truncation: [None; 2],
            axes: Vec::new(),
        }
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

    /// Makes each observed value count as often as its weight, which is data and 0 or more: in the
    /// posterior, in LOO and scores, and in averages over the rows.
    pub fn weighted(self, weights: impl Into<Expr<'m>>) -> Self {
        Self { weights: Some(weights.into()), ..self }
    }

    /// For times to an event: where `status` is 1 it happened at the observed time, and where it is 0
    /// it had not happened by then.
    pub fn with_events(self, status: impl Into<Expr<'m>>) -> Self {
        let censoring = Censoring { coding: Flags::Events, flags: status.into(), upper: None };
        Self { censoring: Some(censoring), ..self }
    }

    /// Makes observed values into bounds, by the data `sides`. At 0 the value is exact; at 1 the
    /// truth is above it; at -1 the truth is at most that; and at 2 it is above it and at most `upper`.
    pub fn censored(self, sides: impl Into<Expr<'m>>, upper: Option<Expr<'m>>) -> Self {
        let censoring = Censoring { coding: Flags::Sides, flags: sides.into(), upper };
        Self { censoring: Some(censoring), ..self }
    }

    /// Truncates an observed variable: values below `bound`, which is data or a number, never occur.
    pub fn at_least(self, bound: impl Into<Expr<'m>>) -> Self {
        Self { truncation: [Some(bound.into()), self.truncation[1]], ..self }
    }

    /// Like [`at_least`](Self::at_least), for values above `bound`.
    pub fn at_most(self, bound: impl Into<Expr<'m>>) -> Self {
        Self { truncation: [self.truncation[0], Some(bound.into())], ..self }
    }

    /// Makes some observed values count less than once: each entry is a position from 0, and the
    /// weight from 0 to 1 of that value's log density in the posterior. Predictions and the
    /// pointwise log likelihood treat these values like the others.
    pub fn discounted(self, discounts: Vec<(usize, f64)>) -> Self {
        Self { discounts, ..self }
    }
}
