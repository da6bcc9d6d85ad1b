//! What an explanation of a fit asks of its graph: what the trees feed, and what if a column were fixed.

use crate::error::Result;
use crate::family::{Link, ParameterRole};
use crate::graph::{Definition, Graph, Law, NodeId, Op, Role, Variable};
use crate::tape::{Binary, Unary};
use std::sync::Arc;

/// A function of the trees that an explanation shows. It has a value for each row.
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
}

/// A node that may become a [`Response`].
#[derive(Clone)]
struct Candidate {
    node: NodeId,
    /// For want of a variable that names the node.
    name: String,
    label: String,
    observations: Arc<[f64]>,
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
    /// What an explanation of the trees shows, and this graph with the variables that compute it.
    ///
    /// Unless some variables are `named`, that is the expected value of each observed variable,
    /// and then each parameter that has no part in it. On the `link_scale` it is the whole linear
    /// predictor of each parameter. Whatever lacks trees, or a value for each row, is left out.
    #[doc(hidden)]
    pub fn responses(
        &self,
        named: &[&Variable],
        link_scale: bool,
    ) -> Result<(Self, Vec<Response>)> {
        let mut graph = self.clone();
        let observed = self.variables.iter().filter(|variable| variable.role() == Role::Observed);
        let outcomes: Vec<_> =
            observed.map(|variable| graph.outcome(variable)).collect::<Result<_>>()?;
        let mut candidates = Vec::new();
        for outcome in &outcomes {
            if named.is_empty() || named.iter().any(|variable| variable.name == outcome.name) {
                match link_scale {
                    true => candidates.extend_from_slice(&outcome.in_mean),
                    false => candidates.push(outcome.mean.clone()),
                }
            }
            if named.is_empty() {
                candidates.extend_from_slice(&outcome.others);
            }
        }
        candidates.retain(|candidate| graph.can_be_shown(candidate.node));

        let shown = graph.ancestors(candidates.iter().map(|candidate| candidate.node));
        let is_left_out = |bart: &&Variable| {
            named.is_empty()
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

    fn outcome(&mut self, observed: &Variable) -> Result<Outcome> {
        let Definition::Observed(law @ Law { family, parameters, .. }, input) =
            &observed.definition
        else {
            unreachable!("only observed variables are outcomes");
        };
        let (name, values) = (observed.name.clone(), self.inputs[*input].values.clone());
        let node = self.add_mean(&name, law)?;
        let goes_with_values = |node: NodeId| self.nodes[node].dims == observed.dims;
        let mean = Candidate {
            label: self.describe_mean(observed),
            observations: if goes_with_values(node) { values.clone() } else { Arc::default() },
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
        let Candidate { node, name, label, observations, .. } = candidate;
        let names = || self.names_of(node);
        let known = match link_scale {
            true => names().next(),
            false => names()
                .find(|own| named.iter().any(|asked| asked.name == own.name))
                .or(names().last()),
        };
        let name = known.map_or(name, |variable| variable.name.clone());
        let variable = known.cloned().unwrap_or_else(|| self.expose(node).clone());
        Response { variable, name, label, observations }
    }

    fn can_be_shown(&self, node: NodeId) -> bool {
        let is_bart =
            |op| matches!(op, Op::Variable(id) if self.variables[id].role() == Role::Bart);
        self.nodes[node].dims.last().is_some_and(|&dim| self.dims[dim].rows)
            && self.ops_behind(&[node]).any(is_bart)
    }

    fn is_value_of(&self, variable: &Variable, node: NodeId) -> bool {
        match (&variable.definition, self.nodes[node].op) {
            (Definition::Deterministic(own), _) => *own == node,
            (_, Op::Variable(id)) => self.variables[id].name == variable.name,
            _ => false,
        }
    }

    fn node_of(&self, variable: &Variable) -> Option<NodeId> {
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

    /// The model with `value` in every row of the input at this position in [`inputs`](Self::inputs).
    ///
    /// `None` if there is no such input, or if it holds categories and `value` is neither the
    /// position of a level nor a missing value that only trees would meet.
    #[doc(hidden)]
    pub fn with_value(mut self, input: usize, value: f64) -> Option<Self> {
        let levels = self.levels(self.inputs.get(input)?).map(|dim| dim.len as f64);
        if levels.is_some_and(|levels| value < 0.0 || value >= levels) {
            return None;
        }
        self.inputs[input].values = vec![value; self.inputs[input].values.len()].into();
        self.check_operands().ok().map(|()| self)
    }
}

impl Candidate {
    fn plain(node: NodeId, name: &str, natural_link: Link) -> Self {
        Self {
            node,
            name: name.into(),
            label: name.into(),
            observations: Arc::default(),
            natural_link,
        }
    }
}
