//! The `spread` and `center` that a BART variable gets when the user gives none.

use crate::*;
use arboleda_model::families::*;
use arboleda_model::{Bart, Distribution, Expr};

const COUNTS: [f64; 6] = [0.0, 3.0, 41.0, 7.0, 120.0, 9.0];
const OUTCOMES: [f64; 6] = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

type Likelihood = for<'m> fn(&'m Model, Expr<'m>) -> Distribution<'m>;

/// The centers and the spreads.
fn defaults(
    settings: fn(Bart<'_>) -> Bart<'_>,
    likelihood: Likelihood,
    y: [f64; 6],
) -> (Vec<f64>, Vec<f64>) {
    let (model, x) = (Model::new(), counting(6));
    let f = model.bart("f", settings(Bart::new(&x))).unwrap();
    model.observe("y", likelihood(&model, f), y).unwrap();
    let graph = finish(&model);
    let bart = graph.variable("f").unwrap().bart().unwrap();
    (bart.center().to_vec(), bart.spread().to_vec())
}

fn mean(values: [f64; 6]) -> f64 {
    values.iter().sum::<f64>() / 6.0
}

fn sd(values: [f64; 6]) -> f64 {
    (mean(values.map(|value| (value - mean(values)).powi(2))) * 6.0 / 5.0).sqrt()
}

fn noisy<'m>(model: &'m Model, mean: Expr<'m>) -> Distribution<'m> {
    Normal::new(mean, model.random("sigma", HalfNormal::new(50)).unwrap())
}

fn exposure(model: &Model) -> Expr<'_> {
    model.data("exposure", [1e4; 6]).unwrap()
}

#[test]
fn the_center_is_the_best_constant_and_the_spread_follows_the_use() {
    let (log_mean, log_sd) = (mean(COUNTS).ln(), sd(COUNTS.map(|count| (count + 0.5).ln())));
    let (far, log_rate) = (COUNTS.map(|y| y + 1e6), log_mean - 1e4f64.ln());
    let log_rms = 0.5 * mean(COUNTS.map(|y| y * y)).ln();
    #[rustfmt::skip]
    let table: [(&str, Likelihood, _, f64, f64); 12] = [
        ("mean", |m, f| noisy(m, f), COUNTS, mean(COUNTS), sd(COUNTS)),
        ("far from zero", |m, f| noisy(m, f), far, mean(far), sd(far)),
        ("constant response", |_, f| Normal::new(f, 1), [7.0; 6], 7.0, 1.0),
        ("shifted mean", |_, f| Normal::new(f + 100, 1), COUNTS, mean(COUNTS) - 100.0, sd(COUNTS)),
        ("quantile", |_, f| AsymmetricLaplace::new(f, 1, 0.75), COUNTS, 41.0, sd(COUNTS)),
        ("counts", |_, f| Poisson::new(f.exp()), COUNTS, log_mean, log_sd),
        ("equal counts", |_, f| Poisson::new(f.exp()), [20.0; 6], 20f64.ln(), 0.5),
        ("offset", |m, f| Poisson::new((f + exposure(m).log()).exp()), COUNTS, log_rate, log_sd),
        ("exposure", |m, f| Poisson::new(exposure(m) * f.exp()), COUNTS, log_rate, log_sd),
        ("logit", |_, f| Bernoulli::new(f.sigmoid()), OUTCOMES, 0.5f64.ln(), 3.0),
        ("log scale", |_, f| Normal::new(0, f.exp()), COUNTS, log_rms, 1.0),
        ("other link", |_, f| Poisson::new(f.softplus()), [5.0; 6], 5f64.exp_m1().ln(), 1.0),
    ];
    for (case, likelihood, y, best, expected) in table {
        let (center, spread) = defaults(|bart| bart, likelihood, y);
        assert_close(&spread, &[expected], 1e-10, case);
        // The center is pulled a little, and needs to be right only on the scale of the trees.
        assert!((center[0] - best).abs() < 0.05 * expected, "{case}: {center:?}, not {best}");
    }
}

#[test]
fn the_center_stays_finite_where_no_constant_is_best() {
    let table: [(Likelihood, f64, f64); 3] = [
        (|_, f| Poisson::new(f.exp()), 0.0, -1.0),
        (|_, f| Bernoulli::new(f.sigmoid()), 0.0, -1.0),
        (|_, f| Bernoulli::new(f.sigmoid()), 1.0, 1.0),
    ];
    for (likelihood, y, sign) in table {
        let (center, _) = defaults(|bart| bart, likelihood, [y; 6]);
        assert!((2.0..15.0).contains(&(sign * center[0])), "all {y}: {center:?}");
    }
}

#[test]
fn two_variables_in_a_sum_share_the_best_constant() {
    let (model, x) = (Model::new(), counting(6));
    let [f, g] = ["f", "g"].map(|name| model.bart(name, Bart::new(&x)).unwrap());
    model.observe("y", Poisson::new((f + g).exp()), COUNTS).unwrap();
    let graph = finish(&model);
    let centers = ["f", "g"].map(|name| graph.variable(name).unwrap().bart().unwrap().center()[0]);
    assert_close(&[centers[0] + centers[1]], &[mean(COUNTS).ln()], 0.01, "sum");
    assert!(centers.iter().all(|center| center.abs() < 5.0), "{centers:?}");
}

#[test]
fn each_output_has_its_own() {
    let y = COUNTS.map(|count| 1e4 * count);
    let likelihood: Likelihood = |_, f| Normal::new(f.row(0), f.row(1).exp());
    let settings: [fn(Bart<'_>) -> Bart<'_>; 2] =
        [|bart| bart.shape(2), |bart| bart.shape(2).separate_trees(true)];
    for settings in settings {
        let (center, spread) = defaults(settings, likelihood, y);
        assert_close(&spread, &[sd(y), 1.0], 1e-10, "spread");
        assert!((center[0] - mean(y)).abs() < 0.05 * sd(y), "{center:?}");
        assert!((center[1] - (sd(y) * (5f64 / 6.0).sqrt()).ln()).abs() < 0.05, "{center:?}");
    }
}

#[test]
fn given_numbers_are_used_as_they_are() {
    let given = defaults(|bart| bart.center(-4.0).spread(0.1), noisy, COUNTS);
    assert_eq!(given, (vec![-4.0], vec![0.1]));
}

#[test]
fn the_spread_is_that_of_what_other_terms_leave() {
    const ROWS: usize = 60;
    let column = |step: f64| Vec::from_iter((0..ROWS).map(|row| (row as f64 * step).fract()));
    let (own, z, offset) = (column(0.618_034), column(0.414_214), column(0.732_051));
    let mut y: Vec<_> = (0..ROWS).map(|i| 7.0 + own[i] + 1e4 * z[i] + 1e6 * offset[i]).collect();
    y[5] = 1e9;
    let model = Model::new();
    let f = model.bart("f", Bart::new(&counting(ROWS as u32))).unwrap();
    let slope = model.random("slope", Normal::new(0, 1e5)).unwrap();
    let mu = f + slope * model.data("z", z).unwrap() + 1e6 * model.data("offset", offset).unwrap();
    model.observe("y", StudentT::new(4, mu, 0.3), y).unwrap();
    let graph = finish(&model);
    let bart = graph.variable("f").unwrap().bart().unwrap();
    assert_close(bart.spread(), &[12f64.sqrt().recip()], 0.05, "spread");
    assert!((bart.center()[0] - 7.5).abs() < 0.2, "{:?}", bart.center());
}

#[test]
fn a_forest_times_data_gets_the_spread_that_the_product_needs() {
    let (_, spread) = defaults(|bart| bart, |m, f| noisy(m, exposure(m) * f), COUNTS);
    assert_close(&spread, &[sd(COUNTS) / 1e4], 1e-10, "spread");
}
