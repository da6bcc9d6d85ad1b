//! Smooth trees, learned depth and sparsity, and the sum of both kinds, against the oracle.

use crate::oracle::{
    GRID, MISSING, Predictor, Prior, ROWS, agrees_under, ln_poisson, ln_softmax, normal,
};
use arboleda_model::Categories;
use arboleda_model::families::{Categorical, Normal, Poisson};
use arboleda_samplers::{Kinds, Sampling};

/// The default moves. The number of splits mixes slowest.
fn usual(draws: usize) -> (&'static str, Sampling) {
    ("default", Sampling::default().chains(2).draws(draws).moves(120))
}

/// Those under the surrogate of last resort, whose blocks have six trees at most.
fn local(draws: usize) -> (&'static str, Sampling) {
    ("local surrogate", Kinds::Local.alone(usual(draws).1))
}

/// Counts that the prior often comes near. A learned scale has heavy tails, so with wilder counts a
/// few draws of the oracle would get most of the weight.
const COUNTS: [f64; ROWS] = [0.0, 2.0, 1.0, 0.0, 3.0, 1.0, 2.0, 1.0];

fn poisson(log_mean: impl Fn(usize) -> f64) -> f64 {
    ln_poisson(COUNTS, log_mean)
}

fn counts_agree(prior: &Prior, moves: (&'static str, Sampling)) {
    let model = prior.model(|model, f| model.observe("y", Poisson::new(f.exp()), COUNTS).unwrap());
    let known = prior.posterior(|f, _| (poisson(|row| f[row]), Vec::new()));
    agrees_under([moves], &model, &[], &known);
}

const AWKWARD: [Predictor; 2] = [
    Predictor::Ordered([0, MISSING, 1, 1, MISSING, 2, 3, 0]),
    Predictor::Category([0, 1, 2, MISSING, 1, 2, 1, 0]),
];

#[test]
fn categories_and_missing_values() {
    counts_agree(&Prior::new(AWKWARD, 1).sized(0, 2), usual(10_000));
}

#[test]
fn more_trees_than_a_block_holds() {
    counts_agree(&Prior::of_many_trees().sized(0, 7), local(5000));
}

#[test]
fn hard_trees_that_learn_their_depth_and_sparsity() {
    counts_agree(&Prior::new(GRID, 1).sized(3, 0).learned(), usual(8000));
}

#[test]
fn both_kinds_with_everything_learned() {
    counts_agree(&Prior::new(GRID, 1).sized(2, 2).learned(), usual(8000));
}

#[test]
fn no_observations_give_the_prior() {
    let prior = Prior::new(AWKWARD, 1).sized(2, 3).learned();
    agrees_under(
        [usual(15_000)],
        &prior.model(|_, _| ()),
        &[],
        &prior.posterior(|_, _| (0.0, Vec::new())),
    );
}

/// The data pin the function to a hundredth of its prior spread, so the terms nearly cancel.
#[test]
fn precise_observations() {
    const Y: [f64; ROWS] = [-1.0, -0.6, -0.7, -0.2, 0.1, 0.5, 1.1, 1.2];
    let prior = Prior::of_many_trees().sized(0, 7);
    let model = prior.model(|model, f| model.observe("y", Normal::new(f, 0.01), Y).unwrap());
    agrees_under([usual(5000)], &model, &[], &prior.posterior_near(Y.map(|y| [y, 0.01]), |_| 0.0));
}

#[test]
fn group_effects_beside_both_kinds() {
    const GROUPS: [usize; ROWS] = [0, 0, 0, 1, 1, 1, 2, 2];
    let prior = Prior::new(GRID, 1).sized(1, 2);
    let model = prior.model(|model, f| {
        let groups = model.groups("group", Categories::from_labels(GROUPS)).unwrap();
        let effects = model.random("effects", Normal::new(0.2, 0.5).over(groups.dim())).unwrap();
        model.observe("y", Poisson::new((f + effects.at(groups)).exp()), COUNTS).unwrap();
    });
    let known = prior.posterior(|f, rng| {
        let effects = [(); 3].map(|()| 0.2 + 0.5 * normal(rng));
        (poisson(|row| f[row] + effects[GROUPS[row]]), effects.to_vec())
    });
    agrees_under([usual(10_000)], &model, &["effects"], &known);
}

#[test]
fn classes_through_shared_trees() {
    const CLASSES: [usize; ROWS] = [0, 0, 0, 1, 2, 1, 2, 2];
    let prior = Prior::new(GRID, 3).sized(0, 2);
    let model = prior.model(|model, f| {
        let classes = CLASSES.map(|class| class as f64);
        model.observe("y", Categorical::new(f.softmax()), classes).unwrap()
    });
    let known = prior.posterior(|f, _| (ln_softmax(f, CLASSES), Vec::new()));
    agrees_under([usual(10_000), local(16_000)], &model, &[], &known);
}
