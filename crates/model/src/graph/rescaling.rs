//! Variables that are sampled on another scale: a free `x__`, and a reported `x` computed from it.

use super::{Definition, Graph, NodeId, Op, Role, Variable};
use crate::tape::Binary;

/// Each entry of a reported variable is that of `sampled`, times some factors, plus a shift.
///
/// The factors and the shift depend only on variables declared before `sampled`. Given those, the
/// density of the reported variable is therefore that of `sampled` over the factors' product.
pub(crate) struct Rescaling {
    pub sampled: usize,
    /// Each with its power, 1 or -1.
    pub factors: Vec<(NodeId, f64)>,
}

impl Graph {
    /// The variables whose [log densities](crate::Quantity::LogDensity) add up to the log prior of
    /// all free variables.
    ///
    /// These are the free variables themselves, but that `x` stands for a free `x__` if it only
    /// shifts and scales it.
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
        let mut factors = Vec::new();
        while self.nodes[node].op != Op::Variable(sampled) {
            let Op::Binary(op, a, b) = self.nodes[node].op else { return None };
            let (inner, given) = match op {
                _ if is_given(b) => (a, b),
                Binary::Add | Binary::Sub | Binary::Mul if is_given(a) => (b, a),
                _ => return None,
            };
            match op {
                Binary::Add | Binary::Sub => {}
                Binary::Mul => factors.push((given, 1.0)),
                Binary::Div => factors.push((given, -1.0)),
                _ => return None,
            }
            node = inner;
        }
        Some(Rescaling { sampled, factors })
    }
}
