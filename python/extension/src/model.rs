//! Declaring a model, by calls or from formulas.

use crate::data::{Batch, Data, Table, batch_of};
use crate::error::{options, raise};
use crate::work::work;
use anyhow::{Context, Result, bail};
use arboleda::model::{Distribution, ExprId, Family, GroupsId};
use arboleda::{Bart, Column, Expr, Link, Regression};
use arrow_array::UInt64Array;
use pyo3::prelude::*;
use serde::Deserialize;
use std::sync::Arc;

#[pyclass(frozen, skip_from_py_object, module = "arboleda._core")]
#[derive(Clone, Default)]
pub struct Model {
    pub model: Arc<arboleda::Model>,
    /// The formulas and priors that it was made from.
    pub description: Option<String>,
}

#[pyclass(frozen, module = "arboleda._core")]
pub struct Handle(ExprId);

#[pyclass(frozen, module = "arboleda._core")]
pub struct Groups(GroupsId);

#[derive(FromPyObject)]
enum Operand<'py> {
    Number(f64),
    Handle(PyRef<'py, Handle>),
}

#[derive(FromPyObject)]
enum Axis {
    Named(String),
    Length(usize),
}

#[derive(FromPyObject)]
struct Law<'py> {
    family: String,
    parameters: Vec<Operand<'py>>,
    axes: Vec<Axis>,
    /// Each is a method of [`Distribution`] with its arguments.
    modifiers: Vec<(String, Vec<Operand<'py>>)>,
    discounts: Vec<(usize, f64)>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "it must be a number, a list of numbers or \"learned\"")]
enum Learnable {
    Learned(Learned),
    Given(Numbers),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Learned {
    Learned,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "it must be a number, or a list of numbers")]
enum Numbers {
    One(f64),
    Each(Vec<f64>),
}

impl From<Numbers> for arboleda::model::Numbers {
    fn from(numbers: Numbers) -> Self {
        match numbers {
            Numbers::One(number) => number.into(),
            Numbers::Each(numbers) => numbers.into(),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Forest {
    m: Option<usize>,
    smooth: Option<usize>,
    alpha: Option<f64>,
    beta: Option<Learnable>,
    split_prior: Option<Learnable>,
    shape: Option<usize>,
    outputs: Option<Vec<String>>,
    separate_trees: bool,
    leaf_sd: Option<Numbers>,
    leaf_floor: Option<f64>,
    center: Option<Numbers>,
    spread: Option<Numbers>,
}

impl Forest {
    fn configure(self, bart: Bart<'_>) -> Result<Bart<'_>> {
        let bart = self.m.into_iter().fold(bart, Bart::trees);
        let bart = self.smooth.into_iter().fold(bart, Bart::smooth);
        let bart = self.alpha.into_iter().fold(bart, Bart::alpha);
        let bart = match self.beta {
            None => bart,
            Some(Learnable::Learned(_)) => bart.learned_beta(),
            Some(Learnable::Given(Numbers::One(beta))) => bart.beta(beta),
            Some(_) => bail!("`beta` must be one number, or \"learned\""),
        };
        let bart = match self.split_prior {
            None => bart,
            Some(Learnable::Learned(_)) => bart.learned_split_prior(),
            Some(Learnable::Given(weights)) => bart.split_prior(weights),
        };
        let bart = self.shape.into_iter().fold(bart, Bart::shape);
        let bart = self.outputs.into_iter().fold(bart, Bart::outputs);
        let bart = self.leaf_sd.into_iter().fold(bart, Bart::leaf_sd);
        let bart = self.leaf_floor.into_iter().fold(bart, Bart::leaf_floor);
        let bart = self.center.into_iter().fold(bart, Bart::center);
        Ok(self.spread.into_iter().fold(bart, Bart::spread).separate_trees(self.separate_trees))
    }
}

impl Model {
    fn expr(&self, operand: &Operand<'_>) -> Result<Expr<'_>> {
        Ok(match operand {
            Operand::Number(number) => (*number).into(),
            Operand::Handle(handle) => self.model.expr(handle.0)?,
        })
    }

    fn exprs(&self, operands: &[Operand<'_>]) -> Result<Vec<Expr<'_>>> {
        operands.iter().map(|operand| self.expr(operand)).collect()
    }

    fn distribution(&self, law: Law<'_>) -> Result<Distribution<'_>> {
        let family = Family::ALL.iter().find(|family| family.name() == law.family);
        let parameters = self.exprs(&law.parameters)?;
        let mut all = family
            .and_then(|family| family.with(parameters))
            .context("there is no such distribution")?;
        for axis in law.axes {
            all = match axis {
                Axis::Named(dim) => all.over(dim),
                Axis::Length(len) => all.shape(len),
            };
        }
        for (name, operands) in &law.modifiers {
            all = match (name.as_str(), &self.exprs(operands)?[..]) {
                ("weighted", &[weights]) => all.weighted(weights),
                ("with_events", &[status]) => all.with_events(status),
                ("censored", &[sides, ref upper @ ..]) => {
                    all.censored(sides, upper.first().copied())
                }
                ("at_least", &[bound]) => all.at_least(bound),
                ("at_most", &[bound]) => all.at_most(bound),
                _ => bail!("a distribution has no {name}"),
            };
        }
        Ok(all.discounted(law.discounts))
    }

    /// Makes a declaration that takes in `data`, and records how they were written.
    fn take_in<T>(&self, data: &Data, declare: impl FnOnce() -> Result<T>) -> PyResult<T> {
        let declared = declare().map_err(raise)?;
        for (name, notation) in &data.notations {
            self.model.set_notation(name, notation.clone()).map_err(raise)?;
        }
        Ok(declared)
    }
}

fn handle<'m>(declare: impl FnOnce() -> Result<Expr<'m>>) -> PyResult<Handle> {
    declare().map(|expr| Handle(expr.id())).map_err(raise)
}

#[pymethods]
impl Model {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn describe(&self, py: Python<'_>) -> PyResult<String> {
        let model = self.model.clone();
        work(py, None, move || Ok(model.to_string()))
    }

    fn dimension(&self, name: &str, labels: Vec<String>) -> PyResult<()> {
        self.model.dimension(name, labels).map_err(raise)
    }

    fn data(
        &self,
        name: &str,
        values: &Data,
        dim: Option<&str>,
        groups: Option<&Groups>,
    ) -> PyResult<Handle> {
        self.take_in(values, || {
            let (model, column) = (&self.model, values.only_column()?);
            let declared = match (dim, groups) {
                (_, Some(groups)) => model.group_data(name, model.groups_of(groups.0)?, column),
                (Some(dim), _) => model.data_over(name, dim, column),
                _ => model.data(name, column),
            };
            Ok(Handle(declared?.id()))
        })
    }

    fn groups(&self, name: &str, labels: &Data) -> PyResult<(Groups, String)> {
        self.take_in(labels, || {
            let Column::Categories(labels) = labels.only_column()? else {
                bail!("groups need labels")
            };
            let groups = self.model.groups(name, labels)?;
            Ok((Groups(groups.id()), groups.dim()))
        })
    }

    fn random(&self, name: &str, law: Law<'_>) -> PyResult<Handle> {
        handle(|| Ok(self.model.random(name, self.distribution(law)?)?))
    }

    fn observe(&self, name: &str, law: Law<'_>, values: &Data) -> PyResult<()> {
        self.take_in(values, || {
            Ok(self.model.observe(name, self.distribution(law)?, values.only_column()?)?)
        })
    }

    fn bart(
        &self,
        py: Python<'_>,
        name: &str,
        predictors: &Data,
        keywords: &str,
    ) -> PyResult<Handle> {
        let forest: Forest = options(keywords)?;
        let declare = || {
            Ok(Handle(
                self.model.bart(name, forest.configure(Bart::new(&predictors.columns))?)?.id(),
            ))
        };
        self.take_in(predictors, || py.detach(declare))
    }

    fn deterministic(&self, name: &str, value: Operand<'_>) -> PyResult<Handle> {
        handle(|| Ok(self.model.deterministic(name, self.expr(&value)?)?))
    }

    fn potential(&self, name: &str, log_density: Operand<'_>) -> PyResult<()> {
        self.model.potential(name, self.expr(&log_density).map_err(raise)?).map_err(raise)
    }

    fn lkj(&self, name: &str, dim: &str, eta: f64) -> PyResult<Handle> {
        handle(|| Ok(self.model.lkj(name, dim, eta)?))
    }

    fn stack(&self, dim: &str, parts: Vec<Operand<'_>>) -> PyResult<Handle> {
        handle(|| Ok(self.model.stack(dim, &self.exprs(&parts)?)?))
    }

    fn set_label(&self, variable: &str, label: &str) -> PyResult<()> {
        self.model.set_label(variable, label).map_err(raise)
    }

    fn at(&self, values: &Handle, groups: &Groups) -> PyResult<Handle> {
        handle(|| Ok(self.model.expr(values.0)?.at(self.model.groups_of(groups.0)?)))
    }

    /// Applies the method of [`Expr`] that has this name. Some take a `position`.
    fn apply(&self, name: &str, operands: Vec<Operand<'_>>, position: usize) -> PyResult<Handle> {
        handle(|| {
            Ok(match (name, &self.exprs(&operands)?[..]) {
                ("add", &[a, b]) => a + b,
                ("sub", &[a, b]) => a - b,
                ("mul", &[a, b]) => a * b,
                ("div", &[a, b]) => a / b,
                ("pow", &[a, b]) => a.pow(b),
                ("dot", &[a, b]) => a.dot(b),
                ("neg", &[a]) => -a,
                ("exp", &[a]) => a.exp(),
                ("log", &[a]) => a.log(),
                ("sqrt", &[a]) => a.sqrt(),
                ("abs", &[a]) => a.abs(),
                ("sin", &[a]) => a.sin(),
                ("cos", &[a]) => a.cos(),
                ("lgamma", &[a]) => a.lgamma(),
                ("sigmoid", &[a]) => a.sigmoid(),
                ("softplus", &[a]) => a.softplus(),
                ("normal_cdf", &[a]) => a.normal_cdf(),
                ("inverse_cloglog", &[a]) => a.inverse_cloglog(),
                ("softmax", &[a]) => a.softmax(),
                ("transposed", &[a]) => a.transposed(),
                ("sum", &[a]) => a.sum(),
                ("sum_axis", &[a]) => a.sum_axis(position),
                ("row", &[a]) => a.row(position),
                _ => bail!("an expression has no {name}"),
            })
        })
    }
}

/// The name of each distribution, with those of its parameters.
#[pyfunction]
pub fn families() -> Vec<(&'static str, Vec<&'static str>)> {
    let names =
        |family: &Family| family.parameters().iter().map(|parameter| parameter.name).collect();
    Family::ALL.iter().map(|family| (family.name(), names(family))).collect()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Formulas {
    formulas: Vec<String>,
    family: String,
    link: Option<String>,
    priors: Vec<String>,
    quantile: Option<f64>,
    count_copies: bool,
}

impl Formulas {
    fn regression(&self) -> Result<Regression> {
        let (first, others) = self.formulas.split_first().context("a formula is needed")?;
        let all = Regression::new(first, self.family.parse()?)?.count_copies(self.count_copies);
        let all = others.iter().try_fold(all, |all, formula| all.formula(formula))?;
        let all = self.priors.iter().try_fold(all, |all, prior| all.prior(prior))?;
        let all = match self.link.as_deref() {
            None => all,
            Some("logit") => all.link(Link::Logit)?,
            Some("probit") => all.link(Link::Probit)?,
            Some("cloglog") => all.link(Link::Cloglog)?,
            Some(other) => bail!("the link is {other:?}, but must be logit, probit or cloglog"),
        };
        Ok(self.quantile.into_iter().try_fold(all, Regression::quantile)?)
    }
}

/// The model of some formulas, the notes on it, and the number in the table of each of its rows.
#[pyfunction]
pub fn regression(
    py: Python<'_>,
    table: &Table,
    keywords: &str,
) -> PyResult<(Model, Vec<String>, Batch)> {
    let (regression, table) =
        (options::<Formulas>(keywords)?.regression().map_err(raise)?, table.0.clone());
    work(py, None, move || {
        let built = regression.build(&table)?;
        let rows = UInt64Array::from_iter_values(built.rows.iter().map(|&row| row as u64));
        let model = Model { model: Arc::new(built.model), description: Some(built.description) };
        Ok((model, built.notes, batch_of(Arc::new(rows))))
    })
}
