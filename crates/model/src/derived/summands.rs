//! A linear predictor as a sum of products, each of whose factors has one column or one forest.

use crate::error::{Error, Result};
use crate::graph::{Graph, NodeId, Op, Role, Variable};
use crate::tape::{Binary, Unary};

/// Multiplying out may give no more summands than this.
const MOST_SUMMANDS: usize = 10_000;

/// A product of factors and at most one forest.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Summand {
    pub sign: f64,
    pub factors: Vec<Factor>,
    /// A BART variable, and the one output of it that is meant, unless all are.
    pub forest: Option<(String, Option<usize>)>,
}

/// A part of a model without trees.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Factor {
    /// The hidden variable that computes it.
    pub variable: String,
    /// The column that it varies with, if any. Columns that cannot be taken apart are joined by colons.
    pub column: Option<String>,
}

impl Graph {
    /// Multiplies out a variable, and adds a hidden one for each factor. It is an error if the
    /// variable is not linear in its forests.
    #[doc(hidden)]
    pub fn summands(&mut self, variable: &Variable) -> Result<Vec<Summand>> {
        let node = self.node_of(variable).ok_or_else(|| Error::not_observed(variable.name()))?;
        self.expand(node)
    }

    fn expand(&mut self, node: NodeId) -> Result<Vec<Summand>> {
        let bart = |op: Op| match op {
            Op::Variable(id) if self.variables[id].role() == Role::Bart => Some(id),
            _ => None,
        };
        let has_forest = self.ops_behind(&[node]).any(|op| bart(op).is_some());
        let forest = |id: usize, output| {
            let forest = Some((self.variables[id].name.clone(), output));
            Ok(vec![Summand { sign: 1.0, factors: Vec::new(), forest }])
        };
        let (op, is_whole) = (self.nodes[node].op, !has_forest && self.columns_of(node).len() <= 1);
        match op {
            Op::Variable(id) if has_forest => forest(id, None),
            Op::Row(a, output)
                if let Some(id) = bart(self.nodes[a].op)
                    && self.nodes[a].dims.len() > 1 =>
            {
                forest(id, Some(output))
            }
            Op::Unary(Unary::Neg, a) if !is_whole => Ok(negated(self.expand(a)?)),
            Op::Binary(Binary::Add, a, b) if !is_whole => {
                Ok([self.expand(a)?, self.expand(b)?].concat())
            }
            Op::Binary(Binary::Sub, a, b) if !is_whole => {
                Ok([self.expand(a)?, negated(self.expand(b)?)].concat())
            }
            Op::Binary(Binary::Mul, a, b) if !is_whole => self.multiply(node, [a, b]),
            Op::Binary(Binary::Div, a, b) if !is_whole => {
                let reciprocal = self.add_expression("a divisor", &[b], |b| 1.0 / b[0])?;
                match self.nodes[a].op == Op::Number(1.0) {
                    true => self.factor(node, has_forest),
                    false => self.multiply(node, [a, reciprocal]),
                }
            }
            Op::Unary(Unary::Log, a) if !is_whole => match self.nodes[a].op {
                Op::Unary(Unary::Exp, sum) => self.expand(sum),
                Op::Binary(op @ (Binary::Mul | Binary::Div), a, b) => {
                    let sum = self.add_expression("a logarithm", &[a, b], |parts| match op {
                        Binary::Mul => parts[0].log() + parts[1].log(),
                        _ => parts[0].log() - parts[1].log(),
                    })?;
                    self.expand(sum)
                }
                _ => self.factor(node, has_forest),
            },
            _ => self.factor(node, has_forest),
        }
    }

    fn factor(&mut self, node: NodeId, has_forest: bool) -> Result<Vec<Summand>> {
        if has_forest {
            return Err(self.not_linear(node));
        }
        let columns = self.columns_of(node);
        let column = (!columns.is_empty()).then(|| columns.join(":"));
        let factor = Factor { variable: self.expose(node).name.clone(), column };
        Ok(vec![Summand { sign: 1.0, factors: vec![factor], forest: None }])
    }

    fn columns_of(&self, node: NodeId) -> Vec<&str> {
        let inputs = self.inputs_behind(&[node]).map(|id| &self.inputs[id]);
        let per_row = inputs.filter(|input| self.has_rows(&input.dims));
        let mut columns = Vec::from_iter(per_row.map(|input| input.name()));
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    fn multiply(&mut self, product: NodeId, [a, b]: [NodeId; 2]) -> Result<Vec<Summand>> {
        let (left, right) = (self.expand(a)?, self.expand(b)?);
        let has_forest = |sum: &[Summand]| sum.iter().any(|summand| summand.forest.is_some());
        if (has_forest(&left) && has_forest(&right)) || left.len() * right.len() > MOST_SUMMANDS {
            return Err(self.not_linear(product));
        }
        let times = |a: &Summand, b: &Summand| Summand {
            sign: a.sign * b.sign,
            factors: [&a.factors[..], &b.factors].concat(),
            forest: a.forest.clone().or(b.forest.clone()),
        };
        Ok(left.iter().flat_map(|a| right.iter().map(move |b| times(a, b))).collect())
    }

    fn not_linear(&self, node: NodeId) -> Error {
        let reason = format!(
            "{} is no short sum of trees and terms; name a BART variable instead",
            self.expression(node)
        );
        Error::Unsupported { task: "splitting a prediction among the columns", reason }
    }
}

fn negated(summands: Vec<Summand>) -> Vec<Summand> {
    summands.into_iter().map(|summand| Summand { sign: -summand.sign, ..summand }).collect()
}
