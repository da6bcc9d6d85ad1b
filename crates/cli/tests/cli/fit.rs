//! `fit` and `summary`.

use crate::{BRIEF, Desk, sales};
use arboleda::Fit;
use std::fs;

const COUNTS: &str = "'count ~ bart(day, city, m=10) + price + (1 | shop)' --family poisson";

#[test]
fn the_summary_of_a_saved_fit_is_what_fit_printed() {
    let desk = Desk::new();
    let fit = desk.fit(&format!("sales.csv {COUNTS} --prior 'mu_price ~ normal(0, 2)'"));
    let summary = desk.succeed("summary fit --plot traces.svg");
    assert!(fs::read_to_string(desk.path("traces.svg")).unwrap().contains("mu_price"));
    let model = summary.stdout.strip_suffix(&fit.stdout).expect("the same estimates");
    assert!(fit.stderr.starts_with(model), "{fit:?}");
    for prior in ["spread=", "mu_price ~ normal(0, 2)\n", "mu_shop_sd ~ exponential(1)  (default)"]
    {
        assert!(model.contains(prior), "{model}");
    }
    let lines = fit.stdout.lines().skip(1).filter(|line| !line.starts_with(' '));
    let names: Vec<_> = lines.filter_map(|line| line.split_whitespace().next()).collect();
    let shops = "mu_shop[s0] mu_shop[s1] mu_shop[s2] mu_shop[s3] mu_shop[s4]";
    assert_eq!(names.join(" "), format!("mu_price mu_shop_sd {shops} mu_bart_leaf_sd mu_bart mu"));
    assert!(summary.stderr.contains("too few draws to tell"), "{summary:?}");
    assert!(!fit.stderr.contains(['\r', '\x1b']), "there is no progress bar in a pipe");
}

#[test]
fn a_file_as_people_save_it_gives_the_same_fit_on_any_number_of_threads() {
    let desk = Desk::new();
    let numbered = |(line, row): (&str, usize)| {
        let index = if row == 0 { String::new() } else { row.to_string() };
        format!("{index}; {}\r\n\r\n", line.replace(',', " ;").replace('.', ","))
    };
    let lines: String = sales().replace("count", "Count").lines().zip(0..).map(numbered).collect();
    let text = format!("\u{FEFF}Sales by day\r\n\r\n{lines}");
    desk.write("saved.txt", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());

    let draws = |arguments: &str| {
        desk.fit(&format!("{arguments} 'count ~ bart(., m=5)' --family negative-binomial"));
        fs::read(desk.path("fit/posterior.arrow")).unwrap()
    };
    assert!(draws("sales.csv --threads 1") == draws("saved.txt --threads 2"));
}

#[test]
fn rows_without_a_response_are_counted_and_left_out() {
    let desk = Desk::new();
    desk.write("gaps.csv", sales() + "NA,60,,Lima,s9\n,61,2,Oslo,s1\n");
    let fit = desk.fit(&format!("gaps.csv {COUNTS}"));
    assert!(fit.stderr.contains("2 rows with a missing `count` are left out: rows 61, 62"));
    assert_eq!(fit.stdout, desk.fit(&format!("sales.csv {COUNTS}")).stdout);
}

#[test]
fn an_older_fit_needs_force_and_another_folder_is_never_replaced() {
    let desk = Desk::new();
    let first = desk.fit(&format!("sales.csv {COUNTS}"));
    // Sampling this would outlast the tests.
    let endless = format!("fit sales.csv {COUNTS} --tune 10000000");
    desk.refuse(&format!("{endless} --out fit"), "fit already holds a fit; --force replaces it");
    assert!(desk.succeed("summary fit").stdout.ends_with(&first.stdout));
    desk.fit("sales.csv 'count ~ price' --family poisson");
    assert!(desk.succeed("summary fit").stdout.starts_with("Formula: count ~ price\n"));

    fs::create_dir(desk.path("thesis")).unwrap();
    desk.write("thesis/chapter.txt", "words");
    desk.refuse(&format!("{endless} --out thesis --force"), "is not a fit");
    desk.refuse(&format!("{endless} --out sales.csv --force"), "it is a file");
    desk.refuse("summary thesis", "thesis is not a fit");
    assert_eq!(fs::read_to_string(desk.path("thesis/chapter.txt")).unwrap(), "words");
}

#[test]
fn a_fit_of_the_prior_has_real_trees_and_no_posterior() {
    let desk = Desk::new();
    let outcome = desk.fit("sales.csv 'count ~ bart(day)' --family poisson --prior-only");
    assert!(outcome.stdout.contains("draws from the prior"));
    assert!(desk.path("fit/prior_predictive.arrow").exists());
    assert!(!desk.path("fit/posterior.arrow").exists());
    let trees = Fit::load(desk.path("fit")).unwrap().draws("mu_bart").unwrap();
    assert!((0..50).all(|draw| trees[[0, draw, 0]] != trees[[0, draw, 59]]));
}

#[test]
fn above_five_thousand_rows_the_output_says_what_is_not_written() {
    let desk = Desk::new();
    desk.write("long.csv", "y,x\n".to_owned() + &"1,2\n0,3\n4,4\n".repeat(1700));
    for (option, is_written) in [("", false), ("--keep-rows", true)] {
        let fit = "fit long.csv 'y ~ x' --family poisson --chains 1 --tune 20 --draws 5";
        let outcome = desk.succeed(&format!("{fit} --out fit --force {option}"));
        assert_eq!(desk.path("fit/log_likelihood.arrow").exists(), is_written);
        assert_eq!(outcome.stderr.contains("--keep-rows"), !is_written);
    }
}

#[test]
fn a_refusal_names_its_cause_and_leaves_nothing() {
    let desk = Desk::new();
    desk.write("stray.csv", sales() + "4,about 60,2,Lima,s1\n");
    for (arguments, cause) in [
        ("absent.csv 'count ~ day' --family poisson", "cannot open absent.csv"),
        ("stray.csv 'count ~ bart(.)' --family poisson", "row 61: \"about 60\" is not a number"),
        ("sales.csv 'count ~ bart(dya)' --family poisson", "did you mean \"day\"?\n  count ~"),
        ("sales.csv count ~ day --family poisson", "with the quotes"),
        ("sales.csv 'price ~ day' --family poisson", "`price` is 1.25 in row 1"),
        ("sales.csv 'count ~ day' --family poison", "similar value exists: 'poisson'"),
        ("sales.csv 'count ~ day'", "--family"),
        ("sales.csv 'count ~ day' --family poisson --trees 5", "unexpected argument '--trees'"),
        ("sales.csv 'count ~ day' --family poisson --chains 0", "chains is 0"),
        ("sales.csv 'count ~ day' --family poisson --quantile 0.9", "asymmetric-laplace"),
        ("sales.csv 'count ~ bart(day, m=10000)' --family poisson --draws 1000000", "16 GiB"),
    ] {
        desk.refuse(&format!("fit {arguments} --out fit"), cause);
        assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 2);
    }
}

#[test]
fn a_closed_pipe_neither_loses_the_fit_nor_is_an_error() {
    let desk = Desk::new();
    for line in [&format!("fit sales.csv {COUNTS} {BRIEF} --out fit"), "predict fit sales.csv"] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = desk.command(line);
        command.stdout(closed.try_clone().unwrap()).stderr(closed);
        assert_eq!(command.status().unwrap().code(), Some(0), "{line}");
    }
}

#[test]
fn the_help_of_each_command_has_an_example() {
    let desk = Desk::new();
    for command in ["fit", "summary", "predict"] {
        let help = desk.succeed(&format!("{command} --help")).stdout;
        assert!(help.contains(&format!("\n  arboleda {command} bikes")), "{help}");
    }
}

#[test]
fn a_fit_of_trees_alone_shows_its_categories_and_plots_its_rows() {
    let desk = Desk::new();
    desk.fit("sales.csv 'count ~ bart(day, city, m=10)' --family poisson");
    let model = desk.succeed("summary fit --plot rows.svg").stdout;
    assert!(
        model.contains("Factors: city (3)\n") && model.contains("(day, factor(city),"),
        "{model}"
    );
    assert!(fs::read_to_string(desk.path("rows.svg")).unwrap().contains("R-hat of mu"));
}

#[test]
fn a_repeated_term_is_named_as_the_summary_would_name_it() {
    let line = "fit sales.csv 'count ~ shop + (1 | shop)' --family poisson --out fit";
    Desk::new().refuse(line, "would be named `mu_shop`;");
}
