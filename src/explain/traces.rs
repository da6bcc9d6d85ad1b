//! The draws of each number that the summary has a line for.

use crate::fit::{labels, size_of};
use crate::{Fit, Result};
use arboleda_diagnostics::ScalarTrace;
use arboleda_model::{Role, Variable};
use ndarray::Axis;

/// A longer array, such as the effects of many groups, would crowd out the other variables.
const MAX_ELEMENTS: usize = 20;

impl Fit {
    /// The draws of every scalar, and of each element of the arrays that have at most 20 and no rows.
    pub fn traces(&self) -> Result<Vec<ScalarTrace>> {
        let graph = self.graph();
        let is_traced = |variable: &&Variable| {
            variable.role() != Role::Observed
                && variable.is_reported()
                && size_of(graph, variable) <= MAX_ELEMENTS
                && !graph.dims_of(variable).iter().any(|dim| dim.is_rows())
        };
        let mut traces = Vec::new();
        for variable in graph.variables().iter().filter(is_traced) {
            let (name, dims) = (variable.name(), graph.dims_of(variable));
            let shape = (self.chains(), self.draws_per_chain(), size_of(graph, variable));
            let draws =
                self.draws(name)?.into_shape_with_order(shape).expect("only axes are joined");
            let trace = |(label, draws): (String, ndarray::ArrayView2<f64>)| ScalarTrace {
                name: if dims.is_empty() { name.into() } else { format!("{name}[{label}]") },
                draws: draws.to_owned(),
            };
            traces.extend(labels(&dims).into_iter().zip(draws.axis_iter(Axis(2))).map(trace));
        }
        Ok(traces)
    }
}
