//! Seeded property tests: no text makes the parser or the builder panic.

use crate::{CLINIC, table};
use arboleda_formula::{Design, Error, Likelihood, Regression};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const PIECES: &str = "y age ward gap `dose` ` `` ~ ~ + - * / ^ | , = . ( ) [ ] 0 1 2.5 1e999 1e- \
    bart( factor( offset( trials( log( I( (1| m= split_prior= normal( half- sigma é 身 \u{0} \n \u{a0}";

const RESPONSES: &str = "y ward cured same gap log(y) I(y*1e300) I(0*y) y|trials(age) y|trials(9)";

const TERMS: &str = "0 1 . age ward gap same cured factor(age) factor(same) log(age) I(1) I(1/0) \
    I(age^0) I(age^-200) I(age*1e305) I(age/1e305) exp(age) offset(2) offset(age*1e305) \
    offset(log(weeks)) (1|patient) (1|ward) (1|same) bart(.) bart(same) bart(ward,gap,m=1) \
    bart(factor(age),center=1e100) bart(age,spread=[1,2]) bart(age,age)";

const PRIORS: &str = "sigma~uniform(0,1e308) mu_age~beta(1e-300,1) mu_intercept~cauchy(1e300,1) \
    mu_ward~half-normal(1) psi~uniform(0,2) mu_intercept~exponential(1)";

fn one_of(words: &'static str) -> impl Strategy<Value = &'static str> {
    select(words.split(' ').collect::<Vec<_>>())
}

fn jumble() -> impl Strategy<Value = String> {
    vec(one_of(PIECES), 0..12).prop_map(|pieces| pieces.concat())
}

/// An error must print, and point inside its text.
fn check<T>(result: Result<T, Error>) -> Option<T> {
    result
        .inspect_err(|error| {
            assert!(!error.to_string().is_empty());
            assert!(error.place().is_none_or(|(text, bytes)| text.get(bytes).is_some()));
        })
        .ok()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_parsed_or_refused(text in prop_oneof![jumble(), ".*"]) {
        for start in ["", "y ~ ", "y ~ bart(", "y ~ I("] {
            check(Regression::new(&format!("{start}{text}"), Likelihood::Normal));
            let regression = Regression::new("y ~ 1", Likelihood::Normal).unwrap();
            check(regression.prior(&format!("{start}{text}")));
        }
    }

    #[test]
    fn any_terms_make_a_model_or_are_refused(
        response in one_of(RESPONSES),
        terms in vec(one_of(TERMS), 1..4),
        family in select(&Likelihood::ALL[..]),
        prior in proptest::option::weighted(0.2, one_of(PRIORS)),
    ) {
        let (formula, table) = (format!("{response} ~ {}", terms.join(" + ")), table(CLINIC));
        check(Design::new(&formula, &table));
        let regression = Regression::new(&formula, family);
        let regression = regression.and_then(|it| prior.into_iter().try_fold(it, Regression::prior));
        if let Some(built) = check(regression.and_then(|it| it.build(&table))) {
            prop_assert!(!built.model.to_string().is_empty());
        }
    }
}
