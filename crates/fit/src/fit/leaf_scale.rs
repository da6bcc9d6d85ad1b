//! The learned `leaf_sd` of BART variables, which is sampled but is no variable of the model.

use super::{Chains, labels};
use crate::Result;
use arboleda_model::Graph;
use ndarray::Array3;

pub(crate) struct LeafScale {
    /// As in the sampler's statistics of a fit folder.
    pub name: String,
    /// Those of the outputs, if the variable has an axis for them.
    pub labels: Option<Vec<String>>,
    /// Chain × draw × output.
    pub draws: Array3<f64>,
}

impl LeafScale {
    pub fn all(graph: &Graph, chains: &Chains) -> Result<Vec<Self>> {
        let mut scales = Vec::new();
        for variable in graph.variables() {
            let Some(bart) = variable.bart().filter(|bart| bart.fixed_leaf_sd().is_none()) else {
                continue;
            };
            let (forests, dims) = (graph.forests_of(variable.name())?, graph.dims_of(variable));
            let forests = chains.draws.iter().flat_map(|draw| &draw.forests[forests.clone()]);
            let values: Vec<_> = forests.flat_map(|forest| forest.leaf_sd(bart)).collect();
            scales.push(Self {
                name: format!("{}_leaf_sd", variable.name()),
                labels: (dims.len() > 1).then(|| labels(&dims[..1])),
                draws: chains.by_chain(&values).to_owned(),
            });
        }
        Ok(scales)
    }
}
