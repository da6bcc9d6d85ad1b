//! The user's way to a [`Graph`]: a model, and what it takes in.

mod bart;
mod columns;
mod edit;
mod lkj;

pub use bart::{Bart, Numbers};

use crate::builder::{Builder, lock};
use crate::data::{Categories, Column, ColumnKind};
use crate::defaults::fill_in_defaults;
use crate::error::{Error, Result};
use crate::expr::{Expr, ExprId, Groups, GroupsId, Op};
use crate::family::{Censoring, Distribution, Family, Parameter};
use crate::graph::{Definition, Graph, Law};
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Mutex;

/// A model being declared.
///
/// Each declaration is checked as it is made, and one that fails leaves the model as it was. The
/// handles that it returns borrow the model and are `Copy`.
///
/// Threads may share a model. Where a borrow cannot be kept, keep a handle's [id](Expr::id):
///
/// ```
/// # use arboleda_model::{Model, families::Normal};
/// let model = std::sync::Arc::new(Model::new());
/// let mu = model.random("mu", Normal::new(0.0, 1.0))?.id();
/// let thread = std::thread::spawn(move || {
///     model.observe("y", Normal::new(model.expr(mu)?, 1.0), [0.3, 1.2])
/// });
/// thread.join().unwrap()?;
/// # Ok::<(), arboleda_model::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Model {
    builder: Builder,
    /// Locked before the builder, so that no edit comes between finishing a graph and keeping it.
    finished: Mutex<Option<Graph>>,
    /// Carried from a table to a fit. They mean nothing to the model.
    notations: Mutex<BTreeMap<String, serde_json::Value>>,
}

impl Model {
    /// A model with no variables.
    pub fn new() -> Self {
        Self::default()
    }

    /// The handle that `id` was [taken from](Expr::id). It is an error if that was another model's.
    pub fn expr(&self, id: ExprId) -> Result<Expr<'_>> {
        id.handle_in(&self.builder)
    }

    /// The groups that `id` was [taken from](Groups::id). It is an error if they were another model's.
    pub fn groups_of(&self, id: GroupsId) -> Result<Groups<'_>> {
        id.handle_in(&self.builder)
    }

    fn edit<T>(&self, change: impl FnOnce(&mut Graph) -> Result<T>) -> Result<T> {
        let mut finished = lock(&self.finished);
        self.builder.edit(change).inspect(|_| *finished = None)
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
    pub fn set_notation(&self, name: &str, notation: impl Into<serde_json::Value>) -> Result<()> {
        if self.builder.read(|graph| graph.inputs.iter().all(|input| input.name != name)) {
            return Err(Error::MissingData { name: name.into() });
        }
        lock(&self.notations).insert(name.into(), notation.into());
        Ok(())
    }

    /// What [`set_notation`](Self::set_notation) was given, by name.
    pub fn notations(&self) -> BTreeMap<String, serde_json::Value> {
        lock(&self.notations).clone()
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
        Ok(Expr::computing(&self.builder, Op::Input(input)))
    }

    /// Declares each row's group, for use with [`Expr::at`]. The groups become the dimension [`Groups::dim`].
    pub fn groups(&self, name: &str, groups: Categories) -> Result<Groups<'_>> {
        let input = self.edit(|graph| graph.add_input(name, &groups.into(), None))?;
        Ok(Groups { model: &self.builder, input })
    }

    /// Declares a free variable, which must be continuous. Its shape is that of
    /// [`over`](Distribution::over) or [`shape`](Distribution::shape), or else of its parameters.
    pub fn random(&self, name: &str, distribution: Distribution<'_>) -> Result<Expr<'_>> {
        if !distribution.family.is_continuous() {
            return Err(Error::FreeDiscrete {
                variable: name.into(),
                family: distribution.family.name(),
            });
        }
        let law = self.law(name, &distribution)?;
        let variable = self.edit(|graph| {
            let dims = graph.declared_dims(name, &distribution.axes)?;
            let dims = graph.dims_under(name, &law, &dims)?;
            graph.add_variable(name, dims, Definition::Free(law))
        })?;
        Ok(Expr::computing(&self.builder, Op::Variable(variable)))
    }

    /// Declares a BART variable: a value for each row, or for each output and row.
    pub fn bart(&self, name: &str, bart: Bart<'_>) -> Result<Expr<'_>> {
        let variable = self.edit(|graph| bart.declare(graph, name))?;
        Ok(Expr::computing(&self.builder, Op::Variable(variable)))
    }

    /// Names an expression, so that fits report it.
    pub fn deterministic<'m>(&'m self, name: &str, value: impl Into<Expr<'m>>) -> Result<Expr<'m>> {
        let node = self.builder.accept(name, value.into())?;
        self.edit(|graph| {
            graph.add_variable(
                name,
                graph.nodes[node].dims.clone(),
                Definition::Deterministic(node),
            )
        })?;
        Ok(Expr::of(&self.builder, node))
    }

    /// Adds the sum of an expression to the log density: a likelihood or a penalty of your own.
    ///
    /// Nothing can be drawn from it, so it has no part in predictions or LOO, and the model has no
    /// direct draws from its prior.
    pub fn potential<'m>(&'m self, name: &str, log_density: Expr<'m>) -> Result<()> {
        let node = self.builder.accept(name, log_density)?;
        self.edit(|graph| {
            graph
                .add_variable(name, graph.nodes[node].dims.clone(), Definition::Potential(node))
                .map(drop)
        })
    }

    /// Puts one expression at each position of the dimension `dim`, which becomes their first axis.
    pub fn stack<'m>(&'m self, dim: &str, parts: &[Expr<'m>]) -> Result<Expr<'m>> {
        let (axis, len) =
            self.builder.read(|graph| graph.dim(dim).map(|axis| (axis, graph.dims[axis].len)))?;
        let nodes = parts
            .iter()
            .map(|part| part.resolve(&self.builder, dim))
            .collect::<Result<Vec<_>>>()?;
        let shape = |&node: &usize| self.builder.read(|graph| graph.lens(&graph.nodes[node].dims));
        if nodes.len() != len || nodes.iter().any(|node| shape(node) != shape(&nodes[0])) {
            return Err(Error::shape(
                dim,
                format!("stacking along it takes {len} parts of one shape"),
            ));
        }
        let placed = nodes
            .into_iter()
            .zip(0..)
            .map(|(node, at)| Expr::computing(&self.builder, Op::Place(node, axis, at)));
        Ok(placed.reduce(|sum, part| sum + part).expect("a dimension has a position"))
    }

    /// Says in plain words what a variable is, such as "noise", for the readers of a report.
    pub fn set_label(&self, variable: &str, label: impl Into<String>) -> Result<()> {
        self.edit(|graph| {
            let id = graph.position(variable)?;
            graph.variables[id].label = Some(label.into());
            Ok(())
        })
    }

    /// Declares that `values` were drawn from `distribution`. If its family
    /// [has classes](crate::Family::has_classes), they may be categories, whose levels are the
    /// classes. Those of a Bernoulli variable may be two labels, of which the second is 1.
    pub fn observe(
        &self,
        name: &str,
        distribution: Distribution<'_>,
        values: impl Into<Column>,
    ) -> Result<()> {
        let (law, column) = (self.law(name, &distribution)?, values.into());
        let takes_labels = law.family.has_classes() || law.family == Family::Bernoulli;
        if column.kind() == ColumnKind::Categories && !takes_labels {
            return Err(column.wrong_kind(name, ColumnKind::Numbers));
        }
        self.edit(|graph| {
            let dims = graph.declared_dims(name, &distribution.axes)?;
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
                _ => self.builder.accept(name, *parameter),
            }
        };
        let parameters =
            distribution.parameters.iter().zip(names).map(resolve).collect::<Result<_>>()?;
        let discounts = distribution.discounts.as_slice().into();
        // Records may have gaps, so their values are checked with the observed ones.
        let record =
            |data: Option<Expr<'_>>| data.map(|data| data.resolve(&self.builder, name)).transpose();
        let censoring = distribution.censoring.map(|Censoring { coding, flags, upper }| {
            Ok::<_, Error>(Censoring {
                coding,
                flags: flags.resolve(&self.builder, name)?,
                upper: record(upper)?,
            })
        });
        let [lower, upper] = distribution
            .truncation
            .map(|bound| bound.map(|bound| self.builder.accept(name, bound)).transpose());
        let law = Law {
            family: distribution.family,
            parameters,
            discounts,
            weights: record(distribution.weights)?,
            censoring: censoring.transpose()?,
            truncation: [lower?, upper?],
        };
        self.builder.read(|graph| graph.check_parameters(name, &law))?;
        Ok(law)
    }

    /// The finished model, with the default `center` and `spread` of its BART variables worked out.
    pub fn graph(&self) -> Result<Graph> {
        let mut finished = lock(&self.finished);
        if let Some(graph) = &*finished {
            return Ok(graph.clone());
        }
        let mut graph = self.builder.read(Graph::clone);
        fill_in_defaults(&mut graph)?;
        Ok(finished.insert(graph).clone())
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
