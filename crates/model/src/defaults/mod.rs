//! The `spread` and `center` of BART variables for which the user gave none.

mod spread;
mod uses;

use crate::ascent::ascend;
use crate::error::Result;
use crate::family::Range;
use crate::graph::{Definition, Graph, Op, Role};
use crate::posterior::{Evaluator, Point, Posterior};
use arboleda_linear::Scale;
use std::sync::Arc;

/// The pull on a center is a normal density around 0, this many times as wide as the center's scale.
const PULL_WIDTH: f64 = 10.0;
/// The most parameters that are fitted with the centers. The others stay at typical values.
const MOST_FITTED: usize = 32;

/// An output of a BART variable that lacks a setting.
struct Output {
    variable: usize,
    /// The position of its forest in the model, and its own among that forest's outputs.
    place: (usize, usize),
    /// Where the search for its center starts, and its default spread.
    scale: Scale,
    has_center: bool,
}

/// Sets each missing `spread` by what its output feeds, and each missing `center` to the constant
/// that best fits the model.
pub(crate) fn fill_in_defaults(graph: &mut Graph) -> Result<()> {
    let settled: Vec<_> = graph
        .variables
        .iter()
        .map(|variable| {
            variable.bart().map(|bart| [&bart.center, &bart.spread].map(|given| !given.is_empty()))
        })
        .collect();
    if settled.iter().flatten().any(|&given| given != [true; 2]) {
        let outputs = measure(graph);
        for Output { variable, scale, .. } in outputs {
            if let (Definition::Bart(bart), Some([has_center, has_spread])) =
                (&mut graph.variables[variable].definition, settled[variable])
            {
                let bart = Arc::make_mut(bart);
                bart.center.extend((!has_center).then_some(scale.location));
                bart.spread.extend((!has_spread).then_some(scale.unit));
            }
        }
    }
    graph
        .variables
        .iter()
        .try_for_each(|variable| variable.bart().map_or(Ok(()), |bart| bart.check(&variable.name)))
}

/// The defaults of every output of the variables that lack any.
fn measure(graph: &Graph) -> Vec<Output> {
    let (posterior, uses) = (Posterior::new(graph), uses::uses(graph));
    let mut evaluator = Evaluator::new(&posterior);
    let (mut point, mut outputs) = (evaluator.typical_point(|| 0.0), Vec::new());
    let typical = point.clone();
    for (forest, site) in posterior.forests().iter().enumerate() {
        let has_center = !site.bart().center.is_empty();
        for (position, output) in
            site.outputs().enumerate().filter(|_| !has_center || site.bart().spread.is_empty())
        {
            let (place, fed) = ((forest, position), uses[site.variable][output]);
            let (scale, start) = spread::scale_of(graph, &posterior, place, fed, &typical);
            start.into_iter().for_each(|(at, value)| point.parameters[at] = value);
            outputs.push(Output { variable: site.variable, place, scale, has_center });
        }
    }
    let mut open: Vec<_> = outputs.iter_mut().filter(|output| !output.has_center).collect();
    if !open.is_empty() {
        fit_centers(graph, &posterior, point, &mut open);
    }
    outputs
}

/// The positions of the parameters that are fitted with the centers. Hyperparameters are not,
/// since their joint mode is degenerate. Where the rest are too many, scales and shapes still are.
fn fitted_parameters(graph: &Graph) -> Vec<usize> {
    let free = graph.variables.iter().enumerate().filter(|(_, v)| v.role() == Role::Free);
    let priors: Vec<_> = free.clone().flat_map(|(_, v)| v.operands()).collect();
    let in_priors: Vec<_> = graph.ops_behind(&priors).collect();
    let (mut small, mut bounded, mut start) = (Vec::new(), Vec::new(), 0);
    for (id, variable) in free {
        let positions = start..start + graph.size(&variable.dims);
        start = positions.end;
        if positions.len() <= MOST_FITTED && !in_priors.contains(&Op::Variable(id)) {
            if variable.family().is_some_and(|family| family.support() != Range::Real) {
                bounded.extend(positions.clone());
            }
            small.extend(positions);
        }
    }
    [small, bounded].into_iter().find(|chosen| chosen.len() <= MOST_FITTED).unwrap_or_default()
}

/// Maximises the density with constant forests over the centers and a few parameters.
fn fit_centers(
    graph: &Graph,
    posterior: &Posterior<'_>,
    mut point: Point,
    open: &mut [&mut Output],
) {
    let (mut evaluator, fitted) = (Evaluator::new(posterior), fitted_parameters(graph));
    let centers = open.iter().map(|open| (open.scale.location, open.scale.unit));
    let (mut position, steps): (Vec<f64>, Vec<f64>) =
        centers.chain(fitted.iter().map(|&index| (point.parameters[index], 1.0))).unzip();
    ascend(&mut position, &steps, |position| {
        let (centers, parameters) = position.split_at(open.len());
        let mut pull = 0.0;
        for (Output { place: (forest, output), scale, .. }, &center) in
            open.iter().map(|open| &**open).zip(centers)
        {
            let rows = posterior.forests()[*forest].rows();
            point.forests[*forest][output * rows..][..rows].fill(center);
            pull += 0.5 * (center / (PULL_WIDTH * scale.location.hypot(scale.unit))).powi(2);
        }
        fitted.iter().zip(parameters).for_each(|(&index, &value)| point.parameters[index] = value);
        evaluator.log_density(&point) - pull
    });
    open.iter_mut().zip(position).for_each(|(open, center)| open.scale.location = center);
}
