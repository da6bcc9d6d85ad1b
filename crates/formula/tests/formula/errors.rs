//! Each mistake is refused with its cause, at its place.

use crate::{build, table};
use arboleda_formula::Likelihood::{
    self, Bernoulli, Binomial, Categorical, Gamma, Normal, Poisson,
};
use arboleda_formula::{Error, Regression};
use std::fmt::Debug;

#[track_caller]
pub fn assert_points_at<T: Debug>(result: Result<T, Error>, place: &str, cause: &str) {
    let error = result.expect_err(cause);
    assert!(error.cause().to_string().contains(cause), "{cause:?} is not in: {error}");
    assert_eq!(error.place().map(|(text, bytes)| &text[bytes]), Some(place), "{error}");
}

#[test]
fn a_mistyped_column_is_underlined_and_the_nearest_suggested() {
    let error = build(&["y ~ bart(weeks, agee)"], Poisson, &[]).unwrap_err();
    let expected = "there is no column \"agee\"; did you mean \"age\"?
  y ~ bart(weeks, agee)
                  ^^^^";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn faults_of_syntax() {
    for (formula, place, cause) in [
        ("y", "", "expected `~`"),
        ("y ~ bart(age", "", "expected `,` or `)`, but the text ends here"),
        ("y ~ bart()", ")", "expected the name of a column"),
        ("y ~ bart(m=5)", "bart(m=5)", "at least one column"),
        ("y ~ bart(age, trees=5)", "trees", "no setting `trees`"),
        ("y ~ bart(age, m=5, m=6)", "m", "set twice"),
        ("y ~ bart(age, m=2.5)", "m=2.5", "whole number from 0 to 10000"),
        ("y ~ bart(age, m=1e12)", "m=1e12", "whole number from 0 to 10000"),
        ("y ~ brat(age)", "brat", "not a function"),
        ("y ~ dose (mg)", "dose", "goes in backquotes"),
        ("y ~ `dose (mg)", "`", "never closed"),
        ("y ~ age ^ 2", "^", "inside I()"),
        ("y ~ age - weeks", "weeks", "a minus takes out"),
        ("y ~ bart(.) + .", ".", "only one `.`"),
        ("y | weigh(age) ~ 1", "weigh", "trials"),
        ("y ~ 0", "y ~ 0", "no terms"),
    ] {
        assert_points_at(build(&[formula], Poisson, &[]), place, cause);
    }
}

#[test]
fn faults_in_the_data_name_the_row_of_the_file() {
    for (formula, family, place, cause) in [
        ("y ~ dose", Poisson, "dose", "backquotes: `dose (mg)`"),
        ("y ~ bart(y)", Poisson, "y", "cannot also be a predictor"),
        ("y ~ gap", Poisson, "gap", "`gap` is missing in row 5"),
        ("y ~ offset(log(gap))", Poisson, "gap", "`gap` is missing in row 5"),
        ("y ~ (1 | gap)", Poisson, "gap", "`gap` is missing in row 5"),
        ("y ~ offset(log(age - 28))", Poisson, "log(age - 28)", "-inf in row 4"),
        ("y ~ log(ward)", Poisson, "ward", "holds text"),
        ("y ~ same", Poisson, "same", "the same in every row"),
        ("y ~ bart(age, split_prior=0)", Poisson, "bart(age, split_prior=0)", "all zeros"),
        ("y ~ bart(age, alpha=1)", Poisson, "bart(age, alpha=1)", "between 0 and 1"),
        ("ward ~ age", Normal, "ward", "bernoulli and categorical"),
        ("ward ~ age", Bernoulli, "ward", "4 distinct"),
        ("y ~ age", Gamma, "y", "is 0 in row 2"),
        ("I(4 - y) ~ age", Poisson, "I(4 - y)", "is -1 in row 4"),
        ("y ~ age", Binomial, "y", "needs the trials"),
        ("y | trials(weeks) ~ age", Poisson, "weeks", "for the binomial family"),
        ("y | trials(weeks) ~ age", Binomial, "y", "row 1"),
        ("y | trials(age / 2) ~ 1", Binomial, "age / 2", "15.5 in row 1"),
        ("ward ~ offset(age)", Categorical, "age", "takes none"),
    ] {
        assert_points_at(build(&[formula], family, &[]), place, cause);
    }
}

#[test]
fn a_further_formula_must_be_of_a_parameter() {
    assert_points_at(build(&["y ~ 1", "alpha ~ age"], Normal, &[]), "alpha", "has sigma");
    assert_points_at(
        build(&["y ~ 1", "sigma ~ 1", "sigma ~ age"], Normal, &[]),
        "sigma",
        "already",
    );
    assert_points_at(build(&["y ~ 1", "sigma ~ y"], Normal, &[]), "y", "cannot also be");
}

#[test]
fn faults_in_priors() {
    for (prior, place, cause) in [
        ("sigma", "sigma", "is written like"),
        ("sigma ~ wishart(1)", "wishart", "no such distribution"),
        ("sigma ~ exponential(0)", "0", "must be above 0"),
        ("sigma ~ gamma(2)", ")", "gamma(shape, rate)"),
        ("sigma ~ exponential(scale=2)", "scale", "expected rate"),
        ("sigma ~ normal(0, 1)", "normal(0, 1)", "is positive"),
        ("mu_age ~ uniform(2, 1)", "1", "must be above 2"),
        ("alpha ~ exponential(1)", "alpha", "are mu_age, mu_intercept, sigma"),
    ] {
        assert_points_at(build(&["y ~ age"], Normal, &[prior]), place, cause);
    }
    let twice = ["sigma ~ exponential(1)", "sigma ~ half-normal(1)"];
    assert_points_at(build(&["y ~ age"], Normal, &twice), "sigma", "has a prior already");
}

#[test]
fn a_quantile_needs_its_family_and_its_range() {
    let with = |family, quantile| Regression::new("y ~ x", family).unwrap().quantile(quantile);
    assert!(with(Likelihood::AsymmetricLaplace, 0.9).is_ok());
    assert!(with(Normal, 0.9).is_err());
    for quantile in [0.0, 1.0, 90.0, f64::NAN] {
        assert!(with(Likelihood::AsymmetricLaplace, quantile).is_err());
    }
}

#[test]
fn limits() {
    let ids: String = (0..600).map(|row| format!("{row},id{row}x\n")).collect();
    let ids = table(&format!("y,id\n{ids}"));
    let terms: String = (0..1000).map(|power| format!(" + I(id^{power})")).collect();
    let nested = format!("y ~ I{}y{}", "(".repeat(100_000), ")".repeat(100_000));
    for (formula, family, limit) in [
        (nested, Normal, "limit of 64"),
        (format!("y ~ I(1{})", " + 1".repeat(600)), Normal, "limit of 1000 operations"),
        (format!("y ~ id{terms}"), Normal, "1001 terms, past the limit of 1000"),
        (format!("y ~ {}", "x".repeat(1 << 20)), Normal, "limit of 1048576 bytes"),
        ("y ~ bart(id)".into(), Normal, "600 levels, past the limit of 255"),
        ("y ~ id".into(), Normal, "600 levels, past the limit of 500"),
        ("id ~ y".into(), Categorical, "from 2 to 100 classes"),
    ] {
        let result = Regression::new(&formula, family).and_then(|it| it.build(&ids));
        let message = result.unwrap_err().to_string();
        assert!(message.contains(limit) && message.len() < 500, "{message}");
    }
}
