//! Default priors do not overrule the data of `tests/tables`, and `sigma` does not collapse.

use crate::simulation::{Fitted, normal, rng};
use crate::{mean, table};
use arboleda_formula::Likelihood::{self, AsymmetricLaplace, Normal, StudentT};
use arboleda_formula::Regression;
use arboleda_samplers::Sampling;
use arboleda_table::Table;
use ndarray::Axis;
use rand::RngExt;

fn read(name: &str) -> Table {
    Table::read(format!("{}/tests/tables/{name}.csv", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn numbers(table: &Table, name: &str) -> Vec<f64> {
    table.column(name).unwrap()
}

fn quick() -> Sampling {
    Sampling::default().chains(2).tune(400).draws(300).moves(8).seed(1)
}

fn fit(name: &str, formula: &str, family: Likelihood) -> Fitted {
    Fitted::of(&Regression::new(formula, family).unwrap(), &read(name), quick())
}

impl Fitted {
    fn means(&self, name: &str) -> Vec<f64> {
        self.draws(name).axis_iter(Axis(2)).map(|draws| draws.mean().unwrap()).collect()
    }

    /// The truth is within four posterior standard deviations, which are under `precision` of it.
    #[track_caller]
    fn finds(&self, name: &str, truth: f64, precision: f64) {
        let draws = self.draws(name);
        let (mean, sd) = (draws.mean().unwrap(), draws.std(1.0));
        assert!(
            (mean - truth).abs() < 4.0 * sd && sd < precision * truth.abs(),
            "{name} is {mean} ± {sd}, not {truth}"
        );
    }

    fn error(&self, truth: &[f64]) -> f64 {
        let squares =
            self.means("mu").into_iter().zip(truth).map(|(mu, truth)| (mu - truth).powi(2));
        mean(&squares.collect::<Vec<_>>()).sqrt()
    }
}

#[test]
fn raw_powers_of_a_year_keep_their_curvature() {
    let fitted = fit("years", "y ~ year + I(year^2)", Normal);
    fitted.finds("mu_I(year^2)", 0.02, 0.05);
    fitted.finds("sigma", 0.5, 0.1);
}

#[test]
fn a_prior_on_one_power_leaves_the_other_free() {
    let regression = Regression::new("y ~ year + I(year^2)", Normal).unwrap();
    let regression = regression.prior("mu_I(year^2) ~ normal(0, 1)").unwrap();
    Fitted::of(&regression, &read("years"), quick()).finds("mu_I(year^2)", 0.02, 0.05);
}

#[test]
fn correlated_columns_keep_their_slopes() {
    let fitted = fit("correlated", "y ~ a + b", Normal);
    fitted.finds("mu_a", 100.0, 0.1);
    fitted.finds("mu_b", -100.0, 0.1);
}

#[test]
fn cell_means_need_no_intercept() {
    let reference = fit("cell_means", "y ~ 0 + g + x", Normal).means("mu_g");
    let fitted = fit("cell_means", "y ~ 0 + ga + gb + gc + x", Normal);
    ["mu_ga", "mu_gb", "mu_gc"]
        .into_iter()
        .zip(reference)
        .for_each(|(name, truth)| fitted.finds(name, truth, 0.001));
    let intercept = fit("cell_means", "y ~ x", Normal).means("mu_intercept")[0];
    fit("cell_means", "y ~ 0 + one + x", Normal).finds("mu_one", intercept, 0.002);
    assert!((intercept / 1000.0 - 1.0).abs() < 0.02);
}

#[test]
fn collinear_terms_are_named_unless_a_prior_settles_them() {
    let regression = Regression::new("y ~ day + weekend", Normal).unwrap();
    let cause = "`weekend` is collinear with `day`";
    let error = regression.build(&read("weekend")).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
    assert!(regression.prior("mu_weekend ~ normal(0, 1)").unwrap().build(&read("weekend")).is_ok());
    let design = arboleda_formula::Design::new("y ~ day + weekend", &read("weekend")).unwrap();
    assert!(design.notes[0].contains(cause), "{:?}", design.notes);
}

#[test]
fn more_columns_than_rows_still_fit() {
    let rng = &mut rng(1);
    let rows: Vec<_> = (0..6).map(|_| [(); 10].map(|()| normal(rng))).collect();
    let regression = Regression::new("y ~ .", Normal).unwrap();
    let fitted = Fitted::new(&regression, "y,a,b,c,d,e,f,g,h,i", &rows, quick());
    assert!(fitted.error(&rows.iter().map(|row| row[0]).collect::<Vec<_>>()) < 0.5);
}

#[test]
fn large_terms_do_not_set_the_scale_of_the_noise() {
    for (name, formula) in
        [("offset", "y ~ bart(x) + offset(b)"), ("steep_term", "y ~ bart(x) + z")]
    {
        let fitted = fit(name, formula, Normal);
        fitted.finds("sigma", 0.3, 0.1);
        assert!(fitted.error(&numbers(&read(name), "t")) < 0.15, "{name}");
    }
    fit("large_groups", "grouped ~ bart(x) + (1 | g)", Normal).finds("sigma", 1.0, 0.1);
}

/// Groups would absorb a predictor that is constant within them, and leave the trees no scale.
#[test]
fn trees_keep_the_scale_of_a_predictor_of_whole_groups() {
    let rng = &mut rng(1);
    let mut row = |row: usize| {
        [100.0 * f64::from(row / 5 > 14) + normal(rng), (row / 5) as f64, (row / 5) as f64]
    };
    let rows: Vec<_> = (0..150).map(&mut row).collect();
    let regression = Regression::new("y ~ bart(age) + (1 | patient)", Normal).unwrap();
    let graph = crate::simulation::graph_of(&regression, "y,age,patient", &rows);
    assert!(graph.variable("mu_bart").unwrap().bart().unwrap().spread()[0] > 40.0);
}

#[test]
fn one_wild_cell_leaves_the_curve() {
    let truth = numbers(&read("wild_cell"), "t");
    // Under normal noise the asymmetric Laplace's `sigma` is half the mean absolute residual.
    for (family, sigma) in [(StudentT, 0.3), (AsymmetricLaplace, 0.12)] {
        let fitted = fit("wild_cell", "y ~ bart(x, z)", family);
        assert!(fitted.error(&truth) < 0.2, "{family}: {}", fitted.error(&truth));
        fitted.finds("sigma", sigma, 0.15);
    }
}

#[test]
fn a_forest_for_sigma_does_not_collapse_onto_a_rounded_response() {
    for name in ["rounded", "rounded_2"] {
        let regression = Regression::new("y ~ bart(t)", Normal).unwrap();
        let regression = regression.formula("sigma ~ bart(t, m=20)").unwrap();
        let sigma = Fitted::of(&regression, &read(name), quick().moves(20)).means("sigma");
        for (times, truth) in [(0.0..12.0, 0.8), (16.0..60.0, 22.0)] {
            let rows =
                sigma.iter().zip(numbers(&read(name), "t")).filter(|(_, t)| times.contains(t));
            let logs: Vec<_> = rows.map(|(sigma, _)| (sigma / truth).ln()).collect();
            let standard_error = (0.5 / logs.len() as f64).sqrt();
            assert!(mean(&logs).abs() < 4.0 * standard_error, "{name}, {times:?}: {}", mean(&logs));
        }
    }
}

#[test]
fn copied_rows_count_once() {
    let regression = Regression::new("y ~ bart(.)", Normal).unwrap();
    let built = regression.build(&read("repeated_rows")).unwrap();
    assert!(built.notes[0].starts_with("25 row(s) repeat"), "{:?}", built.notes);
    let sigma = Fitted::of(&regression, &read("repeated_rows"), quick().moves(20)).draws("sigma");
    assert!(sigma.iter().all(|&sigma| sigma > 0.1) && (0.5..1.5).contains(&sigma.mean().unwrap()));
    assert!(regression.count_copies(true).build(&read("repeated_rows")).unwrap().notes.is_empty());
}

#[test]
fn repeats_by_chance_or_by_design_are_not_copies() {
    let rng = &mut rng(1);
    let ratings: String = (0..300)
        .map(|_| format!("{},{}\n", normal(rng).round(), rng.random_range(0..150)))
        .collect();
    let exact: String =
        (0..100).map(|row| format!("{},{}\n", f64::from(row % 10).sqrt(), row % 10)).collect();
    for rows in [ratings, exact] {
        let built =
            Regression::new("y ~ bart(x)", Normal).unwrap().build(&table(&format!("y,x\n{rows}")));
        assert_eq!(built.unwrap().notes, [""; 0]);
    }
}

#[test]
fn little_noise_is_fitted_closely() {
    let rng = &mut rng(1);
    let stairs = |x: f64| 1000.0 * (x / 20.0).floor();
    let line = |x: f64| 3.0 * x + 1.0;
    type Shape = fn(f64) -> f64;
    let cases: [(_, Shape, _); 3] =
        [("y ~ bart(x)", stairs, 0.0), ("y ~ bart(x)", stairs, 0.1), ("y ~ x", line, 0.0)];
    for (formula, function, noise) in cases {
        let rows: Vec<_> =
            (0..100).map(f64::from).map(|x| [function(x) + noise * normal(rng), x]).collect();
        let fitted = Fitted::new(&Regression::new(formula, Normal).unwrap(), "y,x", &rows, quick());
        let error = fitted.error(&rows.iter().map(|row| function(row[1])).collect::<Vec<_>>());
        assert!(error < 0.1 && fitted.means("sigma")[0] < 0.15, "{formula}, {noise}: {error}");
    }
}

#[test]
fn trees_for_sigma_do_not_take_up_the_signal() {
    let rng = &mut rng(1);
    let truth = |t: f64| {
        if t < 14.0 { 0.0 } else { -100.0 * ((t - 14.0) / 4.5).sin() * ((14.0 - t) / 14.0).exp() }
    };
    let regression =
        Regression::new("y ~ bart(t)", Normal).unwrap().formula("sigma ~ bart(t, m=20)").unwrap();
    let errors = [(); 4].map(|()| {
        let row = |_| {
            let t = rng.random_range(0.0..60.0);
            [(truth(t) + if t < 14.0 { 0.8 } else { 22.0 } * normal(rng)).round(), t]
        };
        let rows: Vec<_> = (0..130).map(row).collect();
        let fitted = Fitted::new(&regression, "y,t", &rows, quick().chains(1).moves(20));
        fitted.error(&rows.iter().map(|row| truth(row[1])).collect::<Vec<_>>())
    });
    // A flat curve has an error of 22, and ten free means would have one of 6.
    assert!(errors.iter().all(|&error| error < 14.0), "{errors:?}");
}

fn notes(regression: &Regression, header: &str, lines: impl Iterator<Item = String>) -> String {
    let table = table(&format!("{header}\n{}", lines.map(|line| line + "\n").collect::<String>()));
    regression.build(&table).unwrap().notes.concat()
}

#[test]
fn copies_are_found_beside_an_id_a_time_stamp_or_a_batch_and_in_any_number() {
    let rng = &mut rng(1);
    let rows: Vec<_> = (0..40).map(|_| format!("{},{}", normal(rng), normal(rng))).collect();
    let regression = Regression::new("y ~ bart(.)", Normal).unwrap();
    type Extra = fn(u32) -> f64;
    let extras: [Extra; 3] = [f64::from, |row| f64::from(row).sqrt(), |row| f64::from(row / 40)];
    for (extra, count) in extras.into_iter().flat_map(|extra| [(extra, 50), (extra, 160)]) {
        let lines = rows.iter().cycle().zip(0..count);
        let lines = lines.map(|(row, number)| format!("{row},{}", extra(number)));
        let notes = notes(&regression, "y,x,extra", lines);
        assert!(notes.starts_with(&format!("{} row(s) repeat", count - 40)), "{notes}");
    }
}

/// A sine with noise of 0.3, in groups of ten, but for the first row, which is alone.
fn sine(wild: impl Fn(u32) -> Option<f64>) -> Vec<[f64; 3]> {
    let rng = &mut rng(1);
    let row = |row| {
        let x = f64::from(row) / 40.0;
        let group = if row == 0 { 99 } else { row % 20 };
        [wild(row).unwrap_or(x.sin() + 0.3 * normal(rng)), x, f64::from(group)]
    };
    (0..200).map(row).collect()
}

#[test]
fn wild_cells_of_any_size_and_codes_of_any_number_leave_the_curve() {
    let cases = [
        ("y ~ bart(x)", sine(|row| (row == 70).then_some(9.97e36))),
        ("y ~ bart(x) + (1 | g)", sine(|row| (row == 0).then_some(1e6))),
        ("y ~ bart(x)", sine(|row| (row % 7 == 0).then_some(-9999.0))),
        ("y ~ bart(x)", sine(|row| (70..75).contains(&row).then_some(-9999.0))),
    ];
    for (formula, rows) in cases {
        let truth: Vec<_> = rows.iter().map(|row| row[1].sin()).collect();
        for (family, sigma) in [(StudentT, 0.3), (AsymmetricLaplace, 0.12)] {
            let regression = Regression::new(formula, family).unwrap();
            let fitted = Fitted::new(&regression, "y,x,g", &rows, quick());
            assert!(fitted.error(&truth) < 0.2, "{formula}, {family}: {}", fitted.error(&truth));
            fitted.finds("sigma", sigma, 0.15);
        }
    }
}

#[test]
fn a_forest_for_the_shape_of_a_gamma_does_not_collapse_onto_ties() {
    let rng = &mut rng(1);
    let noisy = |t: f64| if t < 40.0 { 1.0 } else { (20.0 + 4.0 * normal(rng)).round() };
    let times = (0..120).map(f64::from);
    let rows: Vec<_> = times.clone().map(noisy).zip(times).map(<[f64; 2]>::from).collect();
    let regression = Regression::new("y ~ bart(t)", Likelihood::Gamma).unwrap();
    let regression = regression.formula("alpha ~ bart(t, m=20)").unwrap();
    let fitted = Fitted::new(&regression, "y,t", &rows, quick());
    let variances = fitted.draws("mu").pow2() / fitted.draws("alpha");
    assert!(variances.iter().all(|&variance| variance > 0.99 / 12.0));
    assert!((fitted.means("mu")[20] - 1.0).abs() < 0.3);
}

#[test]
fn a_column_may_be_named_as_if_derived_from_another() {
    let lines = (0..20).map(|row| format!("{},{},{}", row % 7, ["a", "b"][row % 2], row % 5));
    let regression = Regression::new("y ~ g + g_shares", Normal).unwrap();
    assert!(!notes(&regression, "y,g,g_shares", lines).contains("g_shares"));
}

#[test]
fn a_rare_level_with_no_events_keeps_a_plausible_rate() {
    let rows: Vec<_> = (0..400)
        .map(|row| if row == 0 { [0.0, 9.0] } else { [f64::from(row % 3), f64::from(row % 4)] })
        .collect();
    let regression = Regression::new("y ~ factor(g)", Likelihood::Poisson).unwrap();
    let logs = Fitted::new(&regression, "y,g", &rows, quick())
        .draws("mu")
        .index_axis(Axis(2), 0)
        .mapv(f64::ln);
    // The lower half of a normal prior with an sd of 5 has a mean of -4. That of the plain g-prior has -40.
    assert!((-6.0..-3.0).contains(&logs.mean().unwrap()), "{}", logs.mean().unwrap());
}
