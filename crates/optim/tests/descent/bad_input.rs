//! Bad data and bad settings get errors that name the cause.

use arboleda_optim::{Descent, Error, Method, Rate};
use ndarray::{Array1, Array2};

use crate::{METHODS, Table, textbook_settings};

fn refusal(table: &Table, descent: &Descent) -> Error {
    descent.fit(table.x.view(), table.y.view()).unwrap_err()
}

#[test]
fn a_diverging_rate_stops_early_and_names_one_that_works() {
    let mut table = Table::textbook(1);
    table.x *= 30.0;
    for method in METHODS {
        for rate in [0.1, 1e300] {
            let descent = textbook_settings(method).rate(Rate::constant(rate));
            let error = refusal(&table, &descent);
            assert!(matches!(error, Error::Diverged { step: ..20, .. }), "{error}");
            let named = error.to_string().rsplit(' ').nth(2).unwrap().parse().unwrap();
            let fit = table.fit(&descent.rate(Rate::constant(named)));
            assert!(fit.training_cost < 0.5 * fit.history[0].training_cost);
        }
    }
}

#[test]
fn a_slow_divergence_is_not_returned_as_a_fit() {
    // One standardised predictor is stable below a rate of 1.
    let table = Table::textbook(2);
    let at = |rate| Descent::default().rate(Rate::constant(rate)).iterations(100);
    assert!(matches!(refusal(&table, &at(1.001)), Error::Diverged { .. }));
    assert!(table.fit(&at(0.9)).converged);
}

#[test]
fn bad_data_is_named() {
    let message = |x, y| refusal(&Table { x, y }, &Descent::default()).to_string();
    let zeros = |rows, columns| Array2::zeros((rows, columns));
    assert!(message(zeros(3, 1), Array1::zeros(4)).contains("3 rows but the response has 4"));
    assert!(message(zeros(0, 1), Array1::zeros(0)).contains("no rows"));
    assert!(message(zeros(2, 1), Array1::zeros(2)).contains("2 rows for validation"));
    assert!(message(zeros(5, 2001), Array1::zeros(5)).contains("the limit is 2000"));
    for value in [f64::NAN, f64::NEG_INFINITY, 1e200] {
        let (mut x, mut y) = (zeros(9, 2), Array1::zeros(9));
        (x[[4, 1]], y[6]) = (value, value);
        let expected = format!("predictor 2 is {value:e} in row 5");
        assert!(message(x, Array1::zeros(9)).contains(&expected));
        assert!(message(zeros(9, 2), y).contains("in row 7"));
    }
}

#[test]
fn bad_settings_are_named() {
    let table = Table::textbook(3);
    let default = Descent::default;
    for (descent, cause) in [
        (Descent::new(Method::MiniBatch(0)), "batch size is 0"),
        (default().iterations(0), "iterations is 0"),
        (default().epochs(0), "epochs is 0"),
        (default().validation(1.0), "share is 1"),
        (default().validation(f64::NAN), "share is NaN"),
        (default().validation(0.999), "rows for training"),
        (default().tolerance(-1.0), "tolerance is -1"),
        (default().patience(0), "patience is 0"),
        (default().patience(5).validation(0.0), "needs a validation share"),
        (default().rate(Rate::constant(0.0)), "rate is 0"),
        (default().rate(Rate::inverse(0.1, -1.0)), "decay is -1"),
        (default().rate(Rate::custom(|t| 0.01 * (1.5 - t as f64))), "at step 2"),
    ] {
        let message = refusal(&table, &descent).to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn prediction_checks_its_input() {
    let model = Table::textbook(4).fit(&Descent::default()).model;
    let wide = model.predict(Array2::zeros((1, 2)).view());
    assert_eq!(wide, Err(Error::PredictorCount { expected: 1, found: 2 }));
    let missing = model.predict(Array2::from_elem((1, 1), f64::NAN).view());
    assert!(matches!(missing, Err(Error::BadPredictor { row: 1, .. })));
}
