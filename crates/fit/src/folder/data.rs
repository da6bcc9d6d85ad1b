//! The groups `observed_data` and `constant_data`.

use super::{CONSTANT_DATA, OBSERVED_DATA, column, free_name, header, integers_if};
use crate::{Fit, Result};
use arboleda_model::{Dim, Family, Input};
use arboleda_trace::{Group, Header, Place};
use std::collections::HashSet;

pub(super) fn write(folder: &Place, fit: &Fit) -> Result<()> {
    let (observed, constant): (Vec<_>, Vec<_>) =
        fit.graph().inputs().iter().partition(|input| input.is_observed());
    for (file, inputs) in [(OBSERVED_DATA, observed), (CONSTANT_DATA, constant)] {
        if !inputs.is_empty() {
            group(fit, &inputs)?.write(folder.join(file))?;
        }
    }
    Ok(())
}

fn group(fit: &Fit, inputs: &[&Input]) -> Result<Group> {
    let graph = fit.graph();
    let dims = inputs
        .iter()
        .flat_map(|input| graph.dims_of_input(input).into_iter().chain(graph.levels(input)));
    // In ArviZ variables and axes share their names, and in a model data have names of their own.
    let mut taken: HashSet<_> =
        dims.clone().map(Dim::name).chain(["chain", "draw"]).map(String::from).collect();
    let mut group = Group::new(header(Header::data(), fit.seed(), dims));
    for input in inputs {
        let (name, discrete): (String, _) = match graph.levels(input) {
            _ if input.is_observed() => (
                input.name().into(),
                graph.variable(input.name())?.family().is_some_and(Family::is_discrete),
            ),
            Some(_) => (format!("{}_index", input.name()), true),
            None => (input.name().into(), false),
        };
        group = group.with(column(
            &free_name(&name, &mut taken),
            &graph.dims_of_input(input),
            integers_if(discrete, input.values().to_vec()),
        ));
    }
    Ok(group)
}
