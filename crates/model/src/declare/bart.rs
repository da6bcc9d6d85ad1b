//! The settings that a user gives a BART variable.

use crate::bart::{BartVariable, CLASSIC_BETA, MAX_LEVELS, MAX_PREDICTORS, Predictor, TreeKind};
use crate::data::{Column, ColumnKind, Data};
use crate::error::{Error, Result};
use crate::graph::{Definition, Dim, Graph};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// The hard trees and the smooth trees of a forest until their numbers are chosen from the data.
/// Draws from the prior keep them.
const GUESSED_TREES: [usize; 2] = [50, 20];

/// One number for all, or a list with one for each.
#[derive(Clone, Debug)]
pub struct Numbers(Vec<f64>);

impl From<f64> for Numbers {
    fn from(number: f64) -> Self {
        Self(vec![number])
    }
}

impl From<Vec<f64>> for Numbers {
    fn from(numbers: Vec<f64>) -> Self {
        Self(numbers)
    }
}

impl<const N: usize> From<[f64; N]> for Numbers {
    fn from(numbers: [f64; N]) -> Self {
        Self(numbers.to_vec())
    }
}

impl Numbers {
    fn repeated(self, count: usize) -> Vec<f64> {
        match self.0[..] {
            [number] => vec![number; count],
            _ => self.0,
        }
    }
}

/// A setting that is learned by default, except in classic BART.
#[derive(Clone, Debug)]
enum Learnable<T> {
    Unsaid,
    Learned,
    Given(T),
}

impl<T> Learnable<T> {
    /// Its value, unless it is learned.
    fn or(self, default: Option<T>) -> Option<T> {
        match self {
            Self::Unsaid => default,
            Self::Learned => None,
            Self::Given(value) => Some(value),
        }
    }
}

/// The prior of a function of some predictors: `center` plus a sum of trees.
///
/// It has hard and smooth trees, and takes their numbers and their prior from the data. Giving the
/// number of [`trees`](Self::trees) makes it classic BART, with the defaults in brackets.
///
/// | Setting | Default | Allowed |
/// |---|---|---|
/// | [`trees`](Self::trees) | chosen from the data | 1 to 10,000, or 0 beside smooth trees |
/// | [`smooth`](Self::smooth) | chosen from the data (0) | 0 to 500 |
/// | [`alpha`](Self::alpha) | 0.95 | between 0 and 1 |
/// | [`beta`](Self::beta) | [learned](Self::learned_beta) (2) | 0 or more, if trees then average at most 100 leaves |
/// | [`split_prior`](Self::split_prior) | [learned](Self::learned_split_prior) (1) | 0 or more, not all 0 |
/// | [`shape`](Self::shape) | a single output | 1 to 100 |
/// | [`separate_trees`](Self::separate_trees) | false | |
/// | [`leaf_sd`](Self::leaf_sd) | learned | above 0 |
/// | [`leaf_floor`](Self::leaf_floor) | 0 | 0 to 1 |
/// | [`spread`](Self::spread) | by what the output feeds | above 0 |
/// | [`center`](Self::center) | the constant that fits best | finite |
#[derive(Clone, Debug)]
#[must_use]
pub struct Bart<'d> {
    predictors: &'d Data,
    trees: Option<usize>,
    smooth: Option<usize>,
    alpha: f64,
    beta: Learnable<f64>,
    split_prior: Learnable<Numbers>,
    outputs: Option<usize>,
    labels: Option<Vec<String>>,
    separate_trees: bool,
    leaf_sd: Option<Numbers>,
    leaf_floor: f64,
    spread: Option<Numbers>,
    center: Option<Numbers>,
}

impl<'d> Bart<'d> {
    /// A function of these numbers, dates and categories, which may have missing values.
    pub fn new(predictors: &'d Data) -> Self {
        Self {
            predictors,
            trees: None,
            smooth: None,
            alpha: 0.95,
            beta: Learnable::Unsaid,
            split_prior: Learnable::Unsaid,
            outputs: None,
            labels: None,
            separate_trees: false,
            leaf_sd: None,
            leaf_floor: 0.0,
            spread: None,
            center: None,
        }
    }

    /// The number of hard trees, m. It makes the defaults those of classic BART.
    pub fn trees(self, trees: usize) -> Self {
        Self { trees: Some(trees), ..self }
    }

    /// The number of smooth trees, whose splits send a share of each row to either side.
    pub fn smooth(self, smooth: usize) -> Self {
        Self { smooth: Some(smooth), ..self }
    }

    /// A node at depth d splits with probability `alpha * (1 + d)^-beta`.
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// How quickly splits become rarer with depth; see [`alpha`](Self::alpha).
    pub fn beta(self, beta: f64) -> Self {
        Self { beta: Learnable::Given(beta), ..self }
    }

    /// Samples [`beta`](Self::beta), for each kind of tree.
    pub fn learned_beta(self) -> Self {
        Self { beta: Learnable::Learned, ..self }
    }

    /// The Dirichlet weights of the predictors' split probabilities. Small ones favour few
    /// predictors, and a zero excludes its predictor.
    pub fn split_prior(self, weights: impl Into<Numbers>) -> Self {
        Self { split_prior: Learnable::Given(weights.into()), ..self }
    }

    /// Samples one [weight](Self::split_prior) for all predictors, and so how many of them matter.
    pub fn learned_split_prior(self) -> Self {
        Self { split_prior: Learnable::Learned, ..self }
    }

    /// Gives the variable a first axis of outputs.
    pub fn shape(self, outputs: usize) -> Self {
        Self { outputs: Some(outputs), labels: None, ..self }
    }

    /// Like [`shape`](Self::shape), with a label for each output.
    pub fn outputs(self, labels: impl IntoIterator<Item = impl ToString>) -> Self {
        let labels: Vec<_> = labels.into_iter().map(|label| label.to_string()).collect();
        Self { outputs: Some(labels.len()), labels: Some(labels), ..self }
    }

    /// Whether each output has a forest of its own, rather than a value in the leaves of shared trees.
    pub fn separate_trees(self, separate_trees: bool) -> Self {
        Self { separate_trees, ..self }
    }

    /// Fixes the standard deviation of the leaves, per output.
    pub fn leaf_sd(self, leaf_sd: impl Into<Numbers>) -> Self {
        Self { leaf_sd: Some(leaf_sd.into()), ..self }
    }

    /// Keeps a learned `leaf_sd` above this share of `spread / sqrt(m)`, so that the forest cannot
    /// shrink to a constant. If there are smooth trees, it is theirs that is kept up.
    pub fn leaf_floor(self, leaf_floor: f64) -> Self {
        Self { leaf_floor, ..self }
    }

    /// The scale of the function, per output. A learned `leaf_sd` is half-Cauchy with scale
    /// `spread / sqrt(m)`, cut off at five times that; for smooth trees, at fifteen times.
    pub fn spread(self, spread: impl Into<Numbers>) -> Self {
        Self { spread: Some(spread.into()), ..self }
    }

    /// The constant that the trees are added to, per output.
    pub fn center(self, center: impl Into<Numbers>) -> Self {
        Self { center: Some(center.into()), ..self }
    }

    fn add_predictors(&self, graph: &mut Graph, name: &str) -> Result<Vec<Predictor>> {
        let columns = self.predictors.iter();
        if !(1..=MAX_PREDICTORS).contains(&columns.len()) {
            return Err(Error::setting(
                name,
                "the number of predictors",
                columns.len(),
                format!("from 1 to {MAX_PREDICTORS}"),
            ));
        }
        let earlier: HashMap<_, _> = (graph.inputs.iter().zip(0..))
            .filter(|(input, _)| !input.observed)
            .map(|(input, id)| ((input.name.clone(), input.kind), id))
            .collect();
        let (mut predictors, mut names, mut rows) = (Vec::new(), HashSet::new(), None);
        for (column_name, column) in columns {
            match column {
                _ if !names.insert(column_name) => {
                    return Err(Error::DuplicateName { name: column_name.into() });
                }
                Column::Matrix(_) => {
                    return Err(column.wrong_kind(column_name, ColumnKind::Numbers));
                }
                Column::Categories(categories) if categories.levels.len() > MAX_LEVELS => {
                    let allowed =
                        format!("at most {MAX_LEVELS} in a tree; use it as a group instead");
                    return Err(Error::setting(
                        column_name,
                        "the number of levels",
                        categories.levels.len(),
                        allowed,
                    ));
                }
                _ => {}
            }
            let known = earlier.get(&(column_name.into(), column.kind())).copied();
            let input = graph.add_or_match(column_name, column, rows, known)?;
            graph.check_finite(&graph.inputs[input], true)?;
            let added = &graph.inputs[input];
            rows = Some(added.dims[0]);
            predictors.push(Predictor::new(
                input,
                &added.values,
                graph.levels(added).map(Dim::size),
            ));
        }
        Ok(predictors)
    }

    pub(super) fn declare(self, graph: &mut Graph, name: &str) -> Result<usize> {
        let predictors = self.add_predictors(graph, name)?;
        let outputs = self.outputs.unwrap_or(1);
        let per_output = |setting, numbers: Option<Numbers>| match numbers {
            Some(numbers) if numbers.0.is_empty() => {
                Err(Error::setting(name, setting, "empty", "one number, or one for each output"))
            }
            _ => Ok(numbers.map(|numbers| numbers.repeated(outputs.min(crate::bart::MAX_OUTPUTS)))),
        };
        let is_classic = self.trees.is_some();
        let smooth = self.smooth.or(is_classic.then_some(0));
        let sizes = [(TreeKind::Hard, self.trees), (TreeKind::Smooth, smooth)];
        let split_prior = self.split_prior.or(is_classic.then(|| 1.0.into()));
        let bart = BartVariable {
            trees: self.trees.unwrap_or(GUESSED_TREES[0]),
            smooth: smooth.unwrap_or(GUESSED_TREES[1]),
            open: sizes.iter().filter(|(_, size)| size.is_none()).map(|&(kind, _)| kind).collect(),
            alpha: self.alpha,
            rows: predictors[0].input(graph).values().len(),
            beta: self.beta.or(is_classic.then_some(CLASSIC_BETA)),
            split_prior: split_prior.map(|weights| weights.repeated(predictors.len())),
            outputs,
            separate_trees: self.separate_trees,
            center: per_output("center", self.center)?.unwrap_or_default(),
            spread: per_output("spread", self.spread)?.unwrap_or_default(),
            leaf_floor: self.leaf_floor,
            leaf_sd: per_output("leaf_sd", self.leaf_sd)?,
            predictors,
        };
        bart.check(name)?;
        let mut dims = bart.predictors[0].input(graph).dims.clone();
        if self.outputs.is_some() {
            let dim = graph.add_dim(&["output", &format!("{name}_output")], outputs, false);
            dims.insert(0, self.labels.map_or(Ok(dim), |labels| graph.label(dim, labels))?);
        }
        let dims = graph.within_limit(dims).map_err(|problem| Error::shape(name, problem))?;
        graph.add_variable(name, dims, Definition::Bart(Arc::new(bart)))
    }
}
