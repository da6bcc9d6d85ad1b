//! Under the default priors, a GLM with unscaled columns agrees with maximum likelihood.

use crate::simulation::{Fitted, normal, rng, sigmoid};
use arboleda_diagnostics::{ess_bulk, mcse_mean, mcse_sd};
use arboleda_formula::Likelihood::{self, Bernoulli, Normal, Poisson};
use arboleda_formula::Regression;
use arboleda_samplers::Sampling;
use ndarray::{Array1, Array2, Axis, aview1};
use rand::RngExt;

const ROWS: usize = 1000;
const NAMES: [&str; 5] = ["mu_intercept", "mu_year", "mu_income", "mu_dose", "mu_arm"];

/// By Gauss-Jordan elimination, which needs no pivoting for a positive definite matrix.
pub fn inverse(mut matrix: Array2<f64>) -> Array2<f64> {
    let mut inverse = Array2::eye(matrix.nrows());
    for pivot in 0..matrix.nrows() {
        let column = matrix.column(pivot).to_owned();
        for half in [&mut matrix, &mut inverse] {
            let scaled = &half.row(pivot) / column[pivot];
            for (mut row, factor) in half.rows_mut().into_iter().zip(&column) {
                row.scaled_add(-factor, &scaled);
            }
            half.row_mut(pivot).assign(&scaled);
        }
    }
    inverse
}

/// Estimates and standard errors by Newton's method. Each row has the response first.
fn maximum_likelihood(family: Likelihood, rows: &[[f64; 5]]) -> (Array1<f64>, Array1<f64>) {
    let mut x = Array2::from(rows.to_vec());
    let y = x.column(0).to_owned();
    x.column_mut(0).fill(1.0);
    let mut estimates = Array1::zeros(NAMES.len());
    for step in 0.. {
        let sums: Array1<f64> = x.dot(&estimates);
        let (means, weights) = match family {
            Poisson => (sums.exp(), sums.exp()),
            Bernoulli => (sums.mapv(sigmoid), sums.mapv(|sum| sigmoid(sum) * sigmoid(-sum))),
            _ => (sums, Array1::ones(ROWS)),
        };
        let residuals = &y - means;
        let covariance = inverse((&x.t() * &weights).dot(&x));
        if step == 25 {
            let noise = residuals.dot(&residuals) / (ROWS - NAMES.len()) as f64;
            let dispersion = if family == Normal { noise } else { 1.0 };
            return (estimates, (&covariance.diag() * dispersion).sqrt());
        }
        estimates += &covariance.dot(&x.t().dot(&residuals));
    }
    unreachable!()
}

fn agrees(family: Likelihood) {
    let rng = &mut rng(family as u64);
    let row = |_| {
        let (year, dose) = (rng.random_range(1990..2020).into(), 1e-4 * rng.random::<f64>());
        let x = [year, 6e4 + 2e4 * normal(rng), dose, rng.random_range(0..2).into()];
        let sum = -40.0 + aview1(&x).dot(&aview1(&[0.02, -1e-5, 8e3, 0.3]));
        let y = match family {
            Poisson => rng.sample(rand_distr::Poisson::new(sum.exp()).unwrap()),
            Bernoulli => rng.random_bool(sigmoid(sum)).into(),
            _ => 1e6 + 1e5 * (sum + normal(rng)),
        };
        [y, x[0], x[1], x[2], x[3]]
    };
    let rows: Vec<_> = (0..ROWS).map(row).collect();
    let regression = Regression::new("y ~ year + income + dose + factor(arm)", family).unwrap();
    let settings = Sampling::default().chains(2).tune(500).seed(1);
    let fitted = Fitted::new(&regression, "y,year,income,dose,arm", &rows, settings);
    assert_eq!(fitted.divergences(), 0);

    let (estimates, errors) = maximum_likelihood(family, &rows);
    for ((name, estimate), error) in NAMES.into_iter().zip(estimates).zip(errors) {
        let draws = (fitted.draws(name).remove_axis(Axis(2)) - estimate) / error;
        assert_standard_normal(&draws, ROWS, &format!("{family} {name}"));
    }
}

/// Checks draws of an estimate from so many `rows`, in standard errors from maximum likelihood.
pub fn assert_standard_normal(draws: &Array2<f64>, rows: usize, name: &str) {
    let (mean, sd, ess) = (draws.mean().unwrap(), draws.std(1.0), ess_bulk(draws.view()));
    let found = format!("{name}: {mean:.3} ± {sd:.3} standard errors, ESS {ess:.0}");
    println!("{found}");
    // The exact posterior differs from its normal approximation by the order of 1 / sqrt(n).
    let skew = 2.0 / (rows as f64).sqrt();
    assert!(mean.abs() < skew + 4.0 * mcse_mean(draws.view()), "{found}");
    assert!((sd - 1.0).abs() < 4.0 * mcse_sd(draws.view()), "{found}");
    assert!(ess > 400.0, "{found}");
}

#[test]
fn linear_regression() {
    agrees(Normal);
}

#[test]
fn poisson_regression() {
    agrees(Poisson);
}

#[test]
fn logistic_regression() {
    agrees(Bernoulli);
}
