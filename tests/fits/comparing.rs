//! PSIS-LOO of whole fits, and their comparison.

use crate::{Result, SURVEY, assert_refused, brief, modest, noise};
use arboleda::prelude::*;
use std::f64::consts::TAU;

/// `y ~ Normal(mu, sigma)` with `mu ~ Normal(0, 1)`, as one observed variable for each part of `y`.
fn mean_of(parts: &[&[f64]], sigma: f64, settings: Sampling) -> Result<Fit> {
    let model = Model::new();
    let mu = model.random("mu", Normal::new(0.0, 1.0))?;
    for (index, &y) in parts.iter().enumerate() {
        model.observe(&format!("y{index}"), Normal::new(mu, sigma), y)?;
    }
    Ok(sample(&model, settings)?)
}

#[test]
fn loo_matches_exact_leave_one_out_across_chunks_and_variables() -> Result {
    let y = noise(4500, 5);
    let fit = mean_of(&[&y[..4400], &y[4400..]], 1.0, modest().draws(1000))?;
    assert!(fit.fitted().chunks(&[arboleda::Quantity::LogDensity("y0")])?.count() > 1);
    let loo = fit.loo()?;
    assert_eq!((loo.pointwise().len(), loo.warning()), (y.len(), None));

    let (sum, precision) = (y.iter().sum::<f64>(), y.len() as f64);
    let error_of_mean = fit.summary().get("mu").unwrap().mcse_mean;
    for (y, found) in y.iter().zip(loo.pointwise()) {
        let (residual, variance) = (y - (sum - y) / precision, 1.0 + 1.0 / precision);
        let exact = -0.5 * (residual * residual / variance + (TAU * variance).ln());
        // An error in the posterior mean moves the log density by the residual times as much.
        assert!((found.elpd - exact).abs() < 4.0 * error_of_mean * (residual.abs() + 0.1));
    }
    Ok(())
}

#[test]
fn the_fit_with_the_true_noise_wins() -> Result {
    let y = noise(200, 6);
    let (wide, right) = (mean_of(&[&y], 3.0, modest())?, mean_of(&[&y], 1.0, modest())?);
    let comparison = Fit::compare([("wide", &wide), ("right", &right)])?;
    assert_eq!(comparison.fits()[0].name, "right");
    assert!(comparison.fits()[1].is_clearly_worse());
    Ok(())
}

#[test]
fn a_density_is_not_compared_with_a_probability() -> Result {
    let counts = [1.0, 0.0, 3.0, 2.0];
    let model = Model::new();
    model.observe("y", Poisson::new(model.random("mu", Exponential::new(1.0))?), counts)?;
    let (mass, density) = (sample(&model, brief())?, mean_of(&[&counts], 1.0, brief())?);
    for fits in [[("a", &mass), ("b", &density)], [("b", &density), ("a", &mass)]] {
        assert_refused(
            Fit::compare(fits),
            "`a` gives each observation a probability (Poisson) and `b` a density (Normal)",
        );
    }
    Fit::compare([("a", &mass), ("b", &mass)])?;
    Ok(())
}

#[test]
fn only_posteriors_of_the_same_observations_are_compared() -> Result {
    let fit = |y: &[f64]| mean_of(&[y], 1.0, brief());
    let (first, shorter, swapped) =
        (fit(&[1.0, 2.0, 3.0])?, fit(&[1.0, 2.0])?, fit(&[1.0, 3.0, 2.0])?);
    assert_refused(
        Fit::compare([("a", &first), ("b", &shorter)]),
        "`a` has 3 observations and `b` has 2",
    );
    assert_refused(
        Fit::compare([("a", &first), ("b", &first), ("c", &swapped)]),
        "`b` and `c` differ in observation 2",
    );
    assert_refused(Fit::compare([("a", &first)]), "at least 2");
    assert_refused(SURVEY.prior()?.loo(), "from the prior");
    Ok(())
}
