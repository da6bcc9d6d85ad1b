//! LOO at the edges, and the comparison of fits.

use approx::assert_abs_diff_eq;
use arboleda_diagnostics::{Comparison, Error, Loo, relative_efficiency};
use ndarray::{Array3, Axis, Slice};

use crate::autoregressive;

fn loo_of(log_likelihood: &Array3<f64>) -> Loo {
    let mut loo = Loo::new(1.0).unwrap();
    loo.add(log_likelihood.view()).unwrap();
    loo
}

/// A fit with no uncertainty, whose pointwise elpd is therefore known.
fn certain(elpd: &[f64]) -> Loo {
    loo_of(&Array3::from_shape_fn((2, 50, elpd.len()), |(_, _, index)| elpd[index]))
}

#[test]
fn differences_and_their_errors_come_from_paired_observations() {
    let best = certain(&[-1.0, -20.0, -3.0]);
    let (close, poor) = (certain(&[-1.0, -26.0, -3.0]), certain(&[-4.0, -24.0, -8.0]));
    let comparison =
        Comparison::new([("poor", &poor), ("best", &best), ("close", &close)]).unwrap();

    let expected = [("best", 0.0, 0.0), ("close", -6.0, 6.0), ("poor", -12.0, 3_f64.sqrt())];
    for (fit, (name, difference, se)) in comparison.fits().iter().zip(expected) {
        assert_eq!((fit.name.as_str(), fit.unreliable), (name, 0));
        assert_abs_diff_eq!(fit.difference, difference, epsilon = 1e-12);
        assert_abs_diff_eq!(fit.difference_se, se, epsilon = 1e-12);
    }
    assert!(
        comparison
            .to_string()
            .ends_with("`best` predicts best, but not clearly better than `close`.")
    );

    let error = Comparison::new([("a", &best), ("b", &certain(&[-1.0]))]).unwrap_err();
    assert!(error.to_string().starts_with("`a` has 3 observations and `b` has 1"));
    assert!(Comparison::new([("a", &best)]).is_err());
}

#[test]
fn one_overwhelming_weight_is_flagged_and_stays_finite() {
    let mut log_likelihood = autoregressive((2, 200, 1), 0.0);
    log_likelihood[[0, 0, 0]] = -5000.0;
    let loo = loo_of(&log_likelihood);
    assert!(loo.elpd().is_finite() && loo.unreliable().eq([0]));
}

#[test]
fn bad_chunks_are_refused_and_change_nothing() {
    let mut log_likelihood = autoregressive((2, 50, 3), 0.0);
    let mut loo = loo_of(&log_likelihood);
    let before = loo.clone();
    assert!(matches!(
        loo.add(log_likelihood.slice_axis(Axis(1), Slice::from(..1))),
        Err(Error::TooFewDraws { .. })
    ));
    assert!(matches!(
        loo.add(log_likelihood.slice_axis(Axis(0), Slice::from(..1))),
        Err(Error::UnequalDraws { .. })
    ));
    log_likelihood[[1, 7, 1]] = f64::NEG_INFINITY;
    assert!(loo.add(log_likelihood.view()).unwrap_err().to_string().contains("observation 5 "));
    assert_eq!(loo, before);
    assert!(Loo::new(0.0).is_err() && Loo::new(f64::NAN).is_err());
}

#[test]
fn relative_efficiency_averages_over_elements() {
    let slow = autoregressive((4, 500, 1), 0.8);
    let series = slow.index_axis(Axis(2), 0);
    let share = series.var(1.0) / arboleda_diagnostics::mcse_mean(series).powi(2) / 2000.0;
    let constants = Array3::ones((4, 500, 3));
    assert_abs_diff_eq!(
        relative_efficiency([slow.view(), constants.view()]),
        (share + 3.0) / 4.0,
        epsilon = 1e-12
    );
    assert_eq!(relative_efficiency([slow.slice_axis(Axis(0), Slice::from(..1))]), 1.0);
}
