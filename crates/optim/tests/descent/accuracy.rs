//! The descent follows the right gradient to the right answer.

use approx::assert_relative_eq;
use arboleda_optim::{Descent, LinearModel, Method, Rate};
use ndarray::{Array1, Array2, Axis, concatenate};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{METHODS, Table, textbook_settings, theta};

#[test]
fn defaults_reach_least_squares_on_unscaled_columns() {
    for seed in 0..20 {
        let table = Table::unscaled(500, seed);
        for (method, excess) in METHODS.into_iter().zip([1e-5, 1e-2, 1e-2]) {
            let fit = table.fit(&Descent::new(method).seed(seed));
            let training = table.training(&fit);
            let (reached, least) = (training.mse(&fit.model), training.least_mse());
            assert!(
                reached <= least * (1.0 + excess),
                "{method:?}, seed {seed}: {reached} for {least}"
            );
            assert!(fit.converged);
            assert_relative_eq!(fit.least_squares_cost, least, max_relative = 1e-7);
        }
    }
}

#[test]
fn defaults_take_more_epochs_on_a_table_too_short_for_fifty() {
    for seed in 0..20 {
        let table = Table::unscaled(12, seed);
        let fit = table.fit(&Descent::new(Method::Stochastic).validation(0.0).seed(seed));
        assert!(table.mse(&fit.model) <= 1.01 * table.least_mse(), "seed {seed}");
        assert_eq!(fit.history.last().unwrap().model, fit.model);
    }
}

#[test]
fn batch_defaults_separate_a_year_from_its_square() {
    let mut table = Table::textbook(9);
    let year = table.x.mapv(|x| 1950.0 + 35.0 * x);
    table.y += &table.x.column(0).pow2();
    table.x = concatenate![Axis(1), year, year.pow2()];
    let fit = table.fit(&Descent::default().validation(0.0));
    assert_relative_eq!(table.mse(&fit.model), table.least_mse(), max_relative = 1e-5);
}

#[test]
fn textbook_settings_recover_the_line() {
    let table = Table::textbook(1);
    let decaying = Rate::exponential(0.1, 0.001);
    for descent in [
        textbook_settings(Method::Batch),
        textbook_settings(Method::Batch).rate(decaying.clone()),
        textbook_settings(Method::Stochastic).rate(decaying.clone()).epochs(50),
        textbook_settings(Method::MiniBatch(20)).rate(decaying),
    ] {
        let fit = table.fit(&descent);
        assert!(theta(&fit.history[0].model).iter().all(|t| t.abs() < 1.0 && *t != 0.0));
        // Three standard errors of least squares on 80 rows.
        assert!((fit.model.intercept - 2.0).abs() < 3.0 * 0.224, "{descent:?}");
        assert!((fit.model.coefficients[0] - 4.0).abs() < 3.0 * 0.194, "{descent:?}");
    }
}

#[test]
fn every_batch_step_is_the_rate_times_the_finite_difference_gradient() {
    let table = Table::textbook(2);
    let cost = |theta: [f64; 2]| {
        table.mse(&LinearModel { intercept: theta[0], coefficients: vec![theta[1]] })
    };
    type Formula = fn(f64) -> f64;
    let schedules: [(Rate, Formula); 4] = [
        (Rate::constant(0.1), |_| 0.1),
        (Rate::exponential(0.1, 0.001), |t| 0.1 * (-0.001 * t).exp()),
        (Rate::inverse(0.1, 0.5), |t| 0.1 / (1.0 + 0.5 * t)),
        (Rate::custom(|t| 0.01 * (t % 3) as f64), |t| 0.01 * (t % 3.0)),
    ];
    for (rate, expected) in schedules {
        let fit = table.fit(&textbook_settings(Method::Batch).rate(rate).validation(0.0));
        assert_eq!(fit.history.len(), 1001);
        for pair in fit.history.windows(2).take(50) {
            let (before, after) = (theta(&pair[0].model), theta(&pair[1].model));
            for j in 0..2 {
                let nudged = |by| cost([0, 1].map(|k| before[k] + if k == j { by } else { 0.0 }));
                let slope = (nudged(1e-3) - nudged(-1e-3)) / 2e-3;
                let moved = expected(pair[0].step as f64) * slope;
                assert_relative_eq!(before[j] - after[j], moved, epsilon = 1e-9);
            }
        }
    }
}

#[test]
fn stochastic_steps_follow_single_rows_drawn_with_replacement() {
    let table = Table::textbook(3);
    let fit = table.fit(&textbook_settings(Method::Stochastic).epochs(1).validation(0.0));
    let row_of_step = |pair: &[arboleda_optim::Snapshot]| {
        let (before, after) = (theta(&pair[0].model), theta(&pair[1].model));
        (0..100).find(|&row| {
            let x = table.x[[row, 0]];
            let pull = 0.1 * 2.0 * (before[0] + before[1] * x - table.y[row]);
            (before[0] - pull - after[0]).abs() + (before[1] - pull * x - after[1]).abs() < 1e-10
        })
    };
    let rows: Option<std::collections::BTreeSet<_>> =
        fit.history.windows(2).map(row_of_step).collect();
    // 100 draws from 100 rows find 63.4 of them, with a standard deviation of 3.1.
    assert!((51..=76).contains(&rows.unwrap().len()));
}

#[test]
fn a_mini_batch_of_all_rows_follows_the_batch_path() {
    let table = Table::unscaled(100, 4);
    let batch = table.fit(&Descent::new(Method::Batch));
    for size in [80, usize::MAX] {
        assert_eq!(table.fit(&Descent::new(Method::MiniBatch(size))), batch);
    }
}

#[test]
fn a_seed_fixes_the_run_whatever_the_memory_layout() {
    let table = Table::unscaled(100, 5);
    let by_column = Table {
        x: table.x.t().as_standard_layout().into_owned().reversed_axes(),
        y: table.y.clone(),
    };
    for method in METHODS {
        let seeded = |seed| Descent::new(method).seed(seed);
        assert_eq!(table.fit(&seeded(1)), by_column.fit(&seeded(1)));
        assert_ne!(table.fit(&seeded(1)).model, table.fit(&seeded(2)).model);
    }
}

#[test]
fn constant_and_collinear_columns_still_give_the_best_fit() {
    let plain = Table::textbook(6);
    let constant = Array2::from_elem((100, 1), 0.1);
    let x = concatenate![Axis(1), constant, plain.x, &plain.x * -3.0 + 1.0];
    let table = Table { x, y: plain.y.clone() };
    for method in METHODS {
        let fit = table.fit(&Descent::new(method).validation(0.0).random_start(true));
        assert_relative_eq!(fit.least_squares_cost, plain.least_mse(), max_relative = 1e-10);
        assert_relative_eq!(table.mse(&fit.model), plain.least_mse(), max_relative = 0.01);
        assert_eq!(fit.model.coefficients[0], 0.0);
    }
}

#[test]
fn no_split_holds_out_the_only_row_that_determines_a_coefficient() {
    let rare = |row: usize| f64::from(row == 0);
    // A level with one row, a reference level with one, and a column that copies another elsewhere.
    let columns: [&dyn Fn(usize) -> f64; 3] =
        [&rare, &|row| 1.0 - rare(row), &|row| 0.3 * row as f64 + 4.0 * rare(row)];
    for column in columns {
        let x = Array2::from_shape_fn((20, 2), |(row, j)| [row as f64, column(row)][j]);
        let table = Table { y: x.dot(&ndarray::array![2.0, 50.0]), x };
        for seed in 0..12 {
            let fit = table.fit(&Descent::default().validation(0.5).seed(seed));
            assert_relative_eq!(fit.model.coefficients[1], 50.0, max_relative = 1e-6);
            assert_eq!(fit.validation_rows.len(), 10);
        }
    }
    let square = Table::unscaled(5, 1);
    let refused = Descent::default().fit(square.x.view(), square.y.view());
    assert_eq!(refused.err(), Some(arboleda_optim::Error::NoSpareRows { rows: 5 }));
}

#[test]
fn degenerate_tables_are_fitted_exactly() {
    let wide = Table::unscaled(3, 7);
    let constant = Table { y: Array1::from_elem(100, 0.3), ..Table::textbook(7) };
    let no_predictors = Table { x: Array2::zeros((5, 0)), y: Array1::from_elem(5, 7.0) };
    for table in [wide.select(&[0]), wide, constant, no_predictors] {
        for method in METHODS {
            let fit = table.fit(&Descent::new(method).validation(0.0).iterations(20_000));
            assert!(table.mse(&fit.model) < 1e-12, "{method:?} on {:?}", table.x.dim());
        }
    }
}

#[test]
fn a_saved_model_predicts_the_same() {
    let table = Table::unscaled(50, 8);
    let model = table.fit(&Descent::default()).model;
    let loaded: LinearModel =
        serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
    assert_eq!(loaded.predict(table.x.view()), model.predict(table.x.view()));
}

#[test]
fn many_rows_take_few_epochs_only_where_those_come_near_least_squares() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut normal = || rng.sample::<f64, _>(StandardNormal);
    let x = Array2::from_shape_simple_fn((120_000, 12), &mut normal);
    let easy = Table { y: x.sum_axis(Axis(1)).mapv(|mean| mean + normal()), x };
    // Only a slight difference between two columns explains y.
    let mut hard = Table { x: easy.x.select(Axis(1), &[0, 1]), y: easy.y.clone() };
    hard.x.rows_mut().into_iter().for_each(|mut row| row[1] = row[0] + 0.01 * row[1]);
    for (table, epochs) in [(easy, 5), (hard, 50)] {
        let fit = table.fit(&Descent::new(Method::Stochastic).validation(0.0));
        assert_eq!(fit.steps, epochs * 120_000);
        assert!(table.mse(&fit.model) < 1.001 * table.least_mse());
    }
}
