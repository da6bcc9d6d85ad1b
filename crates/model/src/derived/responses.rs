//! What an explanation of a fit asks of its graph: what its columns feed, and which columns do.

use super::Measure;
use crate::error::Result;
use crate::expr::Statistic;
use crate::family::{Link, ParameterRole};
use crate::graph::{Definition, Derivation, Graph, Input, Law, NodeId, Op, Role, Variable};
use crate::tape::{Binary, Unary};
use std::sync::Arc;

/// A function of the columns that an explanation shows. It has a value for each row.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Response {
    /// The variable that computes it, in the graph that it came with.
    pub variable: Variable,
    /// The model's name for it, such as `mu`. An expected value without one takes that of the
    /// observed variable.
    pub name: String,
    /// What it is, in terms of the outcome: "expected count", or "sigma of price".
    pub label: String,
    /// The observed values that scatter around it, if any do. Successes are divided by their trials
    /// to go with a probability.
    pub observations: Arc<[f64]>,
    /// The observed variable that it is the mean of, if any.
    pub mean_of: Option<String>,
}

/// A node that may become a [`Response`].
#[derive(Clone)]
struct Candidate {
    node: NodeId,
    /// For want of a variable that names the node.
    name: String,
    label: String,
    observations: Arc<[f64]>,
    mean_of: Option<String>,
    natural_link: Link,
}

/// The mean and the parameters of one observed variable.
struct Outcome {
    name: String,
    mean: Candidate,
    in_mean: Vec<Candidate>,
    /// The parameters that the mean does not depend on, such as a scale.
    others: Vec<Candidate>,
}

impl Outcome {
    fn parameters(&self) -> impl Iterator<Item = &Candidate> {
        self.in_mean.iter().chain(&self.others)
    }
}

impl Graph {
    /// What an explanation shows, and this graph with the variables that compute it.
    ///
    /// Unless some variables are `named`, that is the expected value of each observed variable,
    /// and then each parameter that has no part in it. On the link scale it is the whole linear
    /// predictor of each parameter, and measures of survival stand alone. Whatever is not random,
    /// or lacks a value for each row, is left out.
    #[doc(hidden)]
    pub fn responses(
        &self,
        named: &[&Variable],
        measures: &[Measure],
    ) -> Result<(Self, Vec<Response>)> {
        let link_scale = measures.contains(&Measure::LinearPredictor);
        let has_parameters = link_scale || measures.contains(&Measure::Expected);
        let mut graph = self.clone();
        let observed = self.variables.iter().filter(|variable| variable.role() == Role::Observed);
        let outcomes: Vec<_> =
            observed.map(|variable| graph.outcome(variable)).collect::<Result<_>>()?;
        let mut candidates = Vec::new();
        for outcome in &outcomes {
            if named.is_empty() || named.iter().any(|variable| variable.name == outcome.name) {
                for &measure in measures {
                    candidates.extend(graph.measure(outcome, measure)?);
                }
            }
            if named.is_empty() && has_parameters {
                candidates.extend_from_slice(&outcome.others);
            }
        }
        candidates.retain(|candidate| graph.can_be_shown(candidate.node));

        let shown = graph.ancestors(candidates.iter().map(|candidate| candidate.node));
        let is_left_out = |bart: &&Variable| {
            named.is_empty()
                && has_parameters
                && bart.role() == Role::Bart
                && self.node_of(bart).is_some_and(|node| !shown[node])
        };
        let unobserved =
            self.variables.iter().filter(is_left_out).flat_map(|bart| self.last_steps(bart));
        for variable in named.iter().copied().chain(unobserved) {
            let Some(node) = self.node_of(variable).filter(|&node| self.can_be_shown(node)) else {
                continue;
            };
            let mut known =
                outcomes.iter().flat_map(|outcome| outcome.parameters().chain([&outcome.mean]));
            let known = known.find(|candidate| candidate.node == node).cloned();
            candidates.push(
                known.unwrap_or_else(|| Candidate::plain(node, &variable.name, Link::Identity)),
            );
        }

        let (mut responses, mut nodes) = (Vec::new(), Vec::new());
        for mut candidate in candidates {
            if link_scale {
                candidate = graph.linear_predictor(candidate)?;
            }
            if !nodes.contains(&candidate.node) {
                nodes.push(candidate.node);
                responses.push(graph.response(candidate, named, link_scale));
            }
        }
        Ok((graph, responses))
    }

    /// What [`Quantity::Mean`](crate::Quantity::Mean) is for a variable, in words: "expected count",
    /// "probability of survived" or "0.9 quantile of price".
    pub fn describe_mean(&self, variable: &Variable) -> String {
        let Some(law) = variable.law() else { return variable.name.clone() };
        let quantile = law.family.pick(ParameterRole::Quantile, &law.parameters);
        let words = format!("{} {}", law.family.mean_wording(), variable.name);
        match quantile.and_then(|node| self.constant(node)).as_deref() {
            Some([quantile]) => format!("{quantile} {words}"),
            _ => words,
        }
    }

    /// The observed variables whose parameters are computed from `source`, which may be a named expression.
    pub fn observed_from(&self, source: &Variable) -> Vec<&Variable> {
        let Some(node) = self.node_of(source) else { return Vec::new() };
        let is_fed = |variable: &&Variable| {
            variable.role() == Role::Observed
                && self.ancestors(variable.operands().iter().copied())[node]
        };
        self.variables.iter().filter(is_fed).collect()
    }

    fn measure(&mut self, outcome: &Outcome, measure: Measure) -> Result<Vec<Candidate>> {
        let (statistic, time, words) = match measure {
            Measure::Expected => return Ok(vec![outcome.mean.clone()]),
            Measure::LinearPredictor => return Ok(outcome.in_mean.clone()),
            Measure::Survival(time) => (Statistic::Survival, time, "survival at"),
            Measure::RestrictedMean(time) => {
                (Statistic::RestrictedMean, time, "restricted mean to")
            }
        };
        let node = self.add_survival(&outcome.name, statistic, time)?;
        Ok(vec![Candidate::plain(node, &format!("{words} {time}"), Link::Identity)])
    }

    fn outcome(&mut self, observed: &Variable) -> Result<Outcome> {
        let Definition::Observed(Law { family, parameters, .. }, input) = &observed.definition
        else {
            unreachable!("only observed variables are outcomes");
        };
        let (name, values) = (observed.name.clone(), self.inputs[*input].values.clone());
        let node = self.add_mean(&name)?;
        let goes_with_values = |node: NodeId| self.nodes[node].dims == observed.dims;
        let mean = Candidate {
            label: self.describe_mean(observed),
            observations: if goes_with_values(node) { values.clone() } else { Arc::default() },
            mean_of: Some(name.clone()),
            ..Candidate::plain(node, &name, Link::Identity)
        };
        let trials = family.pick(ParameterRole::Trials, parameters);
        let trials = trials.and_then(|trials| self.constant_over(trials, &observed.dims));
        let candidates = family.parameters().iter().zip(parameters).map(|(parameter, &node)| {
            let natural_link = parameter.role.link();
            // A gamma's rate may be only the way to state its mean.
            let restates_mean = !parameters.contains(&mean.node)
                && self.nodes[node].op.operands().any(|operand| operand == mean.node);
            if node == mean.node || restates_mean {
                return Candidate { natural_link, ..mean.clone() };
            }
            let mut candidate =
                Candidate::plain(node, &format!("{} of {name}", parameter.name), natural_link);
            if parameter.role == ParameterRole::LocationOfLog {
                candidate.label = format!("expected log({name})");
            } else if family.has(ParameterRole::CutPoints)
                && parameter.role != ParameterRole::CutPoints
            {
                candidate.label = format!("shift towards higher {name}");
            }
            if let Some(trials) = &trials
                && parameter.role == ParameterRole::Probability
                && goes_with_values(node)
            {
                candidate.label = format!("{name} per trial");
                candidate.observations =
                    values.iter().zip(trials).map(|(hits, n)| hits / n).collect();
            }
            candidate
        });
        let behind_mean = self.ancestors([mean.node]);
        let (in_mean, others) = candidates.partition(|candidate| behind_mean[candidate.node]);
        Ok(Outcome { name, mean, in_mean, others })
    }

    /// What the model put through an inverse link. A product, such as `exposure * f.exp()`, becomes
    /// a sum under the parameter's natural link.
    fn linear_predictor(&mut self, of: Candidate) -> Result<Candidate> {
        let (node, link) = match (self.nodes[of.node].op, of.natural_link) {
            (Op::Unary(Unary::Exp, sum), _) => (sum, "log"),
            (Op::Unary(Unary::Sigmoid, sum), _) => (sum, "logit"),
            (Op::Unary(Unary::NormalCdf, sum), _) => (sum, "probit"),
            (Op::Unary(Unary::InverseCloglog, sum), _) => (sum, "cloglog"),
            (Op::Unary(Unary::Softplus, sum) | Op::Softmax(sum), _) => (sum, "link"),
            (Op::Binary(Binary::Mul | Binary::Div, ..), Link::Log | Link::Softmax) => {
                (self.add_expression(&of.name, &[of.node], |p| p[0].log())?, "log")
            }
            (Op::Binary(Binary::Mul | Binary::Div, ..), Link::Logit) => (
                self.add_expression(&of.name, &[of.node], |p| (p[0] / (1.0 - p[0])).log())?,
                "logit",
            ),
            _ => return Ok(of),
        };
        let name = self.names_of(of.node).last().map_or(&of.name, |variable| &variable.name);
        let label = format!("{link}({})", of.label);
        Ok(Candidate {
            label,
            ..Candidate::plain(node, &format!("{link}({name})"), Link::Identity)
        })
    }

    /// Trees that nothing is added to go by their own name on the link scale, and otherwise by the
    /// last that they were given.
    fn response(
        &mut self,
        candidate: Candidate,
        named: &[&Variable],
        link_scale: bool,
    ) -> Response {
        let Candidate { node, name, label, observations, mean_of, .. } = candidate;
        let names = || self.names_of(node);
        let known = match link_scale {
            true => names().next(),
            false => names()
                .find(|own| named.iter().any(|asked| asked.name == own.name))
                .or(names().last()),
        };
        let name = known.map_or(name, |variable| variable.name.clone());
        let variable = known.cloned().unwrap_or_else(|| self.expose(node).clone());
        Response { variable, name, label, observations, mean_of }
    }

    fn can_be_shown(&self, node: NodeId) -> bool {
        self.nodes[node].dims.last().is_some_and(|&dim| self.dims[dim].rows) && !self.is_data(node)
    }

    fn is_value_of(&self, variable: &Variable, node: NodeId) -> bool {
        match (&variable.definition, self.nodes[node].op) {
            (Definition::Deterministic(own), _) => *own == node,
            (_, Op::Variable(id)) => self.variables[id].name == variable.name,
            _ => false,
        }
    }

    pub(super) fn node_of(&self, variable: &Variable) -> Option<NodeId> {
        (0..self.nodes.len()).find(|&node| self.is_value_of(variable, node))
    }

    fn names_of(&self, node: NodeId) -> impl Iterator<Item = &Variable> {
        self.variables
            .iter()
            .filter(move |variable| variable.is_reported() && self.is_value_of(variable, node))
    }

    /// The last named expressions in a BART variable that have a value for each row, or else itself.
    fn last_steps<'g>(&'g self, bart: &'g Variable) -> Vec<&'g Variable> {
        let mut steps: Vec<(&Variable, NodeId)> = (self.variables.iter())
            .filter(|variable| self.depends_on(variable, bart))
            .filter_map(|variable| Some((variable, self.node_of(variable)?)))
            .filter(|&(_, node)| self.can_be_shown(node))
            .collect();
        let earlier =
            self.ancestors(steps.iter().flat_map(|&(_, node)| self.nodes[node].op.operands()));
        steps.retain(|&(_, node)| !earlier[node]);
        steps.into_iter().map(|(variable, _)| variable).collect()
    }

    /// The reported variables that have an effect for each level of an input, if those effects
    /// are drawn from a distribution that is learned; and otherwise none.
    #[doc(hidden)]
    pub fn group_effects(&self, groups: &Input) -> Vec<&Variable> {
        let along = || {
            self.variables
                .iter()
                .filter(|variable| groups.levels.is_some_and(|levels| variable.dims == [levels]))
        };
        let is_pooled = |variable: &Variable| {
            variable.role() == Role::Free
                && !variable.operands().into_iter().all(|node| self.is_data(node))
        };
        let has_pooled = |variable: &&Variable| {
            along().any(|source| is_pooled(source) && self.depends_on(variable, source))
        };
        along().filter(|variable| variable.is_reported()).filter(has_pooled).collect()
    }

    /// The columns whose effects on some `variables` are estimated: the predictors of their trees,
    /// and the columns of terms with a coefficient or an effect for each group. Offsets and trials
    /// are not. A combination of columns gives its parts.
    #[doc(hidden)]
    pub fn predictors_of<'v>(
        &self,
        variables: impl IntoIterator<Item = &'v Variable>,
    ) -> Vec<&Input> {
        let (mut inputs, mut scaled) = (Vec::new(), Vec::new());
        let mut roots = Vec::new();
        for variable in variables {
            roots.extend(
                self.node_of(variable).map_or_else(|| variable.operands(), |node| vec![node]),
            );
        }
        let is_linked = |node: NodeId| {
            use Unary::{Exp, InverseCloglog, NormalCdf, Sigmoid};
            matches!(self.nodes[node].op, Op::Unary(Exp | Sigmoid | NormalCdf | InverseCloglog, _))
        };
        for op in self.ops_behind(&roots) {
            match op {
                Op::Variable(id) if let Some(bart) = self.variables[id].bart() => {
                    inputs.extend(bart.predictors().iter().map(|predictor| predictor.input))
                }
                Op::Group(effects, groups) if !self.is_data(effects) => inputs.push(groups),
                Op::Binary(Binary::Mul | Binary::Div | Binary::Pow, a, b) => {
                    let is_term = |&(data, other): &(NodeId, NodeId)| {
                        self.is_data(data) && !self.is_data(other) && !is_linked(other)
                    };
                    scaled
                        .extend([(a, b), (b, a)].into_iter().filter(is_term).map(|(data, _)| data));
                }
                _ => {}
            }
        }
        inputs.extend(self.inputs_behind(&scaled));
        let parts = |id: usize| match &self.inputs[id].derivation {
            Some(Derivation::Combination(parts)) if parts.len() > 1 => parts.clone(),
            _ => vec![id],
        };
        let inputs = inputs.into_iter().flat_map(parts).map(|id| &self.inputs[id]);
        inputs.filter(|input| matches!(input.dims[..], [dim] if self.dims[dim].rows)).collect()
    }
}

impl Candidate {
    fn plain(node: NodeId, name: &str, natural_link: Link) -> Self {
        Self {
            node,
            name: name.into(),
            label: name.into(),
            observations: Arc::default(),
            mean_of: None,
            natural_link,
        }
    }
}
