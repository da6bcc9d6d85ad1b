//! Hard trees with categories, missing values, linear terms and awkward likelihoods, against the oracle.

use crate::oracle::{
    GRID, MISSING, Predictor, Prior, ROWS, agrees, agrees_under, ln_poisson, ln_softmax, normal,
};
use crate::{Run, mixtures};
use arboleda_model::families::{Categorical, HalfNormal, Laplace, Normal, Poisson};
use arboleda_model::{Bart, Categories, Data};
use arboleda_samplers::Sampling;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

const COUNTS: [f64; ROWS] = [0.0, 4.0, 1.0, 0.0, 5.0, 1.0, 3.0, 0.0];

fn poisson(log_mean: impl Fn(usize) -> f64) -> f64 {
    ln_poisson(COUNTS, log_mean)
}

fn counts_agree(predictors: [Predictor; 2]) {
    let prior = Prior::new(predictors, 1);
    let model = prior.model(|model, f| model.observe("y", Poisson::new(f.exp()), COUNTS).unwrap());
    agrees(&model, &[], &prior.posterior(|f, _| (poisson(|row| f[row]), Vec::new())));
}

#[test]
fn a_category() {
    counts_agree([Predictor::Category([0, 1, 2, 0, 3, 2, 1, 2]), GRID[1]]);
}

#[test]
fn missing_numbers() {
    counts_agree([
        Predictor::Ordered([0, MISSING, 1, 1, MISSING, 2, 2, 0]),
        Predictor::Ordered([0, 0, 0, MISSING, 0, 0, 0, MISSING]),
    ]);
}

#[test]
fn missing_levels() {
    counts_agree([Predictor::Category([0, MISSING, 1, 2, MISSING, 2, 1, 0]), GRID[0]]);
}

#[test]
fn group_effects_and_a_slope() {
    const GROUPS: [usize; ROWS] = [0, 1, 2, 0, 1, 2, 2, 0];
    const DOSES: [f64; ROWS] = [-1.0, 0.5, 0.0, -0.5, 2.0, 0.0, 1.0, 0.5];
    let prior = Prior::new(GRID, 1);
    let model = prior.model(|model, f| {
        let (groups, doses) = (
            model.groups("group", Categories::from_labels(GROUPS)).unwrap(),
            model.data("dose", DOSES).unwrap(),
        );
        let sd = model.random("sd", HalfNormal::new(0.5)).unwrap();
        let effects = model.random("effects", Normal::new(0.0, 1.0).over(groups.dim())).unwrap();
        let slope = model.random("slope", Normal::new(0.2, 0.4)).unwrap();
        model
            .observe(
                "y",
                Poisson::new((f + (sd * effects).at(groups) + slope * doses).exp()),
                COUNTS,
            )
            .unwrap();
    });
    let known = prior.posterior(|f, rng| {
        let (sd, slope) = (0.5 * normal(rng).abs(), 0.2 + 0.4 * normal(rng));
        let effects = [normal(rng), normal(rng), normal(rng)];
        let ln_weight = poisson(|row| f[row] + sd * effects[GROUPS[row]] + slope * DOSES[row]);
        (ln_weight, [&[sd, slope][..], &effects].concat())
    });
    agrees(&model, &["sd", "slope", "effects"], &known);
}

#[test]
fn a_normal_mean_with_centred_group_effects() {
    const GROUPS: [usize; ROWS] = [0, 0, 0, 0, 1, 1, 1, 1];
    let prior = Prior::new(GRID, 1);
    let model = prior.model(|model, f| {
        let groups = model.groups("group", Categories::from_labels(GROUPS)).unwrap();
        let effects = model.random("effects", Normal::new(1.0, 0.7).over(groups.dim())).unwrap();
        model.observe("y", Normal::new(f + effects.at(groups), 1.2), COUNTS).unwrap();
    });
    let known = prior.posterior(|f, rng| {
        let effects = vec![1.0 + 0.7 * normal(rng), 1.0 + 0.7 * normal(rng)];
        let squares =
            (0..ROWS).map(|row| ((COUNTS[row] - f[row] - effects[GROUPS[row]]) / 1.2).powi(2));
        (-0.5 * squares.sum::<f64>(), effects)
    });
    agrees(&model, &["effects"], &known);
}

#[test]
fn two_forests_in_one_sum() {
    let prior = Prior::new(GRID, 1);
    let model = prior.model(|model, f| {
        // Its one tree has nothing to split, so it is a normal constant.
        let constant = Data::new().with("constant", [0.0; ROWS]);
        let g = model.bart("g", Bart::new(&constant).trees(1).leaf_sd(0.8).center(0.3)).unwrap();
        model.deterministic("level", g.sum() / ROWS as f64).unwrap();
        model.observe("y", Poisson::new((f + g).exp()), COUNTS).unwrap();
    });
    let known = prior.posterior(|f, rng| {
        let level = 0.3 + 0.8 * normal(rng);
        (poisson(|row| f[row] + level), vec![level])
    });
    agrees(&model, &["level"], &known);
}

#[test]
fn a_likelihood_without_curvature() {
    const Y: [f64; ROWS] = [-1.0, -0.4, 0.1, -0.6, 4.0, 0.3, 1.1, 0.8];
    let prior = Prior::new(GRID, 1);
    let model = prior.model(|model, f| model.observe("y", Laplace::new(f, 0.6), Y).unwrap());
    let ln_weight = |f: &[f64]| -(0..ROWS).map(|row| (Y[row] - f[row]).abs() / 0.6).sum::<f64>();
    agrees(&model, &[], &prior.posterior(|f, _| (ln_weight(f), Vec::new())));
}

#[test]
fn classes_through_shared_trees() {
    const CLASSES: [usize; ROWS] = [0, 0, 0, 1, 2, 1, 2, 2];
    let prior = Prior::new(GRID, 3);
    let model = prior.model(|model, f| {
        model
            .observe("y", Categorical::new(f.softmax()), CLASSES.map(|class| class as f64))
            .unwrap()
    });
    agrees(&model, &[], &prior.posterior(|f, _| (ln_softmax(f, CLASSES), Vec::new())));
}

/// The default moves give many trees far more work in a draw than the other mixtures do.
fn shorter_mixtures() -> [(&'static str, Sampling); 5] {
    let mut mixtures = mixtures().map(|(name, settings)| (name, settings.draws(12_000)));
    mixtures[0].1 = mixtures[0].1.clone().draws(4000);
    mixtures
}

#[test]
fn more_trees_than_a_block_holds() {
    let prior = Prior::of_many_trees();
    let model = prior.model(|model, f| model.observe("y", Normal::new(f, 0.7), COUNTS).unwrap());
    let known = prior.posterior_near(COUNTS.map(|y| [y, 0.7]), |_| 0.0);
    agrees_under(shorter_mixtures(), &model, &[], &known);
}

/// The rows fill several words of unlike weights, and the curvature changes with the function.
#[test]
fn counts_in_hundreds_of_rows() {
    const REPEATS: usize = 40;
    const MEANS: [f64; ROWS] = [0.4, 0.6, 0.5, 1.0, 2.0, 1.2, 3.0, 2.0];
    let mut rng = Random::seed_from_u64(3);
    let count = |row: usize| rng.sample(rand_distr::Poisson::new(MEANS[row % ROWS]).unwrap());
    let counts: Vec<f64> = (0..ROWS * REPEATS).map(count).collect();
    let prior = Prior::of_many_trees().repeated(REPEATS);
    let model = prior.model(|model, f| model.observe("y", Poisson::new(f.exp()), &counts).unwrap());

    // A normal likelihood, somewhat wider than the true one, guides the draws and is divided out.
    let totals: [f64; ROWS] = std::array::from_fn(|row| counts[row..].iter().step_by(ROWS).sum());
    let guide = totals.map(|total| [(total / REPEATS as f64).ln(), 1.3 / total.sqrt()]);
    let known = prior.posterior_near(guide, |f| {
        let rest = |((f, total), [y, sd]): ((&f64, f64), [f64; 2])| {
            total * (f - y + 1.0) - REPEATS as f64 * f.exp() + 0.5 * ((f - y) / sd).powi(2)
        };
        f.iter().zip(totals).zip(guide).map(rest).sum()
    });
    agrees_under(shorter_mixtures(), &model, &[], &known);
}

#[test]
fn rows_whose_weights_span_twelve_orders_of_magnitude() {
    const SDS: [f64; ROWS] = [1.0, 1e-6, 0.5, 1e-2, 1.0, 1e-4, 0.3, 1.0];
    const Y: [f64; ROWS] = [-1.0, 0.0, 0.1, -0.6, 2.0, 0.3, 1.1, 0.8];
    let prior = Prior::of_many_trees();
    let model = prior.model(|model, f| {
        model.observe("y", Normal::new(f, model.data("sd", SDS).unwrap()), Y).unwrap()
    });
    let known = prior.posterior_near(std::array::from_fn(|row| [Y[row], SDS[row]]), |_| 0.0);
    // A leaf that holds the heaviest row can move only while another gives way.
    let [default, blocked, ..] = mixtures();
    agrees_under([(default.0, default.1.draws(12_000)), blocked], &model, &[], &known);
}

/// Few distinct weights make the surrogate exact, also where a weight is zero.
#[test]
fn a_forest_times_data_in_a_normal_mean() {
    const TIMES: [f64; ROWS] = [1.0, 0.0, -2.0, 1.0, 0.0, 1.0, -2.0, 1.0];
    let prior = Prior::new(GRID, 1);
    let model = prior.model(|model, f| {
        let mean = 1.0 + model.data("times", TIMES).unwrap() * f;
        let likelihood = Normal::new(mean, 1.2).discounted(vec![(3, 0.5), (7, 0.0)]);
        model.observe("y", likelihood, COUNTS).unwrap();
    });
    let known = prior.posterior(|f, _| {
        let weights = [1.0, 1.0, 1.0, 0.5, 1.0, 1.0, 1.0, 0.0];
        let square =
            |row: usize| weights[row] * ((COUNTS[row] - 1.0 - TIMES[row] * f[row]) / 1.2).powi(2);
        (-0.5 * (0..ROWS).map(square).sum::<f64>(), Vec::new())
    });
    let [default, _, backfitting, ..] = mixtures();
    agrees_under([default.clone(), backfitting], &model, &[], &known);
    let stats = Run::new(&model, default.1.draws(100)).samples.stats.concat();
    assert!(
        stats
            .iter()
            .all(|stats| stats.forests[0].blocked_accepted == stats.forests[0].blocked_proposed)
    );
}
