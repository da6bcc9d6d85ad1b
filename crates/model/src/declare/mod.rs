//! The user's way to a [`Graph`]: a model, the handles it gives out, and what it takes in.

mod bart;
mod distribution;
mod edit;
mod expr;

pub use bart::{Bart, Numbers};
pub use distribution::Distribution;
pub use expr::{Expr, Groups};

use crate::data::{Categories, Column, ColumnKind, Notation};
use crate::defaults::fill_in_defaults;
use crate::error::{Error, Result};
use crate::family::Parameter;
use crate::graph::{Definition, Graph, Law, NodeId, Op};
use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;

/// A model being declared.
///
/// Each declaration is checked as it is made, and one that fails leaves the model as it was. The
/// handles that it returns borrow the model and are `Copy`.
#[derive(Debug, Default)]
pub struct Model {
    graph: RefCell<Graph>,
    /// Equal expressions share a node, which lets the samplers see how a variable is used.
    nodes: RefCell<HashMap<String, NodeId>>,
    /// Why some expressions could not be built; reported when one of them is named.
    problems: RefCell<Vec<String>>,
    finished: RefCell<Option<Graph>>,
}

impl Model {
    /// A model with no variables.
    pub fn new() -> Self {
        Self::default()
    }

    /// Applies all of a change, or none of it. It must not add nodes.
    fn edit<T>(&self, change: impl FnOnce(&mut Graph) -> Result<T>) -> Result<T> {
        let mut graph = self.graph.borrow().clone();
        let result = change(&mut graph)?;
        self.graph.replace(graph);
        self.finished.take();
        Ok(result)
    }

    /// Declares an axis with a label for each position, for use with [`Distribution::over`] and [`Model::data_over`].
    ///
    /// An axis named `row` labels the rows of data of its length.
    pub fn dimension(
        &self,
        name: &str,
        labels: impl IntoIterator<Item = impl ToString>,
    ) -> Result<()> {
        let labels = labels.into_iter().map(|label| label.to_string()).collect();
        self.edit(|graph| graph.add_labelled_dim(name, labels).map(drop))
    }

    /// Declares numbers, or a matrix, with an entry per row. Predictions replace them by name.
    pub fn data(&self, name: &str, values: impl Into<Column>) -> Result<Expr<'_>> {
        self.declare_data(name, None, &values.into(), false)
    }

    /// Declares data whose first axis is the dimension `dim`, such as a number for each group.
    pub fn data_over(&self, name: &str, dim: &str, values: impl Into<Column>) -> Result<Expr<'_>> {
        self.declare_data(name, Some(dim), &values.into(), false)
    }

    /// Like [`data_over`](Self::data_over) along `groups`, but a group that the fit has not seen
    /// gets zeros when predicting, rather than being an error.
    pub fn group_data(
        &self,
        name: &str,
        groups: Groups<'_>,
        values: impl Into<Column>,
    ) -> Result<Expr<'_>> {
        self.declare_data(name, Some(&groups.dim()), &values.into(), true)
    }

    /// Records how a file wrote the data that are declared as `name`. A table to predict is then
    /// read in the same way, or refused.
    pub fn set_notation(&self, name: &str, notation: Notation) -> Result<()> {
        self.edit(|graph| {
            let named = graph.inputs.iter_mut().filter(|input| input.name == name);
            match named.map(|input| input.notation = Some(notation.clone())).count() {
                0 => Err(Error::MissingData { name: name.into() }),
                _ => Ok(()),
            }
        })
    }

    fn declare_data(
        &self,
        name: &str,
        dim: Option<&str>,
        column: &Column,
        padded: bool,
    ) -> Result<Expr<'_>> {
        if column.kind() == ColumnKind::Categories {
            return Err(column.wrong_kind(name, ColumnKind::Numbers));
        }
        let input = self.edit(|graph| {
            let dim = dim.map(|dim| graph.dim(dim)).transpose()?;
            let input = graph.add_input(name, column, dim)?;
            graph.inputs[input].padded = padded;
            Ok(input)
        })?;
        Ok(self.node(Op::Input(input)))
    }

    /// Declares each row's group, for use with [`Expr::at`]. The groups become the dimension [`Groups::dim`].
    pub fn groups(&self, name: &str, groups: Categories) -> Result<Groups<'_>> {
        let input = self.edit(|graph| graph.add_input(name, &groups.into(), None))?;
        Ok(Groups { model: self, input })
    }

    /// Declares a free variable, which must be continuous. Its shape is that of
    /// [`over`](Distribution::over) or [`shape`](Distribution::shape), or else of its parameters.
    pub fn random(&self, name: &str, distribution: Distribution<'_>) -> Result<Expr<'_>> {
        if distribution.family.is_discrete() {
            return Err(Error::FreeDiscrete {
                variable: name.into(),
                family: distribution.family.name(),
            });
        }
        let law = self.law(name, &distribution)?;
        let variable = self.edit(|graph| {
            let dims = distribution.dims(graph, name)?;
            let dims = graph.dims_under(name, &law, &dims)?;
            graph.add_variable(name, dims, Definition::Free(law))
        })?;
        Ok(self.node(Op::Variable(variable)))
    }

    /// Declares a BART variable: a value for each row, or for each output and row.
    pub fn bart(&self, name: &str, bart: Bart<'_>) -> Result<Expr<'_>> {
        let variable = self.edit(|graph| bart.declare(graph, name))?;
        Ok(self.node(Op::Variable(variable)))
    }

    /// Names an expression, so that fits report it.
    pub fn deterministic<'m>(&'m self, name: &str, value: impl Into<Expr<'m>>) -> Result<Expr<'m>> {
        let node = value.into().resolve(self, name)?;
        self.edit(|graph| {
            graph.add_variable(
                name,
                graph.nodes[node].dims.clone(),
                Definition::Deterministic(node),
            )
        })?;
        Ok(Expr::of(self, node))
    }

    /// Declares that `values` were drawn from `distribution`. Those of a
    /// [`Categorical`](crate::families::Categorical) may be categories, whose levels are the classes.
    pub fn observe(
        &self,
        name: &str,
        distribution: Distribution<'_>,
        values: impl Into<Column>,
    ) -> Result<()> {
        let (law, column) = (self.law(name, &distribution)?, values.into());
        if column.kind() == ColumnKind::Categories && !law.family.has_classes() {
            return Err(column.wrong_kind(name, ColumnKind::Numbers));
        }
        self.edit(|graph| {
            let dims = distribution.dims(graph, name)?;
            graph.add_observed(name, law, &dims, &column)
        })
    }

    fn law(&self, name: &str, distribution: &Distribution<'_>) -> Result<Law> {
        let names = distribution.family.parameters().iter();
        let resolve = |(parameter, &Parameter { name: setting, role }): (&Expr<'_>, &Parameter)| {
            let range = role.range();
            match parameter.as_number() {
                Some(number) if !range.contains(number) => {
                    Err(Error::setting(name, setting, number, range.wording()))
                }
                _ => parameter.resolve(self, name),
            }
        };
        let parameters =
            distribution.parameters.iter().zip(names).map(resolve).collect::<Result<_>>()?;
        let discounts = distribution.discounts.as_slice().into();
        let law = Law { family: distribution.family, parameters, discounts };
        self.graph.borrow().check_parameters(name, &law)?;
        Ok(law)
    }

    /// The finished model, with the default `center` and `spread` of its BART variables worked out.
    pub fn graph(&self) -> Result<Graph> {
        if let Some(graph) = &*self.finished.borrow() {
            return Ok(graph.clone());
        }
        let mut graph = self.graph.borrow().clone();
        fill_in_defaults(&mut graph)?;
        self.finished.replace(Some(graph.clone()));
        Ok(graph)
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.graph() {
            Ok(graph) => graph.fmt(f),
            Err(error) => error.fmt(f),
        }
    }
}
