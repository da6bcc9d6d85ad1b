//! Fits that releases saved, which every later one must open. They are never written again; see
//! fixtures/README.md.

use crate::*;
use std::fs;
use std::path::PathBuf;

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fits/fixtures").join(name)
}

pub fn new_rows() -> Result<Table> {
    Ok(Table::read(fixture("weeds_1/new_rows.csv"))?)
}

#[track_caller]
fn assert_close(computed: ArrayD<f64>, stored: &[f64]) {
    assert_eq!(computed.len(), stored.len());
    assert!(computed.iter().zip(stored).all(|(a, b)| (a - b).abs() <= 1e-10 * (1.0 + b.abs())));
}

#[test]
fn a_model_declared_in_rust_gives_the_values_that_were_saved_with_it() -> Result {
    let (fit, file) = (Fit::load(fixture("weeds_1"))?, |name| fixture("weeds_1").join(name));
    assert_eq!((fit.chains(), fit.draws_per_chain(), fit.seed()), (2, 4, 1));
    assert_eq!(fit.annotation("title")?, Some("weeds".to_owned()));
    for variable in arboleda_trace::Group::read(file("posterior.arrow"))?.variables {
        assert_close(fit.draws(&variable.name)?, variable.values.as_slice().ok_or("not numbers")?);
    }
    for name in ["weeds", "crop"] {
        assert_close(fit.log_likelihood(name)?, &stored(file("log_likelihood.arrow"), name)?);
    }
    let prediction = fit.predict(&new_rows()?)?;
    for name in ["mu", "shares"] {
        assert_close(prediction.draws(name)?, &stored(file("predictions.arrow"), name)?);
    }
    Ok(())
}

#[test]
fn format_1_has_an_expected_response() -> Result {
    let prediction = Fit::load(fixture("weeds_1"))?.predict(&new_rows()?)?;
    assert_eq!([prediction.expected("crop")?], prediction.bands(["shares"])?);
    // The weeds are zero-inflated, with `share` for psi.
    let counts = prediction.draws("mu")? * prediction.draws("share")?.insert_axis(Axis(2));
    assert_close(prediction.expected("weeds")?.map(|band| band.mean), &flat(means(&counts)));
    Ok(())
}

/// Checks every sampled value in `saved`, the predictive noise too, against what `fit` gives today.
fn assert_gives_what_was_saved(fit: &Fit, saved: &Path) -> Result {
    // Only the notation of the fit can tell how to read these numbers and dates.
    let prediction = fit.predict(&Table::read(fixture("new_sales.csv"))?)?;
    let groups = [
        ("posterior.arrow", fit.fitted()),
        ("posterior_predictive.arrow", fit.fitted()),
        ("predictions.arrow", &prediction),
    ];
    for (file, source) in groups {
        for variable in arboleda_trace::Group::read(saved.join(file))?.variables {
            assert_close(source.draws(&variable.name)?, variable.values.as_slice().ok_or("type")?);
        }
    }
    assert_close(
        fit.log_likelihood("sales")?,
        &stored(saved.join("log_likelihood.arrow"), "sales")?,
    );
    let lp = Vec::from_iter(fit.stats().iter().map(|stats| stats.lp));
    assert_eq!(lp, stored(saved.join("sample_stats.arrow"), "lp")?);
    Ok(())
}

#[test]
fn each_format_predicts_as_it_did_and_still_does_once_saved_again() -> Result {
    for name in ["sales_1", "sales_2", "sales_2_smooth", "sales_2_censored"] {
        let (fit, again) = (Fit::load(fixture(name))?, tempfile::tempdir()?);
        assert_gives_what_was_saved(&fit, &fixture(name))?;
        let report = fit.report("sales")?;
        assert!(report.contains("mu_shop_sd") || report.contains("sd of the effect of shop"));
        fit.save(again.path())?;
        assert_gives_what_was_saved(&Fit::load(again.path())?, &fixture(name))?;
    }
    Ok(())
}

#[test]
fn format_1_has_every_line_of_the_summary_that_it_had() -> Result {
    let fit = Fit::load(fixture("sales_1"))?;
    let description: String = fit.annotation("description")?.ok_or("no description")?;
    let today = format!("{description}\n{}\n{}", fit.provenance(), fit.summary());
    let words = |line: &str| Vec::from_iter(line.split_whitespace().map(String::from));
    for line in fs::read_to_string(fixture("sales_1.txt"))?.lines().filter(|line| !line.is_empty())
    {
        assert!(today.lines().any(|found| words(found) == words(line)), "{line}\n{today}");
    }
    Ok(())
}

#[test]
fn format_1_says_that_it_can_be_neither_extended_nor_merged() -> Result {
    let fit = Fit::load(fixture("sales_1"))?;
    assert_refused(fit.extend(1), "format 1");
    assert_refused(Run::open(fixture("sales_1")), "format 1");
    assert_refused(Fit::merge([fit.clone(), fit]), "format 1");
    Ok(())
}
