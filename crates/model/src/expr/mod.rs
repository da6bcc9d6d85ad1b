//! Handles on a model's arrays.

mod functions;
mod op;

pub(crate) use op::{NodeId, Op, Statistic};

use crate::error::{Error, Result};
use crate::tape::{Binary, Unary};

/// Tells a model from every other that the process has made, even one that has been dropped.
pub(crate) type Serial = u64;

/// What a handle needs of the model that it belongs to.
pub(crate) trait Nodes: Sync {
    fn serial(&self) -> Serial;

    /// The node that computes `op`, or else the position of the [`problem`](Self::problem).
    fn node(&self, op: Op) -> Result<NodeId, usize>;

    /// Why a node could not be made.
    fn problem(&self, position: usize) -> String;

    fn op(&self, node: NodeId) -> Op;

    /// The axes of a node, for a message.
    fn axes(&self, node: NodeId) -> String;

    /// The name of the axis that labels an input of categories.
    fn levels(&self, input: usize) -> String;
}

/// An array in a model, or a plain number.
///
/// Operators broadcast as in NumPy. A mistake, such as shapes that do not fit, travels with the
/// expression and becomes an error when the model takes it in.
#[derive(Clone, Copy)]
pub struct Expr<'m>(Inner<&'m dyn Nodes>);

/// An [`Expr`] that borrows nothing, so that it can be kept beside an `Arc<Model>`.
/// [`Model::expr`](crate::Model::expr) turns it back.
#[derive(Clone, Copy, Debug)]
pub struct ExprId(Inner<Serial>);

#[derive(Clone, Copy, Debug)]
enum Inner<Owner> {
    Number(f64),
    Node(Owner, NodeId),
    /// The position of the reason among the model's problems.
    Failed(Owner, usize),
    Foreign,
    /// An operation for arrays was applied to a plain number.
    NotAnArray,
    /// It has this constant in it, which a saved model could not hold.
    NotFinite(f64),
}

impl<Owner> Inner<Owner> {
    fn owned_by<Other>(self, other: impl FnOnce(Owner) -> Other) -> Inner<Other> {
        match self {
            Self::Number(number) => Inner::Number(number),
            Self::Node(owner, node) => Inner::Node(other(owner), node),
            Self::Failed(owner, problem) => Inner::Failed(other(owner), problem),
            Self::Foreign => Inner::Foreign,
            Self::NotAnArray => Inner::NotAnArray,
            Self::NotFinite(number) => Inner::NotFinite(number),
        }
    }
}

impl ExprId {
    pub(crate) fn handle_in(self, model: &dyn Nodes) -> Result<Expr<'_>> {
        match self.0 {
            Inner::Node(owner, _) | Inner::Failed(owner, _) if owner != model.serial() => {
                Err(Error::ForeignId)
            }
            inner => Ok(Expr(inner.owned_by(|_| model))),
        }
    }
}

/// Each row's group; see [`Model::groups`](crate::Model::groups).
#[derive(Clone, Copy)]
pub struct Groups<'m> {
    pub(crate) model: &'m dyn Nodes,
    pub(crate) input: usize,
}

/// [`Groups`] that borrow nothing. [`Model::groups_of`](crate::Model::groups_of) turns them back.
#[derive(Clone, Copy, Debug)]
pub struct GroupsId {
    owner: Serial,
    input: usize,
}

impl Groups<'_> {
    /// The name of the dimension of the groups: that of the groups themselves, unless it was taken.
    pub fn dim(&self) -> String {
        self.model.levels(self.input)
    }

    /// What stands for them where the model cannot be borrowed.
    pub fn id(self) -> GroupsId {
        GroupsId { owner: self.model.serial(), input: self.input }
    }
}

impl GroupsId {
    pub(crate) fn handle_in(self, model: &dyn Nodes) -> Result<Groups<'_>> {
        let Self { owner, input } = self;
        (owner == model.serial()).then_some(Groups { model, input }).ok_or(Error::ForeignId)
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
    pub(crate) fn of(model: &'m dyn Nodes, node: NodeId) -> Self {
        Self(Inner::Node(model, node))
    }

    pub(crate) fn computing(model: &'m dyn Nodes, op: Op) -> Self {
        match model.node(op) {
            Ok(node) => Self::of(model, node),
            Err(problem) => Self(Inner::Failed(model, problem)),
        }
    }

    /// What stands for it, with any mistake in it, where the model cannot be borrowed.
    pub fn id(self) -> ExprId {
        ExprId(self.0.owned_by(Nodes::serial))
    }

    pub(crate) fn as_number(self) -> Option<f64> {
        match self.0 {
            Inner::Number(number) => Some(number),
            _ => None,
        }
    }

    /// Its node in `model`, or the expression that says why it has none.
    fn node_in(self, model: &'m dyn Nodes) -> Result<NodeId, Self> {
        match self.0 {
            Inner::Number(number) if !number.is_finite() => Err(Self(Inner::NotFinite(number))),
            Inner::Number(number) => Self::computing(model, Op::Number(number)).node_in(model),
            Inner::Node(owner, node) if owner.serial() == model.serial() => Ok(node),
            Inner::Node(..) => Err(Self(Inner::Foreign)),
            _ => Err(self),
        }
    }

    /// Its node in `model`, or its mistake as an error in `variable`.
    pub(crate) fn resolve(self, model: &'m dyn Nodes, variable: &str) -> Result<NodeId> {
        self.node_in(model).map_err(|failed| match failed.0 {
            Inner::NotFinite(number) => {
                Error::setting(variable, "a constant", number, "a finite number")
            }
            Inner::Failed(owner, problem) => Error::shape(variable, owner.problem(problem)),
            Inner::NotAnArray => {
                Error::shape(variable, "a plain number is used where an array is needed")
            }
            _ => Error::ForeignHandle { variable: variable.into() },
        })
    }

    fn apply(self, op: impl FnOnce(NodeId) -> Op) -> Self {
        match self.0 {
            Inner::Node(model, node) => Self::computing(model, op(node)),
            Inner::Number(_) => Self(Inner::NotAnArray),
            _ => self,
        }
    }

    fn combine(self, other: Self, op: impl FnOnce(NodeId, NodeId) -> Op) -> Self {
        match (self.0, other.0) {
            (Inner::Node(model, _), _) | (_, Inner::Node(model, _)) => {
                match (self.node_in(model), other.node_in(model)) {
                    (Ok(a), Ok(b)) => Self::computing(model, op(a, b)),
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
}

impl std::fmt::Debug for Expr<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0 {
            Inner::Number(number) => write!(f, "Expr({number})"),
            Inner::Node(model, node) => write!(f, "Expr{}", model.axes(node)),
            _ => write!(f, "Expr(invalid)"),
        }
    }
}

impl std::fmt::Debug for Groups<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Groups({})", self.dim())
    }
}
