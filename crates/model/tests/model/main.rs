//! The model crate through its public API.

mod bad_input;
mod conditionals;
mod defaults;
mod families;
mod new_rows;
mod observations;
mod operations;
mod printing;
mod prior_predictive;
mod threads;
mod trees;
mod vectors;

use arboleda_model::{
    Categories, Data, Draw, Evaluator, Graph, Model, Point, Posterior, Quantity, Replay,
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The chance that one statistical check fails although the code is right.
const FALSE_ALARM: f64 = 1e-6;
/// The standard errors that a normal estimate strays with about that chance.
const STANDARD_ERRORS: f64 = 5.0;

fn rng(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// Numbers between -1 and 1.
fn noise(len: usize, seed: u64) -> Vec<f64> {
    let mut rng = rng(seed);
    (0..len).map(|_| rng.random_range(-1.0..1.0)).collect()
}

/// One predictor, `x`, that counts the rows from 0.
fn counting(rows: u32) -> Data {
    Data::new().with("x", (0..rows).map(f64::from).collect::<Vec<_>>())
}

/// A category for each character; `?` is missing.
fn letters(text: &str) -> Categories {
    let mut categories = Categories::from_labels(text.replace('?', "").chars());
    for (row, _) in text.match_indices('?') {
        categories.codes.insert(row, None);
    }
    categories
}

fn finish(model: &Model) -> Graph {
    model.graph().unwrap()
}

fn without_forests(parameters: &[f64]) -> Point {
    Point { parameters: parameters.to_vec(), forests: Vec::new() }
}

fn at_draw(graph: &Graph, quantity: Quantity<'_>, draw: &Draw) -> Vec<f64> {
    let mut replay = Replay::new(graph, &[quantity]).unwrap();
    replay.run(draw, 0).unwrap();
    replay.values(0).to_vec()
}

/// A quantity of a model without trees.
fn at_parameters(graph: &Graph, quantity: Quantity<'_>, parameters: &[f64]) -> Vec<f64> {
    let draw = Draw { parameters: parameters.to_vec(), forests: Vec::new() };
    at_draw(graph, quantity, &draw)
}

fn prior_draw(graph: &Graph, seed: u64) -> Draw {
    Replay::new(graph, &[]).unwrap().run_prior(seed).unwrap()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, case: &str) {
    let close = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * (1.0 + b.abs());
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(close),
        "{case}: {found:?} is not {expected:?}"
    );
}

/// Compares `gradient` with fourth-order central differences, allowing for their rounding error:
/// that of `f` itself, and of terms of size `cancelling` that cancel in it.
#[track_caller]
fn assert_gradient(
    gradient: &[f64],
    at: &[f64],
    mut f: impl FnMut(&[f64]) -> f64,
    cancelling: f64,
    case: &str,
) {
    const STEP: f64 = 1e-5;
    let rounding = 16.0 * f64::EPSILON * (f(at).abs() + cancelling) / STEP;
    assert!(rounding.is_finite(), "{case}: the density is not finite");
    for (i, &slope) in gradient.iter().enumerate() {
        let mut moved = |steps: f64| {
            let mut point = at.to_vec();
            point[i] += steps * STEP;
            f(&point)
        };
        let expected =
            (8.0 * (moved(1.0) - moved(-1.0)) - (moved(2.0) - moved(-2.0))) / (12.0 * STEP);
        assert!(
            (slope - expected).abs() <= 1e-6 * (1.0 + expected.abs()) + rounding,
            "{case}: slope {i} is {slope}, not {expected}"
        );
    }
}

/// The whole log density of a model without trees, after checking its gradient against it.
#[track_caller]
fn checked_log_density(graph: &Graph, at: &[f64], cancelling: f64, case: &str) -> f64 {
    let posterior = Posterior::new(graph);
    let mut gradient = vec![0.0; at.len()];
    Evaluator::new(&posterior).over_parameters(&without_forests(at)).gradient(at, &mut gradient);
    let mut evaluator = Evaluator::new(&posterior);
    let mut whole = |at: &[f64]| evaluator.log_density(&without_forests(at));
    assert_gradient(&gradient, at, &mut whole, cancelling, case);
    whole(at)
}

/// Checks draws against points `(x, P(X <= x))`, by the Dvoretzky-Kiefer-Wolfowitz inequality.
#[track_caller]
fn assert_distributed(mut draws: Vec<f64>, cdf: impl IntoIterator<Item = (f64, f64)>, case: &str) {
    assert!(draws.iter().all(|draw| !draw.is_nan()), "{case}");
    draws.sort_by(f64::total_cmp);
    let count = draws.len() as f64;
    let bound = ((2.0 / FALSE_ALARM).ln() / (2.0 * count)).sqrt();
    for (x, expected) in cdf {
        let share = draws.partition_point(|&draw| draw <= x) as f64 / count;
        assert!(
            (share - expected).abs() < bound,
            "{case}: {share} of the draws are up to {x}, not {expected}"
        );
    }
}

/// Checks how often something happened against its probability.
#[track_caller]
fn assert_frequency(hits: usize, tries: usize, probability: f64, case: &str) {
    let expected = tries as f64 * probability;
    // The constant covers the skew of small counts.
    let bound = STANDARD_ERRORS * (expected * (1.0 - probability)).sqrt() + 4.0;
    assert!(
        (hits as f64 - expected).abs() <= bound,
        "{case}: {hits} of {tries}, not about {expected}"
    );
}
