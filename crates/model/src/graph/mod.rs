//! A model as plain data: dimensions, inputs, operations on whole arrays, and named variables.

mod derivation;
mod display;
mod observations;
mod predictors;
mod rescaling;
mod shapes;
mod sizes;

use crate::bart::BartVariable;
use crate::data::{Column, ColumnKind};
use crate::error::{Error, Result};
use crate::family::{Censoring, Family, ParameterRole};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

pub(crate) use crate::expr::{NodeId, Op};
pub(crate) use derivation::{Derivation, combined_label};
pub use observations::Observations;
pub(crate) use rescaling::Rescaling;

/// The most values that one array of a model may hold.
pub const MAX_VALUES: usize = 200_000_000;

pub(crate) type DimId = usize;

/// A finished model. It holds no closures, so a saved fit can rebuild it.
///
/// Serde carries the structure, and [`Input::values`] the data; [`Graph::restore`] joins them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Graph {
    pub(crate) dims: Vec<Dim>,
    pub(crate) inputs: Vec<Input>,
    /// Operands come before the nodes that use them.
    pub(crate) nodes: Vec<Node>,
    pub(crate) variables: Vec<Variable>,
}

/// A named axis.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dim {
    pub(crate) name: String,
    pub(crate) len: usize,
    pub(crate) labels: Option<Arc<[String]>>,
    pub(crate) rows: bool,
    #[serde(skip)]
    pub(crate) change: Option<Change>,
}

/// How an axis differs from the one that the draws were made for.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub fitted_len: usize,
    /// The fitted position of each leading position; the positions after these are new.
    pub sources: Arc<[usize]>,
}

/// Named data: a predictor, a group, an offset or observed values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    pub(crate) name: String,
    pub(crate) kind: ColumnKind,
    pub(crate) dims: Vec<DimId>,
    /// For categories, the axis whose labels the values index.
    pub(crate) levels: Option<DimId>,
    pub(crate) observed: bool,
    /// Whether a new position on its first axis gets zeros, rather than being an error.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) padded: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) derivation: Option<Derivation>,
    #[serde(skip)]
    pub(crate) values: Arc<[f64]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Node {
    pub op: Op,
    pub dims: Vec<DimId>,
}

/// A named random or deterministic quantity.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    pub(crate) name: String,
    pub(crate) dims: Vec<DimId>,
    pub(crate) definition: Definition,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) label: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Definition {
    Free(Law),
    Bart(Arc<BartVariable>),
    Deterministic(NodeId),
    Observed(Law, usize),
    Potential(NodeId),
}

/// A family with a node for each of its parameters.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Law {
    pub family: Family,
    pub parameters: Vec<NodeId>,
    /// The observed entries that count less than once in the posterior, each with its weight.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub discounts: Arc<[(usize, f64)]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weights: Option<NodeId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub censoring: Option<Censoring<NodeId>>,
    /// The least and the greatest value that can occur.
    #[serde(default, skip_serializing_if = "is_unbounded")]
    pub truncation: [Option<NodeId>; 2],
}

fn is_unbounded(bounds: &[Option<NodeId>; 2]) -> bool {
    bounds == &[None; 2]
}

impl Law {
    pub fn is_truncated(&self) -> bool {
        !is_unbounded(&self.truncation)
    }

    /// The data that come with the observed values, and that a prediction does without.
    pub fn records(&self) -> impl Iterator<Item = NodeId> {
        let censoring = self.censoring.into_iter().flat_map(|by| [Some(by.flags), by.upper]);
        censoring.chain([self.weights]).flatten()
    }

    /// Its bounds and its records, all of which must be data.
    pub fn data(&self) -> impl Iterator<Item = NodeId> {
        self.truncation.into_iter().flatten().chain(self.records())
    }
}

/// What a variable is to the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Continuous and sampled by NUTS.
    Free,
    /// A sum of trees.
    Bart,
    /// A named expression.
    Deterministic,
    /// Tied to data.
    Observed,
    /// An expression that is added to the log density.
    Potential,
}

impl Dim {
    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of positions, at least one.
    pub fn size(&self) -> usize {
        self.len
    }

    /// A label for each position, if it has them.
    pub fn labels(&self) -> Option<&[String]> {
        self.labels.as_deref()
    }

    /// Whether its positions are rows of data.
    pub fn is_rows(&self) -> bool {
        self.rows
    }

    /// Whether [`Graph::with_rows`] or [`Graph::select_rows`] changed it.
    pub fn is_changed(&self) -> bool {
        self.change.is_some()
    }

    pub(crate) fn fitted_len(&self) -> usize {
        self.change.as_ref().map_or(self.len, |change| change.fitted_len)
    }
}

impl Input {
    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it was given as. A name may stand for both numbers and categories.
    pub fn kind(&self) -> ColumnKind {
        self.kind
    }

    /// Whether these are the values of the observed variable of the same name.
    pub fn is_observed(&self) -> bool {
        self.observed
    }

    /// Whether it is computed from other inputs, as the month of a date is, and so is never read.
    pub fn is_derived(&self) -> bool {
        self.derivation.is_some()
    }

    /// Row-major values; for categories, positions in [`Graph::levels`]. NaN is missing.
    pub fn values(&self) -> &[f64] {
        &self.values
    }
}

impl Variable {
    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it is in plain words, if the model [says](crate::Model::set_label).
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// What it is to the model.
    pub fn role(&self) -> Role {
        match self.definition {
            Definition::Free(_) => Role::Free,
            Definition::Bart(_) => Role::Bart,
            Definition::Deterministic(_) => Role::Deterministic,
            Definition::Observed(..) => Role::Observed,
            Definition::Potential(_) => Role::Potential,
        }
    }

    /// Whether summaries and traces show it. They leave out a name that ends in two underscores,
    /// which suits a variable on the scale that it is sampled on.
    pub fn is_reported(&self) -> bool {
        self.role() == Role::Observed || !self.name.ends_with("__")
    }

    /// The family of a free or observed variable.
    pub fn family(&self) -> Option<Family> {
        self.law().map(|law| law.family)
    }

    /// Whether it is observed with weights.
    pub fn is_weighted(&self) -> bool {
        self.law().is_some_and(|law| law.weights.is_some())
    }

    /// Whether some of its observed values may be only bounds.
    pub fn is_censored(&self) -> bool {
        self.law().is_some_and(|law| law.censoring.is_some())
    }

    /// Whether it is observed only within bounds.
    pub fn is_truncated(&self) -> bool {
        self.law().is_some_and(Law::is_truncated)
    }

    /// The prior of a BART variable.
    #[doc(hidden)]
    pub fn bart(&self) -> Option<&BartVariable> {
        match &self.definition {
            Definition::Bart(bart) => Some(bart),
            _ => None,
        }
    }

    pub(crate) fn law(&self) -> Option<&Law> {
        match &self.definition {
            Definition::Free(law) | Definition::Observed(law, _) => Some(law),
            _ => None,
        }
    }
}

impl Graph {
    /// All axes.
    pub fn dims(&self) -> &[Dim] {
        &self.dims
    }

    /// All named data, observed values included.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// All variables, in the order they were declared.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The variable of this name.
    pub fn variable(&self, name: &str) -> Result<&Variable> {
        Ok(&self.variables[self.position(name)?])
    }

    pub(crate) fn position(&self, name: &str) -> Result<usize> {
        let names = self.variables.iter().map(Variable::name);
        let position = names.clone().position(|known| known == name);
        position.ok_or_else(|| Error::unknown("variable", name, names))
    }

    /// The axes of a variable; its values are row-major in them.
    pub fn dims_of(&self, variable: &Variable) -> Vec<&Dim> {
        variable.dims.iter().map(|&dim| &self.dims[dim]).collect()
    }

    /// The axes of an input.
    pub fn dims_of_input(&self, input: &Input) -> Vec<&Dim> {
        input.dims.iter().map(|&dim| &self.dims[dim]).collect()
    }

    /// The axis that labels an input of categories.
    pub fn levels(&self, input: &Input) -> Option<&Dim> {
        input.levels.map(|dim| &self.dims[dim])
    }

    /// The axis of the classes that an observed variable takes, if its family has any.
    pub(crate) fn classes_of(&self, variable: &Variable) -> Option<DimId> {
        let Definition::Observed(law, input) = &variable.definition else { return None };
        let weights = law.family.pick(ParameterRole::ClassWeights, &law.parameters);
        weights
            .map(|weights| self.nodes[weights].dims[0])
            .or(self.inputs[*input].levels.filter(|_| law.family.has_classes()))
    }

    /// The number of classes that the parameters of `law` provide for, once their shapes are checked.
    pub(crate) fn class_count(&self, law: &Law) -> Option<usize> {
        let first_axis = |role| {
            let parameter = law.family.pick(role, &law.parameters)?;
            Some(self.dims[self.nodes[parameter].dims[0]].len)
        };
        let from_cuts = first_axis(ParameterRole::CutPoints).map(|cuts| cuts + 1);
        first_axis(ParameterRole::ClassWeights).or(from_cuts)
    }

    /// An input as the column that would replace it with itself.
    pub fn column(&self, input: &Input) -> Column {
        let values = input.values.to_vec();
        match input.kind {
            ColumnKind::Numbers => Column::Numbers(values),
            ColumnKind::Dates => Column::Dates(values),
            ColumnKind::Categories => Column::Categories(crate::Categories {
                levels: self.levels(input).and_then(Dim::labels).unwrap_or_default().to_vec(),
                codes: values.iter().map(|&code| (!code.is_nan()).then_some(code as u32)).collect(),
            }),
            ColumnKind::Matrix => {
                let width = self.dims[input.dims[1]].len;
                let shape = (values.len() / width, width);
                Column::Matrix(ndarray::Array2::from_shape_fn(shape, |(i, j)| {
                    values[i * width + j]
                }))
            }
        }
    }

    /// Gives a node a variable of its own, under a name that no other has and no summary shows.
    pub(crate) fn expose(&mut self, node: NodeId) -> &Variable {
        let mut name = format!("node_{node}__");
        while self.variables.iter().any(|variable| variable.name == name) {
            name.push('_');
        }
        let dims = self.nodes[node].dims.clone();
        self.variables.push(Variable {
            name,
            dims,
            definition: Definition::Deterministic(node),
            label: None,
        });
        &self.variables[self.variables.len() - 1]
    }

    pub(crate) fn lens(&self, dims: &[DimId]) -> Vec<usize> {
        dims.iter().map(|&dim| self.dims[dim].len).collect()
    }

    pub(crate) fn size(&self, dims: &[DimId]) -> usize {
        dims.iter().fold(1, |size, &dim| size.saturating_mul(self.dims[dim].len))
    }

    /// The length of [`Draw::parameters`](crate::Draw::parameters).
    pub fn parameter_count(&self) -> usize {
        let free = self.variables.iter().filter(|variable| variable.role() == Role::Free);
        free.map(|variable| self.fitted_size(&variable.dims)).sum()
    }

    pub(crate) fn fitted_size(&self, dims: &[DimId]) -> usize {
        dims.iter().map(|&dim| self.dims[dim].fitted_len()).product()
    }

    /// Which nodes `roots` are computed from, the roots included.
    pub(crate) fn ancestors(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        let mut needed = vec![false; self.nodes.len()];
        roots.into_iter().for_each(|root| needed[root] = true);
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if needed[id] {
                node.op.operands().for_each(|operand| needed[operand] = true);
            }
        }
        needed
    }

    /// The operations that the value of a variable, or its parameters, are computed with.
    pub(crate) fn ops_behind(&self, roots: &[NodeId]) -> impl Iterator<Item = Op> + use<'_> {
        let needed = self.ancestors(roots.iter().copied());
        self.nodes.iter().zip(needed).filter(|(_, needed)| *needed).map(|(node, _)| node.op)
    }

    /// Whether `variable` is `source`, or is computed or distributed directly in terms of it.
    pub fn depends_on(&self, variable: &Variable, source: &Variable) -> bool {
        let is_source =
            |op| matches!(op, Op::Variable(id) if self.variables[id].name == source.name);
        variable.name == source.name || self.ops_behind(&variable.operands()).any(is_source)
    }

    /// The inputs that `roots` read.
    pub(crate) fn inputs_behind(&self, roots: &[NodeId]) -> impl Iterator<Item = usize> + use<'_> {
        self.ops_behind(roots).filter_map(|op| match op {
            Op::Input(id) | Op::Group(_, id) => Some(id),
            _ => None,
        })
    }

    /// Whether a node is computed from data and numbers alone.
    pub(crate) fn is_data(&self, node: NodeId) -> bool {
        self.ops_behind(&[node]).all(|op| !matches!(op, Op::Variable(_)))
    }

    pub(crate) fn has_rows(&self, dims: &[DimId]) -> bool {
        dims.iter().any(|&dim| self.dims[dim].rows)
    }

    /// Whether `variable` uses the input of this name other than as a predictor of trees: in an
    /// expression, or as the source of a derived input.
    pub fn uses_directly(&self, variable: &Variable, input: &str) -> bool {
        let mut used = Vec::from_iter(self.inputs_behind(&variable.operands()));
        for bart in self.variables.iter().filter(|bart| bart.role() == Role::Bart) {
            if self.depends_on(variable, bart) {
                let predictors = bart.bart().into_iter().flat_map(BartVariable::predictors);
                used.extend(predictors.flat_map(|predictor| self.sources_of(predictor.input)));
            }
        }
        self.inputs.iter().zip(self.with_sources(used)).any(|(own, used)| used && own.name == input)
    }
}

impl Variable {
    /// The nodes that its value, or a draw of it, is computed from.
    pub(crate) fn operands(&self) -> Vec<NodeId> {
        match &self.definition {
            Definition::Free(law) | Definition::Observed(law, _) => {
                law.parameters.iter().chain(law.truncation.iter().flatten()).copied().collect()
            }
            Definition::Deterministic(node) | Definition::Potential(node) => vec![*node],
            Definition::Bart(_) => Vec::new(),
        }
    }
}
