//! Trees beside a linear term and group effects, with which they share a constant.

use crate::simulation::{Fitted, normal, rng};
use arboleda_diagnostics::{Convergence, ess_bulk, rhat};
use arboleda_formula::{Likelihood, Regression};
use arboleda_samplers::Sampling;
use ndarray::Axis;
use rand::RngExt;

const PATIENTS: usize = 30;
const VISITS: usize = 6;

#[test]
fn trees_beside_group_effects_converge_at_the_default_settings() {
    let (rng, mut rows) = (&mut rng(1), Vec::new());
    // Both arms get the same effects, so that the truth is what these patients show.
    let effects: Vec<_> = (0..PATIENTS / 2).map(|_| 0.5 * normal(rng)).collect();
    for patient in 0..PATIENTS {
        let (effect, treated) = (effects[patient / 2], (patient % 2) as f64);
        let age: f64 = rng.random_range(20.0..70.0);
        for _ in 0..VISITS {
            let dose: f64 = rng.random();
            let log_mu = 1.0 + (3.0 * dose).sin() + age / 100.0 - 0.6 * treated + effect;
            let seizures = rng.sample(rand_distr::Poisson::new(log_mu.exp()).unwrap());
            rows.push([seizures, age.round(), dose, treated, patient as f64]);
        }
    }
    let formula = "seizures ~ bart(age, dose, m=50) + treated + (1 | patient)";
    let regression = Regression::new(formula, Likelihood::Poisson).unwrap();
    let header = "seizures,age,dose,treated,patient";
    let fitted = Fitted::new(&regression, header, &rows, Sampling::default().seed(1));
    assert_eq!(fitted.divergences(), 0);

    for (name, truth) in [("mu_treated", -0.6), ("mu_patient_sd", crate::sd(&effects))] {
        let draws = fitted.draws(name).remove_axis(Axis(2));
        let (mean, ess, rhat) = (draws.mean().unwrap(), ess_bulk(draws.view()), rhat(draws.view()));
        let found = format!("{name}: mean {mean:.3}, ESS {ess:.0}, R-hat {rhat:.3}");
        println!("{found}");
        assert!(
            (mean - truth).abs() < 3.0 * draws.std(1.0) && ess > 400.0 && rhat < 1.01,
            "{found}"
        );
    }
    for name in ["mu", "mu_bart", "mu_patient"] {
        let entries = Convergence::new(fitted.draws(name).view());
        let found =
            format!("{name}: ESS {:.0}, R-hat {:.3}", entries.min_ess(), entries.max_rhat());
        println!("{found}");
        assert!(entries.converged().all(|converged| converged), "{found}");
    }
}

/// The centred form diverges on the first of these, and the non-centred form crawls on the last.
#[test]
fn groups_mix_whether_they_differ_little_or_much() {
    for true_sd in [0.0, 0.3, 5.0] {
        let rng = &mut rng(2);
        let effects: Vec<_> = (0..PATIENTS).map(|_| true_sd * normal(rng)).collect();
        let row = |row: usize| [50.0 + effects[row / VISITS] + normal(rng), (row / VISITS) as f64];
        let rows: Vec<_> = (0..PATIENTS * VISITS).map(row).collect();
        let regression = Regression::new("y ~ (1 | patient)", Likelihood::Normal).unwrap();
        let settings = Sampling::default().tune(500).seed(1);
        let fitted = Fitted::new(&regression, "y,patient", &rows, settings);
        assert_eq!(fitted.divergences(), 0, "sd {true_sd}");
        for name in ["mu_intercept", "mu_patient_sd"] {
            let ess = ess_bulk(fitted.draws(name).remove_axis(Axis(2)).view());
            // A fifth of the draws.
            assert!(ess > 800.0, "sd {true_sd}: {name} has an ESS of {ess}");
        }
    }
}
