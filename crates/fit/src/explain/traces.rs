//! The draws of each number that the summary has a line for.

use crate::fit::{LeafScale, labels, size_of};
use crate::{Fit, Result};
use arboleda_diagnostics::ScalarTrace;
use arboleda_model::{Role, Variable};
use ndarray::{Array3, Axis};

/// A longer array, such as the effects of many groups, would crowd out the other variables.
const MAX_ELEMENTS: usize = 20;

impl Fit {
    /// The draws of every scalar, and of each element of the arrays that have at most 20 and no rows.
    /// A learned `leaf_sd` is among them.
    pub fn traces(&self) -> Result<Vec<ScalarTrace>> {
        let graph = self.graph();
        let is_traced = |variable: &&Variable| {
            variable.role() != Role::Observed
                && variable.is_reported()
                && size_of(graph, variable) <= MAX_ELEMENTS
                && !graph.dims_of(variable).iter().any(|dim| dim.is_rows())
        };
        let mut traces = Vec::new();
        let mut add = |name: &str, labels: Option<Vec<String>>, draws: Array3<f64>| {
            for (element, draws) in draws.axis_iter(Axis(2)).enumerate() {
                let label = labels.as_ref().map(|labels| format!("[{}]", labels[element]));
                let name = format!("{name}{}", label.unwrap_or_default());
                traces.push(ScalarTrace { name, draws: draws.to_owned() });
            }
        };
        for variable in graph.variables().iter().filter(is_traced) {
            let (name, dims) = (variable.name(), graph.dims_of(variable));
            let shape = (self.chains(), self.draws_per_chain(), size_of(graph, variable));
            let draws =
                self.draws(name)?.into_shape_with_order(shape).expect("only axes are joined");
            add(name, (!dims.is_empty()).then(|| labels(&dims)), draws);
        }
        for LeafScale { name, labels, draws } in self.leaf_scales()? {
            if draws.len_of(Axis(2)) <= MAX_ELEMENTS {
                add(&name, labels, draws);
            }
        }
        Ok(traces)
    }
}
