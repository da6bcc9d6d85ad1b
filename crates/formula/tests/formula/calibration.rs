//! When the function is drawn from the prior, 90% intervals cover it in exactly 90% of rows.

use crate::simulation::{Fitted, graph_of, is_covered, rng};
use crate::{mean, prior_draw, sd};
use arboleda_formula::Likelihood::{self, *};
use arboleda_formula::Regression;
use arboleda_model::Input;
use arboleda_samplers::{Sampling, sample};
use ndarray::Axis;
use rand::RngExt;

const ROWS: usize = 60;
const REPLICATES: u64 = 40;

/// A regression whose prior owes nothing to the data.
fn regression(family: Likelihood) -> Regression {
    let trials = if matches!(family, Binomial | BetaBinomial) { "| trials(5)" } else { "" };
    let formula = format!("y {trials} ~ bart(a, b, m=5, center=1, spread=0.5)");
    let prior = match family {
        Normal | StudentT | AsymmetricLaplace | LogNormal => Some("sigma ~ gamma(4, 10)"),
        NegativeBinomial | Gamma | ZeroInflatedNegativeBinomial => Some("alpha ~ gamma(4, 1)"),
        Weibull | HurdleNegativeBinomial | HurdleGamma => Some("alpha ~ gamma(4, 1)"),
        Beta | BetaBinomial => Some("phi ~ gamma(20, 1)"),
        Ordinal => Some("cutpoints_gap ~ gamma(8, 6)"),
        _ => None,
    };
    prior
        .into_iter()
        .try_fold(Regression::new(&formula, family).unwrap(), Regression::prior)
        .unwrap()
}

/// The share of rows that one simulation covers.
fn coverage(family: Likelihood, seed: u64) -> f64 {
    let (regression, rng) = (regression(family), &mut rng(seed));
    let placeholder = |row: usize| match family {
        Categorical | Ordinal => (row % 3) as f64,
        Beta => 0.5,
        _ => 1.0,
    };
    let rows: Vec<_> =
        (0..ROWS).map(|row| [placeholder(row), rng.random(), rng.random()]).collect();
    let graph = graph_of(&regression, "y,a,b", &rows);
    let [truth, y] = prior_draw(&graph, ["mu", "y"], seed);
    // The graph is kept, since the center of the cut points weights them by the data.
    let values =
        |input: &Input| if input.is_observed() { y.clone() } else { input.values().into() };
    let graph = graph.clone().restore(graph.inputs().iter().map(values).collect()).unwrap();

    let settings = Sampling::default().chains(1).tune(150).draws(300).moves(4).seed(seed + 1);
    let mu = Fitted { samples: sample(&graph, settings, &()).unwrap(), graph }.draws("mu");
    let covers = |(draws, truth)| f64::from(is_covered(draws, truth, 0.5));
    mean(&mu.axis_iter(Axis(2)).zip(truth).map(covers).collect::<Vec<_>>())
}

#[test]
fn intervals_of_mu_are_calibrated_in_each_family() {
    for family in Likelihood::ALL {
        let shares: Vec<_> =
            (0..REPLICATES).map(|i| coverage(family, 1000 * family as u64 + 2 * i)).collect();
        let (found, error) = (mean(&shares), sd(&shares) / (shares.len() as f64).sqrt());
        let report =
            format!("{family}: coverage {found:.3} ± {error:.3} in {} simulations", shares.len());
        println!("{report}");
        assert!(error < 0.04, "too few simulations to tell: {report}");
        assert!((found - 0.9).abs() < 4.0 * error, "{report}");
    }
}
