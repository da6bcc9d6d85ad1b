//! A fit that the first release saved, which every later one must open. It is never written again.

use crate::*;
use std::path::PathBuf;

pub fn fixture() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fits/format_1")
}

pub fn new_rows() -> Result<Table> {
    Ok(Table::read(fixture().join("new_rows.csv"))?)
}

#[track_caller]
fn assert_close(computed: ArrayD<f64>, stored: &[f64]) {
    assert_eq!(computed.len(), stored.len());
    assert!(computed.iter().zip(stored).all(|(a, b)| (a - b).abs() <= 1e-10 * (1.0 + b.abs())));
}

#[test]
fn it_gives_the_values_that_were_saved_with_it() -> Result {
    let (fit, file) = (Fit::load(fixture())?, |name| fixture().join(name));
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
fn it_has_an_expected_response() -> Result {
    let prediction = Fit::load(fixture())?.predict(&new_rows()?)?;
    assert_eq!([prediction.expected("crop")?], prediction.bands(["shares"])?);
    // The weeds are zero-inflated, with `share` for psi.
    let counts = prediction.draws("mu")? * prediction.draws("share")?.insert_axis(Axis(2));
    assert_close(prediction.expected("weeds")?.map(|band| band.mean), &flat(means(&counts)));
    Ok(())
}
