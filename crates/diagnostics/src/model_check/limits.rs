//! Scales that are pressed against a limit, so that the limit and not the data sets them.

use arboleda_model::{Draw, Graph, ParameterRole, Quantity, Replay, Role, Variable};
use ndarray::Axis;

use super::Finding;
use crate::Error;
use crate::chains::{mean, variance};
use crate::replayed::{MAX_ROWS, replayed};

/// Draws are near a bound within this share of their range.
const NEAR_BOUND: f64 = 0.15;
/// The mean distance from a bound, in standard deviations, is 1.3 if the data put the peak on it,
/// less if beyond it, and 1.7 if they say nothing.
const PILED_AT_BOUND: f64 = 1.45;
/// A scale is near its floor within this share of it. A prior that vanishes at the floor holds the
/// draws more standard deviations away than a bound does.
const NEAR_FLOOR: f64 = 0.25;
const PILED_AT_FLOOR: f64 = 5.0;
/// The share of the rows that must be at the floor.
const ROWS_AT_FLOOR: f64 = 0.1;
/// Minus infinity for a logarithm, yet its exponential can be squared.
const FAR_BELOW: f64 = -300.0;

fn is_piled(distances: &[f64], near: f64, deviations: f64) -> bool {
    (0.0..=near.min(deviations * variance(distances).sqrt())).contains(&mean(distances))
}

/// Whether draws pile up at a bound, given their distances from it as shares of their range.
pub(super) fn is_at_bound(distances: impl Iterator<Item = f64>) -> bool {
    is_piled(&Vec::from_iter(distances), NEAR_BOUND, PILED_AT_BOUND)
}

pub(super) fn check_leaf_sd(
    graph: &Graph,
    draws: &[&Draw],
    variable: &Variable,
) -> Result<Option<Finding>, Error> {
    let Some(bart) = variable.bart().filter(|bart| bart.fixed_leaf_sd().is_none()) else {
        return Ok(None);
    };
    let forests = graph.forests_of(variable.name())?;
    let is_pressed = |output: usize, kind| {
        let cutoff = bart.leaf_sd_quantile(kind, output, 1.0);
        let of_draw = |draw: &&Draw| {
            let parts = draw.forests[forests.clone()].iter().flat_map(|f| f.hyperparameters(kind));
            parts.flat_map(|part| &part.leaf_sd).nth(output).map(|leaf_sd| 1.0 - leaf_sd / cutoff)
        };
        is_at_bound(draws.iter().filter_map(of_draw))
    };
    let outputs =
        (0..bart.outputs()).filter(|&output| bart.kinds().any(|kind| is_pressed(output, kind)));
    let spreads = outputs.map(|output| bart.spread()[output]);
    let name = variable.name().into();
    Ok(spreads.reduce(f64::max).map(|spread| Finding::LeafScaleAtCutoff { name, spread }))
}

/// Checks the scale of an observed variable. A finding comes with the variables behind the scale.
///
/// The floor is what is left of the scale as all that is sampled goes to minus infinity. It is the
/// least over the rows, since a slope sends those on one side of its mean the other way.
pub(super) fn check_floor<'g>(
    graph: &'g Graph,
    draws: &[&Draw],
    variable: &Variable,
) -> Result<Option<(Finding, Vec<&'g str>)>, Error> {
    let parameters = variable.family().map_or(&[][..], |family| family.parameters());
    let Some(position) = parameters.iter().position(|of| of.role == ParameterRole::Scale) else {
        return Ok(None);
    };
    let mut exposed = graph.clone();
    let name = exposed.expose_parameters(variable.name())?.swap_remove(position);
    let scale = exposed.variable(&name)?;
    let sources = graph.variables().iter().filter(|source| exposed.depends_on(scale, source));
    let sources: Vec<_> = sources.map(Variable::name).collect();
    // A constant has no floor, and that of a free variable is a bound of its prior.
    if sources.is_empty() || exposed.original_of(scale).role() == Role::Free {
        return Ok(None);
    }

    let quantities = [Quantity::Value(&name)];
    let mut replay = Replay::new(&exposed, &quantities)?;
    let lowest = Draw { parameters: vec![FAR_BELOW; graph.parameter_count()], forests: Vec::new() };
    replay.run_with(&lowest, 0, |_, forest| forest.fill(FAR_BELOW))?;
    let floor = replay.values(0).iter().copied().fold(f64::INFINITY, f64::min);

    let excess = replayed(&exposed, draws, &quantities, MAX_ROWS)?.remove(0) / floor - 1.0;
    let rows = excess.axis_iter(Axis(1));
    let pressed = rows.filter(|row| is_piled(&row.to_vec(), NEAR_FLOOR, PILED_AT_FLOOR)).count();
    let share = pressed as f64 / excess.ncols() as f64;
    let (name, parameter) = (variable.name().into(), parameters[position].name);
    let finding = Finding::ScaleAtFloor { name, parameter, floor, share };
    Ok((share >= ROWS_AT_FLOOR).then_some((finding, sources)))
}
