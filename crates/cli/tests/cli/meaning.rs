//! The numbers are what a reader takes them to be, and come with what a reader must know.

use crate::Desk;
use arboleda::prelude::*;
use std::fs;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

fn table(header: &str, rows: usize, line: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |table, row| table + &line(row) + "\n")
}

#[track_caller]
fn assert_same(found: &[f64], expected: &[f64]) {
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() < 1e-9 * (1.0 + b.abs());
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_close),
        "{found:?} is not {expected:?}"
    );
}

#[test]
fn a_zero_inflated_fit_gives_the_expected_count_everywhere() {
    let desk = Desk::new();
    // Counts of 8 on average, in 80% of the rows at x = 0 and in 20% at x = 1.
    desk.write(
        "zeros.csv",
        table("claims,x", 400, |row| {
            let (x, place) = (row % 2, row / 2);
            format!(
                "{},{x}",
                if place % 10 < [8, 2][x] { [5, 8, 11, 8][place / 10 % 4] } else { 0 }
            )
        }),
    );
    desk.fit(
        "zeros.csv 'claims ~ bart(x, m=5)' 'psi ~ bart(x, m=5)' --family zero-inflated-poisson",
    );
    desk.write("new.csv", "x\n0\n1\n");
    let predicted = desk.succeed("predict fit new.csv");
    let (lower, upper) = (predicted.numbers("lower"), predicted.numbers("upper"));
    assert!(lower[0] < 6.4 && 6.4 < upper[0] && upper[0] < 7.5, "{predicted:?}");
    assert!(lower[1] < 1.6 && 1.6 < upper[1] && upper[1] < 2.5, "{predicted:?}");

    let rows = Data::new().with("x", [0.0, 1.0]);
    let prediction = Fit::load(desk.path("fit")).unwrap().predict(&rows).unwrap();
    let [psi, mu] = ["psi", "mu"].map(|name| prediction.draws(name).unwrap());
    let mean_of = |draws: arboleda::ndarray::ArrayD<f64>| -> Vec<f64> {
        draws.axis_iter(arboleda::ndarray::Axis(2)).map(|row| row.mean().unwrap()).collect()
    };
    let expected = mean_of(psi * &mu);
    assert_same(
        &prediction
            .expected("claims")
            .unwrap()
            .map(|band| band.mean)
            .into_iter()
            .collect::<Vec<_>>(),
        &expected,
    );
    for line in ["predict fit new.csv", "pdp fit --plot pdp.svg", "ice fit --rows 1"] {
        assert_same(&desk.succeed(line).numbers("mean"), &expected);
    }
    for line in ["predict fit new.csv --variable mu", "pdp fit --variable mu"] {
        assert_same(&desk.succeed(line).numbers("mean"), &mean_of(mu.clone()));
    }
    desk.succeed("report fit");
    for file in ["pdp.svg", "fit/report.html"] {
        assert!(fs::read_to_string(desk.path(file)).unwrap().contains("expected claims"), "{file}");
    }
}

#[test]
fn a_binomial_fit_gives_successes_and_a_quantile_fit_its_quantile() {
    let desk = Desk::new();
    let means =
        |option: &str| desk.succeed(&format!("predict fit sales.csv {option}")).numbers("mean");
    desk.fit("sales.csv 'count | trials(day + 30) ~ price' --family binomial");
    let successes: Vec<_> =
        means("--variable mu").iter().zip(30..).map(|(p, n)| p * f64::from(n)).collect();
    assert_same(&means(""), &successes);

    desk.fit("sales.csv 'count ~ bart(day, m=5)' --family asymmetric-laplace --quantile 0.9");
    assert_eq!(means(""), means("--variable mu"));
    for line in ["predict fit sales.csv", "pdp fit", "ice fit"] {
        assert!(desk.succeed(line).stderr.contains("0.9 quantile of count"), "{line}");
    }
}

#[test]
fn a_model_declared_in_rust_needs_no_variable_named_mu() -> arboleda::Result<()> {
    let (desk, model) = (Desk::new(), Model::new());
    let x = model.data("x", [0.0, 1.0, 2.0])?;
    let slope = model.random("slope", Normal::new(0.0, 1.0))?;
    model.observe("y", LogNormal::new(slope * x, 2.0), [1.0, 2.0, 3.0])?;
    sample(&model, Sampling::default().chains(1).tune(50).draws(20))?.save(desk.path("fit"))?;
    desk.write("new.csv", "x\n0\n");
    assert_same(&desk.succeed("predict fit new.csv").numbers("mean"), &[2f64.exp()]);
    Ok(())
}

#[test]
fn a_format_1_fit_with_two_responses_predicts_the_one_that_mu_feeds() {
    let (desk, fit) =
        (Desk::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fits/fixtures/weeds_1"));
    let predict =
        |option: &str| desk.succeed(&format!("predict '{fit}' '{fit}/new_rows.csv' {option}"));
    assert_eq!(predict("").stdout, predict("--variable weeds").stdout);
    // The weeds are zero-inflated.
    assert!(predict("").numbers("mean")[0] < predict("--variable mu").numbers("mean")[0]);
    assert_eq!(predict("--variable crop").stdout, predict("--variable shares").stdout);
}

#[test]
fn a_transformed_response_is_named() {
    let desk = Desk::new();
    for (left, is_named) in [("log(price)", true), ("price", false)] {
        desk.fit(&format!("sales.csv '{left} ~ bart(day, m=3)' --family normal"));
        for line in ["predict fit sales.csv", "pdp fit", "ice fit"] {
            assert_eq!(desk.succeed(line).stderr.contains(left), is_named, "{line}");
        }
    }
}

#[test]
fn the_link_scale_has_every_term() {
    let desk = Desk::new();
    desk.fit(
        "sales.csv 'count ~ bart(day, price, m=5) + day + offset(log(price))' --family poisson",
    );
    let fit = Fit::load(desk.path("fit")).unwrap();
    let link = desk.succeed("pdp fit day --link --at 10,50").numbers("mean");
    let prices = Table::read(desk.path("sales.csv")).unwrap().column("price").unwrap();
    let mean_log = |day: f64| {
        let rows = Data::new().with("day", [day; 60]).with("price", &prices);
        fit.predict(&rows).unwrap().draws("mu").unwrap().ln().mean().unwrap()
    };
    assert_same(&link, &[10.0, 50.0].map(mean_log));
}

#[test]
fn every_reader_of_a_failed_fit_says_so_and_none_of_a_sound_one() {
    let desk = Desk::new();
    desk.fit("sales.csv 'count ~ bart(day, price, m=5)' --family poisson");
    desk.succeed("fit sales.csv 'count ~ 1' --family poisson --seed 1 --out sound");
    for command in [
        "predict fit sales.csv",
        "pdp fit",
        "ice fit",
        "importance fit",
        "interactions fit",
        "compare fit sound",
        "report fit",
        "summary fit",
    ] {
        let notes = desk.succeed(command).stderr;
        assert!(
            notes.contains("warning: fit does not pass") && !notes.contains("warning: sound"),
            "{command}: {notes}"
        );
    }
    assert_eq!(desk.succeed("predict sound sales.csv").stderr, "");
}

#[test]
fn the_reader_of_an_interrupted_fit_says_so() -> arboleda::Result<()> {
    let desk = Desk::new();
    let sales = Table::read(desk.path("sales.csv"))?;
    let built = Regression::new("count ~ 1", Likelihood::Poisson)?.build(&sales)?;
    let steps = AtomicUsize::new(0);
    let stop = |_| match steps.fetch_add(1, Ordering::Relaxed) {
        ..80 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    };
    sample_with(&built.model, Sampling::default().chains(1).tune(50), &stop)?
        .save(desk.path("fit"))?;
    for command in ["predict fit sales.csv", "report fit", "summary fit"] {
        let notes = desk.succeed(command).stderr;
        assert!(notes.contains("fit was interrupted after 31 of 1000 draws"), "{notes}");
    }
    Ok(())
}

#[test]
fn rows_outside_the_range_of_a_trees_predictor_are_counted() {
    let desk = Desk::new();
    desk.fit("sales.csv 'count ~ bart(day, price, city, m=3)' --family poisson");
    let rows = "day,price,city\n0,6.25,Lima\n60,1,Lima\n-1,2,Oslo\nNA,2,Oslo\n";
    desk.write("new.csv", rows);
    let notes = desk.succeed("predict fit new.csv").stderr;
    assert!(notes.contains("2 of 4 rows lie outside the training range"), "{notes}");
    assert!(
        notes.contains("`day` in 2 (fitted from 0 to 59), `price` in 1 (fitted from 1.25 to 6.25)"),
        "{notes}"
    );
    assert!(!desk.succeed("predict fit sales.csv").stderr.contains("outside"));

    // A line goes on beyond the data.
    desk.fit("sales.csv 'count ~ bart(city, m=3) + day + price' --family poisson");
    desk.write("new.csv", "day,price,city\n60,1,Lima\n");
    assert!(!desk.succeed("predict fit new.csv").stderr.contains("outside"));
}

#[test]
fn a_column_is_set_to_dates_and_labels() {
    let desk = Desk::new();
    desk.write(
        "days.csv",
        table("y;date;kind;size", 40, |row| {
            format!(
                "{};{:02}/03/2021;{};{}",
                row % 7,
                1 + row % 28,
                ["a", "b, c", "d"][row % 3],
                row % 4
            )
        }),
    );
    desk.fit("days.csv 'y ~ bart(date, kind, factor(size), m=5)' --family normal");
    let dates = desk.succeed("pdp fit date --at 2021-03-02,02/03/2021,18688");
    assert_eq!(dates.cells("value"), ["2021-03-02"; 3]);
    assert_eq!(desk.succeed("ice fit size --at 3,1 --rows 1").cells("value"), ["3", "1"]);

    let all = desk.succeed("pdp fit kind").stdout;
    let lines: Vec<_> = all.lines().collect();
    let chosen = desk.succeed("pdp fit kind --at a --at 'b, c' --plot kind.svg").stdout;
    assert_eq!(chosen.lines().collect::<Vec<_>>(), lines[..3]);
    desk.refuse("pdp fit kind --at e", "`kind` has no level `e`");
    desk.refuse("pdp fit date --at soon", "--at takes dates for `date`");
    desk.refuse("pdp fit dtae --at 1", "no column named `dtae`");
}
