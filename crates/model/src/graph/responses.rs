//! What an explanation of a fit asks of its graph: what the trees feed, and what if a column were fixed.

use super::{Definition, Graph, Input, NodeId, Op, Role, Variable};
use crate::family::Family;
use crate::tape::Binary;

impl Graph {
    /// The variables that show a BART variable on the response scale: the last named steps on its
    /// way to the observations that have a value for each row. Without any, it stands for itself.
    pub fn responses_of<'g>(&'g self, bart: &'g Variable) -> Vec<&'g Variable> {
        let observed = self.variables.iter().filter(|v| v.role() == Role::Observed);
        let fitted = self.ancestors(observed.flat_map(Variable::operands).copied());
        let is_per_row = |v: &Variable| v.dims.last().is_some_and(|&dim| self.dims[dim].rows);
        let mut steps: Vec<(&Variable, NodeId)> = (self.variables.iter())
            .filter_map(|variable| match variable.definition {
                Definition::Deterministic(node) => Some((variable, node)),
                _ => None,
            })
            .filter(|(variable, _)| is_per_row(variable) && self.depends_on(variable, bart))
            .collect();
        if steps.iter().any(|&(_, node)| fitted[node]) {
            steps.retain(|&(_, node)| fitted[node]);
        }
        let operands = steps.iter().flat_map(|&(_, node)| self.nodes[node].op.operands());
        let earlier = self.ancestors(operands);
        steps.retain(|&(_, node)| !earlier[node] || self.is_parameter(node));
        if steps.is_empty() {
            return vec![bart];
        }
        steps.into_iter().map(|(variable, _)| variable).collect()
    }

    fn is_parameter(&self, node: NodeId) -> bool {
        let mut observed = self.variables.iter().filter(|v| v.role() == Role::Observed);
        observed.any(|variable| variable.operands().contains(&node))
    }

    /// The observed values that scatter around `variable`, on its scale, if it is their mean,
    /// location or probability. Successes are divided by their trials.
    pub fn observations_of(&self, variable: &Variable) -> Option<(&Input, Vec<f64>)> {
        let is_it = |node: NodeId| match (&variable.definition, self.nodes[node].op) {
            (Definition::Deterministic(own), _) => *own == node,
            (_, Op::Variable(id)) => self.variables[id].name == variable.name,
            _ => false,
        };
        self.variables.iter().find_map(|observed| {
            let Definition::Observed(law, input) = &observed.definition else {
                return None;
            };
            let input = &self.inputs[*input];
            let parameter = |wanted: &str| {
                let mut named = law.family.parameters().iter().zip(&law.parameters);
                named.find_map(|(parameter, &node)| (parameter.name == wanted).then_some(node))
            };
            let location = match law.family {
                Family::LogNormal | Family::Categorical => None,
                Family::Gamma => match self.nodes[parameter("rate")?].op {
                    Op::Binary(Binary::Div, shape, mean) if parameter("shape")? == shape => {
                        Some(mean)
                    }
                    _ => None,
                },
                _ => parameter("mu").or(parameter("p")),
            };
            if !is_it(location?) || observed.dims != variable.dims {
                return None;
            }
            let values = input.values.iter();
            let values = match parameter("trials").map(|node| self.nodes[node].op) {
                None => values.copied().collect(),
                Some(Op::Number(trials)) => values.map(|hits| hits / trials).collect(),
                Some(Op::Input(id)) => {
                    let trials = self.inputs[id].values.iter().cycle();
                    values.zip(trials).map(|(hits, n)| hits / n).collect()
                }
                Some(_) => return None,
            };
            Some((input, values))
        })
    }

    /// The model with `value` in every row of the input at this position in [`inputs`](Self::inputs).
    ///
    /// `None` if there is no such input, or if it holds categories and `value` is neither the
    /// position of a level nor a missing value that only trees would meet.
    pub fn with_value(mut self, input: usize, value: f64) -> Option<Self> {
        let levels = self.levels(self.inputs.get(input)?).map(|dim| dim.len as f64);
        if levels.is_some_and(|levels| value < 0.0 || value >= levels) {
            return None;
        }
        self.inputs[input].values = vec![value; self.inputs[input].values.len()].into();
        self.check_operands().ok().map(|()| self)
    }
}
