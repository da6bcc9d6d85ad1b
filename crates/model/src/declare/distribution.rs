//! A family with its parameters, ready to be given to a model.

use super::Expr;
use crate::error::{Error, Result};
use crate::family::Family;
use crate::graph::{DimId, Graph};

/// The distribution of a free or observed variable. The types in [`families`] make them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Distribution<'m> {
    pub(super) family: Family,
    pub(super) parameters: Vec<Expr<'m>>,
    axes: Vec<Axis>,
}

#[derive(Clone, Debug)]
enum Axis {
    Named(String),
    Unnamed(usize),
}

impl Distribution<'_> {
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

/// A type for each family, whose `new` takes numbers or expressions.
pub mod families {
    use super::{Distribution, Expr, Family};

    macro_rules! define_constructors {
        ($($(#[$doc:meta])* $name:ident($($parameter:ident: $range:ident),*) on $support:ident;)*) => {$(
            $(#[$doc])*
            #[derive(Debug)]
            pub enum $name {}

            impl $name {
                /// The member of the family with these parameters.
                #[expect(clippy::new_ret_no_self, reason = "the type only names the family")]
                pub fn new<'m>($($parameter: impl Into<Expr<'m>>),*) -> Distribution<'m> {
                    Distribution { family: Family::$name, parameters: vec![$($parameter.into()),*], axes: Vec::new() }
                }
            }
        )*};
    }
    crate::family::with_families!(define_constructors);

    impl Gamma {
        /// The gamma distribution with mean `mu` and variance `mu² / shape`.
        pub fn with_mean<'m>(
            mu: impl Into<Expr<'m>>,
            shape: impl Into<Expr<'m>>,
        ) -> Distribution<'m> {
            let shape = shape.into();
            Self::new(shape, shape / mu)
        }
    }
}
