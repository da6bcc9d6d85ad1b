//! A model as text, a line to a variable.

use super::{Definition, Graph, Law, NodeId, Op, Variable};
use crate::bart::{BartVariable, TreeKind};
use crate::family::Flags;
use crate::rounding::rounded;
use crate::tape::{Binary, Unary};
use std::fmt::{self, Display, Formatter};

/// Longer expressions are cut short, since shared parts could be repeated without bound.
const MAX_NODES: usize = 400;

fn list(values: &[f64]) -> String {
    if values.iter().all(|&value| value == values[0]) {
        return rounded(values[0]);
    }
    format!("[{}]", values.iter().map(|&value| rounded(value)).collect::<Vec<_>>().join(", "))
}

struct Writer<'g> {
    graph: &'g Graph,
    /// The variables that may stand in for their expressions.
    earlier: &'g [Variable],
    nodes_left: usize,
}

impl Writer<'_> {
    /// `binding` is how tightly the surroundings hold: 1 in a sum, 2 in a product, 3 in a call,
    /// 4 in a power.
    fn expression(&mut self, node: NodeId, binding: u8) -> String {
        let graph = self.graph;
        let mut earlier = self.earlier.iter();
        if let Some(named) =
            earlier.find(|v| matches!(v.definition, Definition::Deterministic(id) if id == node))
        {
            return named.name.clone();
        }
        if self.nodes_left == 0 {
            return "...".into();
        }
        self.nodes_left -= 1;
        match graph.nodes[node].op {
            Op::Number(value) => rounded(value),
            Op::Input(input) => graph.inputs[input].name.clone(),
            Op::Variable(variable) => graph.variables[variable].name.clone(),
            Op::Unary(Unary::Neg, a) if binding > 3 => format!("(-{})", self.expression(a, 3)),
            Op::Unary(Unary::Neg, a) => format!("-{}", self.expression(a, 3)),
            Op::Unary(Unary::NormalCdf, a) => format!("normal_cdf({})", self.expression(a, 0)),
            Op::Unary(Unary::InverseCloglog, a) => {
                format!("inverse_cloglog({})", self.expression(a, 0))
            }
            Op::Unary(Unary::LnGamma, a) => format!("lgamma({})", self.expression(a, 0)),
            Op::Binary(Binary::Pow, a, b) => {
                let text = format!("{}^{}", self.expression(a, 4), self.expression(b, 4));
                if binding > 3 { format!("({text})") } else { text }
            }
            Op::Unary(op, a) => {
                format!("{}({})", format!("{op:?}").to_lowercase(), self.expression(a, 0))
            }
            Op::Binary(op, a, b) => {
                let (sign, left, right) = match op {
                    Binary::Add => ('+', 1, 1),
                    Binary::Sub => ('-', 1, 2),
                    Binary::Div => ('/', 2, 3),
                    _ => ('*', 2, 2),
                };
                let text =
                    format!("{} {sign} {}", self.expression(a, left), self.expression(b, right));
                if binding > left { format!("({text})") } else { text }
            }
            Op::Softmax(a) => format!("softmax({})", self.expression(a, 0)),
            Op::Sum(a, None) => format!("sum({})", self.expression(a, 0)),
            Op::Sum(a, Some(axis)) => format!("sum({}, axis={axis})", self.expression(a, 0)),
            Op::MatVec(a, b) => {
                format!("dot({}, {})", self.expression(a, 0), self.expression(b, 0))
            }
            Op::OuterDifference(a, b) => {
                format!("outer_difference({}, {})", self.expression(a, 0), self.expression(b, 0))
            }
            Op::Increments(a, _) => format!("increments({})", self.expression(a, 0)),
            Op::Transpose(a) => format!("transposed({})", self.expression(a, 0)),
            Op::Place(a, _, index) => format!("[{index}: {}]", self.expression(a, 0)),
            Op::Statistic(statistic, of, _) => {
                format!("{statistic:?}({})", graph.variables[of].name)
            }
            Op::Row(a, index) => format!("{}[{index}]", self.expression(a, 3)),
            Op::Group(a, input) => {
                format!("{}[{}]", self.expression(a, 3), graph.inputs[input].name)
            }
        }
    }

    fn law(&mut self, law: &Law) -> String {
        let parameters = law.family.parameters().iter().zip(&law.parameters);
        let parameters: Vec<_> = parameters
            .map(|(parameter, &node)| format!("{}={}", parameter.name, self.expression(node, 0)))
            .collect();
        format!("{}({})", law.family.name(), parameters.join(", "))
    }

    fn observed(&mut self, law: &Law) -> String {
        let flags = law.censoring.map(|censoring| censoring.flags);
        let flags_are = match law.censoring.map(|censoring| censoring.coding) {
            Some(Flags::Events) => "events by",
            _ => "censored by",
        };
        let [lower, upper] = law.truncation;
        let terms = [
            ("at least", lower),
            ("at most", upper),
            (flags_are, flags),
            ("weighted by", law.weights),
        ];
        let mut parts = vec![self.law(law), "observed".into()];
        for (words, node) in terms {
            parts.extend(node.map(|node| format!("{words} {}", self.expression(node, 0))));
        }
        parts.extend(
            (!law.discounts.is_empty()).then(|| format!("{} discounted", law.discounts.len())),
        );
        parts.join(", ")
    }

    fn bart(&self, bart: &BartVariable) -> String {
        const SHOWN: usize = 12;
        let inputs = bart.predictors.iter().map(|predictor| &self.graph.inputs[predictor.input]);
        let names = inputs.map(|input| match input.levels {
            Some(_) => format!("factor({})", input.name),
            None => input.name.clone(),
        });
        let mut parts: Vec<_> = names.take(SHOWN).collect();
        if bart.predictors.len() > SHOWN {
            parts.push(format!("and {} more", bart.predictors.len() - SHOWN));
        }
        let size = |kind| match bart.is_open(kind) {
            true => "chosen".into(),
            false => bart.trees(kind).to_string(),
        };
        parts.push(format!("m={}", size(TreeKind::Hard)));
        parts.extend((bart.smooth > 0).then(|| format!("smooth={}", size(TreeKind::Smooth))));
        let beta = bart.beta.map_or("learned".into(), |beta| beta.to_string());
        parts.push(format!("alpha={}, beta={beta}", bart.alpha));
        match &bart.split_prior {
            Some(weights) if weights.iter().all(|&weight| weight == 1.0) => {}
            Some(weights) => parts.push(format!("split_prior={}", list(weights))),
            None => parts.push("split_prior=learned".into()),
        }
        parts.push(format!("center={}, spread={}", list(&bart.center), list(&bart.spread)));
        parts.extend(bart.leaf_sd.iter().map(|leaf_sd| format!("leaf_sd={}", list(leaf_sd))));
        parts.extend((bart.leaf_floor > 0.0).then(|| format!("leaf_floor={}", bart.leaf_floor)));
        if bart.separate_trees {
            parts.push("separate_trees".into());
        }
        format!("BART({})", parts.join(", "))
    }
}

impl Graph {
    /// How a variable is distributed or computed, such as `~ Exponential(rate=1)` or `= exp(f)`.
    pub fn definition_of(&self, variable: &Variable) -> String {
        let earlier = self.variables.iter().take_while(|other| other.name != variable.name);
        let earlier = &self.variables[..earlier.count()];
        let mut writer = Writer { graph: self, earlier, nodes_left: MAX_NODES };
        match &variable.definition {
            Definition::Free(law) => format!("~ {}", writer.law(law)),
            Definition::Observed(law, _) => format!("~ {}", writer.observed(law)),
            Definition::Potential(node) => {
                format!("= {}, added to the log density", writer.expression(*node, 0))
            }
            Definition::Bart(bart) => format!("~ {}", writer.bart(bart)),
            Definition::Deterministic(node) => format!("= {}", writer.expression(*node, 0)),
        }
    }

    /// A node as arithmetic, for a message.
    pub(crate) fn expression(&self, node: NodeId) -> String {
        Writer { graph: self, earlier: &[], nodes_left: MAX_NODES }.expression(node, 0)
    }
}

impl Display for Graph {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let width =
            self.variables.iter().map(|variable| variable.name.chars().count()).max().unwrap_or(0);
        for (id, variable) in self.variables.iter().enumerate() {
            let definition = self.definition_of(variable);
            write!(f, "{}{:>width$} {definition}", if id == 0 { "" } else { "\n" }, variable.name)?;
            if !variable.dims.is_empty() {
                write!(f, "  {}", self.describe(&variable.dims))?;
            }
        }
        Ok(())
    }
}
