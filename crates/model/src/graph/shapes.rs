//! The axes of each operation's result, by NumPy's rules of broadcasting.

use super::{DimId, Graph, Law, MAX_VALUES, Op};
use crate::family::ParameterRole;

/// Why shapes do not fit, to be attributed to a variable by the caller.
pub(crate) type Problem = String;

impl Graph {
    pub(crate) fn describe(&self, dims: &[DimId]) -> String {
        let axes =
            dims.iter().map(|&dim| format!("{}: {}", self.dims[dim].name, self.dims[dim].len));
        format!("[{}]", axes.collect::<Vec<_>>().join(", "))
    }

    /// The position of entry `index` along the axis of rows, or else along the first axis.
    pub(crate) fn row_of(&self, dims: &[DimId], index: usize) -> usize {
        let rows = dims.iter().position(|&dim| self.dims[dim].rows);
        match &dims[rows.unwrap_or(0)..] {
            [] => 0,
            [axis, later @ ..] => index / self.size(later) % self.dims[*axis].len,
        }
    }

    /// Equal lengths are not enough once new rows come in: an axis that kept its fitted positions
    /// would pair the new rows with values of the old ones. Nor may values change their labels.
    fn aligned(&self, a: DimId, b: DimId) -> bool {
        let (a, b) = (&self.dims[a], &self.dims[b]);
        a.len == b.len
            && a.is_changed() == b.is_changed()
            && a.labels.as_ref().zip(b.labels.as_ref()).is_none_or(|(a, b)| a == b)
    }

    fn broadcast_axis(&self, a: DimId, b: DimId) -> Option<DimId> {
        let stretches = |dim: DimId| self.dims[dim].len == 1 && !self.dims[dim].is_changed();
        if self.aligned(a, b) {
            // A single row may later be replaced by many, so there the rows must name the result.
            let rank = |dim: DimId| {
                let dim = &self.dims[dim];
                (dim.len > 1 && dim.labels.is_some(), dim.rows)
            };
            Some(if rank(b) > rank(a) { b } else { a })
        } else if stretches(a) {
            Some(b)
        } else {
            stretches(b).then_some(a)
        }
    }

    pub(crate) fn broadcast(&self, a: &[DimId], b: &[DimId]) -> Result<Vec<DimId>, Problem> {
        let rank = a.len().max(b.len());
        let axis = |dims: &[DimId], i: usize| (i + dims.len()).checked_sub(rank).map(|i| dims[i]);
        let dims: Option<Vec<_>> = (0..rank)
            .map(|i| match (axis(a, i), axis(b, i)) {
                (Some(a), Some(b)) => self.broadcast_axis(a, b),
                (a, b) => a.or(b),
            })
            .collect();
        let dims = dims.ok_or_else(|| {
            let (a, b) = (self.describe(a), self.describe(b));
            format!(
                "{a} and {b} do not broadcast; counting from the last, axes must match in length \
                 and labels, or have length 1"
            )
        })?;
        self.within_limit(dims)
    }

    pub(crate) fn within_limit(&self, dims: Vec<DimId>) -> Result<Vec<DimId>, Problem> {
        if self.size(&dims) > MAX_VALUES {
            return Err(format!(
                "{} is past the limit of {MAX_VALUES} values",
                self.describe(&dims)
            ));
        }
        Ok(dims)
    }

    /// The axes of the result of `op`.
    pub(crate) fn infer(&self, op: Op) -> Result<Vec<DimId>, Problem> {
        let of = |node: usize| self.nodes[node].dims.as_slice();
        let refuse = |need: String, node| Err(format!("{need}, not {}", self.describe(of(node))));
        match op {
            Op::Number(_) => Ok(Vec::new()),
            Op::Input(input) => Ok(self.inputs[input].dims.clone()),
            Op::Variable(variable) => Ok(self.variables[variable].dims.clone()),
            Op::Binary(_, a, b) => self.broadcast(of(a), of(b)),
            Op::Softmax(a) if of(a).is_empty() => refuse("softmax needs an array".into(), a),
            Op::Unary(_, a) | Op::Softmax(a) => Ok(of(a).to_vec()),
            Op::Sum(_, None) => Ok(Vec::new()),
            Op::Sum(a, Some(axis)) if axis < of(a).len() => {
                Ok([&of(a)[..axis], &of(a)[axis + 1..]].concat())
            }
            Op::Sum(a, Some(axis)) => {
                refuse(format!("the sum needs an array with an axis {axis}"), a)
            }
            Op::MatVec(matrix, vector) => match (of(matrix), of(vector)) {
                (&[rows, columns], &[entries]) if self.aligned(columns, entries) => Ok(vec![rows]),
                (&[_, columns], _) => {
                    refuse(format!("dot needs a vector {}", self.describe(&[columns])), vector)
                }
                _ => refuse("dot needs a matrix on its left".into(), matrix),
            },
            Op::Row(a, index) => match of(a) {
                [first, rest @ ..] if index < self.dims[*first].len => Ok(rest.to_vec()),
                _ => refuse(format!("row({index}) needs a first axis longer than {index}"), a),
            },
            Op::Transpose(a) => match *of(a) {
                [rows, columns] => Ok(vec![columns, rows]),
                _ => refuse("transposing needs a matrix".into(), a),
            },
            Op::Place(a, dim, _) => self.within_limit([&[dim], of(a)].concat()),
            Op::Statistic(..) => {
                op.operands().try_fold(Vec::new(), |dims, a| self.broadcast(&dims, of(a)))
            }
            Op::OuterDifference(a, b) => self.within_limit([of(a), of(b)].concat()),
            Op::Increments(a, steps) => self.within_limit([&[steps], &of(a)[1..]].concat()),
            Op::Group(a, input) => match (of(a), self.inputs[input].levels) {
                ([first, rest @ ..], Some(levels)) if self.aligned(*first, levels) => {
                    self.within_limit([&self.inputs[input].dims, rest].concat())
                }
                (_, levels) => {
                    let levels = self.describe(levels.as_slice());
                    refuse(
                        format!("indexing by group needs the groups' own axis {levels} first"),
                        a,
                    )
                }
            },
        }
    }

    /// The axes of a variable that follows `law` over at least the axes `dims`.
    pub(crate) fn infer_law(&self, law: &Law, dims: &[DimId]) -> Result<Vec<DimId>, Problem> {
        let mut dims = dims.to_vec();
        for (parameter, &node) in law.family.parameters().iter().zip(&law.parameters) {
            let (name, own) = (parameter.name, self.nodes[node].dims.as_slice());
            match (parameter.role, own) {
                (ParameterRole::ClassWeights, []) => {
                    return Err(format!("{name} needs a first axis of classes"));
                }
                (ParameterRole::ClassWeights, [classes, axes @ ..]) => {
                    dims = self.broadcast(axes, &dims)?;
                    self.within_limit([&[*classes], &dims[..]].concat())?;
                }
                (ParameterRole::CutPoints, [_]) => {}
                (ParameterRole::CutPoints, _) => {
                    return Err(format!("{name} must be a vector, not {}", self.describe(own)));
                }
                (ParameterRole::CholeskyFactor, &[rows, columns])
                    if self.dims[rows].len == self.dims[columns].len =>
                {
                    dims = self.broadcast(&dims, &[rows])?;
                    if self.lens(&dims).last() != Some(&self.dims[rows].len) {
                        return Err(format!("{name} is too small for {}", self.describe(&dims)));
                    }
                }
                (ParameterRole::CholeskyFactor, _) => {
                    return Err(format!(
                        "{name} must be a square matrix, not {}",
                        self.describe(own)
                    ));
                }
                _ => dims = self.broadcast(own, &dims)?,
            }
        }
        law.data().try_fold(dims, |dims, node| self.broadcast(&self.nodes[node].dims, &dims))
    }
}
