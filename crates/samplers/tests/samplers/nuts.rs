//! NUTS on its own.

use crate::{Known, Run};
use arboleda_model::families::{Beta, Binomial, Gamma, HalfCauchy, Normal, Poisson};
use arboleda_model::{Error, Model};
use arboleda_samplers::Sampling;

const EFFECTS: [f64; 8] = [28.0, 8.0, -3.0, 7.0, -1.0, 1.0, 18.0, 12.0];
const ERRORS: [f64; 8] = [15.0, 10.0, 16.0, 11.0, 9.0, 11.0, 10.0, 18.0];

#[test]
fn conjugate_posteriors_on_very_different_scales() -> Result<(), Error> {
    let model = Model::new();
    let mean = model.random("mean", Normal::new(0.0, 2000.0))?;
    model.observe("heights", Normal::new(mean, 1000.0), [3000.0, 5000.0])?;
    let rate = model.random("rate", Gamma::new(2.0, 1.0))?;
    model.observe("counts", Poisson::new(rate), [4000.0, 4100.0, 3900.0])?;
    let chance = model.random("chance", Beta::new(1.0, 2.0))?;
    model.observe("hits", Binomial::new(10.0, chance), [0.0, 1.0])?;

    let run = Run::new(&model, Sampling::default().draws(5000));
    Known::exactly(8000.0 / 2.25, 1000.0 / 1.5).check("mean", run.scalar("mean").view());
    Known::exactly(12_002.0 / 4.0, 12_002f64.sqrt() / 4.0).check("rate", run.scalar("rate").view());
    Known::exactly(2.0 / 23.0, (42.0f64 / 24.0).sqrt() / 23.0)
        .check("chance", run.scalar("chance").view());
    Ok(())
}

fn eight_schools(centred: bool) -> Result<Model, Error> {
    let model = Model::new();
    let errors = model.data("errors", ERRORS)?;
    let mu = model.random("mu", Normal::new(0.0, 5.0))?;
    let tau = model.random("tau", HalfCauchy::new(5.0))?;
    let theta = if centred {
        model.random("theta", Normal::new(mu, tau).over("row"))?
    } else {
        mu + tau * model.random("z", Normal::new(0.0, 1.0).over("row"))?
    };
    model.observe("y", Normal::new(theta, errors), EFFECTS)?;
    Ok(model)
}

/// The posteriors of mu and tau: given tau everything is normal, and tau is summed on a grid.
fn eight_schools_by_quadrature() -> [Known; 2] {
    let mut sums = [0.0; 5];
    for tau in (0..40_000).map(|i| (f64::from(i) + 0.5) * 0.005) {
        let precisions = ERRORS.map(|error| (error * error + tau * tau).recip());
        let moment = |power| {
            precisions
                .iter()
                .zip(EFFECTS)
                .map(|(precision, y)| precision * y.powi(power))
                .sum::<f64>()
        };
        let variance = (0.04 + moment(0)).recip();
        let mu = variance * moment(1);
        let evidence =
            (variance * precisions.iter().product::<f64>() * (mu * moment(1) - moment(2)).exp())
                .sqrt();
        let weight = evidence / (25.0 + tau * tau);
        sums.iter_mut()
            .zip([1.0, mu, mu * mu + variance, tau, tau * tau])
            .for_each(|(sum, value)| *sum += weight * value);
    }
    let sums = sums.map(|sum| sum / sums[0]);
    [1, 3].map(|i| Known::exactly(sums[i], (sums[i + 1] - sums[i] * sums[i]).sqrt()))
}

#[test]
fn the_non_centred_eight_schools_are_recovered() -> Result<(), Error> {
    let [mu, tau] = eight_schools_by_quadrature();
    assert!((mu.mean - 4.4).abs() < 0.05 && (tau.mean - 3.6).abs() < 0.05);
    let run = Run::new(&eight_schools(false)?, Sampling::default().draws(10_000));
    mu.check("mu", run.scalar("mu").view());
    tau.check("tau", run.scalar("tau").view());
    Ok(())
}

#[test]
fn the_centred_eight_schools_diverge() -> Result<(), Error> {
    assert!(Run::new(&eight_schools(true)?, Sampling::default()).divergences() > 0);
    Ok(())
}
