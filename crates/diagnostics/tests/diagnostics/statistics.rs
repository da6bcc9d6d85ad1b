//! Properties of the statistics, and their behaviour at the edges.

use approx::assert_abs_diff_eq;
use arboleda_diagnostics::{
    Convergence, Error, Limits, RankHistogram, ess_bulk, ess_tail, hdi, mcse_mean, mcse_sd, rhat,
};
use ndarray::{Array2, Axis, Slice, array};

use crate::autoregressive;

#[test]
fn each_row_gets_the_statistics_that_it_would_get_alone() {
    let mut draws = autoregressive((3, 301, 21), 0.3);
    draws
        .slice_axis_mut(Axis(2), Slice::new(0, None, 2))
        .assign(&autoregressive((3, 301, 11), 0.98));
    let convergence = Convergence::new(draws.view());
    for (row, alone) in draws.axis_iter(Axis(2)).enumerate() {
        assert_eq!(convergence.ess()[row], ess_bulk(alone));
        assert_eq!(convergence.rhat()[row], rhat(alone));
    }
    let row_major = draws.view().reversed_axes().as_standard_layout().into_owned();
    assert_eq!(Convergence::new(row_major.view().reversed_axes()), convergence);
}

#[test]
fn the_error_of_the_mean_is_calibrated() {
    let rows = 400;
    let draws = autoregressive((4, 1000, rows), 0.8);
    let squares =
        draws.axis_iter(Axis(2)).map(|row| (row.mean().unwrap() / mcse_mean(row)).powi(2));
    // Each square is chi-squared with one degree of freedom, so its variance is 2.
    assert_abs_diff_eq!(
        squares.sum::<f64>() / rows as f64,
        1.0,
        epsilon = 4.0 * (2.0 / rows as f64).sqrt()
    );
}

#[test]
fn undefined_statistics_are_nan() {
    let varied =
        |shape| Array2::from_shape_fn(shape, |(chain, draw)| ((7 * chain + draw) as f64).sin());
    let with = |value| {
        let mut draws = varied((2, 11));
        draws[[1, 5]] = value;
        draws
    };
    let cases = [
        varied((0, 10)),
        varied((4, 0)),
        varied((4, 3)),
        with(f64::NAN),
        with(f64::INFINITY),
        Array2::from_elem((3, 50), 0.1),
    ];
    for draws in cases {
        for statistic in [rhat, ess_bulk, ess_tail, mcse_mean, mcse_sd] {
            assert!(statistic(draws.view()).is_nan(), "{draws}");
        }
    }
    assert!(ess_bulk(varied((1, 4)).view()).is_finite());
}

#[test]
fn the_limit_on_rhat_grows_with_the_rows() {
    assert_eq!(Limits::scalar(4), Limits { ess: 400.0, rhat: 1.01 });
    assert_abs_diff_eq!(Limits::per_row(4, 1).rhat, 1.0 + 0.005 * 2.326_347_874, epsilon = 1e-10);
    assert_abs_diff_eq!(Limits::per_row(4, 348).rhat, 1.0201, epsilon = 1e-4);
}

#[test]
fn constant_rows_pass_and_broken_rows_fail() {
    let mut draws = autoregressive((4, 500, 4), 0.0);
    draws.index_axis_mut(Axis(2), 1).fill(2.0);
    draws[[0, 0, 2]] = f64::NAN;
    draws.index_axis_mut(Axis(2), 3).row_mut(0).mapv_inplace(|value| value + 1.0);
    let convergence = Convergence::new(draws.view());
    assert!(convergence.converged().eq([true, true, false, false]));
    assert_eq!(convergence.share_converged(), 0.5);
    assert_eq!(convergence.min_ess(), convergence.ess()[3]);
    assert_eq!(convergence.max_rhat(), convergence.rhat()[3]);
}

#[test]
fn the_hdi_is_the_narrowest_window_of_the_sorted_draws() {
    for len in 1..60 {
        let draws = autoregressive((1, len, 1), 0.0).exp();
        let mut sorted: Vec<f64> = draws.iter().copied().collect();
        sorted.sort_by(f64::total_cmp);
        for probability in [0.01, 0.5, 0.55, 0.94, 0.999] {
            let windows = sorted.windows((probability * len as f64) as usize + 1);
            let width =
                windows.map(|window| window[window.len() - 1] - window[0]).fold(f64::MAX, f64::min);
            let interval = hdi(&draws, probability).unwrap();
            assert_eq!(interval.upper - interval.lower, width);
        }
    }
    assert!(
        hdi(&[], 0.5).unwrap().lower.is_nan() && hdi(&[1.0, f64::NAN], 0.5).unwrap().upper.is_nan()
    );
    for probability in [0.0, 1.0, 94.0, f64::NAN] {
        assert!(matches!(hdi(&[1.0], probability), Err(Error::OutOfRange { .. })));
    }
}

#[test]
fn rank_histograms_show_chains_apart_and_spread_ties() {
    let apart =
        RankHistogram::new(array![[1.0, 2.0, 3.0, 5.0], [4.0, 6.0, 7.0, 8.0]].view(), 2).unwrap();
    assert_eq!((apart.counts, apart.expected), (array![[3.0, 1.0], [1.0, 3.0]], 2.0));

    let tied =
        RankHistogram::new(array![[0.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 0.0]].view(), 3).unwrap();
    for &count in &tied.counts {
        assert_abs_diff_eq!(count, tied.expected, epsilon = 1e-12);
    }
    assert_eq!(RankHistogram::new(array![[f64::NAN]].view(), 2), Err(Error::DrawsNotFinite));
    assert!(RankHistogram::new(array![[1.0]].view(), 0).is_err());
}
