//! The operations on whole arrays that expressions are made of.

use crate::tape::{Binary, MAX_ARGUMENTS, Unary};
use serde::{Deserialize, Serialize};
use std::hash::{Hash, Hasher};

pub(crate) type NodeId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Op {
    Number(f64),
    Input(usize),
    /// A free or BART variable.
    Variable(usize),
    Unary(Unary, NodeId),
    Binary(Binary, NodeId, NodeId),
    Softmax(NodeId),
    /// Over one axis, or over all.
    Sum(NodeId, Option<usize>),
    MatVec(NodeId, NodeId),
    Row(NodeId, usize),
    /// The first axis, indexed by an input of categories.
    Group(NodeId, usize),
    Transpose(NodeId),
    /// An array with the given axis first, that has the operand at the given index, and zeros elsewhere.
    Place(NodeId, usize, usize),
    /// Each entry of the first less each of the second, along the axes of both. It and the next two
    /// serve only means, which are never stored.
    #[serde(skip)]
    OuterDifference(NodeId, NodeId),
    /// The steps from 0, along the first axis, to 1. They lie on the given axis, which is longer by one.
    #[serde(skip)]
    Increments(NodeId, usize),
    /// A statistic of the family of a variable, from its bounds and a time, where it has them, and
    /// its parameters.
    #[serde(skip)]
    Statistic(Statistic, usize, [Option<NodeId>; MAX_ARGUMENTS]),
}

/// Something that follows from a distribution between two bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Statistic {
    /// That of lying between them.
    LogProbability,
    Mean,
    /// The probability of outlasting a time.
    Survival,
    /// The mean of the lesser of the value and a time.
    RestrictedMean,
}

impl Op {
    pub(crate) fn operands(self) -> impl Iterator<Item = NodeId> {
        let mut operands = [None; MAX_ARGUMENTS];
        match self {
            Self::Number(_) | Self::Input(_) | Self::Variable(_) => {}
            Self::Binary(_, a, b) | Self::MatVec(a, b) | Self::OuterDifference(a, b) => {
                (operands[0], operands[1]) = (Some(a), Some(b))
            }
            Self::Unary(_, a)
            | Self::Softmax(a)
            | Self::Sum(a, _)
            | Self::Row(a, _)
            | Self::Transpose(a)
            | Self::Place(a, ..)
            | Self::Increments(a, _)
            | Self::Group(a, _) => operands[0] = Some(a),
            Self::Statistic(_, _, arguments) => operands = arguments,
        }
        operands.into_iter().flatten()
    }
}

/// The number of a node is never NaN.
impl Eq for Op {}

impl Hash for Op {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.operands().for_each(|operand| operand.hash(state));
        match *self {
            // Adding zero turns -0 into 0, which it equals.
            Self::Number(number) => (number + 0.0).to_bits().hash(state),
            Self::Input(at) | Self::Variable(at) | Self::Row(_, at) | Self::Group(_, at) => {
                at.hash(state)
            }
            _ => {}
        }
    }
}
