//! The `spread` and `center` of BART variables for which the user gave none.

use crate::ascent::ascend;
use crate::error::Result;
use crate::family::{Family, Parameter, Range};
use crate::graph::{Definition, Graph, NodeId, Op, Role};
use crate::posterior::{Evaluator, Point, Posterior};
use crate::tape::{Binary, Unary};
use std::collections::HashSet;
use std::sync::Arc;

/// The pull on a center is a normal density around 0, this many times as wide as the center's scale.
const PULL_WIDTH: f64 = 10.0;
/// The most parameters that are fitted with the centers. The others stay at typical values.
const MOST_FITTED: usize = 32;

/// What an output of a BART variable feeds.
#[derive(Clone, Copy, Debug)]
struct Use {
    spread: f64,
    /// Where the search for the center starts.
    guess: f64,
}

const OTHER: Use = Use { spread: 1.0, guess: 0.0 };
const LOGIT: Use = Use { spread: 3.0, guess: 0.0 };

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Link {
    Identity,
    Log,
    Logit,
}

fn mean_and_sd(values: impl ExactSizeIterator<Item = f64> + Clone) -> (f64, f64) {
    let count = values.len() as f64;
    // Measuring from the first value keeps the deviations of a constant exactly zero.
    let first = values.clone().next().unwrap_or_default();
    let mean = first + values.clone().map(|value| value - first).sum::<f64>() / count;
    let squares: f64 = values.map(|value| (value - mean).powi(2)).sum();
    (mean, (squares / (count - 1.0).max(1.0)).sqrt())
}

fn use_of(family: Family, parameter: &str, link: Link, observed: Option<&[f64]>) -> Option<Use> {
    use Family::{AsymmetricLaplace, Cauchy, Laplace, Normal, StudentT};
    match (link, parameter, observed) {
        (Link::Logit, ..) => Some(LOGIT),
        (Link::Identity, "mu", Some(y))
            if matches!(family, Normal | StudentT | Cauchy | Laplace | AsymmetricLaplace) =>
        {
            let (guess, sd) = mean_and_sd(y.iter().copied());
            Some(Use { spread: if sd > 0.0 { sd } else { 1.0 }, guess })
        }
        (Link::Log, "mu", Some(y)) if family.is_discrete() => {
            let (guess, sd) = mean_and_sd(y.iter().map(|count| (count + 0.5).ln()));
            Some(Use { spread: sd.max(0.5), guess })
        }
        _ => None,
    }
}

/// The BART variables that a parameter is a link of, up to other summands: each with its link and
/// the output, unless it is all of them.
fn sources(graph: &Graph, parameter: NodeId) -> Vec<(usize, Link, Option<usize>)> {
    let is_indicator = |node| {
        graph.constant(node).is_some_and(|values| values.iter().all(|&v| v == 0.0 || v == 1.0))
    };
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    // `scaled` marks a product above the link, where it is a summand under a logarithm only.
    let mut pending = vec![(parameter, Link::Identity, None, false)];
    while let Some(state @ (node, link, output, scaled)) = pending.pop() {
        if !seen.insert(state) {
            continue;
        }
        let mut follow = |node, link, scaled| pending.push((node, link, output, scaled));
        match (graph.nodes[node].op, link) {
            (Op::Variable(variable), _) if !scaled => found.push((variable, link, output)),
            (Op::Unary(Unary::Exp, a), Link::Identity) => follow(a, Link::Log, false),
            (Op::Unary(Unary::Sigmoid, a) | Op::Softmax(a), Link::Identity) => {
                follow(a, Link::Logit, false)
            }
            (Op::Unary(Unary::Neg, a) | Op::Group(a, _), _) => follow(a, link, scaled),
            (Op::Binary(Binary::Add | Binary::Sub, a, b), _) => {
                [a, b].into_iter().for_each(|a| follow(a, link, scaled))
            }
            (Op::Binary(Binary::Mul, a, b), _) => {
                follow(a, link, scaled || !is_indicator(b));
                follow(b, link, scaled || !is_indicator(a));
            }
            (Op::Binary(Binary::Div, a, _), _) => follow(a, link, true),
            (Op::Row(a, index), _) => {
                pending.push((a, link, (graph.nodes[a].dims.len() > 1).then_some(index), scaled))
            }
            _ => {}
        }
    }
    found
}

/// The first telling use of each output of each variable.
fn uses(graph: &Graph) -> Vec<Vec<Use>> {
    let outputs =
        graph.variables.iter().map(|variable| variable.bart().map_or(0, |bart| bart.outputs));
    let mut uses: Vec<_> = outputs.map(|outputs| vec![OTHER; outputs]).collect();
    for variable in graph.variables.iter().rev() {
        let (law, observed) = match &variable.definition {
            Definition::Free(law) => (law, None),
            Definition::Observed(law, input) => (law, Some(graph.inputs[*input].values())),
            _ => continue,
        };
        for (&Parameter { name, .. }, &parameter) in
            law.family.parameters().iter().zip(&law.parameters)
        {
            for (source, link, output) in sources(graph, parameter) {
                if let Some(found) = use_of(law.family, name, link, observed) {
                    let fed = uses[source]
                        .iter_mut()
                        .enumerate()
                        .filter(|(i, _)| output.is_none_or(|output| output == *i));
                    fed.for_each(|(_, entry)| *entry = found);
                }
            }
        }
    }
    uses
}

/// A center to be fitted.
struct Open {
    variable: usize,
    output: usize,
    feeds: Use,
}

/// Sets each missing `spread` by what its output feeds, and each missing `center` to the constant
/// that best fits the model.
pub(crate) fn fill_in_defaults(graph: &mut Graph) -> Result<()> {
    let mut open = Vec::new();
    for (variable, uses) in uses(graph).into_iter().enumerate() {
        if let Definition::Bart(bart) = &mut graph.variables[variable].definition {
            let bart = Arc::make_mut(bart);
            if bart.spread.is_empty() {
                bart.spread = uses.iter().map(|feeds| feeds.spread).collect();
            }
            if bart.center.is_empty() {
                bart.center = uses.iter().map(|feeds| feeds.guess).collect();
                open.extend(uses.into_iter().enumerate().map(|(output, feeds)| Open {
                    variable,
                    output,
                    feeds,
                }));
            }
        }
    }
    if !open.is_empty() {
        for (open, center) in open.iter().zip(fit_centers(graph, &open)) {
            if let Definition::Bart(bart) = &mut graph.variables[open.variable].definition {
                Arc::make_mut(bart).center[open.output] = center;
            }
        }
    }
    graph
        .variables
        .iter()
        .try_for_each(|variable| variable.bart().map_or(Ok(()), |bart| bart.check(&variable.name)))
}

/// The positions of the parameters that are fitted with the centers. Hyperparameters are not,
/// since their joint mode is degenerate. Where the rest are too many, scales and shapes still are.
fn fitted_parameters(graph: &Graph) -> Vec<usize> {
    let free = graph.variables.iter().enumerate().filter(|(_, v)| v.role() == Role::Free);
    let priors: Vec<_> = free.clone().flat_map(|(_, v)| v.operands()).copied().collect();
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
fn fit_centers(graph: &Graph, open: &[Open]) -> Vec<f64> {
    let posterior = Posterior::new(graph);
    let mut evaluator = Evaluator::new(&posterior);
    let mut point = evaluator.typical_point(|| 0.0);
    let fitted = fitted_parameters(graph);

    let place = |point: &mut Point, position: &[f64]| {
        for (open, &center) in open.iter().zip(position) {
            let sites = posterior.forests().iter().zip(&mut point.forests);
            for (site, values) in sites.filter(|(site, _)| {
                site.variable == open.variable && site.outputs().contains(&open.output)
            }) {
                values[(open.output - site.outputs().start) * site.rows()..][..site.rows()]
                    .fill(center);
            }
        }
        fitted
            .iter()
            .zip(&position[open.len()..])
            .for_each(|(&index, &value)| point.parameters[index] = value);
    };
    let centers = open.iter().map(|open| (open.feeds.guess, open.feeds.spread));
    let (mut position, steps): (Vec<f64>, Vec<f64>) =
        centers.chain(fitted.iter().map(|&index| (point.parameters[index], 1.0))).unzip();
    ascend(&mut position, &steps, |position| {
        place(&mut point, position);
        let pull = |(open, center): (&Open, &f64)| {
            (center / (PULL_WIDTH * open.feeds.guess.hypot(open.feeds.spread))).powi(2)
        };
        evaluator.log_density(&point) - 0.5 * open.iter().zip(position).map(pull).sum::<f64>()
    });
    position.truncate(open.len());
    position
}
