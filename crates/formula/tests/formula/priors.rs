//! Default priors follow the data, and the user's replace them.

use crate::{build, mean, prior_draw, sd, table};
use arboleda_formula::Likelihood::{self, Normal, StudentT, ZeroInflatedNegativeBinomial};
use arboleda_formula::Regression;

fn defaults(formula: &str, family: Likelihood) -> Vec<String> {
    // y has mean 20 and sd 10, and x has sd 1,000.
    let table = table("y,x,g\n10,1000,a\n20,3000,a\n30,2000,b\n");
    let built = Regression::new(formula, family).unwrap().build(&table).unwrap();
    let priors = built.description.lines().skip_while(|line| !line.starts_with(" Priors:"));
    priors.map(|line| line[9..].trim_end_matches("  (default)").into()).collect()
}

#[test]
fn defaults_are_scaled_to_the_data() {
    // The line leaves residuals of -5, -5 and 10, with one degree of freedom.
    let expected = [
        "mu_x ~ normal(0, 0.03062)",
        "mu_intercept ~ normal(20, 25)  (default, with the terms at their means)",
        "mu_g_sd ~ exponential(0.08165)",
        "sigma ~ exponential(0.08165)  (default, above a floor of 0.0001225)",
        "nu ~ gamma(2, 0.1)",
    ];
    assert_eq!(defaults("y ~ x + (1 | g)", StudentT), expected);

    let sigma = "sigma ~ log-normal(1.609, 1)  (default, above a floor of 0.0001)";
    assert_eq!(defaults("y ~ bart(x)", Normal)[1], sigma);

    let expected = [
        "mu_g ~ normal(0, 5.303)",
        "mu_intercept ~ normal(1.004, 2.5)  (default, with the terms at their means)",
        "psi ~ beta(1, 1)",
        "alpha ~ log-normal(1, 2)",
    ];
    assert_eq!(defaults("y ~ g + offset(x / 1000)", ZeroInflatedNegativeBinomial), expected);
}

/// Centring and scaling inside the model must not show in the priors that the user states.
#[test]
fn given_priors_hold_in_the_units_of_the_columns() {
    const DRAWS: usize = 4000;
    let priors = [
        ("mu_intercept", "normal(-40, 3)", -40.0, 3.0),
        ("mu_age", "Laplace(mu=2, sigma=0.5)", 2.0, 0.5 * 2f64.sqrt()),
        ("mu_dose (mg)", "uniform(1, 4)", 2.5, 0.75f64.sqrt()),
        ("mu_patient_sd", "gamma(9, 3)", 3.0, 1.0),
        ("sigma", "exponential(4)", 0.25, 0.25),
    ];
    let texts = priors.map(|(name, law, ..)| format!("{name} ~ {law}"));
    let formula = "y ~ age + `dose (mg)` + (1 | patient)";
    let built = build(&[formula], Normal, &texts.each_ref().map(String::as_str)).unwrap();
    assert!(!built.description.contains("default"));

    let (graph, names) = (built.model.graph().unwrap(), priors.map(|(name, ..)| name));
    let draws: Vec<_> = (0..DRAWS as u64).map(|seed| prior_draw(&graph, names, seed)).collect();
    for (position, (name, _, true_mean, true_sd)) in priors.into_iter().enumerate() {
        let draws: Vec<_> = draws.iter().map(|draw| draw[position][0]).collect();
        // The error of a sample's sd is at most sqrt(2) times that of its mean, for these laws.
        let error = true_sd / (DRAWS as f64).sqrt();
        assert!((mean(&draws) - true_mean).abs() < 4.0 * error, "mean of {name}");
        assert!((sd(&draws) - true_sd).abs() < 4.0 * 2f64.sqrt() * error, "sd of {name}");
    }
}

/// The form that group effects are sampled in must not show in their prior either.
#[test]
fn group_effects_are_normal_and_independent_of_the_intercept() {
    const DRAWS: usize = 4000;
    let graph = crate::graph(&["y ~ age + (1 | patient)"], Normal);
    let (mut scores, mut products) = (Vec::new(), Vec::new());
    for seed in 0..DRAWS as u64 {
        let [effects, sd] = prior_draw(&graph, ["mu_patient", "mu_patient_sd"], seed);
        scores.push(effects[0] / sd[0]);
        // Whatever the effects shared with the intercept, they would share with each other.
        products.push(effects[0] * effects[1] / sd[0].powi(2));
    }
    let error = (DRAWS as f64).sqrt().recip();
    assert!(mean(&scores).abs() < 4.0 * error && (sd(&scores) - 1.0).abs() < 3.0 * error);
    assert!(mean(&products).abs() < 4.0 * error);
}
