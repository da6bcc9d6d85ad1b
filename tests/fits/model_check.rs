//! The checks of the model: each finds its fault, and keeps quiet without it.

use crate::*;
use arboleda::ModelCheck;
use arboleda::diagnostics::Finding;

/// A response for each `x`, drawn by `draw` from the mean `exp(1 + x)`.
fn simulated(
    rows: usize,
    seed: u64,
    draw: impl Fn(f64, &mut Xoshiro256PlusPlus) -> f64,
) -> (Vec<f64>, Vec<f64>) {
    let (x, mut rng) = (uniform(rows, seed), Xoshiro256PlusPlus::seed_from_u64(seed + 1000));
    let y = x.iter().map(|x| draw((1.0 + x).exp(), &mut rng)).collect();
    (x, y)
}

fn poisson(mean: f64, rng: &mut Xoshiro256PlusPlus) -> f64 {
    rng.sample(rand_distr::Poisson::new(mean).unwrap())
}

fn negative_binomial(alpha: f64) -> impl Fn(f64, &mut Xoshiro256PlusPlus) -> f64 {
    move |mean, rng| poisson(rng.sample(rand_distr::Gamma::new(alpha, mean / alpha).unwrap()), rng)
}

fn inflated(mean: f64, rng: &mut Xoshiro256PlusPlus) -> f64 {
    if rng.random_bool(0.3) { 0.0 } else { poisson(mean, rng) }
}

fn normal(mean: f64, rng: &mut Xoshiro256PlusPlus) -> f64 {
    mean + rng.sample::<f64, _>(StandardNormal)
}

fn quick() -> Sampling {
    brief().tune(150).draws(100)
}

/// Fits a formula, with priors, to the columns `x` and `y`.
fn fitted(
    (x, y): (Vec<f64>, Vec<f64>),
    family: &str,
    formula: &str,
    priors: &[&str],
) -> Result<Fit> {
    let folder = tempfile::tempdir()?;
    let rows: String = x.iter().zip(y).map(|(x, y)| format!("{x},{y}\n")).collect();
    std::fs::write(folder.path().join("table.csv"), format!("x,y\n{rows}"))?;
    let regression = Regression::new(formula, family.parse()?)?;
    let regression = priors.iter().try_fold(regression, |all, prior| all.prior(prior))?;
    Ok(sample(&regression.build(&Table::read(folder.path().join("table.csv"))?)?.model, quick())?)
}

fn check_line(data: (Vec<f64>, Vec<f64>), family: &str, priors: &[&str]) -> Result<ModelCheck> {
    Ok(fitted(data, family, "y ~ x", priors)?.model_check()?)
}

#[track_caller]
fn assert_says(check: &ModelCheck, phrases: &[&str]) {
    let text = check.to_string();
    assert!(!check.is_passed() && phrases.iter().all(|phrase| text.contains(phrase)), "{text}");
}

#[track_caller]
fn assert_passes(check: &ModelCheck) {
    assert!(check.is_passed(), "{check}");
}

#[test]
fn models_that_made_their_data_pass() -> Result {
    for (seed, rows) in [15, 40, 100, 300].into_iter().enumerate() {
        let seed = seed as u64;
        let gamma = |mean, rng: &mut Xoshiro256PlusPlus| {
            rng.sample(rand_distr::Gamma::new(2.0, mean / 2.0).unwrap())
        };
        for (family, data) in [
            ("poisson", simulated(rows, seed, poisson)),
            ("poisson", simulated(rows, seed, |mean, rng| poisson(mean / 30.0, rng))),
            ("negative-binomial", simulated(rows, seed, negative_binomial(0.5))),
            ("zero-inflated-poisson", simulated(rows, seed, inflated)),
            ("gamma", simulated(rows, seed, gamma)),
            ("student-t", simulated(rows, seed, normal)),
            ("normal", simulated(rows, seed, |mean, rng| normal(mean, rng).round())),
        ] {
            assert_passes(&check_line(data, family, &[])?);
        }
    }
    assert_passes(
        &fitted(simulated(200, 1, poisson), "poisson", "y ~ bart(x, m=10)", &[])?.model_check()?,
    );
    assert_passes(
        &fitted(simulated(200, 1, normal), "normal", "y ~ bart(x, m=10)", &[])?.model_check()?,
    );
    Ok(())
}

#[test]
fn a_misfit_that_is_certain_but_slight_passes() -> Result {
    // The variance is 15% too high, which these rows put seven standard errors out.
    let slight = |mean, rng: &mut _| negative_binomial(mean / 0.15)(mean, rng);
    assert_passes(&check_line(simulated(6000, 1, slight), "poisson", &[])?);
    Ok(())
}

#[test]
fn scatter_that_the_family_lacks_is_found_under_trees_too() -> Result {
    let data = simulated(300, 1, negative_binomial(2.0));
    let fit = fitted(data, "poisson", "y ~ bart(x, m=10)", &[])?;
    let check = fit.model_check()?;
    assert_says(&check, &["`y` is overdispersed", "--family negative-binomial"]);
    assert_eq!(check, fit.model_check()?);
    assert!(fit.report("")?.contains("<code>y</code> is overdispersed"));

    let regular = |mean: f64, rng: &mut Xoshiro256PlusPlus| {
        rng.sample(rand_distr::Binomial::new(10, mean / 10.0).unwrap()) as f64
    };
    let check = check_line(simulated(300, 1, regular), "poisson", &[])?;
    assert_says(&check, &["`y` is underdispersed", "--family binomial"]);
    Ok(())
}

#[test]
fn too_few_and_too_many_zeros_are_found() -> Result {
    let check = check_line(simulated(400, 1, inflated), "poisson", &[])?;
    assert_says(&check, &["too few zeros", "--family zero-inflated-poisson"]);
    let never_zero = |mean: f64, rng: &mut _| 1.0 + negative_binomial(1.0)(mean / 3.0, rng);
    let check = check_line(simulated(400, 1, never_zero), "negative-binomial", &[])?;
    assert_says(&check, &["too many zeros", "is 0 in 0.0% of the rows", "y | trunc(lb=1)"]);
    Ok(())
}

#[test]
fn a_skewed_response_is_found_unless_only_a_quantile_is_modelled() -> Result {
    let skewed = || simulated(300, 1, |mean, rng| mean * normal(0.0, rng).exp());
    assert_says(&check_line(skewed(), "normal", &[])?, &["another shape", "--family gamma"]);
    assert_passes(&check_line(skewed(), "asymmetric-laplace", &[])?);
    Ok(())
}

#[test]
fn a_prior_in_conflict_is_named_as_the_user_knows_it() -> Result {
    // The slope is near 4.6, and sigma near 1.
    let with = |prior| check_line(simulated(200, 1, normal), "normal", &[prior]);
    for (prior, name) in [
        ("mu_x ~ normal(0, 0.3)", "mu_x"),
        ("mu_x ~ laplace(0, 0.1)", "mu_x"),
        ("mu_intercept ~ normal(-2, 0.3)", "mu_intercept"),
        ("sigma ~ exponential(50)", "sigma"),
        ("sigma ~ gamma(100, 10)", "sigma"),
    ] {
        let check = with(prior)?;
        assert_says(
            &check,
            &[&format!("prior of `{name}` conflicts"), &format!("--prior '{name} ~")],
        );
        assert!(!check.to_string().contains("__"), "{check}");
    }
    for harmless in
        ["mu_x ~ normal(4.6, 0.01)", "mu_x ~ cauchy(0, 1)", "sigma ~ half-normal(10000)"]
    {
        assert_passes(&with(harmless)?);
    }
    Ok(())
}

#[test]
fn less_noise_than_the_prior_expected_is_no_conflict() -> Result {
    // Sigma is five standard deviations below its prior's median, which hardly moves it.
    assert_passes(&check_line(simulated(400, 1, normal), "normal", &["sigma ~ log-normal(5, 1)"])?);
    Ok(())
}

#[test]
fn a_bound_of_a_uniform_prior_is_found_only_where_it_binds() -> Result {
    let with = |prior| check_line(simulated(200, 1, normal), "normal", &[prior]);
    assert_says(&with("mu_x ~ uniform(0, 3)")?, &["`mu_x` is pressed against 3,"]);
    assert_says(&with("sigma ~ uniform(1.3, 10)")?, &["`sigma` is pressed against 1.3,"]);
    assert_passes(&with("sigma ~ uniform(0, 1000)")?);
    Ok(())
}

#[test]
fn trees_that_need_more_than_their_spread_are_found() -> Result {
    let data = simulated(200, 1, normal);
    let check = fitted(data, "normal", "y ~ bart(x, m=10, spread=0.02)", &[])?.model_check()?;
    assert_says(&check, &["`leaf_sd` of `mu_bart` is pressed", "spread=0.08"]);
    Ok(())
}

#[test]
fn a_scale_at_its_floor_is_found_however_the_floor_is_written() -> Result {
    let x = uniform(200, 1);
    let check = |by_row: bool, noise_of: fn(f64) -> f64| -> Result<Vec<Finding>> {
        let model = Model::new();
        let sigma = match by_row {
            false => 0.5 + model.random("excess", LogNormal::new(0.0, 1.0))?,
            true => {
                let data = Data::new().with("x", &x);
                let free =
                    model.bart("g", Bart::new(&data).trees(5).center(0.0).spread(3.0))?.exp();
                (0.25 + free * free).sqrt()
            }
        };
        let y: Vec<_> = x.iter().zip(noise(200, 2)).map(|(&x, z)| noise_of(x) * z).collect();
        model.observe("y", Normal::new(model.random("mu", Normal::new(0.0, 1.0))?, sigma), y)?;
        let mut findings = sample(&model, quick())?.model_check()?.findings().to_vec();
        findings.retain(|finding| !matches!(finding, Finding::Shape { .. }));
        Ok(findings)
    };
    let share_at_floor = |findings: Vec<Finding>| match findings[..] {
        [Finding::ScaleAtFloor { parameter: "sigma", floor: 0.5, share, .. }] => share,
        _ => panic!("{findings:?}"),
    };
    assert_eq!(share_at_floor(check(false, |_| 0.01)?), 1.0);
    let half = share_at_floor(check(true, |x| if x < 0.5 { 0.01 } else { 3.0 })?);
    assert!((0.4..0.6).contains(&half), "{half}");
    assert_eq!(check(false, |_| 1.0)?, []);
    assert_eq!(check(true, |x| 1.0 + x)?, []);
    Ok(())
}

#[test]
fn too_few_draws_or_those_of_the_prior_do_not_pass() -> Result {
    assert_says(&SURVEY.model_check()?, &["too few draws"]);
    assert_refused(SURVEY.prior()?.model_check(), "from the prior");
    Ok(())
}
