//! The scale of what the rest of a linear predictor leaves for a forest to explain.

use super::uses::Use;
use crate::family::{Family, Link};
use crate::graph::{Definition, Graph};
use crate::posterior::{Evaluator, LinearTerm, Point, Posterior};
use arboleda_linear::{Design, Outliers, Pilot, Scale, Term};

/// The spread of a logit, and the least of the logarithm of a count's mean.
const LOGIT_SPREAD: f64 = 3.0;
const LEAST_LOG_SPREAD: f64 = 0.5;
/// The most linear terms that are fitted. Finding each takes a pass over all of them.
const MOST_TERMS: usize = 200;

/// A guess at the center of one output of the forest at position `forest`, and its spread; and
/// the coefficients beside it that go with the guess, each with its position among the parameters.
pub(super) fn scale_of(
    graph: &Graph,
    posterior: &Posterior<'_>,
    (forest, output): (usize, usize),
    fed: Option<Use<'_>>,
    start: &Point,
) -> (Scale, Vec<(usize, f64)>) {
    let alone = |location, unit| (Scale { location, unit }, Vec::new());
    let (observed, parameter, link) = match fed {
        None => return alone(0.0, 1.0),
        Some(Use::Logit) => return alone(0.0, LOGIT_SPREAD),
        Some(Use::Mean { observed, parameter, link }) => (observed, parameter, link),
    };
    let Definition::Observed(_, input) = observed.definition else { return alone(0.0, 1.0) };
    let (site, is_logged) = (&posterior.forests()[forest], link == Link::Log);
    let on_link_scale = |&y: &f64| if is_logged { (y + 0.5).ln() } else { y };
    let mut response: Vec<_> = graph.inputs[input].values().iter().map(on_link_scale).collect();

    let mut evaluator = Evaluator::new(posterior);
    let mut point = start.clone();
    point.forests.iter_mut().for_each(|values| values.fill(0.0));
    let offsets = evaluator.node_values(parameter, is_logged, &point);
    point.forests[forest][output * site.rows()..][..site.rows()].fill(1.0);
    let raised = evaluator.node_values(parameter, is_logged, &point);
    let gains: Vec<_> =
        raised.iter().zip(&offsets).map(|(raised, offset)| raised - offset).collect();
    // An exposure of zero leaves no logarithm to subtract.
    if offsets.len() == response.len() && offsets.iter().all(|offset| offset.is_finite()) {
        response.iter_mut().zip(&offsets).for_each(|(y, offset)| *y -= offset);
    }

    let is_by_row = response.len() == site.rows();
    let predictors = site.bart().predictors().iter().filter(|_| is_by_row);
    let predictors: Vec<_> = predictors.map(|predictor| predictor.input(graph).values()).collect();
    let linear = evaluator.linear_terms(forest, &point, if is_by_row { MOST_TERMS } else { 0 });
    let term = |linear: LinearTerm| {
        let term = Term::levels(&linear.groups, linear.priors.len(), 0).times(linear.slopes);
        (linear.start, term)
    };
    let mut terms: Vec<_> = linear.into_iter().map(term).collect();
    terms.retain(|(_, term)| !term.fixes_any(&predictors));
    let design = Design::new(terms.iter().map(|(_, term)| term), response.len(), true);
    let outliers = observed
        .family()
        .is_some_and(Family::has_heavy_tails)
        .then(|| Outliers::beside(&predictors));
    let pilot = Pilot::new(&design, &response, outliers);

    // The rows that the forest acts on say how strongly it does.
    let gains: Vec<_> = gains.into_iter().filter(|gain| gain.is_normal()).collect();
    let gain = Some(Scale::about_zero(&gains).unit).filter(|gain| gain.is_normal()).unwrap_or(1.0);
    let is_plain = gains.iter().all(|gain| (gain - 1.0).abs() < 1e-3);
    if is_logged {
        let left = if Scale::of(&response).unit > 0.0 { pilot.left } else { 0.0 };
        let location = if is_plain { pilot.whole.location } else { 0.0 };
        return alone(location, left.max(LEAST_LOG_SPREAD) / gain);
    }
    if !is_plain {
        return alone(0.0, pilot.left / gain);
    }
    let changes = terms.iter().zip(&pilot.coefficients);
    let changes =
        changes.flat_map(|((first, _), changes)| (*first..).zip(changes.iter().flatten()));
    let coefficients = changes.map(|(at, change)| (at, start.parameters[at] + change)).collect();
    (Scale { location: pilot.intercept, unit: pilot.left }, coefficients)
}
