//! Seeded property tests: how a table and its terms are written changes no default prior.
//!
//! The likelihood depends only on the linear predictor, so equal priors of it make equal fits.

use crate::prior_draw;
use crate::simulation::{Rng, graph_of, normal, rng};
use arboleda_formula::Likelihood::{self, *};
use arboleda_formula::Regression;
use arboleda_model::{Draw, Graph, Quantity, Replay, Role};
use ndarray::{Array1, Array2};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rand::RngExt;
use std::f64::consts::TAU;

const ROWS: usize = 24;

/// Ways to write the span of a constant, `a`, its square, `b` and the three levels of `g`.
const CODINGS: [&str; 6] = [
    "a + I(a^2) + b + factor(g)",
    "I(a + 2000) + I((a + 2000)^2) + I(b * 1e-8) + factor(g)",
    "factor(g) + I(a - b) + I(a + b + 7) + I(a^2 - 3 * b)",
    "0 + factor(g) + a + I(a^2) + b",
    "0 + I(g^0) + g + I(g^2) + a + I(a^2) + b",
    "factor(reversed) + b + I(a^2) + a",
];

fn response(family: Likelihood, row: usize, rng: &mut Rng) -> f64 {
    match family {
        Bernoulli | Categorical | Ordinal => (row % 2) as f64,
        Normal | StudentT | AsymmetricLaplace | Gamma | Weibull => 50.0 + normal(rng),
        LogNormal => normal(rng).exp(),
        Beta => rng.random_range(0.1..0.9),
        _ => rng.random_range(0..6).into(),
    }
}

/// The prior mean and covariance of the linear predictor of a model without trees.
fn moments(graph: &Graph, family: Likelihood) -> (Array1<f64>, Array2<f64>) {
    let free: Vec<_> = graph.variables().iter().filter(|v| v.role() == Role::Free).collect();
    let densities = free.iter().map(|variable| Quantity::LogDensity(variable.name()));
    let mu = if family == Ordinal { Quantity::Mean("y") } else { Quantity::Value("mu") };
    let quantities: Vec<_> = densities.chain([mu]).collect();
    let mut replay = Replay::new(graph, &quantities).unwrap();
    let mut predictor = |moved: Option<usize>| {
        let parameters =
            (0..graph.parameter_count()).map(|i| f64::from(moved == Some(i))).collect();
        replay.run(&Draw { parameters, forests: Vec::new() }, 0).unwrap();
        let mu = replay.values(free.len()).iter().take(ROWS).map(|&mu| match family {
            Normal | StudentT | AsymmetricLaplace | LogNormal => mu,
            Bernoulli | Binomial | Beta | BetaBinomial | Categorical | Ordinal => {
                (mu / (1.0 - mu)).ln()
            }
            _ => mu.ln(),
        });
        let densities: Vec<_> = (0..free.len()).flat_map(|i| replay.values(i).to_vec()).collect();
        (Array1::from_iter(mu), densities)
    };
    // What is sampled for the terms is normal around zero, so its density there gives its sd.
    let (mean, densities) = predictor(None);
    let effect = |i: usize| (predictor(Some(i)).0 - &mean) * (-densities[i]).exp() / TAU.sqrt();
    let effects: Vec<_> = (0..densities.len()).flat_map(effect).collect();
    let effects = Array2::from_shape_vec((densities.len(), ROWS), effects).unwrap();
    (mean, effects.t().dot(&effects))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn recoding_the_terms_changes_nothing(seed: u64, family in select(&Likelihood::ALL[..]), coding in select(&CODINGS[1..])) {
        prop_assume!(family != Ordinal || !coding.starts_with('0'));
        let rng = &mut rng(seed);
        let row = |row| {
            let level = [0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 2.0][row % 8];
            [response(family, row, rng), 10.0 * normal(rng), normal(rng).exp(), level, 2.0 - level]
        };
        let rows: Vec<_> = (0..ROWS).map(row).collect();
        let trials = if matches!(family, Binomial | BetaBinomial) { "| trials(6)" } else { "" };
        let [(mean, covariance), (other_mean, other_covariance)] = [CODINGS[0], coding].map(|terms| {
            let regression = Regression::new(&format!("y {trials} ~ {terms}"), family).unwrap();
            moments(&graph_of(&regression, "y,a,b,g,reversed", &rows), family)
        });
        prop_assert!(covariance.diag().iter().all(|&variance| variance > 1.0));
        prop_assert!((mean - other_mean).iter().all(|gap| gap.abs() < 1e-6));
        prop_assert!((covariance - other_covariance).iter().all(|gap| gap.abs() < 1e-5));
    }

    #[test]
    fn units_and_an_offset_on_both_sides_change_nothing(
        seed: u64,
        family in select(&[Normal, StudentT, AsymmetricLaplace][..]),
        step in select(&[1e-9, 0.5][..]),
        has_sigma_forest: bool,
        (shift, exponent) in (-1e3..1e3f64, -6..6),
    ) {
        let (rng, unit) = (&mut rng(seed), 10f64.powi(exponent));
        let row = |row: usize| {
            let (x, z) = (normal(rng), normal(rng));
            [step * ((x.sin() + z + normal(rng)) / step).round(), x, z, (row % 5) as f64, 0.0]
        };
        let plain: Vec<_> = (0..2 * ROWS).map(row).collect();
        let moved = |&[y, x, z, g, _]: &[f64; 5]| {
            let offset = 1e3 * normal(rng);
            [unit * (y + shift + offset), x + shift, z / unit, g, unit * offset]
        };
        let moved: Vec<_> = plain.iter().map(moved).collect();

        let regression = Regression::new("y ~ bart(x) + z + (1 | g) + offset(b)", family).unwrap();
        let regression = has_sigma_forest.then_some("sigma ~ bart(x)").into_iter().try_fold(regression, Regression::formula).unwrap();
        let [[mu, sigma], [moved_mu, moved_sigma]] = [&plain, &moved].map(|rows| prior_draw(&graph_of(&regression, "y,x,z,g,b", rows), ["mu", "sigma"], seed));
        for (row, (mu, moved_mu)) in mu.iter().zip(moved_mu).enumerate() {
            let back = (moved_mu - moved[row][4]) / unit - shift;
            prop_assert!((back - mu).abs() < 1e-5, "{back} is not {mu}");
        }
        prop_assert!((moved_sigma[0] / unit / sigma[0] - 1.0).abs() < 1e-5);
    }
}
