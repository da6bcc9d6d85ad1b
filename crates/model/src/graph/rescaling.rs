//! Variables that are sampled on another scale: a free `x__`, and a reported `x` computed from it.

use super::{Definition, Graph, NodeId, Op, Role, Variable};
use crate::family::Range;
use crate::tape::{Binary, Unary};

/// Each entry of a reported variable is a one-to-one function of that of `sampled`.
///
/// The function depends only on variables declared before `sampled`. Given those, the density of
/// the reported variable is therefore that of `sampled`, over the size of the function's derivative.
pub(crate) struct Rescaling {
    pub sampled: usize,
    /// The derivative is this number times the `factors`, up to its sign.
    pub constant: f64,
    /// Each with its power, 1 or -1.
    pub factors: Vec<(NodeId, f64)>,
}

impl Graph {
    /// The variables whose [log densities](crate::Quantity::LogDensity) add up to the log prior of
    /// all free variables.
    ///
    /// These are the free variables themselves, but that `x` stands for a free `x__` if it is plainly
    /// a one-to-one function of it, entry by entry.
    pub fn prior_variables(&self) -> Vec<&Variable> {
        let rescaled = |variable: &Variable| self.rescaling(variable).map(|found| found.sampled);
        let sources: Vec<_> = self.variables.iter().map(rescaled).collect();
        let counts = |&(id, variable): &(usize, &Variable)| match variable.role() {
            Role::Free => !sources.contains(&Some(id)),
            _ => sources[id].is_some(),
        };
        self.variables.iter().enumerate().filter(counts).map(|(_, variable)| variable).collect()
    }

    pub(crate) fn rescaling(&self, variable: &Variable) -> Option<Rescaling> {
        let Definition::Deterministic(mut node) = variable.definition else { return None };
        let sampled = self.variables.iter().position(|other| {
            other.name.strip_suffix("__") == Some(&variable.name)
                && (other.role(), &other.dims) == (Role::Free, &variable.dims)
        })?;
        let is_given = |node| {
            self.ops_behind(&[node]).all(|op| !matches!(op, Op::Variable(id) if id >= sampled))
        };
        let (mut constant, mut factors) = (1.0, Vec::new());
        // A square is one-to-one only if what is squared keeps its sign, which a shift may change.
        let mut is_squared = false;
        while self.nodes[node].op != Op::Variable(sampled) {
            let (inner, factor) = match self.nodes[node].op {
                Op::Unary(Unary::Exp, a) => (a, Some((node, 1.0))),
                Op::Unary(Unary::Sqrt, a) => {
                    constant /= 2.0;
                    (a, Some((node, -1.0)))
                }
                Op::Binary(Binary::Mul, a, b) if a == b => {
                    (constant, is_squared) = (2.0 * constant, true);
                    (a, Some((a, 1.0)))
                }
                Op::Binary(op, a, b) => {
                    let (inner, given) = if is_given(b) { (a, b) } else { (b, a) };
                    match op {
                        _ if !is_given(given) => return None,
                        Binary::Add | Binary::Sub if !is_squared => (inner, None),
                        Binary::Mul => (inner, Some((given, 1.0))),
                        Binary::Div if given == b => (inner, Some((given, -1.0))),
                        _ => return None,
                    }
                }
                _ => return None,
            };
            factors.extend(factor);
            node = inner;
        }
        let keeps_sign = self.variables[sampled].family()?.support() != Range::Real;
        (keeps_sign || !is_squared).then_some(Rescaling { sampled, constant, factors })
    }
}
