//! Rebuilding a graph from a file, which may say anything.

use crate::bart::{BartVariable, Predictor};
use crate::data::ColumnKind;
use crate::error::{Error, Result};
use crate::graph::{
    Definition, Derivation, Dim, DimId, Graph, Input, Law, MAX_VALUES, Op, Role, Variable,
};
use std::collections::HashSet;
use std::sync::Arc;

fn require(holds: bool, part: &str, index: usize) -> Result<()> {
    holds.then_some(()).ok_or_else(|| Error::damaged(format!("{part} {index} is inconsistent")))
}

impl Graph {
    /// What its serialised form leaves out: the values of each input, and then the cuts of each
    /// predictor that has many. In a graph that was only deserialised, all are empty.
    #[doc(hidden)]
    pub fn arrays(&self) -> impl Iterator<Item = &[f64]> {
        let barts = self.variables.iter().filter_map(Variable::bart);
        let wide = barts.flat_map(|bart| &bart.predictors).filter(|predictor| predictor.wide);
        self.inputs.iter().map(Input::values).chain(wide.map(Predictor::cuts))
    }

    /// Gives a deserialised graph its [`arrays`](Self::arrays), and checks all that evaluation relies on.
    #[doc(hidden)]
    pub fn restore(mut self, arrays: Vec<Vec<f64>>) -> Result<Self> {
        if arrays.len() != self.arrays().count() {
            return Err(Error::damaged("the number of data columns is wrong"));
        }
        let mut arrays = arrays.into_iter();
        for (input, values) in self.inputs.iter_mut().zip(&mut arrays) {
            input.values = values.into();
        }
        for variable in &mut self.variables {
            if let Definition::Bart(bart) = &mut variable.definition {
                let wide = Arc::make_mut(bart).predictors.iter_mut().filter(|one| one.wide);
                wide.zip(&mut arrays).for_each(|(predictor, cuts)| predictor.cuts = cuts);
            }
        }
        let mut names = HashSet::new();
        let mut named =
            self.dims.iter().map(Dim::name).chain(self.variables.iter().map(Variable::name));
        if let Some(name) = named.find(|&name| !names.insert(name)) {
            return Err(Error::damaged(format!("the name `{name}` is used twice")));
        }
        for (id, dim) in self.dims.iter().enumerate() {
            let labelled = dim.labels().is_none_or(|labels| labels.len() == dim.len);
            require(labelled && (1..=MAX_VALUES).contains(&dim.len), "dimension", id)?;
        }
        for (id, input) in self.inputs.iter().enumerate() {
            require(self.input_is_sound(input), "input", id)?;
        }
        let observed = self.variables.iter().filter(|variable| variable.role() == Role::Observed);
        if observed.count() != self.inputs.iter().filter(|input| input.observed).count() {
            return Err(Error::damaged("its observed values and variables do not match"));
        }
        for (id, node) in self.nodes.iter().enumerate() {
            require(self.has_dims(&node.dims) && self.op_is_sound(node.op, id), "node", id)?;
        }
        for (id, input) in self.inputs.iter().enumerate() {
            let is_sound = |derivation| self.derivation_is_sound(derivation, id);
            require(input.derivation.as_ref().is_none_or(is_sound), "input", id)?;
        }
        for (id, variable) in self.variables.iter().enumerate() {
            require(self.variable_is_sound(variable, id), "variable", id)?;
        }
        self.check_values().map_err(Error::damaged)?;
        Ok(self)
    }

    fn check_values(&self) -> Result<()> {
        self.check_shapes("the model")?;
        self.check_operands()?;
        self.variables.iter().try_for_each(|variable| {
            variable.law().map_or(Ok(()), |law| self.check_parameters(&variable.name, law))?;
            variable.bart().map_or(Ok(()), |bart| bart.check(&variable.name))?;
            self.check_discounts(variable)?;
            self.check_observation_terms(variable)?;
            self.check_observed(variable)
        })
    }

    fn has_dims(&self, dims: &[usize]) -> bool {
        dims.iter().all(|&dim| dim < self.dims.len()) && self.size(dims) <= MAX_VALUES
    }

    fn input_is_sound(&self, input: &Input) -> bool {
        let coded = |levels: usize| {
            let labels = self.dims.get(levels).and_then(|dim| dim.labels());
            let is_code =
                |code: f64, count: usize| code.is_nan() || (0.0..count as f64).contains(&code);
            labels
                .is_some_and(|labels| input.values.iter().all(|&code| is_code(code, labels.len())))
        };
        input.dims.len() == 1 + usize::from(input.kind == ColumnKind::Matrix)
            && self.has_dims(&input.dims)
            && input.values.len() == self.size(&input.dims)
            && input.levels.is_some() == (input.kind == ColumnKind::Categories)
            && input.levels.is_none_or(coded)
    }

    fn op_is_sound(&self, op: Op, id: usize) -> bool {
        let is_sampled = |variable: &Variable| matches!(variable.role(), Role::Free | Role::Bart);
        op.operands().all(|operand| operand < id)
            && match op {
                Op::Input(input) | Op::Group(_, input) => {
                    self.inputs.get(input).is_some_and(|input| !input.observed)
                }
                Op::Variable(variable) => self.variables.get(variable).is_some_and(is_sampled),
                Op::Place(_, dim, index) => self.dims.get(dim).is_some_and(|dim| index < dim.len),
                _ => true,
            }
    }

    fn derivation_is_sound(&self, derivation: &Derivation, id: usize) -> bool {
        let input = &self.inputs[id];
        let kind = match derivation {
            Derivation::Computed(node) => match self.nodes.get(*node) {
                Some(own) if own.dims == input.dims && self.is_data(*node) => ColumnKind::Numbers,
                _ => return false,
            },
            Derivation::DatePart { .. } => ColumnKind::Numbers,
            Derivation::Combination(_) => ColumnKind::Categories,
        };
        let sources = self.sources(derivation);
        let is_earlier = |&source: &usize| source < id && self.inputs[source].dims == input.dims;
        input.kind == kind && !sources.is_empty() && sources.iter().all(is_earlier)
    }

    fn variable_is_sound(&self, variable: &Variable, id: usize) -> bool {
        let mut operands = variable.operands();
        operands.extend(variable.law().into_iter().flat_map(Law::records));
        let defined = self.has_dims(&variable.dims)
            && operands.iter().all(|&node| node < self.nodes.len())
            && self
                .ops_behind(&operands)
                .all(|op| !matches!(op, Op::Variable(other) if other >= id))
            && variable
                .law()
                .is_none_or(|law| law.parameters.len() == law.family.parameters().len());
        defined
            && match &variable.definition {
                Definition::Free(law) => law.family.is_continuous(),
                Definition::Deterministic(_) | Definition::Potential(_) => true,
                Definition::Observed(_, input) => self.inputs.get(*input).is_some_and(|input| {
                    input.observed && input.name == variable.name && input.dims == variable.dims
                }),
                Definition::Bart(bart) => self.bart_is_sound(bart, &variable.dims),
            }
    }

    fn bart_is_sound(&self, bart: &BartVariable, dims: &[DimId]) -> bool {
        let Some((rows, outputs)) = dims.split_last() else {
            return false;
        };
        let fits = |predictor: &Predictor| {
            self.inputs.get(predictor.input).is_some_and(|input| {
                input.dims == [*rows]
                    && !input.observed
                    && predictor.levels == self.levels(input).map(|levels| levels.len)
                    && predictor.is_sound()
            })
        };
        let per_output = [&bart.center, &bart.spread].into_iter().chain(&bart.leaf_sd);
        outputs.len() <= 1
            && self.size(outputs) == bart.outputs
            && per_output.map(Vec::len).all(|len| len == bart.outputs)
            && bart.predictors.iter().all(fits)
    }
}
