//! The history, the split and the reasons to stop.

use approx::assert_relative_eq;
use arboleda_optim::{Descent, Method, Rate, Stop};

use crate::{METHODS, Table};

#[test]
fn recorded_costs_are_the_true_mse_of_each_side() {
    let table = Table::unscaled(400, 1);
    for method in METHODS {
        let fit = table.fit(&Descent::new(method));
        let (training, validation) = (table.training(&fit), table.select(&fit.validation_rows));
        assert_eq!((training.y.len(), validation.y.len()), (320, 80));
        for at in fit.history.iter().step_by(17) {
            assert_relative_eq!(at.training_cost, training.mse(&at.model), max_relative = 1e-7);
            let cost = at.validation_cost.unwrap();
            assert_relative_eq!(cost, validation.mse(&at.model), max_relative = 1e-7);
        }
    }
}

#[test]
fn the_cost_of_a_close_fit_keeps_its_precision() {
    let mut table = Table::textbook(2);
    table.y = &table.x.column(0) * 1e9 + &table.y;
    let fit = table.fit(&Descent::default().validation(0.0).iterations(200));
    assert_relative_eq!(fit.training_cost, table.mse(&fit.model), max_relative = 1e-5);
    assert_eq!(fit.validation_cost, None);
}

#[test]
fn a_long_history_is_thinned_and_keeps_both_ends() {
    let fit = Table::textbook(3).fit(&Descent::new(Method::Stochastic).iterations(1_000_003));
    assert!(fit.history.len() < 2000);
    assert!(fit.history.is_sorted_by(|a, b| a.step < b.step));
    let last = fit.history.last().unwrap();
    assert_eq!((fit.history[0].step, last.step), (0, 1_000_003));
    assert_eq!(last.model, fit.model);
}

#[test]
fn the_result_says_why_it_stopped_and_whether_it_converged() {
    let table = Table::unscaled(200, 4);
    let outcome = |descent: Descent| {
        let fit = table.fit(&descent);
        (fit.stop, fit.converged)
    };
    assert_eq!(outcome(Descent::default()), (Stop::Tolerance, true));
    assert_eq!(outcome(Descent::default().iterations(3)), (Stop::Completed, false));
    assert_eq!(outcome(Descent::default().iterations(5000)), (Stop::Completed, true));
    let crawling = Descent::default().rate(Rate::constant(1e-15)).tolerance(1e-3);
    assert_eq!(outcome(crawling.iterations(100)), (Stop::Completed, false));
    let loose = Descent::new(Method::Stochastic).tolerance(0.5);
    assert_eq!(outcome(loose), (Stop::Tolerance, true));
    assert_eq!(table.fit(&Descent::new(Method::Stochastic)).steps, 50 * 160);
}

#[test]
fn patience_returns_the_model_that_validated_best() {
    let descent = Descent::new(Method::Stochastic).rate(Rate::constant(0.05));
    let fit = Table::textbook(5).fit(&descent.epochs(1000).patience(3));
    assert_eq!(fit.stop, Stop::Validation);
    assert!(fit.history.iter().all(|at| at.validation_cost >= fit.validation_cost));
    let best = fit.history.iter().find(|at| at.model == fit.model).unwrap();
    assert_eq!((fit.steps - best.step) / 80, 3);
}
