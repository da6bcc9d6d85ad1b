//! `predict`, always in another process than the one that made the fit.

use crate::{Desk, Outcome, sales};
use arboleda::{Fit, Likelihood};
use std::io::Write;
use std::process::Stdio;

/// A desk with a fit that has every kind of term.
fn fitted() -> Desk {
    let desk = Desk::new();
    let formula = "count ~ bart(day, city, m=10) + offset(log(price)) + (1 | shop)";
    desk.fit(&format!(
        "sales.csv '{formula}' --family poisson --prior 'mu_shop_sd ~ gamma(50, 100)'"
    ));
    desk
}

fn predict(desk: &Desk, table: &str) -> Outcome {
    desk.write("new.csv", table);
    desk.succeed("predict fit new.csv")
}

fn widths(outcome: &Outcome) -> Vec<f64> {
    let (lower, upper) = (outcome.numbers("lower"), outcome.numbers("upper"));
    lower.into_iter().zip(upper).map(|(lower, upper)| (upper / lower).ln()).collect()
}

#[test]
fn the_training_rows_get_the_fitted_means_and_wider_intervals_for_the_response() {
    let desk = fitted();
    let outcome = desk.succeed("predict fit sales.csv --out draws");
    assert!(outcome.stdout.starts_with("row,mean,lower,upper,response_lower,response_upper\n1,"));
    assert!(desk.path("draws/predictions.arrow").exists());
    assert_eq!(outcome.stdout, desk.succeed("predict fit sales.csv").stdout);

    let [bands] = Fit::load(desk.path("fit")).unwrap().fitted().bands(["mu"]).unwrap();
    assert_eq!(outcome.numbers("mean"), bands.iter().map(|band| band.mean).collect::<Vec<_>>());
    let total = |name| outcome.numbers(name).iter().sum::<f64>();
    let ends = ["response_lower", "lower", "mean", "upper", "response_upper"].map(total);
    assert!(ends.is_sorted(), "{ends:?}");
}

#[test]
fn columns_are_matched_by_name_and_a_row_does_not_depend_on_the_others() {
    let desk = fitted();
    let many = predict(&desk, "day,price,city,shop\n5,1,Oslo,s1\n50,1,Lima,s2\n50,2,Lima,s2\n");
    let means = many.numbers("mean");
    assert!(means[1] > 3.0 * means[0], "{means:?}");
    assert!((means[2] / means[1] - 2.0).abs() < 1e-12, "the offset counts once: {means:?}");
    let one = predict(&desk, "remark;Shop;CITY;count;price;day\n=A1;s2;Lima;unknown;1,0;50\n");
    assert_eq!(one.numbers("mean"), [means[1]]);
}

#[test]
fn a_new_group_and_a_missing_predictor_widen_the_interval() {
    let rows = "day,price,city,shop\n50,1,Lima,s2\n50,1,Lima,new\nNA,1,,s2\n";
    let outcome = predict(&fitted(), rows);
    assert!(outcome.stderr.contains("`day` is missing in 1 of 3 rows"), "{outcome:?}");
    let widths = widths(&outcome);
    assert!(widths[1] > 1.5 * widths[0] && widths[2] > 1.5 * widths[0], "{widths:?}");
}

#[test]
fn a_long_file_is_numbered_throughout_and_checked_before_any_line_is_written() {
    let desk = fitted();
    let long = "day,price,city,shop\n".to_owned() + &"50,1,Lima,new\n".repeat(8200);
    let outcome = predict(&desk, &long);
    assert!(outcome.numbers("row").into_iter().eq((1..=8200).map(f64::from)));
    let means = outcome.numbers("mean");
    assert!(means.iter().all(|&mean| mean == means[0]), "equal rows have equal values");

    for (last_row, cause) in [
        ("50,1,\x1b[2JQuito,s1", "`city` is `\\u{1b}[2JQuito` in row 8201"),
        ("50,,Lima,s1", "`price` is missing (NaN) in row 8201"),
        ("50,0,Lima,s1", "`log(price)` is -inf in row 8201"),
        ("50,1,Lima,", "`shop` is missing (NaN) in row 8201"),
        ("late,1,Lima,s1", "column \"day\", row 8201"),
    ] {
        desk.write("new.csv", long.clone() + last_row);
        desk.refuse("predict fit new.csv --out draws", cause);
        assert!(!desk.path("draws").exists());
    }
    desk.write("new.csv", "day,price,shop\n1,1,s1\n");
    desk.refuse("predict fit new.csv", "lack `city`");
    desk.refuse("predict fit sales.csv --variable mu_shop", "a value for each row");
}

#[test]
#[cfg(unix)]
fn the_table_may_come_from_a_pipe() {
    let desk = fitted();
    let mut command = desk.command("predict fit /dev/stdin --out draws");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(sales().as_bytes()).unwrap();
    let piped = Outcome::from(child.wait_with_output().unwrap());
    assert_eq!(piped.stdout, desk.succeed("predict fit sales.csv").stdout);
}

#[test]
fn every_family_is_saved_and_predicts_with_trees_and_without_predictors() {
    let desk = Desk::new();
    for family in Likelihood::ALL {
        let (left, lines) = match family {
            Likelihood::Categorical => ("city", 180),
            Likelihood::Ordinal => ("ordered(city, Oslo, Lima, Málaga)", 180),
            Likelihood::Binomial | Likelihood::BetaBinomial => ("count | trials(day + 30)", 60),
            Likelihood::Bernoulli => ("I(count / (count + 1e-300))", 60),
            Likelihood::Beta => ("I((count + 1) / (count + 9))", 60),
            Likelihood::Gamma | Likelihood::LogNormal | Likelihood::Weibull => ("I(count + 1)", 60),
            _ => ("count", 60),
        };
        for right in ["bart(day, m=3) + price + shop", "1"] {
            desk.fit(&format!("sales.csv '{left} ~ {right}' --family {family}"));
            let means = desk.succeed("predict fit sales.csv").numbers("mean");
            assert!(means.len() == lines && means.iter().all(|mean| mean.is_finite()), "{family}");
        }
    }
}

#[test]
fn a_parameter_with_a_formula_can_be_predicted() {
    let desk = Desk::new();
    desk.write("noise.csv", "y,x\n".to_owned() + &"1,0\n-1,0\n10,1\n-10,1\n".repeat(20));
    desk.fit("noise.csv 'y ~ 1' 'sigma ~ x' --family normal");
    let sigma = desk.succeed("predict fit noise.csv --variable sigma").numbers("mean");
    // Each is estimated from 40 rows, so to 11%.
    assert!((sigma[0] - 1.0).abs() < 0.35 && (sigma[2] - 10.0).abs() < 3.5, "{sigma:?}");
}

#[test]
fn classes_have_probabilities_that_sum_to_one_and_labels_that_stay_text() {
    let desk = Desk::new();
    desk.write("codes.csv", "code,x\n".to_owned() + &"=1+1,1\n@home,2\nplain,3\n".repeat(15));
    desk.fit("codes.csv 'code ~ bart(x, m=10)' --family categorical");
    let outcome = predict(&desk, "x\n2\n");
    assert_eq!(outcome.cells("class"), ["'=1+1", "'@home", "plain"]);
    let means = outcome.numbers("mean");
    assert!((means.iter().sum::<f64>() - 1.0).abs() < 1e-12 && means[1] > 0.8, "{means:?}");
}

#[test]
fn a_saved_fit_remembers_how_its_table_was_written() {
    let desk = Desk::new();
    desk.write("shares.csv", "y;share;day\n1;10%;13/01/2024\n2;30%;01/03/2024\n4;20%;01/12/2024\n");
    desk.fit("shares.csv 'y ~ share + day' --family poisson");
    let means = |table| predict(&desk, table).numbers("mean");
    assert_eq!(means("share,day\n30%,02/11/2024\n"), means("share,day\n30%,2024-11-02\n"));
    desk.write("new.csv", "share,day\n30,2024-11-02\n");
    desk.refuse("predict fit new.csv", "which had numbers with %");
}

#[test]
fn unseen_groups_are_counted_and_named() {
    let rows = ["s1", "S1", "s9", "S1"].map(|shop| format!("5,1,Oslo,{shop}\n")).concat();
    let notes = predict(&fitted(), &format!("day,price,city,shop\n{rows}")).stderr;
    assert!(
        notes.contains("in 3 of 4 rows `shop`") && notes.ends_with(": \"S1\", \"s9\"\n"),
        "{notes}"
    );
}

#[test]
fn a_mean_that_all_rows_share_is_saved_too() {
    let desk = Desk::new();
    desk.fit("sales.csv 'count ~ 1' --family poisson");
    desk.succeed("predict fit sales.csv --out draws");
    let file = std::fs::read(desk.path("draws/predictions.arrow")).unwrap();
    // The footer has a checksum for each column, in JSON.
    assert!(String::from_utf8_lossy(&file).contains("\"mu\":"));
}

#[test]
fn a_saved_fit_keeps_its_time_zone_and_its_labels() {
    let desk = Desk::new();
    let row = |hour: usize| {
        let (id, shift) = [("0E8", 0), ("0E9", 100)][hour % 2];
        format!("{},2024-01-01 {hour:02}:00+09:00,{id}\n", hour + shift + hour % 3)
    };
    desk.write("hours.csv", format!("y,t,id\n{}", (0..24).map(row).collect::<String>()));
    desk.fit("hours.csv 'y ~ bart(t, m=5) + factor(id)' --family normal");
    let new = "t,id\n2024-01-01 12:00,0E9\n2024-01-01 03:00Z,0E9\n2024-01-01 12:00,0E8\n";
    let means = predict(&desk, new).numbers("mean");
    assert_eq!(means[0], means[1]);
    assert!(means[0] > means[2] + 50.0, "{means:?}");
    let curve = desk.succeed("pdp fit t --at 2024-01-01T12:00");
    assert_eq!(curve.cells("value"), ["2024-01-01T12:00:00+09:00"]);

    let late = predict(&desk, "t,id\n2024-02-01 12:00,0E9\n").stderr;
    assert!(late.contains("from 2024-01-01T00:00:00+09:00 to 2024-01-01T23:00:00+09:00"), "{late}");
    desk.succeed("pdp fit t --plot t.svg");
    let picture = std::fs::read_to_string(desk.path("t.svg")).unwrap();
    assert!(picture.contains("Jan 1 18:00") && !picture.contains("Dec 31"));
}
