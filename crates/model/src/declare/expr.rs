//! Handles on a model's arrays, with the arithmetic between them.

use super::Model;
use crate::error::{Error, Result};
use crate::graph::{Node, NodeId, Op};
use crate::tape::{Binary, Unary};
use std::ops;

/// An array in a model, or a plain number.
///
/// Operators broadcast as in NumPy. A mistake, such as shapes that do not fit, travels with the
/// expression and becomes an error when the model takes it in.
#[derive(Clone, Copy)]
pub struct Expr<'m>(Inner<'m>);

#[derive(Clone, Copy)]
enum Inner<'m> {
    Number(f64),
    Node(&'m Model, NodeId),
    /// The position of the reason among the model's problems.
    Failed(&'m Model, usize),
    Foreign,
    /// An operation for arrays was applied to a plain number.
    NotAnArray,
    /// It has this constant in it, which a saved model could not hold.
    NotFinite(f64),
}

/// Each row's group; see [`Model::groups`].
#[derive(Clone, Copy)]
pub struct Groups<'m> {
    pub(super) model: &'m Model,
    pub(super) input: usize,
}

impl Groups<'_> {
    /// The name of the dimension of the groups: that of the groups themselves, unless it was taken.
    pub fn dim(&self) -> String {
        let graph = self.model.graph.borrow();
        graph.levels(&graph.inputs[self.input]).map(|dim| dim.name.clone()).unwrap_or_default()
    }
}

impl Model {
    pub(super) fn node(&self, op: Op) -> Expr<'_> {
        let key = format!("{op:?}");
        if let Some(&node) = self.nodes.borrow().get(&key) {
            return Expr::of(self, node);
        }
        let mut graph = self.graph.borrow_mut();
        match graph.infer(op) {
            Ok(dims) => {
                graph.nodes.push(Node { op, dims });
                self.nodes.borrow_mut().insert(key, graph.nodes.len() - 1);
                Expr::of(self, graph.nodes.len() - 1)
            }
            Err(problem) => {
                let mut problems = self.problems.borrow_mut();
                problems.push(problem);
                Expr(Inner::Failed(self, problems.len() - 1))
            }
        }
    }
}

impl From<f64> for Expr<'_> {
    fn from(number: f64) -> Self {
        Self(Inner::Number(number))
    }
}

impl From<i32> for Expr<'_> {
    fn from(number: i32) -> Self {
        Self(Inner::Number(number.into()))
    }
}

impl<'m> Expr<'m> {
    pub(super) fn of(model: &'m Model, node: NodeId) -> Self {
        Self(Inner::Node(model, node))
    }

    pub(super) fn as_number(self) -> Option<f64> {
        match self.0 {
            Inner::Number(number) => Some(number),
            _ => None,
        }
    }

    /// Its node in `model`, or the expression that says why it has none.
    fn node_in(self, model: &'m Model) -> Result<NodeId, Self> {
        match self.0 {
            Inner::Number(number) if !number.is_finite() => Err(Self(Inner::NotFinite(number))),
            Inner::Number(number) => model.node(Op::Number(number)).node_in(model),
            Inner::Node(owner, node) if std::ptr::eq(owner, model) => Ok(node),
            Inner::Node(..) => Err(Self(Inner::Foreign)),
            _ => Err(self),
        }
    }

    pub(super) fn resolve(self, model: &'m Model, variable: &str) -> Result<NodeId> {
        let node = self.node_in(model).map_err(|failed| match failed.0 {
            Inner::NotFinite(number) => {
                Error::setting(variable, "a constant", number, "a finite number")
            }
            Inner::Failed(owner, problem) => {
                Error::shape(variable, &owner.problems.borrow()[problem])
            }
            Inner::NotAnArray => {
                Error::shape(variable, "a plain number is used where an array is needed")
            }
            _ => Error::ForeignHandle { variable: variable.into() },
        })?;
        model.graph.borrow().check_computed_data([node])?;
        Ok(node)
    }

    fn apply(self, op: impl FnOnce(NodeId) -> Op) -> Self {
        match self.0 {
            Inner::Node(model, node) => model.node(op(node)),
            Inner::Number(_) => Self(Inner::NotAnArray),
            _ => self,
        }
    }

    fn combine(self, other: Self, op: impl FnOnce(NodeId, NodeId) -> Op) -> Self {
        match (self.0, other.0) {
            (Inner::Node(model, _), _) | (_, Inner::Node(model, _)) => {
                match (self.node_in(model), other.node_in(model)) {
                    (Ok(a), Ok(b)) => model.node(op(a, b)),
                    (Err(failed), _) | (_, Err(failed)) => failed,
                }
            }
            (Inner::Number(_), Inner::Number(_)) => Self(Inner::NotAnArray),
            (Inner::Number(_), _) => other,
            _ => self,
        }
    }

    fn unary(self, op: Unary) -> Self {
        match self.0 {
            Inner::Number(number) => op.of(number).into(),
            _ => self.apply(|a| Op::Unary(op, a)),
        }
    }

    fn binary(self, op: Binary, other: Self) -> Self {
        match (self.0, other.0) {
            (Inner::Number(a), Inner::Number(b)) => op.of(a, b).into(),
            _ => self.combine(other, |a, b| Op::Binary(op, a, b)),
        }
    }

    /// e to the power of each entry.
    pub fn exp(self) -> Self {
        self.unary(Unary::Exp)
    }

    /// The natural logarithm of each entry.
    pub fn log(self) -> Self {
        self.unary(Unary::Log)
    }

    /// The square root of each entry.
    pub fn sqrt(self) -> Self {
        self.unary(Unary::Sqrt)
    }

    /// `1 / (1 + exp(-x))` of each entry.
    pub fn sigmoid(self) -> Self {
        self.unary(Unary::Sigmoid)
    }

    /// `log(1 + exp(x))` of each entry.
    pub fn softplus(self) -> Self {
        self.unary(Unary::Softplus)
    }

    /// Probabilities that sum to one along the first axis: over the outputs of a BART variable.
    pub fn softmax(self) -> Self {
        self.apply(Op::Softmax)
    }

    /// The sum of all entries.
    pub fn sum(self) -> Self {
        self.apply(|a| Op::Sum(a, None))
    }

    /// The sums along one axis.
    pub fn sum_axis(self, axis: usize) -> Self {
        self.apply(|a| Op::Sum(a, Some(axis)))
    }

    /// The product of this matrix and a vector.
    pub fn dot(self, vector: Self) -> Self {
        self.combine(vector, Op::MatVec)
    }

    /// The part at `index` of the first axis: one output of a BART variable, or an entry of a vector.
    pub fn row(self, index: usize) -> Self {
        self.apply(|a| Op::Row(a, index))
    }

    /// For each row of the data, the part of the first axis that belongs to the row's group.
    pub fn at(self, groups: Groups<'m>) -> Self {
        match self.node_in(groups.model) {
            Ok(a) => groups.model.node(Op::Group(a, groups.input)),
            Err(failed) => failed,
        }
    }
}

impl Expr<'_> {
    fn op(self) -> Option<Op> {
        let Inner::Node(model, node) = self.0 else { return None };
        Some(model.graph.borrow().nodes[node].op)
    }

    /// A quotient in which `a / (a / b)` is `b` itself, and so does not depend on `a`.
    pub(crate) fn cancelling_div(self, divisor: Self) -> Self {
        match (self.0, divisor.op()) {
            (Inner::Node(model, own), Some(Op::Binary(Binary::Div, a, b))) if a == own => {
                Self::of(model, b)
            }
            _ => self / divisor,
        }
    }

    /// Scaled to add up to one along the first axis, which a softmax does already.
    pub(crate) fn shares(self) -> Self {
        if matches!(self.op(), Some(Op::Softmax(_))) { self } else { self / self.sum_axis(0) }
    }
}

impl ops::Neg for Expr<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Unary::Neg)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<'m, Other: Into<Expr<'m>>> ops::$name<Other> for Expr<'m> {
            type Output = Self;

            fn $method(self, other: Other) -> Self {
                self.binary(Binary::$name, other.into())
            }
        }

        impl<'m> ops::$name<Expr<'m>> for f64 {
            type Output = Expr<'m>;

            fn $method(self, other: Expr<'m>) -> Expr<'m> {
                Expr::from(self).binary(Binary::$name, other)
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl std::fmt::Debug for Expr<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0 {
            Inner::Number(number) => write!(f, "Expr({number})"),
            Inner::Node(model, node) => {
                let graph = model.graph.borrow();
                write!(f, "Expr{}", graph.describe(&graph.nodes[node].dims))
            }
            _ => write!(f, "Expr(invalid)"),
        }
    }
}

impl std::fmt::Debug for Groups<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Groups({})", self.dim())
    }
}
