//! Each family recovers a known function, with 90% intervals that cover about 90%.
//!
//! The data come from `rand_distr` alone, so a wrong parametrisation in the model shows.

use crate::simulation::{Fitted, Rng, is_covered, normal, rng, sigmoid};
use crate::{mean, sd};
use arboleda_formula::Likelihood::{self, *};
use arboleda_formula::Regression;
use arboleda_model::Quantity;
use arboleda_samplers::Sampling;
use ndarray::Axis;
use rand::RngExt;
use rand_distr::Exp1;

const ROWS: usize = 500;
const REPLICATES: u64 = 2;
const QUANTILE: f64 = 0.8;
const TRIALS: u64 = 12;
const SIGMA: f64 = 0.5;
const NU: f64 = 4.0;
const ALPHA: f64 = 5.0;
const PSI: f64 = 0.7;
const GAP: f64 = 1.8;

/// The rows of a fit share their errors, and are worth about this many independent intervals.
const INTERVALS_IN_A_FIT: f64 = 15.0;

fn function(a: f64, b: f64) -> f64 {
    (5.0 * a).sin() + 2.0 * (b - 0.5)
}

/// For three classes, the probability of the last.
fn true_mu(family: Likelihood, f: f64) -> f64 {
    match family {
        Normal | StudentT | AsymmetricLaplace => 100.0 + f,
        Bernoulli | Binomial => sigmoid(1.5 * f),
        Categorical => f.exp() / (2.0 * f.cosh() + 1.0),
        Ordinal => sigmoid(1.5 * f - 1.0),
        _ => (1.5 + 0.7 * f).exp(),
    }
}

fn respond(family: Likelihood, f: f64, rng: &mut Rng) -> f64 {
    let mu = true_mu(family, f);
    let gamma = rng.sample(rand_distr::Gamma::new(ALPHA, mu / ALPHA).unwrap());
    let count = |rng: &mut Rng, mean| rng.sample(rand_distr::Poisson::new(mean).unwrap());
    let (uniform, exponential): (f64, f64) = (rng.random(), rng.sample(Exp1));
    match family {
        Normal => mu + SIGMA * normal(rng),
        StudentT => mu + SIGMA * rng.sample(rand_distr::StudentT::new(NU).unwrap()),
        AsymmetricLaplace if uniform < QUANTILE => mu - 0.2 * exponential / (1.0 - QUANTILE),
        AsymmetricLaplace => mu + 0.2 * exponential / QUANTILE,
        ZeroInflatedPoisson | ZeroInflatedNegativeBinomial if uniform > PSI => 0.0,
        Poisson | ZeroInflatedPoisson => count(rng, mu),
        NegativeBinomial | ZeroInflatedNegativeBinomial => count(rng, gamma),
        Gamma => gamma,
        Bernoulli => f64::from(uniform < mu),
        Binomial => rng.sample(rand_distr::Binomial::new(TRIALS, mu).unwrap()) as f64,
        Categorical => f64::from(uniform < mu) + f64::from(uniform < mu * (1.0 + (-f).exp())),
        Ordinal => f64::from(uniform < mu) + f64::from(uniform < sigmoid(1.5 * f - 1.0 + GAP)),
        _ => unreachable!("{family} has no simulation"),
    }
}

fn recovers(family: Likelihood, parameters: &[(&str, f64)]) {
    let trials = if family == Binomial { format!("| trials({TRIALS})") } else { String::new() };
    let mut regression = Regression::new(&format!("y {trials} ~ bart(., m=20)"), family).unwrap();
    if family == AsymmetricLaplace {
        regression = regression.quantile(QUANTILE).unwrap();
    }
    let (mut truths, mut squared_errors) = (Vec::new(), Vec::new());
    let (mut covers_mu, mut covers_response) = (Vec::new(), Vec::new());
    for seed in 0..REPLICATES {
        let rng = &mut rng(100 * family as u64 + seed);
        let row = |_| {
            let [a, b, noise] = rng.random::<[f64; 3]>();
            [respond(family, function(a, b), rng), a, b, noise]
        };
        let rows: Vec<_> = (0..ROWS).map(row).collect();
        let settings = Sampling::default().chains(1).tune(200).draws(300).moves(3).seed(seed);
        let fitted = Fitted::new(&regression, "y,a,b,noise", &rows, settings);

        let mu = if family == Ordinal { Quantity::Mean("y") } else { Quantity::Value("mu") };
        let (mu, responses) = (fitted.draws_of(mu), fitted.draws("y"));
        let last_output = mu.len_of(Axis(2)) - ROWS;
        for (row, &[_, a, b, _]) in rows.iter().enumerate() {
            let draws = mu.index_axis(Axis(2), last_output + row);
            let truth = true_mu(family, function(a, b));
            truths.push(truth);
            squared_errors.push((draws.mean().unwrap() - truth).powi(2));
            covers_mu.push(f64::from(is_covered(draws, truth, 0.5)));
            let (fresh, jitter) = (respond(family, function(a, b), rng), rng.random());
            let predicted = responses.index_axis(Axis(2), row);
            covers_response.push(f64::from(is_covered(predicted, fresh, jitter)));
        }
        for &(name, truth) in parameters {
            // All of them are positive, and some skewed.
            let draws = fitted.draws(name).mapv(f64::ln);
            let (mean, sd) = (draws.mean().unwrap(), draws.std(1.0));
            assert!((mean - truth.ln()).abs() < 4.0 * sd, "{name} is {}", mean.exp());
        }
    }

    let error = mean(&squared_errors).sqrt() / sd(&truths);
    let (of_mu, of_response) = (mean(&covers_mu), mean(&covers_response));
    let found = format!("{family}: error {error:.2}, coverage {of_mu:.3} and {of_response:.3}");
    println!("{found}");
    let standard_error = |intervals: f64| (0.9 * 0.1 / (intervals * REPLICATES as f64)).sqrt();
    assert!(error < 0.5, "{found}");
    // The prior allows for rougher functions, so these intervals err on the wide side. The test of
    // calibration, whose functions are from the prior, bounds them from both sides.
    assert!(of_mu > 0.9 - 2.0 * standard_error(INTERVALS_IN_A_FIT), "{found}");
    // The noise is estimated from as many rows as are tested, which doubles the variance.
    assert!((of_response - 0.9).abs() < 3.0 * standard_error(ROWS as f64 / 2.0), "{found}");
}

macro_rules! simulations {
    ($($test:ident: $family:ident $parameters:expr;)*) => {$(
        #[test]
        fn $test() {
            recovers($family, &$parameters);
        }
    )*};
}

simulations! {
    normal_noise: Normal [("sigma", SIGMA)];
    student_t: StudentT [("sigma", SIGMA), ("nu", NU)];
    quantile: AsymmetricLaplace [("sigma", 0.2)];
    poisson: Poisson [];
    negative_binomial: NegativeBinomial [("alpha", ALPHA)];
    gamma: Gamma [("alpha", ALPHA)];
    zero_inflated_poisson: ZeroInflatedPoisson [("psi", PSI)];
    zero_inflated_negative_binomial: ZeroInflatedNegativeBinomial [("psi", PSI), ("alpha", ALPHA)];
    bernoulli: Bernoulli [];
    binomial: Binomial [];
    categorical: Categorical [];
    ordinal: Ordinal [("cutpoints_gap", GAP)];
}

#[test]
fn a_second_formula_recovers_the_noise() {
    let rng = &mut rng(1);
    let true_sigma = |b: f64| if b < 0.5 { 1e3 } else { 5e3 };
    let row = |_| {
        let [a, b] = rng.random::<[f64; 2]>();
        [1e4 * a + true_sigma(b) * normal(rng), a, b]
    };
    let rows: Vec<_> = (0..ROWS).map(row).collect();
    let regression = Regression::new("y ~ bart(a, m=20)", Normal).unwrap();
    let regression = regression.formula("sigma ~ bart(b, m=10)").unwrap();
    let settings = Sampling::default().chains(1).tune(200).draws(300).moves(3).seed(1);
    let sigma = Fitted::new(&regression, "y,a,b", &rows, settings).draws("sigma");
    for side in [0.0..0.45, 0.55..1.0] {
        let on_side = (0..ROWS).filter(|&row| side.contains(&rows[row][2])).collect::<Vec<_>>();
        let ratio = sigma.select(Axis(2), &on_side).mean().unwrap() / true_sigma(side.start);
        let standard_error = (0.5 / on_side.len() as f64).sqrt();
        assert!((ratio - 1.0).abs() < 4.0 * standard_error, "{ratio} for b in {side:?}");
    }
}

#[test]
fn a_response_without_noise_is_fitted_exactly() {
    for step in [0.0, 5.0] {
        let rows: Vec<_> = (0..60).map(|x| [3.0 + step * f64::from(x > 20), x.into()]).collect();
        let regression = Regression::new("y ~ bart(x, m=10)", Normal).unwrap();
        let settings = Sampling::default().chains(1).tune(200).draws(50).moves(3).seed(1);
        let mu = Fitted::new(&regression, "y,x", &rows, settings).draws("mu");
        assert!(mu.indexed_iter().all(|((.., row), mu)| (mu - rows[row][0]).abs() < 0.02));
    }
}

/// Trees can pass through all of a few rows, and each repeated row then rewards a smaller `sigma`.
#[test]
fn repeated_rows_in_a_small_table_leave_its_noise() {
    let rng = &mut rng(1);
    let mut row = |_| {
        let [a, b, c] = [(); 3].map(|()| rng.random::<f64>());
        [a + 0.2 * normal(rng), a, b, c]
    };
    let mut rows: Vec<_> = (0..12).map(&mut row).collect();
    rows.extend_from_within(..2);
    let regression = Regression::new("y ~ bart(.)", Normal).unwrap();
    let settings = Sampling::default().chains(2).seed(1);
    let sigma = Fitted::new(&regression, "y,a,b,c", &rows, settings).draws("sigma");
    let collapsed = sigma.iter().filter(|&&sigma| sigma < 0.01).count();
    // The prior itself has one draw in 2,000 down there.
    assert!(collapsed < sigma.len() / 100, "{collapsed} draws are near the floor");
}
