//! The group `log_prior`: each variable's density on the scale that it is reported on.

use crate::*;
use arboleda_trace::Group;
use std::f64::consts::TAU;

fn normal(x: f64, mean: f64, sd: f64) -> f64 {
    -0.5 * ((x - mean) / sd).powi(2) - sd.ln() - 0.5 * TAU.ln()
}

fn saved_log_prior(fit: &Fit) -> Result<Group> {
    let out = tempfile::tempdir()?;
    fit.save(out.path())?;
    Ok(Group::read(out.path().join("log_prior.arrow"))?)
}

/// `density` takes a value of the variable, and the number of its draw.
#[track_caller]
fn assert_density(fit: &Fit, group: &Group, name: &str, density: impl Fn(f64, usize) -> f64) {
    let values = flat(fit.draws(name).unwrap());
    let stored: &[f64] = group.variable(name).expect(name).values.as_slice().unwrap();
    assert_eq!(stored.len(), values.len());
    let width = values.len() / fit.raw_draws().len();
    for (i, (value, stored)) in values.into_iter().zip(stored).enumerate() {
        let expected = density(value, i / width);
        assert!((stored - expected).abs() < 1e-8, "{name}: {stored} is not {expected}");
    }
}

#[test]
fn free_variables_have_their_densities_without_the_samplers_transform() -> Result {
    let (group, sd) = (saved_log_prior(&SURVEY)?, flat(SURVEY.draws("sd")?));
    assert_eq!(group.variables.len(), 3);
    assert_density(&SURVEY, &group, "sd", |x, _| 2.0_f64.ln() + normal(x, 0.0, 1.0));
    assert_density(&SURVEY, &group, "effect", |x, draw| normal(x, 0.0, sd[draw]));
    assert_density(&SURVEY, &group, "alpha", |x, _| 0.1_f64.ln() - 0.1 * x);
    Ok(())
}

#[test]
fn a_hidden_variable_gives_way_to_a_one_to_one_function_of_it() -> Result {
    let model = Model::new();
    let hidden = |name| model.random(name, Normal::new(0.0, 1.0));
    let a = model.deterministic("a", 3.0 - hidden("a__")? * -2.0)?;
    let _ = model.deterministic("b", hidden("b__")? / 4.0 + a)?;
    let c = hidden("c__")?;
    let _ = model.deterministic("c", c * c)?;
    let _ = model.deterministic("d", (0.5 * hidden("d__")?).exp())?;
    let excess = model.random("e__", Exponential::new(1.0))? / 3.0;
    let _ = model.deterministic("e", 3.0 * (1.0 + excess * excess).sqrt())?;
    let shifted = model.random("g__", Exponential::new(1.0))? - 1.0;
    let _ = model.deterministic("g", shifted * shifted)?;
    let fit = sample(&model, brief())?;

    let (group, a) = (saved_log_prior(&fit)?, flat(fit.draws("a")?));
    assert_eq!(group.variables.len(), 6);
    assert_density(&fit, &group, "a", |x, _| normal(x, 3.0, 2.0));
    assert_density(&fit, &group, "b", |x, draw| normal(x, a[draw], 0.25));
    assert_density(&fit, &group, "c__", |x, _| normal(x, 0.0, 1.0));
    assert_density(&fit, &group, "d", |x, _| normal(x.ln(), 0.0, 0.5) - x.ln());
    let excess = |x: f64| (x * x - 9.0).sqrt();
    assert_density(&fit, &group, "e", |x, _| -excess(x) + (x / excess(x)).ln());
    assert_density(&fit, &group, "g__", |x, _| -x);
    Ok(())
}

#[test]
fn a_formula_has_the_priors_that_were_given_and_numbers_for_its_groups() -> Result {
    let out = tempfile::tempdir()?;
    let rows = uniform(40, 1).into_iter().zip(noise(40, 2)).enumerate();
    let line = |(row, (u, e)): (usize, (f64, f64))| {
        format!("{},{},{}\n", 9.0 * u + e, 50.0 + 30.0 * u, 2020 + row % 4)
    };
    let file = out.path().join("table.csv");
    std::fs::write(&file, format!("y,x,year\n{}", String::from_iter(rows.map(line))))?;
    let built = Regression::new("y ~ x + (1 | year)", Likelihood::Normal)?
        .prior("mu_x ~ normal(1, 2)")?
        .prior("mu_intercept ~ normal(-5, 20)")?
        .build(&Table::read(file)?)?;
    let fit = sample(&built.model, brief())?;

    let (group, sd) = (saved_log_prior(&fit)?, flat(fit.draws("mu_year_sd")?));
    assert_density(&fit, &group, "mu_x", |x, _| normal(x, 1.0, 2.0));
    assert_density(&fit, &group, "mu_intercept", |x, _| normal(x, -5.0, 20.0));
    assert_density(&fit, &group, "mu_year", |x, draw| normal(x, 0.0, sd[draw]));
    assert_eq!(group.header.coords["year"], vec![2020_i64, 2021, 2022, 2023].into());
    Ok(())
}
